"""Documents, attachments and corpus hits as sources."""

from collections.abc import Sequence

from surefoot.corpus.search import Found
from surefoot.errors import UnreadableFile, UsageError
from surefoot.readers.perception import Perception
from surefoot.readers.text.plain import read_text
from surefoot.research.attachments import read_all
from surefoot.research.case import Case
from surefoot.research.log import Prepared
from surefoot.results import Attachment, Document
from surefoot.results.agent import MAX_QUESTION_CHARACTERS
from surefoot.sources.source import Passage, Source
from surefoot.tools.tool import Kind

HITS_BY_MEANING = 3


def open_sources(case: Case) -> Prepared:
    task, perception = case.task, case.perception
    if not task.question.strip():
        raise UsageError("The question is empty.")
    if len(task.question) > MAX_QUESTION_CHARACTERS:
        raise UsageError(
            f"The question is over {MAX_QUESTION_CHARACTERS} characters. Attach its data as a file."
        )
    attached, unread = read_all(task.files, perception, case.parsed)
    notes = [*unread, *(f"{source.title}: {note}" for source in attached for note in source.notes)]
    if unread and not attached:
        raise UnreadableFile(" ".join(["Nothing in the folder can be read.", *unread[:5]]))
    if unread:
        attached[0] = attached[0].model_copy(update={"notes": [*attached[0].notes, *unread]})
    hits = case.find(task.question)
    own = [*attached, *_sources(task.documents, "Document", perception), *hits]
    opened: dict[str, Kind] = dict.fromkeys(case.library.add(own), "given")
    opened |= {key: "page" for key in case.kept if key not in opened}
    second = case.library.add(_sources(task.web_documents, "Web document", perception))
    near = [it for it in hits if isinstance(it, Found) and it.nearest][:HITS_BY_MEANING]
    return Prepared(
        opened=opened,
        held=[key for key in second if key not in opened],
        notes=notes,
        meant=[ref for it in near for ref in case.library.rank(it.nearest, [it.id]).refs[:1]],
        web=task.web,
    )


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
