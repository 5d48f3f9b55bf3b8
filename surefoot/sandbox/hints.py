"""What to do about an error that comes from the sandbox being a sandbox."""

import re
from dataclasses import dataclass

from surefoot.sandbox.libraries import importable

_NETWORK = "The sandbox has no network. Use the web tools, and put the values in the code."
_HINTS = [
    (
        r"No module named '(numpy|scipy|sklearn)",
        f"{importable()} Use lists with math, statistics, fractions, itertools.",
    ),
    (r"No module named '(requests|httpx|_?ssl)|URLError|gaierror|\.(connect|bind)\(", _NETWORK),
    (r"ZoneInfoNotFoundError", "Use datetime.timezone(timedelta(hours=...)) instead."),
    (r"No module named", f"{importable()} Nothing can be installed."),
    (r"EOFError: EOF when reading", "There is no input(). Put the values in the code."),
    (r"start new thread|not support processes", "There are no threads or processes here."),
    (r"RecursionError", "Check the base case, or use a loop instead of recursion."),
    (r"TypeError.*(Decimal.*float|float.*Decimal)", "Turn the Decimal into a float with float()."),
    (r"NameError", "Nothing is kept between calls. Define and import everything in this one."),
]


@dataclass(frozen=True)
class Given:
    files: list[str]
    tables: list[str]
    columns: dict[str, list[str]]
    """The columns of each table that the code read."""


def hint_for(error: str, given: Given) -> str:
    tables = f"table(name) gives a list of dicts. The tables: {_listed(given.tables)}."
    if "LookupError: There is no table" in error:
        return tables
    if given.tables and re.search(r"No module named '(pandas|polars|openpyxl|xlrd)", error):
        return f"{importable()} {tables}"
    if given.columns and re.search(r"KeyError|AttributeError: '(list|dict)'|list indices", error):
        return " ".join(
            f"table({name!r}) is a list of dicts with the keys {_listed(columns)}."
            for name, columns in given.columns.items()
        )
    if hint := next((hint for pattern, hint in _HINTS if re.search(pattern, error)), None):
        return hint
    if re.search(r"FileNotFoundError|PermissionError|Read-only", error):
        files = _listed(given.files)
        return f"Nothing can be written. The files that can be read, by bare name: {files}."
    return ""


def _listed(names: list[str]) -> str:
    return ", ".join([*map(repr, names[:40]), *(["…"] if names[40:] else [])]) or "none"
