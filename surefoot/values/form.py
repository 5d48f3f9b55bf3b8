"""The form that an answer is to take. Only a plan that quotes the question can set it."""

from decimal import Decimal
from typing import Literal

from surefoot.results.records import Record

AnswerKind = Literal["name", "number", "date", "yes_no", "phrase", "list", "table", "essay"]


class Form(Record):
    """The default changes no value."""

    words: str = ""
    """The words of the question that ask for the changes below."""
    is_list: bool = False
    unit: str = ""
    """The unit that the question names."""
    step: Decimal | None = None
    """What to round to: 0.01 for two decimal places, 1000 for the nearest thousand."""
    figures: int | None = None
    """Significant ones."""
    rounding: Literal["ROUND_HALF_UP", "ROUND_CEILING", "ROUND_FLOOR"] = "ROUND_HALF_UP"
    scale: int = 1
    """1000 for "in thousands"."""
    digits: bool = False
    """A bare number is wanted."""
    with_unit: bool = False
    commas: bool = False
    """Thousands separators are wanted."""
    date_pattern: str = ""
    separator: str = ", "
    order: Literal["", "value", "surname"] = ""
    descending: bool = False
    name_part: Literal["", "first", "last"] = ""
    case: Literal["", "lower", "upper"] = ""
    unpunctuated: bool = False
    unabbreviated: bool = False
    no_article: bool = False
