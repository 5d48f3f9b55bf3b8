"""A question about a whole folder as a form: what to ask of each file, and what to do with the
answers. The model fills the form in, and code checks it against the question's own words."""

import re
from typing import Literal

import pydantic
from pydantic import BaseModel

from surefoot.errors import BadReply, RunOn
from surefoot.models.session import Prompt, Session
from surefoot.values.matching import find
from surefoot.values.numbers import numbers_in
from surefoot.values.terms import terms

Job = Literal[
    "count", "list", "total", "average", "highest", "lowest", "name highest", "name lowest"
]
Test = Literal["is", "is not", "over", "under", "at least", "at most"]
MAX_CONDITIONS = 3
SAMPLES = 3
"""Two of them must agree."""

# Asked only whether it is about all of the documents or one, a 3B model mostly says one.
SORTING = (
    'The question is about a folder of documents. Say what its answer would be: "count of'
    ' documents", "list of documents", "sum over documents", "top document" or "one fact".'
)
SORTED = (
    ("How many are signed by Holm?", "count of documents"),
    ("How many days of leave does Holm get?", "one fact"),
    ("Which letters mention a flood?", "list of documents"),
    ("Which firm services the lift?", "one fact"),
    ("What do the orders come to altogether?", "sum over documents"),
    ("What is the total of order 17?", "one fact"),
)
FORM = """\
The question is about a folder of documents. Plan it in JSON.
job: count or list the documents; the total, average, highest or lowest of a figure; or name the \
document with the highest or lowest.
figure: the question that gets that figure from one document, or "".
where: each condition on a document. ask is an open question to one document, and value is what \
its answer is compared with."""
# They name no kind of document, since a small model would copy it into its own questions.
FORMS = (
    (
        "How many are shipped from Oslo?",
        '{"job":"count","figure":"","where":[{"ask":"Which city is it shipped from?","type":"text",'
        '"test":"is","value":"Oslo"}]}',
    ),
    (
        "What do those sent before 2020 weigh in all?",
        '{"job":"total","figure":"What does it weigh?","where":[{"ask":"On what date was it'
        ' sent?","type":"date","test":"under","value":"2020"}]}',
    ),
    (
        "Which ones allow pets?",
        '{"job":"list","figure":"","where":[{"ask":"Does it allow pets?","type":"yes_no",'
        '"test":"is","value":"yes"}]}',
    ),
)


class Condition(BaseModel):
    ask: str = pydantic.Field(json_schema_extra={"minLength": 1, "maxLength": 150})
    type: Literal["text", "number", "date", "yes_no"]
    test: Test
    value: str = pydantic.Field(json_schema_extra={"minLength": 1, "maxLength": 60})


class Survey(BaseModel):
    job: Job
    figure: str = pydantic.Field("", json_schema_extra={"maxLength": 150})
    where: list[Condition] = pydantic.Field([], json_schema_extra={"maxItems": MAX_CONDITIONS})

    @property
    def needs_a_figure(self) -> bool:
        return self.job not in ("count", "list")

    def gist(self) -> object:
        """What two forms must share. Their questions may be worded differently."""
        return self.job, sorted((it.test, it.value.casefold()) for it in self.where)


def is_about_all(question: str, models: Session) -> bool:
    try:
        said = models.write("plan", Prompt(SORTING, question, SORTED), 3)
    except (BadReply, RunOn):
        return False
    return bool(re.match(r"\W*(?:count|list|sum|top)\b", said.lower()))


def survey_for(question: str, models: Session) -> Survey | str:
    """The form that two samples agree on, or why there is none."""
    sound: list[Survey] = []
    why = "The model read it in different ways."
    for sample in range(SAMPLES):
        try:
            form = models.ask("plan", Prompt(FORM, question, FORMS), Survey, 200, sample).value
        except (BadReply, RunOn):
            continue
        if fault := _fault(form, question):
            why = fault
        elif same := next((it for it in sound if it.gist() == form.gist()), None):
            return same
        else:
            sound.append(form)
    return why


def _fault(form: Survey, question: str) -> str:
    if len(form.where) > MAX_CONDITIONS or not all(it.ask.strip() for it in form.where):
        return f"It takes more than {MAX_CONDITIONS} simple conditions."
    if not (form.figure.strip() if form.needs_a_figure else form.where):
        return "The model named nothing to ask of each file."
    for it in form.where:
        if it.type in ("text", "yes_no") and it.test not in ("is", "is not"):
            return f'The model compared words by "{it.test}".'
        if not (
            it.value.lower() in ("yes", "no") if it.type == "yes_no" else find(it.value, question)
        ):
            return f'The model looked for "{it.value}", which the question does not name.'
    parts = [form.figure * form.needs_a_figure, *(f"{it.ask} {it.value}" for it in form.where)]
    used = " ".join(parts)
    figures = [question[it.start : it.end] for it in numbers_in(question)]
    left = [it for it in figures if it[-1].isdigit() and not find(it, used)]
    left += [it for it in _names(question) if not set(terms(it)) <= set(terms(used))]
    return f'The model left out "{left[0]}".' if left else ""


def _names(question: str) -> list[str]:
    """Capitalised words within a sentence. The first few are passed over, since they name the
    documents' kind, which German capitalises."""
    return [it for it in re.findall(r"(?<=[\w,] )[^\W\d]+", question)[2:] if it.istitle()]
