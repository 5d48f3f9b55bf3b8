"""The plan: one short request, and another if the question orders a form or needs the web."""

from typing import Any

from pydantic import BaseModel, Field

from surefoot.errors import BadReply, RunOn
from surefoot.models.session import Prompt, Session
from surefoot.research.case import Case
from surefoot.research.format_orders import is_quoted, ordered_form, rounding_in
from surefoot.research.log import Plan, Planned
from surefoot.results import Task
from surefoot.sources.lines import sentences
from surefoot.values.form import AnswerKind, Form
from surefoot.values.numbers import SCALES, numbers_in
from surefoot.values.terms import terms

SURE = 0.9
"""The model's own probability, below which a plan does not end a question unread."""
SHORT_ORDER = 10
"""Words. A closing sentence this short, after the question itself, is most often an order."""


class Outline(BaseModel):
    answer: AnswerKind
    page: int = Field(0, json_schema_extra={"minimum": -1, "maximum": 99999})
    picture: bool = False
    unit: str = Field("", json_schema_extra={"maxLength": 30})
    write: str = Field("", json_schema_extra={"maxLength": 80})


OUTLINE = """\
Describe the question. Do not answer it. JSON:
answer: number (how many or much), name (who, which), date, yes_no, phrase, list (several things), \
table (a figure for each), or essay (why, or a summary).
page: any page that it names (-1: the last), else 0.
picture: true if it asks what a picture shows.
unit: any unit that it names.
write: any of its words on how to round or write the answer."""
OUTLINES = (
    (
        "How long is the pier on page 4, in km? Give two decimals.",
        '{"answer":"number","page":4,"picture":false,"unit":"km","write":"Give two decimals"}',
    ),
    (
        "Which colour is most common?",
        '{"answer":"name","page":0,"picture":false,"unit":"","write":""}',
    ),
)
# Asked for a yes or a no, a 3B model gets this wrong about as often as right.
SORTING = (
    'Sort the question. Reply with one word: "puzzle" if it is a word problem or a puzzle that'
    ' needs only what it states and everyday knowledge; "research" if it asks about real people,'
    " places, works, prices or events."
)
SORTED = (
    ("Which is longer, the Ebro or the Tagus?", "research"),
    ("Mr Abel of Ribe sells 40 loaves a day. How many is that in a week?", "puzzle"),
    ("How old was Verdi in 1850?", "research"),
    ("Which of these is a metal? Chalk, tin, wool.", "puzzle"),
    ("Were the Kinks and the Who both formed before 1965?", "research"),
    ('Spell the opposite of "up" backwards.', "puzzle"),
)


def make_plan(case: Case) -> Planned:
    cost = case.strategy.call_cost
    try:
        plan = plan_for(case.task, case.models)
        if case.task.web and not (case.sources or case.task.corpus):
            said = case.models.write("plan", Prompt(SORTING, case.task.question, SORTED), 4)
            plan = plan.model_copy(update={"stands_alone": "puzzle" in said.lower()})
    except (BadReply, RunOn) as error:
        # Research can do without a plan, and will say so itself if the model is broken.
        return Planned(plan=Plan(), trouble=f"No plan: {error}", cost=cost)
    return Planned(plan=plan, cost=cost)


def plan_for(task: Task, models: Session) -> Plan:
    """It depends on the question alone, so it holds for any file that the question is put to."""
    reply = models.ask("plan", Prompt(OUTLINE, task.question, OUTLINES), Outline, 100)
    outline = reply.value
    is_sure = {field: (reply.confidence(field) or 1) >= SURE for field in ("answer", "picture")}
    kind = "phrase" if outline.answer == "essay" and not is_sure["answer"] else outline.answer
    is_named = any(number.value == outline.page for number in numbers_in(task.question))
    return Plan(
        kind=kind,
        is_sure_of_kind=is_sure["answer"],
        form=_form(outline, kind, task, models),
        page=outline.page if is_named or outline.page <= 2 else 0,
        about_a_picture=outline.picture and is_sure["picture"],
    )


def _form(outline: Outline, kind: AnswerKind, task: Task, models: Session) -> Form:
    unit = outline.unit if set(terms(outline.unit)) <= set(terms(task.question)) else ""
    fields: dict[str, Any] = {
        "is_list": kind == "list",
        "unit": unit,
        # GAIA's conventions hold although the question is silent.
        "digits": task.benchmark and kind == "number",
        "no_article": task.benchmark,
        "unabbreviated": task.benchmark and kind in ("name", "phrase", "list"),
    }
    # "Answer in USD millions" says no more than the unit does.
    orders = _orders(outline.write, task) if kind != "essay" else []
    if orders := [it for it in orders if len(set(terms(it)) - set(terms(unit))) > bool(unit)]:
        fields |= ordered_form(orders, outline.write, models)
    if scale := next((word for word in terms(unit) if word in SCALES), ""):
        words = "; ".join(filter(None, [fields.get("words"), scale]))
        fields |= {"scale": SCALES[scale], "words": words}
    return Form(**fields)


def _orders(words: str, task: Task) -> list[str]:
    """The sentences that may say how to write the answer."""
    *earlier, last = every = list(sentences(task.question)) or [""]
    if earlier and task.benchmark:
        return every
    is_closing = bool(earlier) and "?" not in last and len(last.split()) <= SHORT_ORDER
    return [
        it
        for it in every
        # A model may copy the whole question as its order.
        if (is_quoted(words, it) and ("?" not in it or set(terms(words)) != set(terms(it))))
        or ("?" not in it and rounding_in(it))
        or (is_closing and it == last)
    ]
