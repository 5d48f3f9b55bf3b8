"""A candidate's evidence as users see it. Code copies all of it from the sources."""

import re
from contextlib import suppress
from itertools import groupby

from surefoot.audit.computations import Computation, Input
from surefoot.errors import ToolError
from surefoot.research.case import Case
from surefoot.research.log import Proposal
from surefoot.results import AnswerTable, Evidence, Place, Reading, RowQuery, SourceRow
from surefoot.sources.lines import locator, row_text
from surefoot.sources.ranking import LineRef
from surefoot.sources.source import Table
from surefoot.tables.requery import queried_table
from surefoot.tools.catalogue import tables_of
from surefoot.values.matching import find, items_of
from surefoot.values.quoting import locate

MAX_ROWS = 50
PASSAGE_CHARACTERS = 1500


def supporting_lines(proposal: Proposal, case: Case) -> list[LineRef]:
    """The cited lines, those of every noted hop, and those that any cited code drew on."""
    lines = list(dict.fromkeys([*proposal.lines, *case.facts]))
    for ref in lines:  # Grows as it goes, so that code which used an output is followed back.
        if computation := case.computations.get(ref[0]):
            lines += [line for line in computation.lines if line not in lines]
    return lines


def evidence_for(proposal: Proposal, case: Case) -> list[Evidence]:
    ran, library = proposal.computation, case.library
    if ran and ran.inputs:
        return [_formula(ran), *(_input(it, case) for it in ran.inputs)]
    output = library.fit(library.in_order([ran.output]), case.room) if ran else []
    lines = [it for it in output if library.line(it).kind != "header"][-MAX_ROWS:]
    lines += supporting_lines(proposal, case)
    answer = proposal.stated or proposal.answer
    first, *others = [item for ref in lines for item in _evidence(ref, answer, case)] or [
        Evidence(text=case.task.question, locator="the question")
    ]
    # A stray citation of a mere heading shows nothing.
    headings = {library.line(ref).heading for ref in lines}
    found = [first, *(item for item in others if item.marks or item.text not in headings)]
    return list({(item.locator, item.text): item for item in found}.values())


def table_of(ran: Computation, case: Case) -> AnswerTable | None:
    """A query's whole result, if that has several rows."""
    tables = case.library.source(ran.output).tables if ran.output else []
    if not tables or len(tables[0].rows) < 2:
        return None
    rows = [list(map(str, row)) for row in tables[0].rows]
    return AnswerTable(columns=tables[0].columns, rows=rows)


def quotation(ref: LineRef, marks: list[tuple[int, int]], case: Case) -> Evidence:
    library, line = case.library, case.library.line(ref)
    near = {other[1] - ref[1]: library.line(other).text for other in library.neighbours(ref)}
    header = " ".join(library.line(it).text for it in library.header(ref))
    return Evidence(
        text=line.text,
        locator=library.locator(ref),
        before=": ".join(filter(None, [line.heading, header])) if header else near.get(-1, ""),
        after="" if header else near.get(1, ""),
        passage=_passage(ref, case) if line.kind == "text" else "",
        marks=marks,
        place=_place(ref, case),
    )


def _evidence(ref: LineRef, answer: str, case: Case) -> list[Evidence]:
    text, form = case.library.line(ref).text, case.plan.form
    # A table's figure is stated with a scale that its own line lacks.
    whole = locate(answer, text, form) or find(answer.rpartition(" ")[0], text)
    spans = [whole] if whole else [locate(item, text, form) for item in items_of(answer)]
    marks = sorted(set(filter(None, spans)))
    if computation := case.computations.get(ref[0]):
        output = Evidence(text=text, locator="the code's output", marks=marks)
        return [output, *_code(computation, case)]
    return [quotation(ref, marks, case)]


def _formula(ran: Computation) -> Evidence:
    given = (f"{it.name} = {it.value.normalize():,f}" for it in ran.inputs)
    return Evidence(text="\n".join([*given, f"{ran.code} = {ran.value}"]), locator="the formula")


def _input(figure: Input, case: Case) -> Evidence:
    ref, column = figure.line, figure.column
    line = case.library.line(ref)
    table = case.library.source(ref[0]).blocks[line.block]
    assert isinstance(table, Table)
    end = len(row_text(table.rows[line.row][: column + 1]))
    start = end - len(row_text(table.rows[line.row][column : column + 1]))
    cited = quotation(ref, [(start, end)] if end <= len(line.text) else [], case)
    return cited.model_copy(update={"figure": figure.name})


