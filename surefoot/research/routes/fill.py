"""Copies the values of one or more fields from a passage, in one request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, BeforeValidator, create_model

from surefoot.models.session import Prompt
from surefoot.policy.operations import cost_of
from surefoot.research import passages
from surefoot.research.case import Case, Route
from surefoot.research.grounding import proposing
from surefoot.research.log import AnyAttempt, Attempt, Missed, Proposed, records
from surefoot.research.reasoning import SYSTEM
from surefoot.research.written_dates import dates_written_in
from surefoot.research.written_numbers import numbers_written_in
from surefoot.results.fields import Field, Fields, FieldType
from surefoot.sources.ranking import LineRef
from surefoot.sources.view import View
from surefoot.values.numbers import numbers_in
from surefoot.values.quoting import locate
from surefoot.values.terms import terms

JOBS = (
    "Reply in JSON. Give each answer in the fewest words, as the material writes it, or null if"
    " the material does not state it.",
    "Read the material again with care, and answer in JSON. Copy no more than the answer itself."
    " If the material leaves it open, write null.",
)
"""Tries take these in turn, and so differ by more than chance."""
REPLY_TOKENS = 60
"""For each field. A list gets three times as many."""
PREMISES = 3
REPEATS = 4
REMARK_WORDS = 7
SHORT_LINE = 100
"""Characters."""
Said = str | list[str] | None


@dataclass
class Reading:
    """One request about a passage. The fields that share it send it once."""

    lines: Sequence[LineRef]
    fields: Fields
    turn: int = 0
    _said: dict[str, Said] = field(default_factory=dict)

    @cached_property
    def again(self) -> "Reading":
        """The same in other words, which its fields share too."""
        return Reading(self.lines, self.fields, self.turn + 1)

    def said(self, name: str, case: Case) -> Said:
        if not self._said:
            sample, wording = divmod(self.turn, len(JOBS))
            material = passages.view_of(self.lines, case).text(numbered=False)
            asked = "\n".join(_asked(*item) for item in self.fields.items())
            prompt = Prompt(SYSTEM, f"{material}\n\n{JOBS[wording]}\n{asked}")
            most = sum(REPLY_TOKENS * (1 + 2 * (it.type == "list")) for it in self.fields.values())
            schema = _schema(tuple(self.fields.items()))
            reply = case.models.ask("research", prompt, schema, most, sample).value
            self._said = reply.model_dump(by_alias=True)
        return self._said[name]


def route(name: str, first: Reading) -> Route:
    """For the field `name`. Its first try is `first`, which other fields may share."""
    asked = first.fields[name]

    def next_reading(case: Case, turn: int) -> Reading:
        if not turn and case.share == 1:
            return first
        earlier = [it for it in records(case.log, Attempt) if it.route == "fill"]
        lines = passages.passage(case, {ref for it in earlier for ref in it.shown})
        proposed = records(case.log, Proposed)
        room = min(2 * passages.TOKENS, case.room)
        # A second opinion is on the lines of the first. So is a second try at a short file.
        if proposed and (case.wanted == "reading" or passages.whole(case)):
            if turn == len(proposed) == case.share == 1:
                return first.again
            lines = case.library.fit([*proposed[-1].proposal.lines, *proposed[-1].shown], room)
            return Reading(passages.whole(case) or lines, {name: asked}, turn)
        return Reading(lines, {name: asked})

    def applies(case: Case) -> bool:
        turn = sum(it.route == "fill" for it in records(case.log, Attempt))
        return case.wanted != "computation" and bool(next_reading(case, turn).lines)

    def run(case: Case, turn: int) -> AnyAttempt:
        return attempt(name, next_reading(case, turn), case)

    cost = cost_of(passages.TOKENS + 100, 15)
    return Route("fill", "candidate", 0.9, 2, applies, lambda _: cost, run, "reading")


def attempt(name: str, reading: Reading, case: Case) -> Proposed | Missed:
    asked, said = reading.fields[name], reading.said(name, case)
    shown = set(reading.lines)
    view = passages.view_of([*filter(shown.__contains__, case.ranking.refs), *reading.lines], case)
    items = [said] if isinstance(said, str) else said or []
    items = list(dict.fromkeys(filter(None, (_as_written(it, asked, view, case) for it in items))))
    if not items:
        return Missed(summary=f"no answer in {len(view.refs)} lines", shown=view.refs)
    holders = [_holders(it, asked.type, view, case) for it in items]
    made = proposing("; ".join(items), _cited(holders, view, case), view, case)
    if isinstance(made, Proposed) and asked.type not in ("yes_no", "choice") and not all(holders):
        # Words of the model's own could be accepted as derived. A cell holds the file's words.
        fault = made.proposal.fault or "It is not in the lines that were shown."
        unfounded = {"basis": None, "fault": fault, "is_worked_out": False}
        return made.model_copy(update={"proposal": made.proposal.model_copy(update=unfounded)})
    return made


def _as_written(said: str, asked: Field, view: View, case: Case) -> str:
    """Empty if it is no value of the field's type. A model respells a date, and may swap its day
    and month as it does so, so the file's own spelling is taken."""
    said = " ".join(said.split())
    if said.casefold() in ("null", "none", "unknown", "n/a") and said not in asked.options:
        return ""
    if asked.type == "number":
        return _number(said, view, case)
    if asked.type != "date":
        return "" if asked.type != "choice" and _is_a_remark(said, view, case) else said
    if not (meant := next(iter(dates_written_in(said)), None)):
        return ""
    written = [
        it for ref in view.best_first for it in dates_written_in(case.library.line(ref).text)
    ]
    days = set(meant.readings.values())
    same = [it for it in written if it.text == meant.text]
    same += [it for it in written if days & set(it.readings.values())]
    return same[0].text if same else meant.text


