"""Text as search terms: folded, stemmed, without stop words; CJK as character pairs."""

import re
import unicodedata
from functools import lru_cache

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be been before being between both but by
        can could did do does doing during each for from had has have having he her hers him his
        how i if in into is it its many me much my of on or our s she should so some such t than
        that the their them then there these they this those to us was we were what when where
        which while who whom whose why will with would you your""",
    )
)
CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts in which spaces do not mark off the words to match."""
_WORD = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STEMMERS = {"CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}
"""By script, which is all that one word tells of its language."""
_CAPITALS = re.compile(r"\b[A-Z]{2,3}\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def fold(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def terms(text: str) -> list[str]:
    found: list[str] = []
    for run, word in _WORD.findall(_THOUSANDS.sub("", fold(text))):
        if run:
            found += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
        elif word not in STOP_WORDS:
            found.append(_stem(word) if word.isalpha() else word)
    # "US" and "WHO" are names, though "us" and "who" are not.
    return found + [word for word in _CAPITALS.findall(text) if word.lower() in STOP_WORDS]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # Imported here, as it loads every language.
    import snowballstemmer

    script = unicodedata.name(word[0], "").partition(" ")[0]
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer(_STEMMERS.get(script, "english")).stemWord(word))
