"""A field as a question: its plan, and the routes that may answer it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from surefoot.errors import BadReply, RunOn
from surefoot.models.session import Session
from surefoot.research import cell_checks, passages
from surefoot.research.case import Case, Route, Strategy
from surefoot.research.evidence import evidence_for
from surefoot.research.judge import Candidate, candidates
from surefoot.research.log import Plan, Planned, Verdict
from surefoot.research.routes import fill, skim, sweep
from surefoot.results import Result
from surefoot.results.fields import Field, Fields, FieldType
from surefoot.values.form import AnswerKind, Form

KINDS: dict[FieldType, AnswerKind] = {
    "text": "phrase",
    "number": "number",
    "date": "date",
    "yes_no": "yes_no",
    "choice": "name",
    "list": "list",
}
NOT_FOR_FIELDS = ("reword", "open_second", "search", "hop", "guess")
"""The wording is in the plan, a file is all that there is to read, and a guess fills no cell."""
Wording = Callable[[str, Session], str]


def question_of(field: Field) -> str:
    """A choice names its options, so that the judge takes none of them for a quotation."""
    return f"{field.question} ({' / '.join(field.options)})" if field.options else field.question


def can_fill(strategy: Strategy) -> bool:
    """A reader or a tiny model cannot, and keeps to its own routes."""
    return skim.ROUTE in strategy.routes


def plan_of(field: Field, case: Case, wording: Wording) -> Planned:
    """The field's type says what a model would be asked. Only a file that is too long to show
    whole needs a wording to rank its lines by."""
    documents = passages.documents(case)
    # `fill` gets a list item by item. Split at commas again, "Paris, Texas" would be two.
    is_list = field.type == "list" and not (documents and can_fill(case.strategy))
    form = Form(is_list=is_list, separator="; " if is_list else Form().separator)
    plan = Plan(kind=KINDS[field.type], form=form)
    if not (can_fill(case.strategy) and documents) or passages.whole(case):
        return Planned(plan=plan)
    try:
        said = wording(field.question, case.models)
    except (BadReply, RunOn) as error:
        return Planned(plan=plan, trouble=f"No wording: {error}")
    # A figure that the model made up would favour the lines that happen to have it.
    return Planned(plan=plan.model_copy(update={"wording": re.sub(r"\d+", "", said)}))


def with_routes(fields: Fields, cases: Mapping[str, Case]) -> dict[str, Case]:
    """Each field's case, once it is planned, with the routes for that field."""
    any_case = next(iter(cases.values()))
    if not can_fill(any_case.strategy):
        return dict(cases)
    best = {name: passages.passage(case) for name, case in cases.items()}
    routed = {}
    for group in passages.grouped(best, any_case):
        lines = list(dict.fromkeys(ref for name in group for ref in best[name]))
        first = fill.Reading(lines, {name: fields[name] for name in group})
        for name in group:
            routed[name] = replace(cases[name], strategy=_strategy(name, first, cases[name]))
    return {name: routed[name] for name in cases}


def _strategy(name: str, first: fill.Reading, case: Case) -> Strategy:
    usual, routes = case.strategy, [fill.route(name, first)]
    if case.task.effort == "high":
        routes.append(sweep.route(name, first.fields[name]))
    routes += [_beyond_prose(it) for it in usual.routes if it.name not in NOT_FOR_FIELDS]

    def validator(candidate: Candidate, now: Case) -> Verdict:
        second = partial(fill.attempt, name, first.again, now)
        return cell_checks.validate(candidate, now, usual.validator(candidate, now), second)

    return replace(usual, routes=routes, validator=validator)


def concluded(result: Result, case: Case) -> Result:
    """A cell's result. A guess comes with its lines, so that a person can settle it quickly."""
    if result.answer and case.kind == "list" and result.basis != "computed" and sweep.unread(case):
        note = "The list is from a part of the file. Other parts may add to it."
        return result.model_copy(update={"warnings": [*result.warnings, note]})
    if result.status != "abstained":
        return result
    if guessed := [it.best for it in candidates(case.log) if it.best.answer == result.best_guess]:
        evidence = evidence_for(guessed[0], case) if guessed[0].lines else []
        return result.model_copy(update={"evidence": evidence})
    if result.cause != "no_evidence" or not passages.documents(case):
        return result
    left = len(sweep.unread(case))
    if left and case.task.effort == "high":
        reason = f"No value was found, but {left:,} of the file's lines were not read."
        return result.model_copy(update={"cause": "budget", "reason": reason})
    where = (
        "the likeliest passages. High effort reads all of the file" if left else "the whole file"
    )
    return result.model_copy(update={"reason": f"No value was found in {where}."})


def _beyond_prose(route: Route) -> Route:
    """The routes of `ask` take over where a value must be worked out of a table. On prose they
    would show the lines that `fill` has shown, at twice the tokens."""

    def applies(case: Case) -> object:
        has_sheets = len(case.prose) < len(case.material) or not case.prose
        is_sum = route.name == "figures" or case.wanted == "computation"
        return (has_sheets or is_sum) and route.applies(case)

    return replace(route, applies=applies)
