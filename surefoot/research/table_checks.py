"""Keeps a guess about a table from becoming an answer by a route that cannot test it.

Only a query is run again on each reading of the cells, and over all of a table's files.
"""

from surefoot.audit.computations import Computation
from surefoot.research.attachments import FolderFile
from surefoot.research.case import Case
from surefoot.research.log import Attempt, Proposal, records
from surefoot.sources.ranking import LineRef
from surefoot.tools.catalogue import tables_of
from surefoot.values.equality import agree, quantity

DEPENDS = "The answer depends on something that the files leave open."
UNTESTED = (
    "It was not worked out by a query, so it may depend on something that the files leave open."
)
MANY_FILES = 3


def cleared(proposal: Proposal, case: Case) -> Proposal:
    """Without its basis, if it may be a guess. It can then still confirm a query that agrees."""
    if not proposal.basis or not (fault := obstacle(proposal, case)):
        return proposal
    changes = {"basis": None, "fault": fault, "is_ambiguous": True}
    return proposal.model_copy(update=changes | {"is_worked_out": not proposal.computation})


def obstacle(proposal: Proposal, case: Case) -> str:
    ran = proposal.computation
    lines, used = _premises(proposal, case)
    if doubts := [doubt for it in used for doubt in it.ambiguities]:
        return f"{DEPENDS} {' '.join(dict.fromkeys(doubts))}"
    earlier = [it for it in case.computations.values() if it.ambiguities]
    if ran and ran.language == "sql":
        # A query that leaves the cells out by hand has only picked one of the readings.
        for it in earlier:
            guesses = [it.value, *it.other_values] if set(it.tables) & set(ran.tables) else []
            if any(agree(ran.value, guess) for guess in guesses):
                return f"{DEPENDS} {' '.join(it.ambiguities)}"
        return ""
    programs = [it for it in used if it.language == "python"]
    if not programs and all(case.library.line(ref).kind == "text" for ref in lines):
        return ""
    opened = {name for it in programs for name in it.files}
    asked_for = {name for it in programs for name in it.tables}
    places = {(ref[0], case.library.line(ref).block) for ref in lines}
    is_number = bool(programs or quantity(proposal.answer))
    for name, table in tables_of(case).items():
        is_parsed = name in asked_for or any(it.file in opened for it in table.members)
        if not is_parsed and places.isdisjoint(table.places):
            continue
        if doubts := [doubt for it in earlier if name in it.tables for doubt in it.ambiguities]:
            return f"{DEPENDS} {' '.join(dict.fromkeys(doubts))}"
        if doubts := [doubt.message for doubt in case.database.readings_open(name)]:
            return f"{UNTESTED} {' '.join(doubts)}"
        if not is_parsed and table.is_in_a_document:
            continue
        found = case.database.doubts(name) if is_parsed else []
        # A reader sees an odd cell as it is written, so it is enough that no query tripped on it.
        if not (found or table.on_the_web or _has_had_a_query(case)):
            found = case.database.cells_in_doubt(name)
        if doubts := [doubt.message for doubt in found if doubt.gravity == "grave"]:
            return f"{UNTESTED} {' '.join(doubts[:3])}"
        covered = name in asked_for or all(it.file in opened for it in table.members)
        if is_number and len(table.members) > 1 and not covered:
            return f"{name} joins {len(table.members)} tables, and only a query covers them all."
    return _beyond_view(programs, case)


def _premises(proposal: Proposal, case: Case) -> tuple[list[LineRef], list[Computation]]:
    """With those of any code whose output it uses."""
    lines, used = list(proposal.lines), [it for it in [proposal.computation] if it]
    for ref in lines:
        if computation := case.computations.get(ref[0]):
            used.append(computation)
            lines += [line for line in computation.lines if line not in lines]
    return lines, used


def _has_had_a_query(case: Case) -> bool:
    can_query = any(route.name == "query" for route in case.strategy.routes)
    has_run = any(it.language == "sql" for it in case.computations.values())
    return has_run or not can_query or any(it.route == "query" for it in records(case.log, Attempt))


def _beyond_view(programs: list[Computation], case: Case) -> str:
    """Figures that were copied from the text of several files may stand in others too."""
    is_open = case.task.corpus or any(isinstance(it, FolderFile) for it in case.task.files)
    for program in programs if is_open else ():
        given = {key: case.library.source(key) for key in case.ids("given")}
        drawn, seen = (
            {given[key].origin or given[key].title for key in keys if key in given}
            for keys in (program.sources, program.on_view)
        )
        every = case.database.corpus.files | {it.origin or it.title for it in given.values()}
        if len(drawn) >= MANY_FILES and (unseen := sorted(every - seen)):
            more = f" and {len(unseen) - 3:,} more" if len(unseen) > 3 else ""
            return (
                f"{DEPENDS} It adds up figures from the text of {len(drawn)} files, and leaves out"
                f" {', '.join(unseen[:3])}{more}. Put the figures in a table."
            )
    return ""
