"""Which reader takes which file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePosixPath

from surefoot.errors import SurefootError, UnreadableFile
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Source

Reader = Callable[[Attachment, Perception], list[Source]]

# Readers are named, not imported, so that only the library of the format at hand is loaded.
_ENDINGS = {
    "text.plain:read_text": ".txt .text .rst .srt .vtt",
    "text.plain:read_code": ".py .js .ts .java .c .h .cpp .cs .go .rs .rb .r .sh .sql .css"
    " .tex .bib .yaml .yml .toml .ini .cfg .log .pdb .cif .fasta .pgn .ics",
    "text.markdown:read_markdown": ".md .markdown",
    "text.html:read_html_file": ".html .htm .xhtml",
    "sheets.delimited:read_delimited": ".csv .tsv .tab",
    "sheets.workbook:read_workbook": ".xlsx .xlsm .xltx .xls .ods",
    "sheets.parquet:read_parquet": ".parquet",
    "sheets.sqlite:read_sqlite": ".sqlite .sqlite3 .db",
    "pdf.document:read_pdf": ".pdf",
    "office.word:read_word": ".docx .docm .dotx",
    "office.slides:read_slides": ".pptx .pptm .ppsx",
    "office.legacy:read_doc": ".doc .dot",
    "office.legacy:read_ppt": ".ppt .pps",
    "office.opendocument:read_opendocument": ".odt .ott .odp .otp",
    "office.rtf:read_rtf": ".rtf",
    "text.epub:read_epub": ".epub",
    "text.records:read_json": ".json .jsonld .jsonl .ndjson .geojson .ipynb",
    "text.xml:read_xml": ".xml .rss .atom .kml .gpx .svg",
    "archive:read_archive": ".zip .eml .msg",
    "media.image:read_image": ".png .jpg .jpeg .gif .webp .bmp .tif .tiff",
    "media.recording:read_recording": ".mp3 .wav .m4a .flac .ogg .opus .aac .wma"
    " .mp4 .mov .mkv .webm .avi",
}
_READERS = {ending: reader for reader, endings in _ENDINGS.items() for ending in endings.split()}
_UNLISTED = "text.plain:read_unlisted"


def can_read(name: str) -> bool:
    """Whether the ending is listed. `read` also takes any other file that is plainly text."""
    return _ending(name) in _READERS


def read(attachment: Attachment, perception: Perception) -> list[Source]:
    """One source, or one for each member of an archive, or for a mail and each attachment."""
    name = attachment.name
    if not attachment.data:
        raise UnreadableFile(f"{name} is empty. Check that it was saved or copied in full.")
    module, function = _READERS.get(_ending(name), _UNLISTED).split(":")
    reader: Reader = getattr(import_module(f"surefoot.readers.{module}"), function)
    with failures_named(name):
        sources = reader(attachment, perception)
    if not any(source.blocks or source.pictures for source in sources):
        notes = [note for source in sources for note in source.notes]
        raise UnreadableFile(" ".join([f"{name} holds no text to read.", *notes[:5]]))
    return sources


@contextmanager
def failures_named(name: str) -> Iterator[None]:
    try:
        yield
    except SurefootError:
        raise
    except RecursionError as error:
        raise UnreadableFile(f"{name} is nested too deeply to read. Flatten it.") from error
    except MemoryError as error:
        raise UnreadableFile(f"{name} is too large for the free memory. Split it.") from error
    # No parser documents all that damaged bytes make it raise. A panic in Rust is no `Exception`.
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableFile(
            f"{name} is corrupt, or is not what its ending says ({type(error).__name__}:"
            f" {str(error)[:200]}). Open it and save it again."
        ) from error


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
