"""A question that counts, lists or adds up a folder's documents. It is put to each file, and SQL
works out the answer from the table of cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from surefoot.errors import UsageError
from surefoot.extraction.conclusion import conclusion
from surefoot.extraction.files import Listed, named_apart
from surefoot.extraction.live import Results, Rows, check_can_go_on, filled, in_order
from surefoot.extraction.survey import is_about_all, survey_for
from surefoot.extraction.tally import Query
from surefoot.models.session import Session
from surefoot.policy.operations import MODEL_CALL, WRITTEN_WEIGHT
from surefoot.readers.formats import can_read
from surefoot.research.attachments import FolderFile
from surefoot.research.passages import is_sheet_file
from surefoot.results import Attachment, Effort, Result, Step, Task, Usage
from surefoot.results.agent import FileTask
from surefoot.results.fields import Fields

IN_A_FOLDER, NAMED = 2, 5
"""The fewest documents that are asked one by one. A prompt has room for lines from a few."""
TOKENS_A_CELL = 600
"""As measured on contracts, with each written token weighed as several that are read."""
STEPS_KEPT = 200


def has_many_documents(task: Task) -> bool:
    """A folder of sheets is one table already, and is queried as such."""
    readable = [it for it in task.files if it.data and can_read(it.name)]
    documents = [it for it in readable if not is_sheet_file(it.name)]
    fewest = IN_A_FOLDER if any(isinstance(it, FolderFile) for it in documents) else NAMED
    is_alone = not (task.documents or task.corpus or task.benchmark)
    return is_alone and len(documents) >= fewest and 2 * len(documents) > len(readable)


@dataclass
class Across:
    task: Task
    locale: str | None
    models: Session
    fill: Callable[[FileTask], Results]
    watch: Callable[[Step], None]
    steps: list[Step] = field(default_factory=list)

    def answer(self) -> Result | None:
        """None if the question looks up a fact, as any other question does."""
        if not is_about_all(self.task.question, self.models):
            self._planned("it looks up a fact in one of the files")
            return None
        try:
            query = self._query()
        except UsageError as error:
            self._planned("it cannot be put to each file", str(error))
            advice = "Ask it more simply, or make a table with `surefoot extract`."
            reason = f"It is about all of the files, and cannot be put to each. {error} {advice}"
            return self.with_steps(Result(status="abstained", cause="unsure", reason=reason))
        files, others = _files(self.task.files)
        least = 2 * MODEL_CALL * len(files) * len(query.fields)
        if self.task.budget and self.task.budget < least:
            self._planned("the budget is too small to read each file")
            reason = f"Reading each of the {len(files):,} files takes a budget of about {least:,}."
            return self.with_steps(Result(status="abstained", cause="budget", reason=reason))
        self._announce(query.fields, len(files))
        table = Rows(query.fields, self.locale)
        rows = [
            table.add(file.name, self._read(file, query.fields, f"{n} of {len(files)}"))
            for n, file in enumerate(files, 1)
        ]
        every = list(in_order([*rows, *table.held()], files))
        return self.with_steps(conclusion(query, every, others, self.task.effort != "low"))

    def with_steps(self, result: Result) -> Result:
        """The steps taken here come before the result's own."""
        return result.model_copy(
            update={
                "trace": [*self.steps[:STEPS_KEPT], *result.trace],
                "cost": result.cost + sum(it.cost for it in self.steps),
                "usage": sum((it.usage for it in self.steps), result.usage),
            }
        )

    def _query(self) -> Query:
        survey = survey_for(self.task.question, self.models)
        if isinstance(survey, str):
            raise UsageError(survey)
        return Query(survey, self.locale)

    def _announce(self, fields: Fields, files: int) -> None:
        """The time is worked out from how fast the model made the plan."""
        usage = self.models.take_usage()
        tokens = usage.prompt_tokens + WRITTEN_WEIGHT * usage.completion_tokens
        minutes = usage.model_seconds / max(tokens, 1) * TOKENS_A_CELL * len(fields) * files / 60
        time = f"about {minutes:.0f} min" if minutes < 90 else f"about {minutes / 60:.1f} h"
        summary = f"reads each of {files:,} files, in {time if minutes >= 1 else 'under a minute'}"
        self._planned(summary, *(f"Asks: {it.question}" for it in fields.values()), usage=usage)

    def _read(self, file: Listed, fields: Fields, count: str) -> Results:
        """A file that seems not to say is read whole, or it would be left out on a few lines."""

        def fill(some: Fields, effort: Effort) -> Results:
            found = filled(
                file, some, lambda it: self.fill(FileTask(it, some, effort, self.locale))
            )
            check_can_go_on(found)
            return found

        first, again = fill(fields, self.task.effort), dict[str, Result]()
        missing = {name: fields[name] for name, it in first.items() if it.cause == "no_evidence"}
        if missing and self.task.effort == "normal":
            again |= fill(missing, "high")
        results, every = {**first, **again}, [*first.values(), *again.values()]
        said = ", ".join(it.answer or f"({it.cause})" for it in results.values())
        self._add(
            Step(
                node="research",
                operation="each file",
                summary=f"{count}, {file.name}: {said}",
                cost=sum(it.cost for it in every),
                usage=sum((it.usage for it in every), Usage()),
            )
        )
        return results

    def _planned(self, summary: str, *details: str, usage: Usage | None = None) -> None:
        usage = usage or self.models.take_usage()
        usage = usage.model_copy(update={"seconds": usage.model_seconds})
        self._add(
            Step(node="plan", operation="sort", summary=summary, details=list(details), usage=usage)
        )

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self.watch(step)


def _files(given: Sequence[Attachment]) -> tuple[list[Listed], list[str]]:
    """The files to ask, and the names of those in a folder that are no documents at all."""
    files, others = [], []
    for it in dict.fromkeys(given):
        trouble = it.trouble if isinstance(it, FolderFile) and not it.data else ""
        if trouble and not can_read(it.name) and not it.name.endswith("/"):
            others.append(it.name)
        else:
            files.append(Listed(it.name, Attachment(it.name, it.data), trouble))
    return named_apart(files), others
