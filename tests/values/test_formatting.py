import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.research.format_orders import Order, form_of
from surefoot.values.equality import agree
from surefoot.values.form import Form
from surefoot.values.formatting import format_answer


def asked(changes):
    """As a plan would set it from words that name every scale and pattern."""
    orders = [
        Order(asking_words=it, change="date pattern" if it.startswith("date") else it)
        for it in changes.split("; ")
    ]
    return Form(**form_of(orders, changes))


@pytest.mark.parametrize(
    ("changes", "answer", "expected"),
    [
        ("", "FINAL ANSWER: Oslo.", "Oslo"),
        ("", "**Final Answer:** **Oslo**", "Oslo"),
        ("", "FINAL ANSWER: -5", "-5"),
        ("", 'The answer is "Oslo".', "Oslo"),
        ("", "1,200", "1200"),
        ("2 decimals", "72.5", "72.50"),
        ("2 decimals", "$4,250", "4250.00"),
        ("1 decimals", "2.25", "2.3"),
        ("nearest 1000", "16,501", "17000"),
        ("whole number", "86.4%", "86"),
        ("whole number; round up", "4.2", "5"),
        ("whole number; round down", "4.8", "4"),
        ("round down", "4.8", "4"),
        ("3 significant figures", "12.3456", "12.3"),
        ("thousands separators", "1200", "1,200"),
        ("in millions", "250 million", "250"),
        ("in thousands", "2.5 million", "2500"),
        ("in thousands", "17", "17"),
        ("in thousands; nearest 1000", "17", "17"),
        ("in thousands; nearest 10", "17", "20"),
        ("digits only", "250 million", "250000000"),
        ("digits only", "nine", "9"),
        ("digits only", "9 small moons", "9"),
        ("digits only", "3 dozen eggs", "36"),
        ("comma list", "oak,elm", "oak, elm"),
        ("no spaces", "oak, elm", "oak,elm"),
        ("semicolon list", "oak, elm", "oak; elm"),
        ("comma list", "['oak', \"St John's wort\"]", "oak, St John's wort"),
        ("comma list", "Washington, D.C., Lima", "Washington, D.C., Lima"),
        ("comma list", "May 5, 1990, June 1, 1991", "May 5, 1990, June 1, 1991"),
        ("ascending", "oak, Elm, and ash.", "ash, Elm, oak"),
        ("ascending", "{oak, elm}", "elm, oak"),
        ("ascending", "132, 9, 45", "9, 45, 132"),
        ("ascending", "212 and 98", "98, 212"),
        ("descending", "9, 1,200, 45", "1200, 45, 9"),
        ("sort by surname", "Al Zorn, Bo Abel", "Bo Abel, Al Zorn"),
        ("first name only", "Dr. Anna Roos", "Anna"),
        ("surname only", "Vincent van Gogh", "van Gogh"),
        ("surname only", "Dr. Roos", "Roos"),
        ("surname only; comma list", "Anna Roos, Sam Davis Jr.", "Roos, Davis"),
        ("date MM/DD/YY", "April 5, 2018", "04/05/18"),
        ("date YYYY-MM-DD", "5th Sept. 2018", "2018-09-05"),
        ("date Month DD, YYYY", "2018-04-05", "April 5, 2018"),
        ("date DD/MM/YYYY", "01/02/2024", "01/02/2024"),
        ("date DD/MM/YYYY", "February 30, 2024", "February 30, 2024"),
        ("no punctuation", "Hi, O'Brien: 3.5 D.C.!", "Hi O'Brien 3.5 DC"),
    ],
)
def test_an_answer_takes_the_asked_form(changes, answer, expected):
    assert format_answer(answer, asked(changes)) == expected


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize(
    "answer",
    [
        *("Washington, D.C.", "007", "1,2,3", "The Hague", "Seven", "12 Monkeys", "Acme Inc."),
        *("Final Destination", "3.10", "58 miles", "$1,250,000", "0.4", "New Amsterdam"),
        *("Lima, Arica, Tacna", "1999, 1990", "12,34,567", "Trinidad and Tobago"),
    ],
)
def test_unasked_an_answer_stays_as_it_is(answer, is_list):
    assert format_answer(answer, Form(is_list=is_list)) == answer


@pytest.mark.parametrize(
    ("unit", "answer", "expected"),
    [
        ("kilometres", "58 km", "58"),
        ("km", "58 miles", "58 miles"),
        ("m/s", "3 m/h", "3 m/h"),
        ("m^3", "0.18 m^3", "0.18"),
        ("", "64%", "64"),
        ("euros", "$500", "$500"),
    ],
)
def test_a_bare_number_loses_only_a_unit_that_goes_without_saying(unit, answer, expected):
    assert format_answer(answer, Form(digits=True, unit=unit)) == expected
    assert format_answer(answer, Form(digits=True, unit=unit, with_unit=True)) == answer


def test_the_evidence_tells_whether_a_number_is_scaled_already():
    form = asked("in thousands")
    assert format_answer("17,000", form, "17,000 visitors came.") == "17"
    assert format_answer("17,000", form, "Visitors (thousands) | 17,000") == "17000"


def test_a_double_surname_is_not_cut_again():
    evidence = "It is by Gabriel García Márquez."
    assert format_answer("García Márquez", asked("surname only"), evidence) == "García Márquez"


def test_a_scale_or_a_pattern_that_the_quoted_words_lack_is_not_taken():
    orders = [Order(asking_words="in euros", change=it) for it in ("in thousands", "date pattern")]
    assert Form(**form_of(orders, "What does it cost in euros?")) == Form()


NUMBERS = st.builds(
    lambda shape, value, commas: shape.format(format(value, commas)),
    st.sampled_from(["{}", "${}", "{}%", "{} km", "{} million", "{} moons"]),
    st.decimals(0, 10**9, places=3) | st.integers(-(10**12), 10**12),
    st.sampled_from([",", ""]),
)
NAMES = st.from_regex(r"[A-Z][a-z]{2,6}( [A-Z][a-z]{2,6}){0,2}", fullmatch=True)


@given(st.lists(NUMBERS | NAMES, min_size=1, max_size=3), st.booleans(), st.booleans())
def test_formatting_never_changes_a_value_unless_the_plan_asked(items, is_list, benchmark):
    answer = ", ".join(items)
    assert agree(format_answer(answer, Form(is_list=is_list, digits=benchmark)), answer)


def test_quoted_words_that_spell_a_rounding_out_outweigh_its_label():
    order = Order(asking_words="three significant figures", change="whole number")
    form = Form(**form_of([order], "The mass, to three significant figures?"))
    assert format_answer("12.3456", form) == "12.3"
