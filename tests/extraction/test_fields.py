import datetime

import pytest

from surefoot.errors import UsageError
from surefoot.extraction.fields import read_fields, with_flags
from surefoot.research.written_dates import dates_written_in


def test_options_stay_as_they_are_written(tmp_path):
    path = tmp_path / "fields.yaml"
    path.write_text("size: {type: choice, question: 'Which?', options: [no, 1.10, 007]}")
    assert read_fields(path)["size"].options == ("no", "1.10", "007")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a: One?\na: Two?", "given twice"),
        ("a: {type: money, question: How much}", "must be one of text, number"),
        ("a: {type: date}", "`question` is missing"),
        ("a: {type: choice, question: Which}", "at least two"),
        ("a: {question: Which, optons: [x]}", "`optons` is not"),
        ("file: Which?", "first column"),
        ("- a", "must map each field"),
        ("", "must map each field"),
        ("a: [", "not valid YAML"),
        ("[a]: b", "not valid YAML"),
        ("".join(f"a{n}: Why?\n" for n in range(51)), "the limit is 50"),
    ],
)
def test_a_wrong_fields_file_names_its_fault(tmp_path, text, said):
    (path := tmp_path / "fields.yaml").write_text(text)
    with pytest.raises(UsageError, match=said):
        read_fields(path)


def test_a_flags_question_may_hold_colons():
    (field,) = with_flags({}, ["kind:choice=cash|card:Paid at 10:30: how?"]).values()
    assert (field.options, field.question) == (("cash", "card"), "Paid at 10:30: how?")


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("this 16TH DAY OF MARCH, 1999 by", ["1999-03-16"]),
        ("am 3. März 2021", ["2021-03-03"]),
        ("el 5 de enero de 2020.", ["2020-01-05"]),
        ("2021年3月9日", ["2021-03-09"]),
        ("21-Jul-17", ["2017-07-21"]),
        ("04.03.2021", ["2021-03-04"]),
        ("25/12/201818:24", ["2018-12-25"]),
        ("3/4/2024 5:18", ["2024-04-03", "2024-03-04"]),
        ("section 1.2.10, phone 03-4021-0276, 31/02/2024, 12 parts 2020", []),
    ],
)
def test_dates_are_found_as_people_write_them(text, days):
    found = [day for it in dates_written_in(text) for day in it.readings.values()]
    assert found == list(map(datetime.date.fromisoformat, days))
