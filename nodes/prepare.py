"""Turns documents and attachments into sources."""

from collections.abc import Sequence

from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from nodes.context import Context
from state import TaskState, Update
from surefoot.errors import UsageError
from surefoot.evidence.desk import Desk
from surefoot.evidence.notebook import Notebook
from surefoot.evidence.sources import Passage, Source
from surefoot.readers.formats import read
from surefoot.readers.perception import Perception
from surefoot.readers.text import read_text
from surefoot.results import Attachment, Document, Step
from surefoot.results.agent import MAX_QUESTION_CHARACTERS


def prepare(state: TaskState, runtime: Runtime[Context]) -> Update:
    context = runtime.context
    task, perception = context.task, context.equipment.perception
    if not task.question.strip():
        raise UsageError("The question is empty.")
    if len(task.question) > MAX_QUESTION_CHARACTERS:
        raise UsageError(
            f"The question is over {MAX_QUESTION_CHARACTERS} characters. Attach its data as a file."
        )
    desk = Desk(Notebook(queries=[task.question]), context.library)
    attached = [s for file in task.files for s in read(file, perception)]
    found = context.equipment.find(task.question)
    desk.add([*attached, *_sources(task.documents, "Document", perception), *found], "given")
    desk.add(_sources(task.web_documents, "Web document", perception), "second")
    count = len(desk.notebook.sources)
    step = Step(
        node="prepare",
        operation="prepare",
        summary=f"{count} source{'' if count == 1 else 's'}, web {'on' if task.web else 'off'}",
        details=[f"{source.title}: {note}" for source in attached for note in source.notes],
        usage=context.take_usage(),
    )
    # In Studio one thread may be asked again, and nothing of the last question may linger.
    return {
        "notebook": desk.notebook,
        "trace": Overwrite([step]),
        "attempts": [],
        "candidate": None,
        "checking": False,
        "verdict": None,
        "extra_rounds": 0,
        "result": None,
    }


def _sources(documents: Sequence[Document], unnamed: str, perception: Perception) -> list[Source]:
    sources = []
    for number, document in enumerate(documents, 1):
        title, text = document.title or f"{unnamed} {number}", document.text.strip()
        if "\n" in text:
            # As a text file would be read: wrapped lines rejoined, and places by line.
            data = document.text.encode("utf-8-sig", errors="replace")
            sources += read_text(Attachment(title, data), perception)
        elif text:
            sources.append(Source(title=title, blocks=[Passage(text=text)]))
    return sources