def _is_a_remark(said: str, view: View, case: Case) -> bool:
    """In place of null, a model may write a sentence which says that the material does not say."""
    own = set(terms(said)) - set(terms(case.topic))
    shown = own & set(terms(case.library.text(view.refs)))
    return len(said.split()) >= REMARK_WORDS and 2 * len(shown) < len(own)


def _number(said: str, view: View, case: Case) -> str:
    """A model adds a currency that the line lacks, drops the zero that ends a price, and changes
    the decimal mark."""
    figures = numbers_written_in(said)
    if len(figures) != 1 or _holders(said, "number", view, case):
        return said if figures or any(numbers_in(said)) else ""
    values = set(figures[0].readings.values())
    every = (
        it for ref in view.best_first for it in numbers_written_in(case.library.line(ref).text)
    )
    return next((it.text for it in every if values & set(it.readings.values())), said)


def _holders(item: str, type_: FieldType, view: View, case: Case) -> list[LineRef]:
    """The lines that hold it. Those with most of the question's words come first."""
    if type_ == "yes_no":
        return []
    asked = set(terms(case.need))
    texts = {ref: case.library.line(ref).text for ref in view.best_first}
    holders = [ref for ref, text in texts.items() if locate(item, text, case.plan.form)]
    if type_ == "number":
        # The 1.234 of 1.234,56 is no number of the file's.
        wanted = {value for it in numbers_written_in(item) for value in it.readings.values()}
        holders = [ref for ref in holders if not wanted or wanted & _values(texts[ref])]
    return sorted(holders, key=lambda ref: -len(asked & set(terms(texts[ref]))))


def _cited(holders: list[list[LineRef]], view: View, case: Case) -> list[LineRef]:
    """What the validator sees. A form repeats a value under several labels, and any of them may be
    the telling one. A line that stands alone is shown with the rest of its sentence."""
    firsts = [some[0] for some in holders if some] or view.best_first[:PREMISES]
    repeats = holders[0][1:REPEATS] if len(holders) == 1 else []
    repeats = [it for it in repeats if len(case.library.line(it).text) < SHORT_LINE]
    is_form = repeats and case.kind == "number"
    near = [] if is_form else [it for ref in firsts for it in passages.sentence(ref, case)]
    return list(dict.fromkeys([*firsts, *repeats, *near]))


def _values(text: str) -> set[Decimal]:
    figures = {value for it in numbers_written_in(text) for value in it.readings.values()}
    return figures | {it.value for it in numbers_in(text) if text[it.start].isalpha()}


def _asked(name: str, asked: Field) -> str:
    options = {"yes_no": "yes or no", "choice": " / ".join(asked.options), "list": "a list"}
    kind = f" ({options[asked.type]})" if asked.type in options else ""
    return f"{name}: {asked.question}{kind}"


@lru_cache(maxsize=128)
def _schema(fields: tuple[tuple[str, Field], ...]) -> type[BaseModel]:
    shapes: dict[str, Any] = {
        f"field{n}": (
            _shape(asked) | None,
            pydantic.Field(None, alias=name),
        )
        for n, (name, asked) in enumerate(fields)
    }
    return create_model("Values", **shapes)


def _shape(asked: Field) -> Any:
    text = Annotated[str, BeforeValidator(_text)]
    if asked.type == "list":
        return Annotated[
            list[text], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)
        ]
    options = ("yes", "no") if asked.type == "yes_no" else asked.options
    spelt = {it.casefold(): it for it in options}
    any_case = BeforeValidator(lambda it: spelt.get(str(_text(it)).casefold(), it))
    return Annotated[Literal[options], any_case] if options else text


def _text(value: object) -> object:
    """A server that is not held to the schema writes numbers and booleans bare."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value
