"""Rich Text Format."""

import re
from dataclasses import dataclass, field, replace

from lxml import etree

from surefoot.errors import UnreadableFile
from surefoot.readers.office.body import TRACKED, Body
from surefoot.readers.office.equations import office_math
from surefoot.readers.office.numbering import bullet
from surefoot.readers.office.rtf_tables import Rows
from surefoot.readers.package import Element
from surefoot.readers.perception import Perception
from surefoot.readers.runs import TICKS, Run, marked
from surefoot.results import Attachment
from surefoot.sources.source import Source

MAX_NESTING = 256

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?"
    rb"|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}\r\n]+)++)|\\(.)|([{}])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_HEADING_STYLE = re.compile(rb"\\s(\d{1,4})\\[^{};]{0,999}?\s(?:heading \d|title);", re.IGNORECASE)
_BRACE = re.compile(rb"\\bin(\d{1,10}) ?|\\.|[{}]", re.DOTALL)
_SIGNS = {"tab": " ", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘"}
_SIGNS |= {"rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " "}
_SIGNS |= {"~": "\xa0", "_": "-", "nestcell": " | ", "nestrow": "\n"}
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CODE_PAGES |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 0: 1252, 2: 28591}
_CODECS = {10000: "mac_roman", 28591: "latin-1", 65001: "utf-8", 0: "cp1252"}
_SWITCHES = {"strike": "struck", "striked": "struck", "deleted": "deleted", "v": "hidden"}
_MARGINS = {f"{kind}{side}" for kind in ("header", "footer") for side in ("", "l", "r", "f")}
_APART = {"footnote", "annotation", "atnauthor", "listtext", "pntext", "shptxt", "fldinst"}
_APART |= {"fonttbl", "colortbl", "formfield", "mmath", *_MARGINS}
_SKIPPED = {
    "stylesheet",
    "info",
    "nonesttables",
    "nonshppict",
    "shprslt",
    "mmathPict",
    "sp",
    "xe",
    "tc",
}
_UNREAD = {"pict": "pictures", "shppict": "pictures", "object": "objects"}
_ENTERED = {"shpinst", "nesttableprops", "moMath", "moMathPara"}


@dataclass
class _Story:
    """The body, or text that stands apart from it, such as a footnote."""

    kind: str = ""
    runs: list[Run] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    label: str = ""
    values: dict[str, int] = field(default_factory=dict)


@dataclass
class _State:
    story: _Story
    font: int = 0
    rise: int = 0
    struck: bool = False
    deleted: bool = False
    hidden: bool = False
    in_table: bool = False
    is_heading: bool = False
    math: Element | None = None
    """In an equation, whose groups are the elements of Word's markup for it."""
    substitutes: int = 1
    """How many bytes follow a Unicode character, for programs that do not know it."""


def read_rtf(attachment: Attachment, perception: Perception) -> list[Source]:
    if attachment.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(rb"{\rtf"):
        return [source_of(attachment)]
    from surefoot.readers.office.legacy import read_doc

    return read_doc(attachment, perception)


def source_of(attachment: Attachment) -> Source:
    return _Document(attachment).read()


class _Document:
    def __init__(self, attachment: Attachment) -> None:
        self.data, self.body = attachment.data, Body(attachment.name)
        self.rows = Rows(self.body)
        self.state = _State(_Story())
        self.outer: list[_State] = []
        self.at = self.skip = self.usual_font = 0
        self.code_page = 1252
        self.fonts: dict[int, str] = {}
        self.code_pages: dict[int, int] = {}
        self.author = ""
        self.headings = {int(number) for number in _HEADING_STYLE.findall(self.data[:200_000])}

    def read(self) -> Source:
        self.at = self.data.index(b"{")
        is_optional = False
        while token := _TOKEN.search(self.data, self.at):
            self.at = token.end()
            word, number, text, symbol, brace = token.groups()
            if text:
                self._bytes(_ESCAPE.sub(_unescaped, text.replace(b"\0", b"")))
            elif brace == b"{":
                self._open()
            elif brace:
                self._close()
            elif symbol != b"*":
                name = "par" if symbol in (b"\n", b"\r") else (word or symbol).decode("latin-1")
                self._word(name, int(number or 1), is_optional)
                is_element = name[0] == "m" and not number and name != "mmathPict"
                if self.state.story.kind == "mmath" and is_element:
                    self._open_math(name[1:] or "m")
            is_optional = symbol == b"*"
            if not self.outer:
                break
        else:
            self.body.notes.append("The file is cut short. Its end may be missing.")
        self.state = self.outer[0] if self.outer else self.state
        self.state.in_table = False
        self._end_paragraph()
        return self.body.source()

    def _open(self) -> None:
        if len(self.outer) == MAX_NESTING:
            raise UnreadableFile(f"{self.body.name} is nested too deeply to read. Save it again.")
        self.outer.append(self.state)
        self.state, self.skip = replace(self.state), 0

    def _open_math(self, tag: str) -> None:
        outer = self.state.math
        self.state.math = etree.Element(tag) if outer is None else etree.SubElement(outer, tag)

    def _close(self) -> None:
        story = self.state.story
        if story.kind == "mmath" and story is not self.outer[-1].story:
            self.outer[-1].story.runs.append(Run(office_math(self.state.math)))
        if len(self.outer) == 1 or story is not self.outer[-1].story:
            self._end_paragraph()
        self.state, self.skip = self.outer.pop(), 0
        if story is not self.state.story:
            self._end_story(story, "\n".join(filter(None, story.lines)))

    def _skip_group(self) -> None:
        depth = 1
        while depth and (token := _BRACE.search(self.data, self.at)):
            self.at = token.end() + int(token[1] or 0)
            depth += (token[0] == b"{") - (token[0] == b"}")
        if not depth:
            self._close()

    def _word(self, word: str, number: int, is_optional: bool) -> None:
        state = self.state
        if word in _APART:
            self.state = _State(_Story(word), state.font, substitutes=state.substitutes)
        elif word in _SKIPPED or word in _UNREAD or (is_optional and word not in _ENTERED):
            if word in _UNREAD:
                self.body.unread(_UNREAD[word])
            self._skip_group()
        elif word in _SIGNS:
            self._write(_SIGNS[word], font="")
        elif word == "u":
            self._write(chr(number & 0xFFFF), self.fonts.get(state.font, ""))
            self.skip = state.substitutes
        elif word in ("par", "sect", "page"):
            self._end_paragraph()
        elif word in ("cell", "row") and state.story.kind:
            self._write(" | " if word == "cell" else "\n", font="")
        elif word == "cell":
            state.in_table = True
            self._end_paragraph()
            self.rows.end_cell()
        elif word == "bin":
            self.at += max(number, 0)
        else:
            self._set(word, number)

    def _set(self, word: str, number: int) -> None:
        state = self.state
        if word in _SWITCHES:
            setattr(state, _SWITCHES[word], bool(number))
        elif word in ("super", "sub", "nosupersub", "up", "dn"):
            state.rise = {"super": 1, "sub": -1, "up": number, "dn": -number}.get(word, 0)
        elif word == "plain":
            state.struck = state.deleted = state.hidden = False
            state.font, state.rise = self.usual_font, 0
        elif word == "pard":
            state.in_table = state.is_heading = False
        elif word == "intbl":
            state.in_table = True
        elif word == "outlinelevel":
            state.is_heading = number < 9
        elif word == "s":
            state.is_heading = number in self.headings
        elif word == "f":
            state.font = number
        elif word == "deff":
            state.font = self.usual_font = number
        elif word == "fcharset" and number in _CODE_PAGES:
            self.code_pages[state.font] = _CODE_PAGES[number]
        elif word == "ansicpg":
            self.code_page = number
        elif word == "uc":
            state.substitutes = max(number, 0)
        elif state.story.kind:
            state.story.values[word] = number
        else:
            self.rows.word(word, number)
        if word in ("deleted", "revised") and number and TRACKED not in self.body.notes:
            self.body.notes.append(TRACKED)

    def _bytes(self, data: bytes) -> None:
        state, story = self.state, self.state.story
        data, self.skip = data[self.skip :], max(self.skip - len(data), 0)
        if story.kind == "fonttbl":
            self.fonts.setdefault(state.font, data.decode("latin-1").strip("; "))
        elif story.kind == "colortbl":
            for _ in range(data.count(b";")):
                rgb = [story.values.pop(part, -1) for part in ("red", "green", "blue")]
                self.rows.colours.append("#{:02X}{:02X}{:02X}".format(*rgb) * (min(rgb) >= 0))
        else:
            page = self.code_pages.get(state.font, self.code_page)
            text = data.decode(_CODECS.get(page, f"cp{page}"), "replace")
            self._write(text, self.fonts.get(state.font, ""))

    def _write(self, text: str, font: str) -> None:
        state = self.state
        if state.math is not None and state.math.tag.endswith(("chr", "Chr", "type", "Hide")):
            state.math.set("val", text)
        elif state.math is not None:
            etree.SubElement(state.math, "t").text = _whole(text)
        elif not state.hidden:
            up, down = state.rise > 0, state.rise < 0
            state.story.runs.append(Run(text, state.struck, up, down, state.deleted, font))

    def _end_paragraph(self) -> None:
        state, story = self.state, self.state.story
        text = _whole(marked(story.runs, accepted=state.in_table))
        text = text and f"{story.label} {text}".lstrip()
        story.runs, story.label = [], ""
        if story.kind:
            story.lines.append(text)
        elif state.in_table:
            self.rows.lines.append(text)
        else:
            self.rows.end_table()
            self.body.paragraph(text, is_heading=state.is_heading)

    def _end_story(self, story: _Story, text: str) -> None:
        body, kind = self.body, story.kind
        if kind == "footnote":
            mark = body.footnote(text, "endnote" if "ftnalt" in story.values else "footnote")
            self.state.story.runs.append(Run(mark))
        elif kind == "atnauthor":
            self.author = text
        elif kind == "annotation":
            body.comment(text, self.author)
        elif kind in ("listtext", "pntext"):
            is_number = text != "o" and any(map(str.isalnum, text))
            self.state.story.label = text if is_number else bullet(text)
        elif kind == "shptxt":
            body.aside(text, f"{body.where}, text box")
        elif kind in _MARGINS:
            body.aside(text, f"page {kind[:6]}")
        elif kind == "formfield" and story.values.get("fftype") == 1:
            # 25 stands for "as by default".
            result = story.values.get("ffres", 25)
            ticked = story.values.get("ffdefres", 0) if result == 25 else result
            self.state.story.values["ticked"] = ticked
        elif kind == "fldinst":
            self._field(text, story.values.get("ticked"))

    def _field(self, instruction: str, ticked: int | None) -> None:
        runs = self.state.story.runs
        if ticked is not None:
            runs.append(Run(TICKS[bool(ticked)]))
        elif link := re.search(r'HYPERLINK\s+"([^"]+)"', instruction):
            self.body.link("", link[1])
        elif sign := re.search(r'SYMBOL\s+(\d{1,4}) .*?\\f\s+"([^"]+)"', instruction):
            runs.append(Run(chr(int(sign[1])), font=sign[2]))


def html_in(data: bytes) -> str:
    """Outlook stores an HTML mail as its tags and text, among RTF that only imitates them."""
    stated = re.search(rb"\\ansicpg(\d{1,5})", data[:1000])
    page = int(stated[1]) if stated else 1252
    parts: list[str] = []
    is_html, skip = False, 0
    for token in _TOKEN.finditer(data):
        word, number, text = token[1], token[2], _ESCAPE.sub(_unescaped, token[3] or b"")
        if word == b"htmlrtf" or (word == b"htmltag" and not parts):
            is_html = word == b"htmltag" or number == b"0"
        elif is_html and word == b"u":
            parts.append(chr(int(number or 0) & 0xFFFF))
            skip = 1
        elif is_html and (text or word in (b"par", b"tab")):
            parts.append(
                text[skip:].decode(_CODECS.get(page, f"cp{page}"), "replace") if text else " "
            )
            skip = 0
    return _whole("".join(parts))


def _whole(text: str) -> str:
    """A character beyond U+FFFF comes in two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return escape[2] or bytes([int(escape[1], 16)])
