"""Formatting that changes what text says: struck out, raised, or set in a font of symbols."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from surefoot.sources.lines import sentences

TICKS = {True: "☒", False: "☐"}

_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA0, 0xE6), 0xF1, 0xF2],
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖω"
        "ξψζ{|}∼€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⟩∫",
        strict=True,
    )
)
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": dict(
        zip(
            b" (*JKLlmnopqruvx\x9f\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe8\xfb\xfc\xfd\xfe",
            " ☎✉☺😐☹●○■☐☐☐☐◆❖☒•○▪☐★➢←→↑↓→✗✓☒☑",
            strict=True,
        )
    ),
    "wingdings2": dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True)),
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
}
# The Symbol font has only pieces of tall brackets where Wingdings has its ticks.
_FONTLESS = {0xF000 + code: sign for code, sign in (_FONTS["wingdings"] | _SYMBOL).items()}


class Run(NamedTuple):
    text: str
    struck: bool = False
    raised: bool = False
    lowered: bool = False
    deleted: bool = False
    """Whether a tracked change deleted it."""
    font: str = ""


def marked(runs: Iterable[Run], *, accepted: bool = False) -> str:
    """`accepted` leaves out what tracked changes deleted, so that a cell keeps one value."""
    parts = []
    written = (run for run in runs if run.text and not (accepted and run.deleted))
    for (deleted, struck), group in groupby(written, key=lambda run: (run.deleted, run.struck)):
        text = ""
        for (up, down), level in groupby(group, key=lambda run: (run.raised, run.lowered)):
            piece = "".join(in_font(run.text, run.font) for run in level)
            text += raised(piece) if up else lowered(piece, text) if down else piece
        parts.append(
            struck_out(text, "deleted") if deleted else struck_out(text) if struck else text
        )
    return unicodedata.normalize("NFC", "".join(parts)).strip()


def struck_out(text: str, how: str = "struck out") -> str:
    """Each sentence is marked, since each is cited alone."""
    if not (words := text.strip()):
        return text
    return text.replace(words, " ".join(f"[{how}: {each}]" for each in sentences(words)), 1)


def quoted(text: str) -> str:
    """Marks what a mail repeats from an earlier one, which its own text may correct."""
    return "\n".join(struck_out(line, "quoted") for line in text.split("\n"))


def raised(text: str) -> str:
    """Without a mark, a raised 3 after 10 would read as 103. `1st` and `[2]` need none."""
    words = text.strip()
    if not re.match(r"[-−–+]|\.?\d|[^\W\d_](?![^\W\d_])", words):
        return text
    is_simple = re.fullmatch(r"[-−–+]?[\w.,]*[-−+]?", words)
    return text.replace(words, f"^{words}" if is_simple else f"^({words})", 1)


def lowered(text: str, before: str) -> str:
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text


def in_font(text: str, font: str) -> str:
    """Fonts of symbols put their signs where letters belong, or in the range from U+F020."""
    name = font.lower().replace(" ", "").strip("'\"").removesuffix("mt").removesuffix("-regular")
    if (signs := _FONTS.get(name)) is None:
        return text if text.isascii() else text.translate(_FONTLESS)
    return re.sub(r"[ -\xff\uf020-\uf0ff]", lambda c: signs.get(ord(c[0]) & 0xFF, "\ufffd"), text)
