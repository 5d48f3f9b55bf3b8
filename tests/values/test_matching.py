import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.sources.lines import MAX_LINE_CHARACTERS, lines_of, sentences
from surefoot.sources.source import Passage, Source, Table
from surefoot.values.matching import find


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ("19", "It opened in 1984."),
        ("Nile", "A juvenile heron."),
        ("200", "It seats 1,200 people."),
        ("5", "It weighs 2.5 kg."),
        ("2", "It weighs 2.5 kg."),
        ("5", "It fell to -5 degrees."),
        ("-5", "Pages 3-5 are lost."),
        ("7", "Agent 007 reports."),
        ("380", "An A380 landed."),
        ("3", "Some 3 million live there."),
        ("twenty", "There were twenty-one."),
        ("C", "It is written in C++."),
        ("New York", "New buildings in York."),
        ("...", "Wait... what?"),
        ("$500", "The fee is €500."),
        ("500 euros", "The fee is $500."),
        ("2.5", "It sold 2.5M copies."),
        ("$2.5", "It cost $2.5bn."),
        ("40", "It fell to minus 40."),
        ("3.1", "Version 3.10 is out."),
        ("3", "He bought 3 dozen."),
        ("A♯ minor", "It is in A♭ minor."),
    ],
)
def test_a_fragment_is_not_found(answer, text):
    assert find(answer, text) is None


@pytest.mark.parametrize(
    ("answer", "text", "marked"),
    [
        ("1200", "It seats 1,200 people.", "1,200"),
        ("1,200", "It seats 1200.", "1200"),
        ("9", "It has nine lives.", "nine"),
        ("342", "three hundred and forty-two ships", "three hundred and forty-two"),
        ("2500000", "Some 2.5 million came.", "2.5 million"),
        ("72.50", "It costs $72.5 now.", "$72.5"),
        ("-40", "It fell to minus 40.", "minus 40"),
        ("3", "Ten minus 3 is 7, and 10 minus 3 too.", "3"),
        ("-5", "It fell to −5 degrees.", "−5"),
        ("1941", "From 1939–1941.", "1941"),
        ("malmo", "He left Malmö.", "Malmö"),
        ("東京", "首都は東京です。", "東京"),
        ("Washington, D.C.", "in Washington D.C. today", "Washington D.C"),
    ],
)
def test_whole_words_and_equal_numbers_are_found(answer, text, marked):
    start, end = find(answer, text)
    assert text[start:end] == marked


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_a_number_is_found_only_where_it_stands(written, asked):
    text = f"The count was {written:,} in all."
    assert find(str(written), text)
    assert bool(find(str(asked), text)) == (asked == written)


def test_sentences_survive_initials_and_abbreviations():
    text = "Dr. J. Roos left the U.S. in 1901. She had 3.5 tons. 東京です。次です。"
    assert list(sentences(text)) == [
        "Dr. J. Roos left the U.S. in 1901.",
        "She had 3.5 tons.",
        "東京です。",
        "次です。",
    ]


@given(st.text("ab .\n!Z", max_size=60), st.integers(1, 40))
def test_cutting_into_lines_loses_no_character(piece, times):
    text = piece * times
    lines = lines_of(Source(title="t", blocks=[Passage(text=text)]))
    assert "".join("".join(line.text for line in lines).split()) == "".join(text.split())
    assert all(len(line.text) <= MAX_LINE_CHARACTERS for line in lines)


def test_a_workbook_row_is_located_by_its_cells():
    table = Table(
        where="sheet S", columns=["a", "b"], rows=[[1, 2]], row_numbers=[7], first_column=26
    )
    assert lines_of(Source(title="t", blocks=[table]))[1].where == "sheet S, Z7:AA7"
