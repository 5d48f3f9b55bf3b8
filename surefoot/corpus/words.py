"""Text as the words that are indexed and looked up.

FTS5 stems them. Doing that in Python, as `evidence.terms` does, doubles the time to index.
"""

import re

from surefoot.values.terms import CJK, STOP_WORDS, fold

_WORD = re.compile(r"[^\W_]+")
_CJK_RUN = re.compile(f"[{CJK}]+")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_CAPITALS = re.compile(r"[A-Z](?<![\w&][A-Z])[A-Z&]*[A-Z]\b")
_ASCII_GAPS = str.maketrans({code: " " for code in range(128) if not chr(code).isalnum()})


def words_of(text: str) -> list[str]:
    """Without case, accents or stop words; CJK as pairs of characters. None holds a quote mark."""
    folded = _THOUSANDS.sub("", fold(text))
    if folded.isascii():
        found = folded.translate(_ASCII_GAPS).split()
    else:
        found = _WORD.findall(_CJK_RUN.sub(" ", folded))
        for run in _CJK_RUN.findall(folded):
            found += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
    # In capitals, stop words are names: US, WHO, AT&T.
    capitals = (word.lower() for word in _CAPITALS.findall(text))
    names = [word.replace("&", "") for word in capitals if "&" in word or word in STOP_WORDS]
    return [word for word in found if word not in STOP_WORDS] + names
