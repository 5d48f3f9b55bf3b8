"""What the model is told about a table, and about what its query may have missed."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from surefoot.console import one_line
from surefoot.tables.colours import colour_name
from surefoot.tables.names import says_more
from surefoot.tables.reading import counted, is_placeholder, listed, quoted
from surefoot.tables.stack import ALL_ROWS, CELLS, Column, Stack

MAX_COLUMNS = 60
"""How many of a table's columns a model is shown."""
_KINDS = {
    "total": "total row",
    "balance": "balance",
    "part": "detail row",
    "header": "repeated header",
    "heading": "heading row",
    "blank": "blank row",
}
_TYPES = {"VARCHAR": "TEXT", "BIGINT": "INTEGER"}
_MAX_COMPARED = 2000


def schema_line(table: Stack, columns: list[Column]) -> str:
    declared = [
        f"{name} ({', '.join(remarks)})" if remarks else name
        for name, remarks in map(declaration, columns)
    ]
    declared += [f"{name} TEXT" for name in table.shown[len(table.columns) :]]
    hidden = len(table.columns) - len(columns)
    more = f", and {hidden} more columns" if hidden else ""
    return f"{table.name} ({counted(table.starts[-1], 'row')}): {', '.join(declared)}{more}"


def likeliest(table: Stack, words: str) -> list[Column]:
    """All of the columns, unless they are too many: then those that share the rarest words."""
    if len(table.columns) <= MAX_COLUMNS:
        return table.columns
    wanted = set(re.findall(r"[^\W_]+", words.lower()))
    shared = [wanted & {*re.findall(r"[^\W_]+", it.header.lower())} for it in table.columns]
    counts = Counter(word for found in shared for word in found)
    merit = [sum(1 / counts[word] for word in found) + (n < 5) for n, found in enumerate(shared)]
    best = sorted(range(len(merit)), key=lambda n: -merit[n])[:MAX_COLUMNS]
    return [table.columns[n] for n in sorted(best)]


def description(table: Stack, columns: list[Column]) -> Iterator[str]:
    yield schema_line(table, columns)
    yield from row_notes(table)
    yield from _cautions(table, columns)
    yield extras_line(table, columns)


def cautions(table: Stack, columns: list[Column]) -> Iterator[str]:
    """Notes for writing a query. They omit the totals, which a small model would add back in."""
    yield from row_notes(table, aside=False)
    yield from _cautions(table, columns)
    if offers := _derived(table, []):
        yield f"More columns: {'; '.join(offers)}."


def _cautions(table: Stack, columns: list[Column]) -> Iterator[str]:
    if len(table.members) > 1:
        for suffix in ("file", "sheet"):
            if (name := table.extras["", suffix].name) in table.shown:
                values = list(
                    dict.fromkeys(quoted(getattr(it, suffix), 200) for it in table.members)
                )
                # Shown the first few, a model filters on just those.
                spread = f"{len(values)} values, from {values[0]} to {values[-1]}"
                yield f"{name} is one of {spread if len(values) > 3 else listed(values, 3)}."
    yield from reader_notes(table)
    yield from _column_notes(table, columns)
    yield from _colours(table)


def reader_notes(table: Stack, *, warnings: bool = False) -> list[str]:
    files: dict[str, list[str]] = {}
    for member in table.members:
        for note in member.typed.warnings if warnings else member.typed.notes:
            files.setdefault(note, []).append(", ".join(filter(None, [member.file, member.where])))
    is_plain = len(table.members) == 1 and not (warnings and table.members[0].file)
    notes = [note if is_plain else f"{listed(names, 3)}: {note}" for note, names in files.items()]
    return (
        notes if len(notes) <= 9 else [*notes[:8], f"There are {len(notes) - 8} more such notes."]
    )


def extras_line(table: Stack, columns: list[Column]) -> str:
    order = f"{table.extras['row', 'order'].name} (1 is the first row)"
    return f"More columns of {table.name}: {'; '.join([order, *_derived(table, columns)])}."


def _derived(table: Stack, columns: list[Column]) -> list[str]:
    offers = []
    if heading := table.extras.get(("row", "heading")):
        offers.append(f"{heading.name} (the heading above a row)")
    respelled = [
        table.extras[column.name, "text"].name
        for column in columns
        if any(part.is_respelled for part in column.parts.values())
    ]
    if respelled:
        offers.append(f"{listed(respelled, 6)} (as written)")
    for meaning in dict.fromkeys(e.meaning for e in table.extras.values() if e.meaning):
        names = [extra.name for extra in table.extras.values() if extra.meaning == meaning]
        offers.append(f"{listed(names, 6)} ({meaning})")
    return offers


def row_notes(table: Stack, aside: bool = True) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for typed in (member.typed for member in table.members):
        for n, kind in (*typed.roles.aside.items(), *typed.roles.suspects.items()):
            labels.setdefault(kind if kind in _KINDS else "", []).append(quoted(typed.labels[n]))
    parts = [
        counted(len(rows), _KINDS[kind]) + f" ({listed(rows)})" * (kind not in ("header", "blank"))
        for kind, rows in labels.items()
        if kind
    ]
    if aside and parts:
        whole = f"In SQL, {table.name}{ALL_ROWS} has every row."
        yield f"{table.name} leaves out {', '.join(parts)}. {whole}"
    if suspects := labels.get(""):
        yield f"{table.name} counts {listed(suspects)} as ordinary data."


