import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.values.equality import agree


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("the Nile", "Nile"),
        ("Malmo", "Malmö"),
        ("$75.00", "75"),
        ("$2.50", "2.5"),
        ("13 years", "13"),
        ("5 km", "5 kilometres"),
        ("nine", "9"),
        ("2.5M", "2,500,000"),
        ("minus 40", "-40"),
        ("500 euros", "€500"),
        ("5 April 2018", "2018-04-05"),
        ("oak, elm", "oak and elm"),
    ],
)
def test_two_spellings_of_one_value_agree(one, other):
    assert agree(one, other) and agree(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$500", "€500"),
        ("2.5", "2.5M"),
        ("40", "minus 40"),
        ("3.1", "3.10"),
        ("Virginia", "West Virginia"),
        ("5 km", "5 miles"),
        ("5 km", "5 furlongs"),
        ("3", "3 dozen eggs"),
        ("5", "5 or more"),
        ("3", "3 January"),
        ("1990", "1990s"),
        ("7", "007"),
        ("A♯ minor", "A♭ minor"),
        ("A minor", "minor"),
        ("guilty", "not guilty"),
        ("oak", "oak and elm"),
        ("oak, elm", "elm, oak"),
        ("+", "-"),
    ],
)
def test_different_values_do_not(one, other):
    assert not agree(one, other) and not agree(other, one)


@st.composite
def written_quantities(draw):
    amount = draw(st.integers(0, 12) | st.integers(0, 10**7))
    sign, minus = draw(st.sampled_from([(1, ""), (-1, "-"), (-1, "−"), (-1, "minus ")]))
    scale, word = draw(st.sampled_from([(1, ""), (10**3, "k"), (10**6, "M"), (10**9, " billion")]))
    unit, shape = draw(
        st.sampled_from([("$", "${}"), ("$", "{} dollars"), ("€", "€{}"), ("kg", "{} kg")])
    )
    digits = format(amount, draw(st.sampled_from([",", ""])))
    return (sign * amount * scale, unit), minus + shape.format(digits + word)


@given(written_quantities(), written_quantities())
def test_unequal_values_never_agree_and_equal_ones_do(one, other):
    assert agree(one[1], other[1]) == (one[0] == other[0])
    assert agree(one[1], f"{one[0][0]}")
