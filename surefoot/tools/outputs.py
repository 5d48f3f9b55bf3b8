"""The output of code, filed as a source."""

from surefoot.audit.computations import Computation, Premises
from surefoot.sources.source import Passage, Source, Table
from surefoot.sources.view import View
from surefoot.tools.tool import Observation, Workspace


def filed(output: Passage | Table, notes: list[str], work: Workspace) -> str:
    title = f"Output {len(work.computations) + 1}"
    return work.library.add([Source(title=title, blocks=[output], notes=notes)])[0]


def premises(view: View, work: Workspace) -> Premises:
    # Otherwise printing an invented number would make it a premise for the next call.
    unsound = {key for key, it in work.computations.items() if it.fault or it.assumptions}
    lines = {ref: work.library.line(ref).text for ref in view.best_first if ref[0] not in unsound}
    return Premises(work.task.question, lines)


def observed(computation: Computation, work: Workspace) -> Observation:
    library = work.library
    every = list(library.in_order([computation.output]))
    # The end of a long output matters as much as its start.
    refs = library.fit([*every[:2], *every[-2:], *every], work.room)
    remarks = list(library.source(computation.output).notes)
    if len(refs) < len(every):
        remarks.append(f"Only {len(refs)} of its {len(every)} lines are shown.")
    if computation.fault:
        remarks.append(f"This output is no evidence: {computation.fault}.")
    outcome = library.line(every[-1]).text[:120]
    outcome = f"{len(every)} lines, ending {outcome}" if len(every) > 2 else outcome
    return Observation(outcome, refs, remarks, {computation.output: "output"}, computation)
