"""The whole of some sources, as text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from surefoot.sources.lines import lines_of, locator
from surefoot.sources.source import Source, Table


def render(sources: Iterable[Source]) -> str:
    """Every line that the agent can cite. A locator is shown where it changes."""
    return "\n\n".join("\n".join(_source(source)) for source in sources)


def _source(source: Source) -> Iterator[str]:
    yield f"# {locator(source)}"
    if source.origin and not source.origin.endswith(source.title):
        yield f"Title: {source.title}"
    yield from (f"Note: {note}" for note in source.notes)
    block, where, heading = -2, "", ""
    fills: dict[str, str] = {}
    for line in lines_of(source):
        if line.kind == "link":
            if block != -1:
                yield ""
            yield f"{line.text} ({line.heading})" if line.heading else line.text
        elif isinstance(table := source.blocks[line.block], Table):
            if line.block != block:
                yield ""
                yield f"## Table: {table.title}" if table.title else "## Table"
                yield from (f"Note: {note}" for note in table.notes)
                fills, heading = _fills(source, table), ""
            place = f"[{line.where}] " if line.where else ""
            yield f"{place}{line.text}{fills.pop(line.where, '')}"
        else:
            if line.heading and line.heading != heading:
                yield ""
                if line.text != line.heading:
                    yield f"## {line.heading}"
            label = ", ".join(filter(None, [line.where, "perceived" if line.perceived else ""]))
            place = f"[{label}] " if label and line.where != where else ""
            yield f"## {place}{line.text}" if line.text == line.heading else place + line.text
            heading = line.heading
        block, where = line.block, line.where


def _fills(source: Source, table: Table) -> dict[str, str]:
    """What to add to each row that has coloured cells, by the row's locator."""
    if not table.fills:
        return {}
    lines = lines_of(source.model_copy(update={"blocks": [_marked(table)], "links": []}))
    places = [line.where for line in lines if line.kind == "row"]
    cells: dict[int, list[str]] = defaultdict(list)
    for row, column, colour in table.fills:
        name = " ".join(table.columns[column].split()) or f"column {column + 1}"
        cells[row].append(f"{name} {colour}")
    return {places[row]: f"  (fill: {', '.join(named)})" for row, named in cells.items()}


def _marked(table: Table) -> Table:
    """The same table with exactly one line a row."""
    return table.model_copy(update={"rows": [["x"]] * len(table.rows)})
