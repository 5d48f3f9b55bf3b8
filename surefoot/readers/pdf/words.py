"""From PDFium's characters to words. The caller holds PDFium's lock."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from surefoot.readers.pdf.geometry import Word
from surefoot.readers.pdf.reading_order import RIGHT_TO_LEFT
from surefoot.readers.runs import in_font, raised

# PDFium marks a hyphen at a line's end, and leaves out the line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_PLAIN = str.maketrans(
    {"\ufffe": "-", "\x02": "-", "\u00ad": "-", "\0": ""}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
)
_LONG_LEADER = re.compile(r"\.(?: ?\.){5}|… ?…")
_LEADER = re.compile(r"[.…](?: ?[.…])+")
_PRIVATE = re.compile(r"[\uf020-\uf0ff]")
_INNER_DIGIT = re.compile(r"\d(?=[^\d]+$)")


class Characters:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        self._raw, self._box = self._page.raw, raw.FS_RECTF()
        count = self._page.count_chars()
        text = self._page.get_text_range()
        if len(text) != count:  # Offsets into the text must be indices of characters.
            codes = (raw.FPDFText_GetUnicode(self._raw, index) for index in range(count))
            text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        text = _PRIVATE.sub(lambda sign: in_font(sign[0], self._font(sign.start())), text)
        if _LONG_LEADER.search(text):
            text = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
        self._text: str = text
        self._spans = [word.span() for word in _WORD.finditer(self._text)]
        turns = [self._turns(start) for start, _ in self._spans[::10]]
        self.turns = max(range(4), key=turns.count)

    def placed(self, text: str, x0: float, y0: float, x1: float, y1: float) -> Word:
        """From PDF coordinates to those in which most of the page's text is upright."""
        for _ in range(self.turns):
            x0, y0, x1, y1 = -y0, x0, -y1, x1
        return Word(text, min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1))

    def places(self) -> Iterator[tuple[int, object, float, float]]:
        """Each character's index, the object that draws it, and its centre in PDF coordinates."""
        box = self._box
        for index in range(len(self._text)):
            raw.FPDFText_GetLooseCharBox(self._raw, index, box)
            owner = raw.FPDFText_GetTextObject(self._raw, index)
            yield index, owner, (box.left + box.right) / 2, (box.bottom + box.top) / 2

    def blank(self, indices: list[int]) -> None:
        if hidden := set(indices):
            self._text = "".join(" " if n in hidden else it for n, it in enumerate(self._text))
            self._spans = [word.span() for word in _WORD.finditer(self._text)]

    def words(self) -> list[Word]:
        """The page's words, in the order that they were drawn."""
        words: list[Word] = []
        for start, end in self._spans:
            for word in self._words(start, end):
                text = word.text
                if not text.isascii() or not text.isprintable():
                    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                    text = unicodedata.normalize("NFC", text.translate(_PLAIN)).strip()
                    word = word._replace(text=text)
                if words and (whole := _joined(words[-1], word)):
                    words[-1] = whole
                elif text:
                    words.append(Word(*word[:6], start))
        return words

    def _font(self, index: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._raw, index, name, len(name), None)
        return name.value.decode("latin-1").rpartition("+")[2]

    def _turns(self, index: int) -> int:
        return round(float(raw.FPDFText_GetCharAngle(self._raw, index)) / (math.pi / 2)) % 4

    def _character(self, index: int) -> Word:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._raw, index, box)
        if self.turns:
            return self.placed(self._text[index], box.left, box.bottom, box.right, box.top)
        return Word(self._text[index], box.left, -box.top, box.right, -box.bottom)

    def _words(self, start: int, end: int) -> Iterator[Word]:
        """Asking for each character's place is slow, so most words are judged by their ends."""
        text, first = self._text[start:end], self._character(start)
        last = self._character(end - 1) if end - start > 1 else first
        height, width = first.bottom - first.top, last.right - first.left
        is_level = abs(last.bottom - first.bottom) < 0.1 * height
        if not is_level or first is last:
            turns = [(self._turns(index) - self.turns) % 4 for index in range(start, end)]
            if any(turn % 2 for turn in turns):
                yield from self._turned(start, turns)
                return
        if is_level and not text.isalpha() and (digit := _INNER_DIGIT.search(text[-12:])):
            inner = self._character(max(start, end - 12) + digit.start())
            is_level = abs(inner.bottom - first.bottom) < 0.1 * height
        if not text.isascii() and RIGHT_TO_LEFT.search(text):
            yield from _right_to_left([*map(self._character, range(start, end))])
        elif is_level and 0 <= width < (0.55 * len(text) + 0.3) * height:
            yield Word(text, first.left, first.top, last.right, first.bottom)
        else:
            yield from map(_word, _pieces([*map(self._character, range(start, end))]))

    def _turned(self, start: int, turns: list[int]) -> Iterator[Word]:
        for turn, group in groupby(enumerate(turns, start), key=lambda pair: pair[1]):
            texts, lefts, tops, rights, bottoms, *_ = zip(
                *(self._character(index) for index, _ in group), strict=True
            )
            box = min(lefts), min(tops), max(rights), max(bottoms)
            yield Word("".join(texts), *box, turn=turn % 2 * (turn - 2))


