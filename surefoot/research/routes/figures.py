"""Names the figures that a question needs and their formula. Code finds the cells, applies their
scale, and works the formula out."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import Annotated

from pydantic import BaseModel, Field

from surefoot.audit.computations import Computation, Input, Premises
from surefoot.audit.formulas import Formula
from surefoot.errors import ToolError
from surefoot.models.session import Prompt
from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.grounding import computed, in_form
from surefoot.research.log import AnyAttempt, Missed, Proposal, Proposed, tries
from surefoot.research.picking import Picker
from surefoot.research.table_checks import cleared
from surefoot.sources.statements import Figure, Figures, has_figures, words, years_in
from surefoot.values.numbers import SCALES
from surefoot.values.units import unit_named

_NAME = r"[a-zA-Z][a-zA-Z0-9_]{1,60}"
Variable = Annotated[str, Field(json_schema_extra={"pattern": f"^{_NAME}$"})]
Step = Annotated[
    str,
    Field(
        json_schema_extra={"pattern": f"^{_NAME} = ([a-zA-Z0-9_ ()*/+,-]|[0-9][.][0-9]){{1,160}}$"}
    ),
]


class Steps(BaseModel):
    steps: list[Step] = Field(json_schema_extra={"minItems": 1, "maxItems": 12})


class _Named(BaseModel):
    figures: list[Variable] = Field(json_schema_extra={"minItems": 1, "maxItems": 12})


class Calculation(Steps, _Named):
    """Naming the figures first keeps a model from working out what the document prints. In one
    expression it misplaces brackets, and outside JSON it explains that it lacks the figures."""


NAMING = """\
Plan the calculation. JSON:
figures: a variable for each figure to look up in the document, named for its row and its year or \
column, never for its table.
steps: Python assignments that use only those, ending with answer."""
NAMED = (
    (
        "From the traffic table, what was the port's mean TEU per ship over 2020 and 2021?",
        '{"figures":["teu_2020","teu_2021","ships_2020","ships_2021"],"steps":["mean_2020 ='
        ' teu_2020 / ships_2020","mean_2021 = teu_2021 / ships_2021","answer = (mean_2020 +'
        ' mean_2021) / 2"]}',
    ),
    (
        "Going by the staff list, how many FTEs had the port in 2019?",
        '{"figures":["ftes_2019"],"steps":["answer = ftes_2019"]}',
    ),
)
AGAIN = "Write the calculation as Python assignments, in small steps, ending with answer. JSON."
AGAIN_EXAMPLE = (
    "Variables: ships_2020, ships_2021\nBy how much did arrivals rise from 2020 to 2021?",
    '{"steps":["rise = ships_2021 - ships_2020","answer = rise"]}',
)
BY_YEAR = "Write it as one Python expression, with a variable for each year."
BY_YEAR_EXAMPLES = (
    ("rise_in_ships_2020_2021", "ships_2021 - ships_2020"),
    ("mean_teu_2018_2020", "(teu_2018 + teu_2019 + teu_2020) / 3"),
)


def applies(case: Case) -> bool:
    """To a number, where a statement or a table too long to read whole bears on the question."""
    if case.kind != "number" or not case.table:
        return False
    # Another try is for confirming a value. It seldom finds a figure that the last one did not.
    if tries(case.log, "figures") and (case.wanted != "computation" or _has_missed_twice(case)):
        return False
    is_long = case.is_about_a_table and case.prose and not case.table_lines
    return case.is_about_a_statement or bool(is_long and has_figures(case.table.first))


def _has_missed_twice(case: Case) -> bool:
    return sum(isinstance(it, Missed) for it in tries(case.log, "figures")) > 1


def run(case: Case, turn: int) -> AnyAttempt:
    earlier = [it for it in case.formulas if it.inputs and not it.fault]
    known = [it for ran in earlier for it in ran.inputs]
    picker = Picker(Figures(case.library, case.material, case.topic), known, case)
    if earlier:
        return _attempt(_written_again(earlier[-1], turn, case), picker, known, case)
    plan = case.models.ask("research", Prompt(NAMING, case.topic, NAMED), Calculation, 350, turn)
    (figure, *others), steps = plan.value.figures, plan.value.steps
    attempt = _attempt(steps, picker, known, case)
    # A model may name one printed figure, and then make up a formula for it.
    if isinstance(attempt, Missed) and not others and steps[-1].startswith(f"{figure} = "):
        return _attempt([f"answer = {figure}"], picker, known, case)
    return attempt


def _attempt(
    steps: list[str], picker: Picker, known: Sequence[Input], case: Case
) -> Proposed | Missed:
    read = partial(Formula, premises=Premises(case.topic, {}), known=[it.name for it in known])
    try:
        spans = [it for it in read(steps).inputs if len(years_in(it)) > 1]
        steps = [*(_by_year(it, case) for it in spans), *steps]
        formula = read(steps)
        found = picker.find(formula.inputs)
        if formula.is_look_up:
            proposal = _looked_up(*found[0], case)
        else:
            _add_shared_rows_once(formula, found)
            inputs = formula.inputs
            proposal = _worked_out(formula, [it for it in found if it[1].name in inputs], case)
    except ToolError as error:
        return Missed(summary=f"failed: {error}", details=steps, error=str(error))
    return Proposed(proposal=proposal, details=steps, shown=proposal.lines)


def _add_shared_rows_once(formula: Formula, found: Sequence[tuple[Figure, Input]]) -> None:
    """A row such as "Wages and pensions" is both the wages and the pensions of a sum."""
    for (figure, one), (same, other) in combinations(found, 2):
        first, second = (words(it.name) - years_in(it.name) for it in (one, other))
        if figure == same and first.isdisjoint(second) and first | second <= words(figure.label):
            formula.add_once(one.name, other.name)


def _written_again(earlier: Computation, turn: int, case: Case) -> list[str]:
    """A figure that has been found keeps its meaning, whatever a later step assigns to it."""
    known = sorted(it.name for it in earlier.inputs)
    prompt = Prompt(AGAIN, f"Variables: {', '.join(known)}\n{case.topic}", (AGAIN_EXAMPLE,))
    steps = case.models.ask("research", prompt, Steps, 300, max(turn - 1, 0)).value.steps
    return [it for it in steps if it.partition("=")[0].strip() not in known]


def _by_year(name: str, case: Case) -> str:
    """A step for a figure such as a change, which no one column holds."""
    reply = case.models.write("research", Prompt(BY_YEAR, name, BY_YEAR_EXAMPLES), 60)
    return f"{name} = {''.join(reply.strip().splitlines()[:1])}"


def _looked_up(figure: Figure, found: Input, case: Case) -> Proposal:
    percent = "%" * ("%" in figure.text)
    said = f"{found.value / SCALES.get(figure.scale, 1):f}{percent} {figure.scale}".strip()
    proposal = Proposal(
        answer=in_form(said, [figure.ref], case),
        basis="quoted",
        lines=[figure.ref],
        stated=f"{figure.printed:,f}{percent} {figure.scale}".strip(),
    )
    return cleared(proposal, case)


def _worked_out(formula: Formula, found: Sequence[tuple[Figure, Input]], case: Case) -> Proposal:
    inputs = [it for _, it in found]
    values = {it.name: it.value for it in inputs}
    value, scales = formula.value(values), {figure.scale for figure, _ in found}
    if formula.is_ratio(values):
        is_percent = any(unit_named(it) == "%" for it in [*words(case.task.question), *case.topic])
        text = _plain(value * (100 if is_percent else 1))
    else:
        scale = min(scales - {""}, key=SCALES.__getitem__, default="")
        text = f"{_plain(value / SCALES.get(scale, 1))} {scale}".strip()
    fault = formula.fault(values)
    used = words(str(formula))
    if unused := [
        it for it in words(case.topic) - used if it.isdigit() and int(it) > len(inputs) + 10
    ]:
        fault = f"the question names {min(unused)}, and the formula does not use it"
    elif len({(it.line, it.column) for it in inputs}) < len(inputs):
        fault = "two of its figures are the same cell"
    elif "" in scales and len(scales) > 1 and len({id(it.table) for it, _ in found}) > 1:
        fault = "one of its tables states a scale, and another does not"
    ran = Computation(
        language="formula",
        code=str(formula),
        value=text,
        lines=list(dict.fromkeys(it.line for it in inputs)),
        inputs=inputs,
        headers=[figure.table.title for figure, _ in found],
        fault=fault,
    )
    return computed(ran, case)


def _plain(value: Decimal) -> str:
    return f"{Decimal(f'{value:.12g}').normalize():f}"


ROUTE = Route(
    "figures", "candidate", 0.95, 2, applies, lambda _: cost_of(600, 80), run, "computation"
)
