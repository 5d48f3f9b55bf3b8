"""Figures from the statements in a long document, and formulas over them."""

import pytest

from surefoot.results import Attachment, Task
from tests.standins.agent import answer, scripted
from tests.standins.brains import Seen, plan, script, yes

FILLER = "\n\n".join(f"Note {n} says that the harbour is in good order." for n in range(200))
REPORT = Attachment(
    "report.md",
    f"""{FILLER}

## Balance sheet (in thousands)

| | 2021 | 2020 |
|---|---|---|
| Stores | 1,200 | 800 |
| Accounts payable | 17,000 | 15,500 |
| Total assets | 90,000 | 70,000 |

## Income statement (in millions)

| | 2021 | 2020 |
|---|---|---|
| Harbour dues | 40 | 32 |
| Cost of dredging | 5 | 4 |
| Wages and pensions | 12 | 10 |
""".encode(),
)


def model(*steps, unit="", write="", again=None):
    return script(
        Outline=plan("number", unit, write),
        Calculation={"figures": ["unused"], "steps": list(steps)},
        Steps=lambda _: {"steps": [again.pop()] if again else list(steps)},
        Check=yes(1),
    )


def ask(question, *steps, **replies):
    return answer(model(*steps, **replies), Task(question, files=(REPORT,)))


def test_a_cell_is_given_in_the_asked_scale_and_checked_beside_its_title_and_year():
    brain = model("answer = accounts_payable_2020", unit="millions")
    with scripted(brain) as (agent, server):
        result = agent.answer(Task("Accounts payable in 2020, in millions?", files=(REPORT,)))
    assert (result.answer, result.basis) == ("15.5", "quoted")
    shown = Seen(server.requests[-1]).evidence
    assert all(it in shown for it in ("Balance sheet (in thousands)", "2020", "Accounts payable"))


def test_a_formula_takes_each_figure_in_its_own_tables_scale():
    result = ask(
        "What were 2021's harbour dues over the mean total assets of 2020 and 2021?",
        "mean = (total_assets_2020 + total_assets_2021) / 2",
        "answer = harbour_dues_2021 / mean",
    )
    assert (result.answer, result.basis) == ("0.5", "computed")
    cited = " ".join(it.text for it in result.evidence)
    assert "Harbour dues" in cited and "Total assets" in cited


def test_code_makes_the_percentage_and_rounds_it():
    result = ask(
        "By what percent did accounts payable grow from 2020 to 2021? Round to 1 decimal.",
        "answer = (accounts_payable_2021 - accounts_payable_2020) / accounts_payable_2020",
        write="Round to 1 decimal",
    )
    assert result.answer == "9.7"


@pytest.mark.parametrize(
    "formula",
    [
        "stores_2021 / total_assets_2021",
        "stores_2021 / stores_2020 * 37",
        "stores_2021 / stores_2020 + total_assets_2021",
        "stores_2021 / cranes_2020",
    ],
)
def test_a_formula_that_leaves_out_invents_or_mixes_is_no_answer(formula):
    result = ask("What is the ratio of stores in 2021 to those in 2020?", f"answer = {formula}")
    assert result.status == "abstained"


def test_formulas_that_all_differ_give_no_answer():
    question = "What is the ratio of stores in 2021 to those in 2020?"
    right, wrong = "answer = stores_2021 / stores_2020", "answer = stores_2020 / stores_2021"
    assert ask(question, right).answer == "1.5"
    assert (
        ask(question, right, again=["answer = stores_2021 - stores_2020", wrong]).cause == "unsure"
    )


def test_a_dot_that_may_mark_thousands_is_not_read_as_a_decimal_point():
    report = Attachment("report.md", REPORT.data.replace(b",", b"."))
    brain = model("answer = stores_2021 / stores_2020")
    asked = Task("What is the ratio of stores in 2021 to those in 2020?", files=(report,))
    assert answer(brain, asked).answer in (None, "1.5")


def test_a_rounding_that_is_spelt_out_holds_although_the_plan_overlooks_it():
    question = "What was 2021's cost of dredging over its total assets? Round to two decimals. Be "
    question += "guided by the statements alone, as a careful reader of such a report would be."
    assert ask(question, "answer = cost_of_dredging_2021 / total_assets_2021").answer == "0.06"


def test_a_third_formula_settles_two_that_differ():
    right, wrong = "answer = stores_2021 / stores_2020", "answer = stores_2020 / stores_2021"
    question = "What is the ratio of stores in 2021 to those in 2020?"
    assert ask(question, wrong, again=[right, right]).answer == "1.5"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(wages_2021 + cost_of_dredging_2021 + pensions_2021) / harbour_dues_2021", "0.425"),
        ("(wages_2021 + cost_of_dredging_2021 - pensions_2021) / harbour_dues_2021", None),
    ],
)
def test_a_row_that_holds_two_items_of_a_sum_is_added_once(formula, expected):
    question = "What share of 2021's harbour dues went on dredging, wages and pensions?"
    assert ask(question, f"answer = {formula}").answer == expected


def test_a_named_figure_is_looked_up_when_its_formula_was_made_up():
    made_up = {"figures": ["stores_2021"], "steps": ["stores_2021 = cranes_2019 - cranes_2018"]}
    brain = script(Outline=plan("number"), Calculation=made_up, Check=yes(1))
    asked = Task("What were the stores worth in 2021?", files=(REPORT,))
    assert answer(brain, asked).answer == "1200 thousand"


@pytest.mark.parametrize(
    ("named", "expected"), [("accounts payable", "1500 thousand"), ("debt", None)]
)
def test_a_label_that_the_question_has_in_full_needs_no_confirming(named, expected):
    steps = {"figures": ["unused"], "steps": ["answer = payable_2021 - payable_2020"]}
    picks = iter(["Income statement", "Harbour dues"])
    brain = script(
        Outline=plan("number"),
        Calculation=steps,
        Steps=steps,
        Confirm=yes(0),
        Pick=lambda _: {"pick": next(picks, "")},
    )
    asked = Task(f"By how much did {named} rise from 2020 to 2021?", files=(REPORT,))
    assert answer(brain, asked).answer == expected
