"""The file that a citation names: in the request, inside an archive, or in the corpus."""

from contextlib import suppress
from importlib.resources import files as package_files
from pathlib import Path
from typing import NoReturn

from surefoot.corpus import files
from surefoot.corpus.choose import uses_sample
from surefoot.corpus.database import connect
from surefoot.corpus.freshness import state_of
from surefoot.corpus.names import database_path
from surefoot.corpus.passages import read_passages
from surefoot.errors import ModelUnavailable, UnreadableFile, UsageError
from surefoot.readers.archive import read_archive
from surefoot.readers.files import load_attachment
from surefoot.readers.formats import failures_named, is_archive, read
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.settings import Settings
from surefoot.sources.lines import each_line
from surefoot.sources.source import Source
from surefoot.stop import Stop

_SAMPLE = "kb.jsonl"


def without_models(settings: Settings, stop: Stop) -> Perception:
    def no_model() -> NoReturn:
        raise ModelUnavailable("The viewer uses none.")

    return Perception(settings, no_model, {}, stop)


def check_corpus_is_shown(settings: Settings) -> None:
    if not settings.service.show_corpus:
        raise UsageError("This service does not show the files of its corpus.")


def unpacked(name: str, file: Attachment, perception: Perception) -> Attachment | Source:
    """The file itself or its member called `name`. A mail's own text comes as a source."""
    if not is_archive(file.name):
        if name != file.name:
            raise UsageError("`name` must be the name of `file`, or of a file inside it.")
        return file
    found: list[Attachment | Source] = []

    def note(member: Attachment, _: Perception) -> list[Source]:
        found.extend([member] * (member.name == name))
        return [Source(title="", origin="", blocks=[])]

    with failures_named(file.name):
        mails = read_archive(file, perception, note, is_zip=file.name.lower().endswith(".zip"))
    found += [it for it in mails if it.blocks and it.origin == name]
    if not found:
        raise UnreadableFile(f"{file.name} does not hold {name}.")
    return found[0]


def sources_of(file: Attachment | Source, perception: Perception) -> list[Source]:
    return [file] if isinstance(file, Source) else read(file, perception)


def indexed(name: str, quote: str, settings: Settings) -> tuple[files.Known | None, list[Source]]:
    """A corpus's file and its text. Only what `index` took in is found, and no path is followed."""
    check_corpus_is_shown(settings)
    if name == _SAMPLE and uses_sample(settings):
        data = package_files("surefoot.corpus").joinpath(_SAMPLE).read_bytes()
        return None, list(read_passages(data, _SAMPLE, []))
    candidates = _called(name, settings)
    if not candidates:
        raise UnreadableFile(f"{name} is not among the corpus's files.")
    if len(candidates) > 1:
        # Two indexed folders may have the same name.
        candidates.sort(key=lambda it: not _holds(it[1], quote))
    known, sources = candidates[0]
    if (state := state_of(known)) != "same":
        what = "has changed" if state == "changed" else "has gone or is out of reach"
        raise UnreadableFile(f"{known.name} {what} since it was indexed. Ask again.")
    return known, sources


def loaded(known: files.Known) -> Attachment:
    # The error would name a path on the server.
    with suppress(UnreadableFile):
        data = load_attachment(Path(known.path)).data
        if files.digest_of(data) == known.digest:
            return Attachment(known.name, data)
    raise UnreadableFile(f"{known.name} has changed since it was indexed. Ask again.")


def _called(name: str, settings: Settings) -> list[tuple[files.Known, list[Source]]]:
    if not (path := database_path(settings)).exists():
        return []
    found = []
    with connect(path) as db:
        is_it_or_its_archive = "substr(? || '/', 1, length(name) + 1) = name || '/'"
        for known in files.known(db, is_it_or_its_archive, [name]):
            rows = db.execute("SELECT json FROM sources WHERE file = ? ORDER BY id", [known.id])
            sources = (Source.model_validate_json(stored) for [stored] in rows)
            if named := [it for it in sources if it.origin == name]:
                found.append((known, named))
    return found


def _holds(sources: list[Source], quote: str) -> bool:
    return any(line.text == quote for source in sources for line in each_line(source))
