import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.evaluation.scorers import course_match, exact_match, gaia_match, token_f1


@pytest.mark.parametrize(
    ("answer", "label", "gaia", "course"),
    [
        ("  OSLO ", "Oslo", True, True),
        ("Oslo.", "Oslo", True, False),
        ("FINAL ANSWER: Oslo", "Oslo", False, False),
        ("the harbour", "harbour", False, False),
        ("light house", "lighthouse", True, False),
        ("Malmo", "Malmö", False, False),
        ("$4,250", "4250", True, False),
        ("72.5", "72.50", True, False),
        ("64%", "64", True, False),
        ("58 km", "58", False, False),
        ("nine", "9", False, False),
        ("4250", "4,250", False, False),
        ("oak,elm", "oak, elm", True, False),
        ("oak; elm", "oak, elm", True, False),
        ("elm, oak", "oak, elm", False, False),
        ("oak, elm.", "oak, elm", False, False),
        ("7.0, 11", "7, 11", True, False),
        ("oak, elm, ash", "oak, elm", False, False),
        ("-5", "5", False, False),
        ("O’Neil", "O'Neil", False, False),
    ],
)
def test_the_gaia_and_course_rules_give_the_published_verdicts(answer, label, gaia, course):
    assert (gaia_match(answer, label), course_match(answer, label)) == (gaia, course)


@pytest.mark.parametrize(
    ("answer", "label", "exact", "f1"),
    [
        ("The  Harbour.", "harbour", True, 1),
        ("Howard Fast", "Howard Melvin Fast", False, 0.8),
        ("new new york", "New York", False, 0.8),
        ("theatre", "atre", False, 0),
        ("", "Oslo", False, 0),
        ("the", "A", False, 0),
        ("a", "A", True, 1),
    ],
)
def test_exact_match_and_f1_compare_normalised_words(answer, label, exact, f1):
    assert (exact_match(answer, label), token_f1(answer, label)) == (exact, pytest.approx(f1))


@given(st.text("aAb1 .,;$%", min_size=1).filter(str.strip))
def test_what_the_course_accepts_the_other_rules_accept(label):
    answer = f" {label.upper()}\n"
    assert course_match(answer, label) and gaia_match(answer, label) and exact_match(answer, label)
    assert token_f1(answer, label) == 1
