"""CSV and TSV."""

import csv
import re
from collections import Counter
from contextlib import suppress

from surefoot.errors import UnreadableFile
from surefoot.readers.perception import Perception
from surefoot.readers.sheets.grid import Grid, blocks_of, listed
from surefoot.readers.spans import check_size
from surefoot.readers.text.plain import decode, unfenced
from surefoot.results import Attachment
from surefoot.sources.source import Cell, Source, Table

# On a tie the earlier wins: a comma in a file with semicolons is most likely a decimal one.
SEPARATORS = "\t;,|"
SAMPLE_LINES = 200

csv.field_size_limit(2**31 - 1)


def read_delimited(attachment: Attachment, _: Perception) -> list[Source]:
    text, notes = decode(attachment)
    name, text = attachment.name, unfenced(text)
    if declared := re.match(r'"?sep=(.)"?(?=\n)', text):
        text = text[declared.end() :]
    lines = [f"{line}\n" for line in text.split("\n")]
    separator = declared[1] if declared else _separator(lines[:SAMPLE_LINES], name)
    records = _records(lines, separator, name)
    width = max(map(len, records))
    check_size(len(records), width, name)
    rows: list[list[Cell]] = [
        [*map(str.strip, record), *[""] * (width - len(record))] for record in records
    ]
    source = Source(title=name, blocks=blocks_of(Grid(rows, separator=separator)), notes=notes)
    for table in source.tables:
        _note_ragged_rows(table, records)
    return [source]


def _note_ragged_rows(table: Table, records: list[list[str]]) -> None:
    named = max((c + 1 for c, column in enumerate(table.columns) if column), default=0)
    lengths = [len(records[n - 1]) for n in table.row_numbers]
    if not (named and lengths):
        return
    above = (record for record in reversed(records[: table.row_numbers[0] - 1]) if any(record))
    header, usual = len(next(above, [])), Counter(lengths).most_common(1)[0][0]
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
        at
        for at, record in long
        if any(cell.lstrip()[:1].isdigit() for cell in record[named - 1 :])
    )


def _separator(lines: list[str], name: str) -> str:
    """The one that cuts the most lines into equally many cells."""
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


def _records(lines: list[str], separator: str, name: str) -> list[list[str]]:
    records: list[list[str]] = []
    start = 0
    while start < len(lines):
        rest = (lines[n] for n in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for record in reader:
                records.append(record)
                done = reader.line_num
            break
        except csv.Error as error:
            # A cell may merely begin with a quotation: "Weird Al" Yankovic.
            start += done
            record = _with_stray_quotes(lines[start], separator)
            if records and len(record) != max(map(len, records[-SAMPLE_LINES:])):
                raise UnreadableFile(
                    f"{name}, line {start + 1}: a quotation mark is not closed where its cell ends."
                    ' Put the cell in quotes, and write each quote inside it as "".'
                ) from error
            records.append(record)
            start += 1
    return records


def _with_stray_quotes(line: str, separator: str) -> list[str]:
    edge = re.escape(separator)
    cells = re.finditer(rf' *"((?:[^"]|"")*)" *[{edge}\n]|([^{edge}\n]*)[{edge}\n]', line)
    return [cell[2] if cell[1] is None else cell[1].replace('""', '"') for cell in cells]
