"""Which reader takes which file."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePosixPath

from surefoot.errors import UnreadableFile
from surefoot.readers.language import with_decimal_mark
from surefoot.readers.messages import failures_named as failures_named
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
    "media.image:read_image": ".png .jpg .jpeg .gif .webp .bmp .tif .tiff",
    "media.recording:read_recording": ".mp3 .wav .m4a .flac .ogg .opus .aac .wma"
    " .mp4 .mov .mkv .webm .avi",
}
_READERS = {ending: reader for reader, endings in _ENDINGS.items() for ending in endings.split()}
_UNLISTED = "text.plain:read_unlisted"
_ARCHIVES = (".zip", ".eml", ".msg", ".mbox")
# Office opens all of these under an old format's ending, so programs that export to it write them.
_AS_WORD = {rb"\{\\rtf": ".rtf", rb"PK": ".docx", rb"<": ".html", rb"MIME-Version": ".eml"}
_DISGUISES = {
    ".doc": _AS_WORD,
    ".dot": _AS_WORD,
    ".ppt": {rb"PK": ".pptx"},
    ".pps": {rb"PK": ".pptx"},
    ".xls": {
        rb"PK|\xd0\xcf\x11\xe0": ".xls",
        rb"(?is).*<workbook": ".xml",
        rb"(?is).*<(?:html|table)": ".html",
        rb"": ".tsv",
    },
}


def can_read(name: str) -> bool:
    """Whether the ending is listed. `read` also takes any other file that is plainly text."""
    return _ending(name) in _READERS or is_archive(name)


def reader_of(name: str) -> str:
    """The module that reads files with this ending, such as `pdf.document`."""
    return _READERS.get(_ending(name), _UNLISTED).partition(":")[0]


def is_archive(name: str) -> bool:
    """Whether it holds other files, as a ZIP file, a mail and a mailbox do."""
    return _ending(name) in _ARCHIVES


def read(attachment: Attachment, perception: Perception) -> list[Source]:
    """One source, or one for each member of an archive, or for a mail and each attachment."""
    name, ending = attachment.name, _true_ending(attachment)
    if not attachment.data:
        raise UnreadableFile(f"{name} is empty. Check that it was saved or copied in full.")
    with failures_named(name):
        if ending in _ARCHIVES:
            from surefoot.readers.archive import read_archive

            sources = read_archive(attachment, perception, read, is_zip=ending == ".zip")
        else:
            module, function = _READERS.get(ending, _UNLISTED).split(":")
            reader: Reader = getattr(import_module(f"surefoot.readers.{module}"), function)
            sources = reader(attachment, perception)
    if not any(source.blocks or source.pictures for source in sources):
        notes = [note for source in sources for note in source.notes]
        raise UnreadableFile(" ".join([f"{name} holds no text to read.", *notes[:5]]))
    return list(map(with_decimal_mark, sources))


def _true_ending(attachment: Attachment) -> str:
    ending, start = _ending(attachment.name), attachment.data[:2000].lstrip(b"\xef\xbb\xbf \t\r\n")
    disguises = _DISGUISES.get(ending, {})
    return next((true for mark, true in disguises.items() if re.match(mark, start)), ending)


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
