"""Words that suggest what a row is. A word only says which arithmetic to try on the row: Total is
also a company, and Average a body type."""

import re
from functools import lru_cache
from typing import Literal

from surefoot.tables.reading import FOOTNOTE

Word = Literal["total", "named total", "balance", "result", "whole", "mean", "statistic", "part"]

_TOTAL = (
    r"(?:sub-? ?|sous-|grand )?tota(?:a?l(?:s|es?|i|en|t)?|ux)|sum|overall|(?:ins)?gesamt\w*"
    r"|(?:zwischen|end)?summe|summa|suma|soma|somma|somme|i alt|yhteensä|razem|ogółem|celkem|spolu"
    r"|összesen|ukupno|toplam|jumlah|tổng|итого?|всего|сумма|разом|всього|общо|σύνολο|المجموع"
    r"|الإجمالي|סה.כ|कुल|รวม|[合总總小累共]?[计計]|总数|总和|합계|총계|소계"
)
_WHOLE = (
    r"all|alle|tous|toutes|todos|todas|tutti|tutte|все|both|combined|entire|whole|ensemble"
    r"|world(?:wide)?|global|nation(?:al|wide)|year|together|ytd|career|全[体国部社店]|전체"
)
_BALANCE = (
    r"balance|forward|[bc]/f(?:wd)?|[bc]fwd|\w*saldo|solde|[üu]e?bertrag|\w+bestand|kontostand"
    r"|остаток|繰越"
)
_BEFORE_BALANCE = r"opening|closing|beginning|starting|ending|previous|final|to|by|alter|neuer"
_RESULT = r"net|netto|gross|brutto|operating|ebit(?:da)?|profit|loss|surplus|deficit|\w*ergebnis"
_MEAN = r"average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|gemiddelde|среднее|平均|평균"
_STATISTIC = r"min(?:imum)?|max(?:imum)?|median"
_PART = r"of which|thereof|davon|darunter|dont|waarvan|в т\.ч\.|うち"
_WORDS: dict[Word, str] = {
    "total": rf"(?:{_TOTAL})(?: \(.*\)|\b.*:)?\W*|.*\b(?:sub-? ?|grand )totals?\b.*",
    "balance": rf"(?:(?:{_BEFORE_BALANCE}) )?"
    rf"(?:{_BALANCE})(?: (?:[bc]/?[fd]|due|at|as|on|from|ini[ct]ial|final|anterior|\d).*)?\W*"
    r"|(?:opening|closing) (?:stock|inventory|cash|float)\W*"
    r"|.*\b(?:brought|carried|balance) (?:forward|fwd|over|down)\b.*",
    "named total": rf"(?:{_TOTAL})\b.*|.*(?:\b(?:{_TOTAL})|[合总總小][计計])\W?",
    "mean": rf"(?:{_MEAN})\b.*|.*\b(?:{_MEAN})\W?",
    "statistic": rf"(?:{_STATISTIC})\W?",
    "result": rf"(?:{_RESULT})\b.*|.*\b(?:before|after) .*\btax(?:es)?\b.*",
    "whole": rf"(?:{_WHOLE}|full year)\b.*|.*\b(?:combined|{_BALANCE})\W?",
    "part": rf"(?:{_PART}).*",
}
_ANY_WORD = re.compile(
    rf"\b(?:{_TOTAL}|{_WHOLE}|{_BALANCE}|{_RESULT}|{_MEAN}|{_STATISTIC}|{_PART}"
    r"|alt|which|before|after|brought|carried|opening|closing)\b|[计計]"
)
_SPACES = bytes.maketrans(b",.;:@_", b"      ")
_LONGEST_LABEL = 100


@lru_cache(maxsize=4096)
def word_in(text: str) -> Word | None:
    bare = re.sub(FOOTNOTE, "", text).lower().lstrip("-–=*> ") if len(text) < _LONGEST_LABEL else ""
    forms = _WORDS.items() if _ANY_WORD.search(bare) else ()
    return next((word for word, form in forms if re.fullmatch(form, bare)), None)


def labels_among(texts: set[str]) -> set[str]:
    """A column has far fewer words than cells, so its words are searched first."""
    lines = "\n".join(texts).lower().encode(errors="replace")
    words = set(lines.translate(_SPACES, b"0123456789").split())
    hints = set(_ANY_WORD.findall(b"\n".join(words).decode()))
    return set(filter(word_in, (text for hint in hints for text in texts if hint in text.lower())))
