"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress

from surefoot.errors import UnreadableFile
from surefoot.readers.messages import listed
from surefoot.readers.perception import Perception
from surefoot.readers.sheets.grid import Grid, blocks_of
from surefoot.readers.sheets.outline import Outline
from surefoot.readers.spans import check_size
from surefoot.readers.text.plain import decode, unfenced
from surefoot.results import Attachment
from surefoot.sources.source import Cell, Source, Table

# On a tie the earlier wins: a comma in a file with semicolons is most likely a decimal one.
SEPARATORS = "\t;,|"
SAMPLE_LINES = 200

_SHARED_CELLS = 200_000
_CHECKED_ROWS = 1000
_INDENT = re.compile(r'\n"?[ \xa0\u3000]{2}')
_GUARDED = re.compile(r'="[^"]*"')
"""Exports write `="00124"` so that Excel keeps the zeros."""

csv.field_size_limit(2**31 - 1)


def read_delimited(attachment: Attachment, perception: Perception) -> list[Source]:
    text, notes = decode(attachment)
    name, text = attachment.name, unfenced(text)
    if declared := re.match(r'"?sep=(.)"?(?=\n)', text[:20]):
        text = text[declared.end() :]
    check_size(text.count("\n"), 1, name)
    lines = [f"{line}\n" for line in text.split("\n")]
    separator = declared[1] if declared else _separator(lines[:SAMPLE_LINES], name)
    # Without quotes, the size of the table is known before any cell is made.
    if '"' not in text:
        check_size(len(lines), text.count(separator) // len(lines) + 1, name)
    is_guarded, is_indented = '="' in text, bool(_INDENT.search(text))
    rows: list[list[Cell]] = []
    outline, known, width = Outline(), dict[str, str](), 0
    for line, record in perception.stop.watch(_records(lines, separator, name)):
        if is_indented and record:
            outline.add_spaces(
                len(rows), 0, max(record[0], line.partition(separator)[0], key=_indent)
            )
        cells = list(map(str.strip, record))
        if is_guarded:
            cells = [cell[2:-1] if _GUARDED.fullmatch(cell) else cell for cell in cells]
        # Equal cells share one string, which is most of what a long table takes.
        known = known if len(known) < _SHARED_CELLS else {}
        rows.append([*map(known.setdefault, cells, cells)])
        if len(record) > width or not len(rows) % _CHECKED_ROWS:
            check_size(len(rows), width := max(width, len(record)), name)
    del text, lines
    check_size(len(rows), width, name)
    lengths = list(map(len, rows))
    for row in rows if min(lengths, default=0) < width else ():
        row += [""] * (width - len(row))
    grid = Grid(rows, separator=separator, outline=outline)
    source = Source(title=name, blocks=blocks_of(grid), notes=notes)
    for table in source.tables:
        _note_ragged_rows(table, rows, lengths)
    return [source]


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _note_ragged_rows(table: Table, records: list[list[Cell]], sizes: list[int]) -> None:
    """`sizes` are how many cells each record had before all were made equally long."""
    named = max((c + 1 for c, column in enumerate(table.columns) if column), default=0)
    lengths = [sizes[n - 1] for n in table.row_numbers]
    if not (named and lengths):
        return
    above = (sizes[n] for n in reversed(range(table.row_numbers[0] - 1)) if any(records[n]))
    header, usual = next(above, 0), Counter(lengths).most_common(1)[0][0]
    if min(lengths) < named:
        short = [n for n, length in zip(table.row_numbers, lengths, strict=True) if length < named]
        table.notes.append(f"These rows have fewer cells than the header: {listed(short)}.")
    long = [
        (at, record)
        for at, length in enumerate(lengths)
        if length > max(header, named)
        if any((record := records[table.row_numbers[at] - 1])[header:]) or length > usual
    ]
    if numbers := [table.row_numbers[at] for at, _ in long]:
        table.notes.append(
            f"These rows have cells beyond the header, so a value that holds {table.separator!r}"
            f" without quotes may have been split: {listed(numbers)}."
        )
    # A remark that was split in the last column has moved no figure.
    table.split_rows.extend(
        at for at, record in long if any(str(cell)[:1].isdigit() for cell in record[named - 1 :])
    )


def _separator(lines: list[str], name: str) -> str:
    """The separator that cuts the most lines into equally many cells."""
    usual = "," if name.lower().endswith(".csv") else "\t"
    scores: dict[str, int] = {}
    for separator in SEPARATORS:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            for record in csv.reader(lines, delimiter=separator, skipinitialspace=True):
                widths[len(record)] += bool("".join(record).strip())
        uncut = widths.pop(1, 0)
        if separator == usual or widths.total() >= min(uncut, max(2, uncut // 4)):
            scores[separator] = max(widths.values(), default=0)
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else usual


def _records(lines: list[str], separator: str, name: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each record with its first line, as written."""
    widths: deque[int] = deque(maxlen=SAMPLE_LINES)
    start = 0
    while start < len(lines):
        rest = (lines[n] for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for record in reader:
                yield lines[start + done], record
                widths.append(len(record))
                done = reader.line_num
            return
        except csv.Error as error:
            # A cell may merely begin with a quotation: "Weird Al" Yankovic.
            start += done
            record = _with_stray_quotes(lines[start], separator)
            if widths and len(record) != max(widths):
                raise UnreadableFile(
                    f"{name}, line {start + 1}: a quotation mark is not closed where its cell ends."
                    ' Put the cell in quotes, and write each quote inside it as "".'
                ) from error
            yield lines[start], record
            widths.append(len(record))
            start += 1


def _with_stray_quotes(line: str, separator: str) -> list[str]:
    edge = re.escape(separator)
    cells = re.finditer(rf' *"((?:[^"]|"")*)" *[{edge}\n]|([^{edge}\n]*)[{edge}\n]', line)
    return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells]