def _pieces(characters: list[Word]) -> Iterator[list[Word]]:
    """PDFium sees no space where letters are set apart by character spacing."""
    piece = characters[:1]
    for before, after in pairwise(characters):
        gap = max(after.left - before.right, before.left - after.right)
        if gap > 0.4 * max(before.height, after.height) and not unicodedata.combining(after.text):
            yield piece
            piece = []
        piece.append(after)
    yield piece


def _word(characters: list[Word]) -> Word:
    first = characters[0]
    levels = groupby(characters, key=lambda each: each.bottom < first.bottom - 0.25 * first.height)
    parts = [(is_up, "".join(each.text for each in group)) for is_up, group in levels]
    text = "".join(raised(part) if is_up else part for is_up, part in parts)
    left, right = min(c.left for c in characters), max(c.right for c in characters)
    return Word(text, left, first.top, right, first.bottom)


def _right_to_left(characters: list[Word]) -> Iterator[Word]:
    """A word for each stretch of one script. Their places give their order."""
    for piece in _pieces(characters):
        for is_reversed, group in groupby(piece, key=lambda c: bool(RIGHT_TO_LEFT.match(c.text))):
            word = _word(letters := list(group))
            if is_reversed:
                glyphs = groupby(letters, key=lambda letter: (letter.left, letter.right))
                texts = ["".join(letter.text for letter in glyph) for _, glyph in glyphs]
                # PDFium turns a line round letter by letter, and with it the letters of a
                # ligature, except for the lam-alef that it has taken apart itself.
                text = "".join(t if re.fullmatch("ل[اأإآ]", t) else t[::-1] for t in texts)
                word = word._replace(text=unicodedata.normalize("NFKC", text))
            yield word


def _joined(before: Word, word: Word) -> Word | None:
    """Joins two words if they are a line of turned text, or a number and its exponent."""
    if word.turn:
        thickness = before.right - before.left
        gap = max(word.top - before.bottom, before.top - word.bottom)
        if word.turn != before.turn or abs(word.left - before.left) > thickness / 3:
            return None
        top, bottom = min(before.top, word.top), max(before.bottom, word.bottom)
        whole = before._replace(text=f"{before.text} {word.text}", top=top, bottom=bottom)
        return whole if gap < thickness else None
    if "^" in before.text and max(abs(word.left - before.right), abs(word.top - before.top)) < 1:
        return before._replace(text=before.text + word.text, right=word.right)
    if not before.top < word.bottom < before.bottom - 0.25 * (height := before.bottom - before.top):
        return None
    if before.turn or abs(word.left - before.right) > 0.15 * height or word.height > 0.9 * height:
        return None
    return before._replace(text=before.text + raised(word.text), right=word.right)
