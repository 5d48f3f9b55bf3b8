"""The plan: short constrained requests with no tools."""

import json
from typing import Any

from pydantic import BaseModel, Field

from surefoot.errors import BadReply, RunOn
from surefoot.models.session import Prompt
from surefoot.research.asked_form import asked_form
from surefoot.research.case import Case
from surefoot.research.log import AnswerType, Approach, Plan, Planned
from surefoot.values.form import Form
from surefoot.values.matching import find
from surefoot.values.numbers import numbers_in


class Outline(BaseModel):
    answer_type: AnswerType
    approach: Approach
    unit: str = Field("", json_schema_extra={"maxLength": 30})


def _outline(question: str, *values: str) -> tuple[str, str]:
    return f"Question: {question}", json.dumps(dict(zip(Outline.model_fields, values, strict=True)))


# Without examples a 3B model calls nearly every answer a person.
OUTLINE = """\
Plan how to answer a question. Do not answer it. Reply in JSON:
answer_type: name, number, date, yes_no, list or phrase.
approach: "look up" one stated fact; "link" or compare several facts; "calculate" or count; or \
"solve" from the question alone.
unit: any unit of measure or currency that the question names, else ""."""
OUTLINES = (
    _outline("Where was the treaty signed?", "name", "look up", ""),
    _outline(
        "What do the crates weigh together, in pounds?",
        *("number", "calculate", "pounds"),
    ),
    _outline("Is the mill older than the chapel?", "yes_no", "link", ""),
    _outline("Why did the strike end?", "phrase", "look up", ""),
    _outline("Who coached the club that won the cup?", "name", "link", ""),
    _outline("How many seats does the theatre have?", "number", "look up", ""),
    _outline('Name the vowels in "harbour".', "list", "solve", ""),
    _outline("Who is older, Anna Roos or Bo Abel?", "name", "link", ""),
)

# As a yes or a no, a 3B model gets this wrong about as often as right.
SORTING = (
    'Sort the question. Reply with one word: "puzzle" if it is a word problem or a puzzle that'
    ' needs only what it states and everyday knowledge; "research" if it asks about real people,'
    " places, works, prices or events."
)
SORTED = (
    ("Question: Which is longer, the Ebro or the Tagus?", "research"),
    ("Question: Ann has 6 dozen figs, and eats 20. How many are left?", "puzzle"),
    ("Question: Who wrote Don Quixote?", "research"),
    ("Question: Which of these is a metal? Chalk, tin, wool.", "puzzle"),
    ("Question: How old was Verdi in 1850?", "research"),
    ('Question: Spell the opposite of "up" backwards.', "puzzle"),
)
# Beside those, a word problem that names its people is at times taken for research. Beside these,
# research is at times taken for a puzzle, so they serve only a question that brings its figures.
SORTED_SUMS = (
    SORTED[0],
    (
        "Question: Mr Abel runs the Roos Bakery in Ribe. He sells 40 loaves a day, and half as many"
        " cakes. How many cakes does he sell in a week?",
        "puzzle",
    ),
    *SORTED[2:],
    ("Question: Were the Kinks and the Who both formed before 1965?", "research"),
)


def make_plan(case: Case) -> Planned:
    question, cost = case.task.question, case.strategy.call_cost
    try:
        prompt = Prompt(OUTLINE, f"Question: {question}", OUTLINES)
        outline = case.models.ask("plan", prompt, Outline, 100).value
        form, alone = _form(outline, case), _stands_alone(outline, case)
    except (BadReply, RunOn) as error:
        # Research can do without a plan, and will say so itself if the model is broken.
        return Planned(plan=Plan(), trouble=f"No plan: {error}", cost=cost)
    plan = Plan(
        answer_type=outline.answer_type, approach=outline.approach, form=form, stands_alone=alone
    )
    return Planned(plan=plan, cost=cost)


def _form(outline: Outline, case: Case) -> Form:
    question = case.task.question
    fields: dict[str, Any] = {
        "is_list": outline.answer_type == "list",
        "unit": outline.unit if find(outline.unit, question) else "",
        # GAIA's conventions hold although the question is silent.
        "digits": case.task.benchmark and outline.answer_type == "number",
        "no_article": case.task.benchmark,
        "unabbreviated": case.task.benchmark and outline.answer_type in ("name", "phrase", "list"),
    }
    return Form(**fields | asked_form(question, case.models))


def _stands_alone(outline: Outline, case: Case) -> bool:
    if case.material or case.task.corpus:
        return False
    has_data = outline.approach == "calculate" and len([*numbers_in(case.task.question)]) > 1
    examples = SORTED_SUMS if has_data else SORTED
    prompt = Prompt(SORTING, f"Question: {case.task.question}", examples)
    return "puzzle" in case.models.write("plan", prompt, 4).lower()
