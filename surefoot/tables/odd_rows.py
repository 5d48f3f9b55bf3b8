"""What the text alone says of a table's rows, before the columns have types."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress, count
from typing import Literal

from surefoot.tables.labels import labels_among
from surefoot.tables.reading import is_placeholder

Kind = Literal["total", "balance", "part", "header", "heading", "blank"]
"""Of a row that is not data. A part is included in the row above it, as after `of which`."""


@dataclass(frozen=True)
class OddRows:
    certain: dict[int, Kind]
    spanning: set[int]
    """Rows with the same words in every cell."""
    labels: dict[int, str]
    """By row, a cell that reads like the label of a total."""
    lone: list[int]
    """Rows with words in the first cell and nothing else: headings, remarks or bare records."""


def odd_rows(headers: list[str], columns: list[list[str]], coloured: set[int]) -> OddRows:
    certain: dict[int, Kind] = {}
    spanning: set[int] = set()
    labels: dict[int, str] = {}
    echoes: Counter[int] = Counter()
    for header, texts in zip(headers, columns, strict=True):
        if not "".join(texts).encode(errors="replace").translate(None, b"0123456789.,-:/ "):
            continue
        distinct, name = set(texts), header.lower() if re.search(r"[^\W\d]", header) else None
        if same := {it for it in distinct if len(it) == len(header) and it.lower() == name}:
            echoes.update(compress(count(), map(same.__contains__, texts)))
        if found := labels_among(distinct):
            rows = compress(count(), map(found.__contains__, texts))
            labels = {n: texts[n] for n in rows} | labels
    for n, echoed in echoes.items():
        others = [c[n] for h, c in zip(headers, columns, strict=True) if c[n].lower() != h.lower()]
        if echoed > max(len(others), 1) and not re.search(r"\d", "".join(others)):
            certain[n] = "header"
    lone = []
    if len(columns) > 1:
        for n in [n for n, (a, b) in enumerate(zip(*columns[:2], strict=True)) if a == b or not b]:
            text = columns[0][n]
            if all(column[n] == text for column in columns):
                if not text and n not in coloured:
                    certain[n] = "blank"
                elif len(columns) > 2 and re.search(r"[^\W\d]{3}", text):
                    spanning |= set() if is_placeholder(text) else {n}
            elif text[:1].isalpha() and not any(column[n] for column in columns[1:]):
                lone.append(n)
    labels = {n: labels[n] for n in sorted(labels) if n not in certain and n not in spanning}
    is_few = bool(lone) and len(lone) * 2 < len(columns[0])
    return OddRows(certain, spanning, labels, lone if is_few else [])