def _place(ref: LineRef, case: Case) -> Place | None:
    source, line = case.library.source(ref[0]), case.library.line(ref)
    if case.sources.get(ref[0]) != "given":
        return None
    table = sum(isinstance(it, Table) for it in source.blocks[: line.block + 1])
    file = source.origin or source.title
    # A hit in the corpus is only a piece of its file.
    is_whole = not case.task.corpus or any(file == it.name for it in case.task.files)
    return Place(
        file=file,
        page=next(iter(line.pages), None),
        table=table if line.kind == "row" and is_whole else None,
        row=line.row + 1 if line.kind == "row" else None,
    )


def _passage(ref: LineRef, case: Case) -> str:
    """The line, and as much of its section on either side as fits."""
    library = case.library
    kept, room = {ref[1]: library.line(ref)}, PASSAGE_CHARACTERS - len(library.line(ref).text)
    for near in library.neighbours(ref, reach=30):
        line = library.line(near)
        is_next = near[1] - 1 in kept or near[1] + 1 in kept
        if is_next and line.heading == kept[ref[1]].heading and len(line.text) < room:
            kept[near[1]], room = line, room - len(line.text) - 1
    paragraphs = groupby((kept[n] for n in sorted(kept)), key=lambda line: line.block)
    return "\n".join(" ".join(line.text for line in lines) for _, lines in paragraphs)


def rows_behind(computation: Computation, case: Case) -> tuple[list[SourceRow], int]:
    """Of a program, the rows that it copied figures from, or all of each table that it read."""
    if computation.tables and tables_of(case):
        with suppress(ToolError):
            return case.database.rows_behind(_sql(computation), case.perception.stop, MAX_ROWS)
    rows = []
    for ref in () if computation.inputs else computation.lines:
        source, line = case.library.source(ref[0]), case.library.line(ref)
        if line.kind == "row" and ref[0] not in case.computations:
            table = source.blocks[line.block]
            assert isinstance(table, Table)
            rows.append(
                SourceRow(
                    file=source.origin or source.title,
                    sheet=table.where.removeprefix("sheet "),
                    row=table.row_numbers[line.row] if table.row_numbers else line.row + 1,
                    cells=dict(zip(table.columns, map(str, table.rows[line.row]), strict=True)),
                )
            )
    return rows[:MAX_ROWS], len(rows[MAX_ROWS:])


def row_query(computation: Computation, case: Case) -> RowQuery | None:
    """None for a table from the web, which may not be the same when it is fetched again."""
    offers = tables_of(case) if computation.tables else {}
    if not offers or any(offers[name].on_the_web for name in computation.tables):
        return None
    groups, code = {name: it.members for name, it in offers.items()}, computation.code.lower()
    named = {
        column.header or column.name: found.start()
        for name in computation.tables
        for column in case.database.stack(name).columns
        if (found := re.search(rf"(?<!\w){re.escape(column.name)}(?!\w)", code))
    }
    return RowQuery(
        sql=_sql(computation),
        tables=[queried_table(name, groups, case.database) for name in computation.tables],
        columns=sorted(named, key=named.__getitem__),
    )


def readings_for(reason: str, case: Case) -> list[Reading]:
    """The locales that would settle the doubts that `reason` names."""
    database, names = case.database, tables_of(case)
    doubts = [doubt for name in names for doubt in database.readings_open(name)]
    queries = (it for it in case.computations.values() if it.ambiguities and it.language == "sql")
    for sql in {it.code for it in queries}:
        with suppress(ToolError):
            doubts = database.query(sql, case.perception.stop).unsettled + doubts
    choices = next((it.choices for it in doubts if it.choices and it.message in reason), ())
    return [Reading(label=label, locale=locale) for label, locale in choices]


def _sql(computation: Computation) -> str:
    whole = " UNION ALL ".join(f"SELECT count(*) FROM {name}" for name in computation.tables)
    return computation.code if computation.language == "sql" else whole


def _code(computation: Computation, case: Case) -> list[Evidence]:
    ran_on = f", run on {', '.join(computation.files)}" if computation.files else ""
    code = computation.code.strip()
    found = [Evidence(text=code, locator=f"{computation.language} code{ran_on}")]
    if computation.assumptions:
        assumed = ", ".join(computation.assumptions)
        found.append(Evidence(text=assumed, locator="assumed by the code, and in no source"))
    for name in computation.tables:
        offer = tables_of(case)[name]
        source, table = case.library.source(offer.places[0][0]), offer.first
        where = locator(source, table.where)
        size = f"({name}, {case.database.stack(name).starts[-1]} rows)"
        where = offer.origin if len(offer.members) > 1 else where
        place = None if offer.on_the_web else Place(file=source.origin or source.title)
        found.append(Evidence(text=row_text(table.columns), locator=f"{where} {size}", place=place))
    return found
