"""The output of code, filed as a source that remembers how it came about."""

from surefoot.evidence.computations import traced
from surefoot.evidence.notebook import Computation
from surefoot.evidence.sources import Passage, Source, Table
from surefoot.policy.operations import Progress
from surefoot.tools.tool import Observation, Workspace


def filed(
    output: Passage | Table, computation: Computation, notes: list[str], work: Workspace
) -> Observation:
    desk, notebook = work.desk, work.desk.notebook
    noted = [n for fact in notebook.facts for n in fact.lines]
    latest = [n for call in notebook.calls[-2:] for n in call.view.lines]
    lines = {
        n: desk.line(n).text
        for n in [*computation.lines, *noted, *latest]
        # Otherwise printing an invented number would make it a premise for the next call.
        if not ((earlier := notebook.computations.get(desk.ref(n)[0])) and earlier.fault)
    }
    sound = computation.model_copy(update={"lines": [n for n in computation.lines if n in lines]})
    computation = traced(sound, work.task.question, lines)
    source = Source(title=f"Output of call {len(notebook.calls) + 1}", blocks=[output], notes=notes)
    known = (
        desk.library.source(key).blocks for key, c in notebook.computations.items() if not c.fault
    )
    is_new = source.blocks not in known
    desk.add([source], "output")
    notebook.computations[source.id] = computation
    every = list(desk.in_order([source.id]))
    # The end of a long output matters as much as its start.
    refs = desk.fit([*every[:2], *every[-2:], *every], work.room)
    remarks = list(notes)
    if len(refs) < len(every):
        remarks.append(f"Only {len(refs)} of its {len(every)} lines are shown.")
    if computation.fault:
        remarks.append(f"This output is no evidence: {computation.fault}.")
    last = desk.number(refs) and desk.number(every[-1:])[0]
    outcome = f"[{last}] {desk.line(last).text[:120]}" if last else "no output"
    if len(every) > 2:
        outcome = f"{len(every)} lines, ending {outcome}"
    progress: Progress = "evidence" if is_new and not computation.fault else "barren"
    return Observation(outcome if is_new else f"{outcome}, as before", refs, remarks, progress)
