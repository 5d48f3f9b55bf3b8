from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.evidence.formatting import Format, format_answer


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Which city?", "FINAL ANSWER: Oslo.", "Oslo"),
        ("Which city?", "**Final Answer:** **Oslo**", "Oslo"),
        ("How cold?", "FINAL ANSWER: -5", "-5"),
        ("Which city?", 'The answer is "Oslo".', "Oslo"),
        ("The total, to two decimal places?", "72.5", "72.50"),
        ("The total in USD with 2 decimals?", "$4,250", "4250.00"),
        ("Round to the nearest tenth.", "2.25", "2.3"),
        ("How many, to the nearest thousand?", "16,501", "17000"),
        ("How many seats?", "1,200", "1200"),
        ("How many seats? Use commas.", "1200", "1,200"),
        ("How many people, in millions?", "250 million", "250"),
        ("How many people, in thousands?", "2.5 million", "2500"),
        ("How many people? Answer as a number.", "250 million", "250000000"),
        ("How many people, in thousands?", "17", "17"),
        ("Give a comma-separated list.", "oak,elm", "oak, elm"),
        ("Give a comma separated list with no whitespace.", "oak, elm", "oak,elm"),
        ("Give a semicolon-separated list.", "oak, elm", "oak; elm"),
        ("List them in alphabetical order.", "oak, Elm, and ash.", "ash, Elm, oak"),
        ("List the pages in ascending order.", "132, 9, 45", "9, 45, 132"),
        ("List them in descending order.", "9, 1,200, 45", "1200, 45, 9"),
        ("List them alphabetically by last name.", "Al Zorn, Bo Abel", "Bo Abel, Al Zorn"),
        ("Who won? Give only the first name.", "Dr. Anna Roos", "Anna"),
        ("What is the surname of the winner?", "Vincent van Gogh", "van Gogh"),
        ("List them, last names only.", "Anna Roos, Sam Davis Jr.", "Roos, Davis"),
        ("Who won and who lost? Use their last names only.", "Anna Roos, Bo Abel", "Roos, Abel"),
        ("What is the surname of the vet?", "Dr. Roos", "Roos"),
        ("How many thousand seats? Round to the nearest 1000 seats.", "17", "17"),
        ("How many seats, in thousands, to the nearest ten?", "17", "20"),
        ("The share, to the nearest percent?", "86.4%", "86"),
        ("The angle, to 1 decimal?", "45.26", "45.3"),
        ("The mass, to three significant figures?", "12.3456", "12.3"),
        ("How many buses? Round up to the next whole number.", "4.2", "5"),
        ("How many loaves, rounded down to the nearest integer?", "4.8", "4"),
        ("To the nearest integer, rounding halves up?", "4.2", "4"),
        ("Give the set as a list in alphabetical order.", "{oak, elm}", "elm, oak"),
        ("Give a comma-separated list.", "['oak', \"St John's wort\"]", "oak, St John's wort"),
        ("When? Use the format MM/DD/YY.", "April 5, 2018", "04/05/18"),
        ("When, as YYYY-MM-DD?", "5th Sept. 2018", "2018-09-05"),
        ("When, as Month DD, YYYY?", "2018-04-05", "April 5, 2018"),
        ("Which title, without punctuation?", "Hi, O'Brien: 3.5 D.C.!", "Hi O'Brien 3.5 DC"),
    ],
)
def test_an_answer_takes_the_asked_form(question, answer, expected):
    assert format_answer(answer, Format(question)) == expected


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which city is first in alphabetical order?", "Washington, D.C."),
        ("Give a comma-separated list.", "Washington, D.C., Lima"),
        ("Give a comma-separated list.", "May 5, 1990, June 1, 1991"),
        ("Which number was he?", "007"),
        ("What is the code?", "1,2,3"),
        ("Which city?", "The Hague"),
        ("Which film?", "Seven"),
        ("Which film?", "12 Monkeys"),
        ("Which film?", "Final Destination"),
        ("Which company?", "Acme Inc."),
        ("Which version?", "3.10"),
        ("How far is it in km?", "58 miles"),
        ("How far is it? Include the unit.", "58 km"),
        ("Give the first and last name.", "Anna Roos"),
        ("List the towns in descending order of size.", "Lima, Arica, Tacna"),
        ("List the years, sorted by rainfall in ascending order.", "1999, 1990"),
        ("Which nearest town has a port?", "2.75"),
        ("When, as DD/MM/YYYY?", "01/02/2024"),
        ("When, as DD/MM/YYYY?", "February 30, 2024"),
        ("How many eggs?", "3 dozen eggs"),
        ("What is the speed in m/s?", "3 m/h"),
    ],
)
def test_formatting_never_changes_the_value(question, answer, strict):
    assert format_answer(answer, Format(question, strict=strict)) == answer


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("How many moons?", "nine", "9"),
        ("How many moons?", "9 moons", "9"),
        ("How many moons?", "9 small moons", "9"),
        ("What is the volume in m^3?", "0.18 m^3", "0.18"),
        ("How far is it in kilometres?", "58 km", "58"),
        ("What share voted?", "64%", "64"),
        ("How many people?", "250 million", "250000000"),
    ],
)
def test_benchmark_answers_are_bare_numbers(question, answer, expected):
    assert format_answer(answer, Format(question, strict=True)) == expected


def test_the_evidence_tells_whether_a_number_is_scaled_already():
    question = "How many visitors came, in thousands?"
    assert format_answer("17,000", Format(question, evidence="17,000 visitors came.")) == "17"
    scaled = "Visitors (thousands) | 17,000"
    assert format_answer("17,000", Format(question, evidence=scaled)) == "17000"


def test_a_double_surname_is_not_cut_again():
    wanted = Format("Give only the surname.", evidence="It is by Gabriel García Márquez.")
    assert format_answer("García Márquez", wanted) == "García Márquez"


@given(st.decimals(-(10**9), 10**9, places=3), st.booleans())
def test_a_number_keeps_its_value_when_nothing_is_asked(value, strict):
    assert Decimal(format_answer(f"{value:,}", Format("How much?", strict=strict))) == value
