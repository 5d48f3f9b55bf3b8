"""What a sheet says apart from its values."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from surefoot.evidence.sources import Passage, Table


@dataclass
class Marks:
    """Rows and columns count from 0."""

    fills: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    formats: list[tuple[int, int, str]] = field(default_factory=list)
    """Cells whose number format changes what the number says."""
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)
    """Those with no stored value."""
    comments: list[tuple[str, str]] = field(default_factory=list)
    """Address and text."""
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    drawn: list[Passage | Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def telling_format(code: str) -> str:
    """`%`, or the zeros that pad a code such as 00501, or "" for any other number format."""
    if "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", code):
        return "%"
    return code if re.fullmatch("00+", code) else ""
