"""Opens research on the web: the model names the facts to find, and code seeks all at once."""

from pydantic import BaseModel, Field

from surefoot.models.session import Prompt
from surefoot.policy.operations import MODEL_CALL, WEB_CALL
from surefoot.research.case import Case, Route
from surefoot.research.gathering import gather
from surefoot.research.log import AnyAttempt, Searched
from surefoot.tools.tool import Words

INSTRUCTIONS = """\
Plan the web searches for a question. Do not answer it. Reply in JSON:
searches: one to three, of a few words each: one for each person, thing or fact to look up.
wants_paper: true if it asks about a scientific paper.
when: if it asks about a web page as it stood at a past time, that YYYY-MM-DD, else ""."""
# Without one, the reply is laid out over twice the tokens.
EXAMPLE = (
    "Question: Which opened first, Roos Mill or the chapel that Bo Abel designed?",
    '{"searches": ["Roos Mill", "Bo Abel chapel"], "wants_paper": false, "when": ""}',
)
SEARCHABLE_WORDS = 32
"""A search engine reads no further."""


class Searches(BaseModel):
    searches: list[Words] = Field(json_schema_extra={"minItems": 1, "maxItems": 3})
    wants_paper: bool = False
    when: str = Field("", json_schema_extra={"maxLength": 10})


def applies(case: Case) -> bool:
    return case.needs_the_web and not any(it.route == "search" for it in case.searches)


def run(case: Case, _: int) -> AnyAttempt:
    question = case.task.question
    prompt = Prompt(INSTRUCTIONS, f"Question: {question}", (EXAMPLE,))
    planned = case.models.ask("plan", prompt, Searches, 100, think=case.level.thinks).value
    # A benchmark's own words would find the pages that republish it.
    is_searchable = len(question.split()) <= SEARCHABLE_WORDS and not case.task.benchmark
    whole = [question] if is_searchable else []
    queries = list(
        dict.fromkeys(filter(None, (" ".join(it.split()) for it in whole + planned.searches)))
    )
    found = gather(queries, case, as_of=planned.when, papers=planned.wants_paper)
    pages = sum(kind == "page" for kind in found.opened.values())
    return Searched(
        summary=f"{'; '.join(map(repr, queries))}: {pages} pages opened",
        details=queries,
        opened=found.opened,
        visited=found.visited,
        news="lead" if found.opened else "none",
        unreachable=found.unreachable,
    )


ROUTE = Route("search", "evidence", 0.95, 1, applies, lambda _: MODEL_CALL + 3 * WEB_CALL, run)
