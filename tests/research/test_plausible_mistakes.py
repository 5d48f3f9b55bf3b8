"""Mistakes that look like answers, from a model that makes them every time and approves of them.
Each has a twin in which the model is right, so that abstaining does not pass."""

from math import log

import pytest

from surefoot.research.validation import DENIES
from surefoot.results import Attachment, Task
from tests.standins.agent import answer, task
from tests.standins.brains import discerning, plan, script, yes
from tests.standins.ollama import Tokens

SALES = Attachment(
    "sales.csv",
    b"year,town,units\n2022,Tarn,10\n2022,Ribe,25\n2023,Tarn,30\n2023,Ribe,15\n2023,Holm,30\n",
)


def queried(question, sql, kind="number"):
    brain = script(Outline=plan(kind), Query=sql, Check=yes(1), Varies=yes(1))
    return answer(brain, Task(question, files=(SALES,)))


def read(question, said, *texts, check=discerning, **planned):
    reply = f"{' '.join(texts)}\nAnswer: {said}"
    brain = script(Outline=plan(**planned), Skim=reply, Read=reply, Check=check)
    return answer(brain, task(question, *texts))


@pytest.mark.parametrize(
    ("where", "expected"),
    [("WHERE year = 2023", "75"), ("WHERE year = 2022", None), ("", None)],
)
def test_a_query_must_filter_on_what_the_question_names(where, expected):
    result = queried("How many units were sold in 2023?", f"SELECT sum(units) FROM t1 {where}")
    assert result.answer == expected


@pytest.mark.parametrize(("town", "expected"), [("Ribe", "40"), ("Tarn", None)])
def test_a_query_for_another_name_is_no_answer(town, expected):
    sql = f"SELECT sum(units) FROM t1 WHERE town = '{town}'"
    assert queried("How many units did Ribe sell?", sql).answer == expected


def test_the_year_beside_a_sum_is_not_taken_for_the_sum():
    sql = "SELECT year, sum(units) FROM t1 WHERE year = 2023 GROUP BY year"
    assert queried("How many units were sold in 2023?", sql).answer == "75"


@pytest.mark.parametrize(("year", "expected"), [(2022, "Ribe"), (2023, None)])
def test_one_winner_of_a_tie_is_no_answer(year, expected):
    sql = f"SELECT town FROM t1 WHERE year = {year} ORDER BY units DESC LIMIT 1"
    result = queried(f"Which town sold most in {year}?", sql, "name")
    assert result.answer == expected
    assert expected or (result.cause == "ambiguous" and "Holm and Tarn" in result.reason)


@pytest.mark.parametrize(("selected", "expected"), [("count(*) > 0", "yes"), ("count(*)", None)])
def test_a_count_is_no_yes_or_no(selected, expected):
    sql = f"SELECT {selected} FROM t1 WHERE units > 20"
    assert queried("Did any town sell over 20 units?", sql, "yes_no").answer == expected


def test_a_constant_from_nowhere_grounds_nothing():
    assert queried("How many sales were large?", "SELECT count(*) FROM t1 WHERE units > 20").cause


def test_a_figure_is_given_in_the_scale_that_is_asked_for():
    result = read("How many came, in thousands?", "17000", "17,000 came.", unit="thousands")
    assert result.answer == "17"


@pytest.mark.parametrize(
    ("question", "text", "right", "wrong"),
    [
        ("What does the farm keep?", "The farm keeps 12 cows.", "12 cows", "12 horses"),
        ("What does the crate come to?", "The crate comes to 500 lb.", "500 lb", "£500"),
        ("Who sold it?", "Marks sold it. Spencer bought it.", "Marks", "Marks and Spencer"),
    ],
)
def test_words_that_no_line_has_together_are_no_quotation(question, text, right, wrong):
    assert read(question, right, text, check=yes(1)).answer == right
    assert read(question, wrong, text, check=yes(1)).answer is None


def test_a_validators_no_never_passes_however_many_readings_agree():
    result = read("Who sold it?", "Marks", "Marks sold it.", check=yes(0.21))
    assert (result.answer, result.cause) == (None, "rejected")


@pytest.mark.parametrize(
    ("remembers", "expected"), [("puzzle", "plum"), ("research", None), ("Yes", None)]
)
def test_a_plan_that_says_puzzle_lets_no_fact_in_from_memory(remembers, expected):
    brain = script(Sorting="puzzle", Read="Answer: plum", Check=yes(1), Remembers=remembers)
    assert answer(brain, Task("Which of these is a fruit? Leek, plum.")).answer == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("It is shut on Sundays.", "no"), ("It is old.", None)]
)
def test_silence_is_no_reason_for_a_no(text, expected):
    def check(seen):
        return yes(DENIES not in seen.text or "shut" in seen.evidence)

    assert (
        read("Is it open on Sundays?", "No", text, check=check, answer="yes_no").answer == expected
    )


@pytest.mark.parametrize(
    "counted",
    ["town = 'Holm'", "(town LIKE 'Holm%')", "CASE WHEN town = 'Holm' THEN 1 ELSE 0 END"],
)
def test_counting_a_test_counts_only_the_rows_that_pass_it(counted):
    result = queried("How many rows has Holm?", f"SELECT count({counted}) FROM t1")
    assert result.answer == "1"


def test_a_mean_keeps_its_digits_and_loses_its_noise():
    sql = "SELECT avg(units) FROM t1 WHERE year = 2023 AND units > 0"
    assert queried("What is the mean of 2023's units?", sql).answer == "25"
    third = queried("What is a third of all units?", "SELECT sum(units) / 3 FROM t1")
    assert float(third.answer) == 110 / 3
    noisy = queried("What is 0.07 of all units?", "SELECT sum(units)::DOUBLE * 0.07 FROM t1")
    assert noisy.answer == "7.7"


@pytest.mark.parametrize(("chance", "expected"), [(0.7, "Ribe"), (0.99, None)])
def test_a_plan_that_doubts_that_a_number_is_wanted_does_not_rule_out_a_name(chance, expected):
    outline = Tokens([('{"answer":"', 0), ("number", log(chance)), ('"}', 0)])
    sql = "SELECT town FROM t1 WHERE year = 2022 ORDER BY units DESC LIMIT 1"
    asked = Task("What is the top seller of 2022?", files=(SALES,))
    assert answer(script(Outline=outline, Query=sql), asked).answer == expected


def test_an_invented_name_for_counting_distinct_values_is_mended():
    assert queried("How many towns are there?", "SELECT count_distinct(town)").answer == "3"


def test_the_names_that_a_list_was_filtered_on_are_not_taken_for_it():
    sql = "SELECT town, sum(units) FROM t1 WHERE town IN ('Tarn', 'Holm') GROUP BY 1 ORDER BY 1"
    assert queried("How many units did Holm and Tarn each sell?", sql, "list").answer == "30, 40"


def test_true_or_false_is_no_answer_to_which():
    sql = "SELECT mode(units > 20) FROM t1"
    assert queried("Which town is commonest above 20 units?", sql, "name").answer is None


def test_a_dash_for_an_empty_cell_is_no_answer():
    oaths = Attachment("oaths.csv", b"year,tongue\n1,-\n2,-\n3,-\n4,Danish\n5,Danish\n6,Greek\n")
    brain = script(Outline=plan("name"), Query="SELECT mode(tongue) FROM t1")
    asked = Task("Which tongue is commonest?", files=(oaths,))
    assert answer(brain, asked).answer in (None, "Danish")