def _column_notes(table: Stack, columns: list[Column]) -> Iterator[str]:
    """Notes on how cells were read. One that holds for several columns is given once."""
    shared: dict[str, list[str]] = {}
    for column in columns:
        parts = list(column.parts.values()) if column.type != "VARCHAR" else []
        remarks = next(([*it.notes, *it.warnings] for it in parts if it.notes or it.warnings), [])
        unread = list(dict.fromkeys(text for part in parts for text in part.examples))
        if unread and all(map(is_placeholder, unread)):
            remarks.append(f"{listed(map(quoted, sorted(unread)))} is read as NULL")
        elif unread:
            noun = "date" if column.is_date else "number"
            unit = f" in {column.unit}" if column.unit not in ("", "ordinal") else ""
            more = " and more" if len(unread) > 4 else ""
            yield (
                f"{column.name} is NULL in {counted(sum(it.unread for it in parts), 'row')} with no"
                f" plain {noun}{unit}: {', '.join(map(quoted, unread[:4]))}{more}."
                f" See {table.extras[column.name, 'text'].name}."
            )
        for remark in remarks:
            shared.setdefault(remark, []).append(column.name)
    for remark, names in shared.items():
        yield f"{listed(names, 20)}: {remark}."


def usage_notes(table: Stack, used: set[str], star: bool) -> Iterator[str]:
    columns = [column for column in table.columns if star or column.name in used]
    yield from _column_notes(table, columns[:MAX_COLUMNS])
    for column in columns:
        if column.name in used and column.type == "VARCHAR":
            yield from _case_note(table, column)


def usage_warnings(table: Stack, used: set[str], ranked: set[str], star: bool) -> Iterator[str]:
    """Warnings for the model and the user. The query sorts or compares the `ranked` columns."""
    for column in table.columns:
        if column.type != "VARCHAR" and (star or column.name in used):
            warnings = (warning for part in column.parts.values() for warning in part.warnings)
            yield from [f"In {column.name}, {warning}." for warning in warnings][:1]
    for (owner, _), extra in table.extras.items():
        is_text = extra.meaning and table.fields[owner].type == "VARCHAR"
        if is_text and owner in ranked and extra.name not in used:
            yield f"{owner} is TEXT, so it sorts letter by letter. {extra.name} is {extra.meaning}."


def match_notes(tables: list[Stack], name: str, wanted: str) -> Iterator[str]:
    """Offers the real spelling for a filter that matches nothing, since 0 looks like an answer."""
    cells = {
        value
        for table in tables
        if name in table.shown and table.fields[name].type == "VARCHAR"
        for m in range(len(table.members))
        for value in set(table.cells(name, m))
    } - {""}
    if not cells or not wanted:
        return
    key = _folded(wanted)
    if wanted.lower() in map(str.lower, cells):
        return
    folded = {_folded(cell): cell for cell in sorted(cells)}
    near = [cell for text, cell in folded.items() if key and key in text]
    if not near and len(folded) <= _MAX_COMPARED:
        near = [folded[text] for text in difflib.get_close_matches(key, folded)]
    hint = "Similar values" if near else "Its values"
    values = listed(map(quoted, near or folded.values()))
    yield f"No {name} is exactly {quoted(wanted)}. {hint}: {values}."


def declaration(column: Column) -> tuple[str, list[str]]:
    """Its name with its type, and what else there is to know of it."""
    type_ = column.type.partition("(")[0]
    remarks = []
    if says_more(column.header, column.name):
        remarks.append(f'"{one_line(column.header, 80)}"')
    if column.unit not in ("", "ordinal"):
        remarks.append(f"in {column.unit}")
    remarks += [it.scaled for it in column.parts.values() if it.scaled and column.is_number][:1]
    return f"{column.name} {_TYPES.get(type_, type_)}", remarks


def _case_note(table: Stack, column: Column) -> Iterator[str]:
    seen: dict[str, str] = {}
    for value in dict.fromkeys(table.data(column.name)):
        if (other := seen.setdefault(value.lower(), value)) != value:
            yield (
                f"{column.name}: {quoted(other)} and {quoted(value)} count as equal."
                f" To tell them apart, write {column.name} COLLATE C."
            )
            return


def _colours(table: Stack) -> Iterator[str]:
    shades: dict[str, dict[str, None]] = {}
    names: dict[str, None] = {}
    for m, member in enumerate(table.members):
        for column in table.columns if member.typed.fills else ():
            for fill in (
                member.typed.fills.get(column.parts[m].place, ()) if m in column.parts else ()
            ):
                shades.setdefault(colour_name(fill), {})[fill] = names[column.name] = None
    if not names:
        return
    palette = ", ".join(f"{name} ({listed(fills, 3)})" for name, fills in shades.items())
    yield (
        f"Fill colors: {palette}. Query them as"
        f" {listed((table.extras[name, 'color'].name for name in names), 6)}"
        f" (or {table.extras[next(iter(names)), 'hex'].name}), or cell by cell in"
        f" {table.name}{CELLS}(row_in_file, column_in_file, text, color, hex)."
    )


def _folded(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))
