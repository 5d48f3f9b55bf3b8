"""What becomes a cell's value, and what never does."""

import datetime
import math
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from surefoot import Attachment, SurefootError
from tests.standins.ollama import Tokens

DATE = {"date": {"type": "date", "question": "What is the date?"}}
TOTAL = {"total": {"type": "number", "question": "What is the total?"}}
OWNER = {"owner": "Who is the owner?"}
FILLER = "".join(
    f"Clause {n} says that the {thing} is to be kept clean, dry and in good repair all along.\n\n"
    for n, thing in enumerate(["roof", "yard", "well", "barn", "gate"] * 24)
)


def files(*texts):
    return [Attachment(f"{n}.txt", text.encode()) for n, text in enumerate(texts)]


def cells(client, fields, *texts, **options):
    (name,) = fields
    return [row.cells[name] for row in client.extract(files(*texts), fields, **options)]


def test_a_pydantic_model_gives_typed_rows_from_one_reading(client, clerk):
    class Bill(BaseModel):
        total: float = Field(description="What is the total?")
        date: datetime.date | None = Field(description="What is the date?")
        goods: list[str] = Field(description="Which goods were bought?")
        owner: str = Field(description="Who is the owner?")

    text = "Total: EUR 1.234,50\nDate: 3rd day of May, 2021\nGoods: nails, rope"
    (row,) = client.extract(files(text), Bill)
    assert row == {
        "file": "0.txt",
        "total": 1234.5,
        "total_unit": "EUR",
        "date": datetime.date(2021, 5, 3),
        "goods": ["nails", "rope"],
        "owner": None,
    }
    assert row.cells["owner"].status == "not_found"
    assert len(clerk.readings()) == 1


@pytest.mark.parametrize(
    ("fields", "lie"),
    [
        (OWNER, "Anna Roos"),
        (TOTAL, "99.00"),
        (TOTAL, "1.234"),
        (DATE, "May 4, 2021"),
        ({"term": "How long does it last?"}, "3 years"),
        ({"goods": {"type": "list", "question": "Which goods?"}}, ["nails", "gold"]),
    ],
)
def test_a_value_that_the_file_lacks_is_only_a_guess_however_the_validator_votes(
    client, clerk, fields, lie
):
    clerk.lies = dict.fromkeys(fields, lie)
    clerk.on_request = lambda body: None if body.get("format") else "Yes"
    text = "Owner: Holm\nTotal: 1.234,56\nDate: May 3, 2021\nGoods: nails\n"
    (cell,) = cells(client, fields, f"{text}Notice: three (3) months in any year")
    assert (cell.status, cell.value) == ("unsure", None)
    assert cell.guess


def test_a_remark_that_the_file_does_not_say_is_no_guess(client, clerk):
    clerk.lies = {"owner": "The owner is not explicitly stated in the provided material."}
    (cell,) = cells(client, OWNER, "Tenant: Holm")
    assert (cell.status, cell.guess) == ("not_found", None)


def test_a_value_that_the_validator_refuses_is_a_guess_with_its_line(client, clerk):
    clerk.on_request = lambda body: None if body.get("format") else "No"
    (cell,) = cells(client, OWNER, "Owner: Holm")
    assert (cell.status, cell.value, cell.guess) == ("unsure", None, "Holm")
    assert cell.evidence[0].text == "Owner: Holm"


@pytest.mark.parametrize(("is_the_same", "value"), [("Yes", 500), ("No", None)])
def test_a_number_that_answers_another_question_is_only_a_guess(client, clerk, is_the_same, value):
    def reply(body):
        prompt = body["messages"][-1]["content"]
        if prompt.startswith("Text:"):
            assert "total" not in prompt
            return "What is the fine?"
        return is_the_same if prompt.endswith("2. What is the fine?") else None

    clerk.lies, clerk.on_request = {"total": "$500"}, reply
    text = f"If the tenant keeps {'a dog, a cat, ' * 6}or any other beast, the fine is $500."
    (cell,) = cells(client, TOTAL, text)
    assert cell.value == value
    assert value or "What is the fine?" in cell.reason


@pytest.mark.parametrize(
    ("chance", "second", "value"), [(0.8, "Holm", "Holm"), (0.8, "Roos", None), (0.4, "Holm", None)]
)
def test_a_faint_yes_needs_a_second_reading(client, clerk, chance, second, value):
    said = iter(["Holm", *[second] * 3])
    vote = Tokens([("Yes", math.log(chance))])
    clerk.on_request = lambda body: {"owner": next(said)} if body.get("format") else vote
    assert cells(client, OWNER, "Owner: Holm\nTenant: Roos")[0].value == value


def test_a_model_that_respells_a_date_does_not_choose_its_month(client, clerk):
    clerk.lies = {"date": "2024-03-04"}
    (cell,) = cells(client, DATE, "Date: 03/04/2024")
    assert (cell.status, cell.guess) == ("unsure", "03/04/2024")
    assert "2024-04-03 or 2024-03-04" in cell.reason


@pytest.mark.parametrize(
    ("others", "locale", "value"),
    [
        (["25/04/2024"], None, "2024-04-03"),
        (["04/25/2024"], None, "2024-03-04"),
        (["04/25/2024", "25/04/2024"], None, None),
        (["April 25, 2024"], None, None),
        (["25/04/2024"], "en_US", "2024-03-04"),
        ([], "en_GB", "2024-04-03"),
    ],
)
def test_an_unclear_date_is_settled_by_the_locale_or_the_other_files(client, others, locale, value):
    texts = [f"Date: {it}" for it in ["03/04/2024", *others]]
    assert cells(client, DATE, *texts, locale=locale)[0].value == value


def test_a_files_own_dates_come_before_the_other_files(client):
    first, _ = cells(client, DATE, "Date: 03/04/2024\nDue: 03/28/2024", "Date: 25/04/2024")
    assert first.value == "2024-03-04"


@pytest.mark.parametrize(
    ("written", "value", "unit"),
    [
        ("RM51.30", 51.3, "RM"),
        ("13,10 €", 13.1, "€"),
        ("$2.5 million", 2_500_000, "$"),
        ("-4.20", -4.2, ""),
        ("three (3) years", 3, "years"),
        ("twelve months", 12, "months"),
        ("1'200.50 CHF", 1200.5, "CHF"),
        ("7.5%", 7.5, "%"),
        ("12 horses", 12, "horses"),
        ("1.250", None, ""),
        ("10 to 20", None, ""),
    ],
)
def test_a_number_comes_with_its_unit(client, written, value, unit):
    (cell,) = cells(client, TOTAL, f"Total: {written}")
    assert (cell.value, cell.unit) == (value, unit)


def test_an_unclear_figure_is_settled_by_the_other_files(client):
    first, _ = cells(client, TOTAL, "Total: 1.250", "Total: 17,90")
    assert first.value == 1250
    assert "another file" in first.warnings[0]


def test_a_choice_and_a_yes_take_two_readings(client, clerk):
    class Lease(BaseModel):
        use: Literal["Home", "Shop"] = Field(description="What is it used as?")
        pets: bool = Field(description="Are pets allowed?")

    clerk.lies = {"use": "SHOP", "pets": True}
    (row,) = client.extract(files("Use: Shop\nPets: yes"), Lease)
    assert (row["use"], row["pets"]) == ("Shop", True)
    assert len(clerk.readings()) == 2


def test_a_long_file_is_asked_only_its_likeliest_lines(client, clerk):
    text = f"{FILLER}Owner: Holm.\n\n{FILLER}Date: May 3, 2021.\n\n{FILLER}"
    (row,) = client.extract(files(text), OWNER | DATE)
    assert (row["owner"], row["date"]) == ("Holm", datetime.date(2021, 5, 3))
    assert sum(map(len, clerk.prompts)) < len(text) / 10


def test_a_field_is_planned_once_for_all_files(client, clerk):
    cells(client, OWNER, *(f"{FILLER}Owner: Holm {n}." for n in range(3)))
    assert clerk.prompts.count("Who is the owner?") == 1


def test_high_effort_reads_what_the_ranking_misses(client):
    fields, text = {"keeper": "Who tends the roof?"}, f"{FILLER}Keeper: Holm.\n\n{FILLER}"
    assert cells(client, fields, text)[0].status == "not_found"
    assert cells(client, fields, text, effort="high")[0].value == "Holm"


def test_high_effort_shows_every_line_before_it_says_not_found(client, clerk):
    (cell,) = cells(client, OWNER, FILLER, effort="high")
    assert cell.status == "not_found"
    assert all(line in "".join(clerk.readings()) for line in FILLER.split("\n\n"))


def test_each_field_of_a_sheet_is_queried(client, clerk):
    def query(body):
        prompt = body["messages"][-1]["content"]
        if "```sql" in prompt:
            return f"```sql\nSELECT {'sum' if 'total' in prompt else 'max'}(kg) FROM t1\n```"
        return None if "Proposed" in prompt else "unknown"

    clerk.on_request = query
    most = {"most": {"type": "number", "question": "What is the highest kg?"}}
    total = {"sum": {"type": "number", "question": "What is the total kg?"}}
    sheet = Attachment("trees.csv", b"tree,kg\nA,120\nB,85\nC,60\n")
    (row,) = client.extract(sheet, total | most)
    assert (row["sum"], row["most"]) == (265, 120), row.cells


def test_a_document_of_nothing_but_a_table_is_read_as_any_other(client, clerk):
    clerk.lies = {"total": "18.40"}
    rows = "<tr><th>Item<th>Price<tr><td>Rope<td>12.00<tr><td>Nails<td>6.40<tr><td>Total<td>18.40"
    (row,) = client.extract(Attachment("bill.html", f"<table>{rows}</table>".encode()), TOTAL)
    assert row["total"] == 18.4, row.cells


def test_a_model_that_breaks_on_one_file_costs_that_row(client, clerk):
    clerk.on_request = lambda body: "{" if "Roos" in body["messages"][-1]["content"] else None
    bad, good = cells(client, OWNER, "Owner: Roos", "Owner: Holm")
    assert (bad.status, good.value) == ("failed", "Holm")


def test_python_keeps_nothing_on_disk_unless_it_is_asked_to(client, clerk, folder, settings):
    path = folder(a="Owner: Holm")
    client.extract(path, OWNER)
    assert not list(settings.home.rglob("*.sqlite"))
    client.extract(path, OWNER, keep=True)
    clerk.prompts.clear()
    assert client.extract(path, OWNER, keep=True) == [{"file": "a.txt", "owner": "Holm"}]
    assert not clerk.prompts


@pytest.mark.parametrize(
    ("given", "options", "said"),
    [([], {}, "at least one file"), (None, {}, "`files`"), (".", {"web": True}, "The options are")],
)
def test_wrong_arguments_raise_a_plain_error(client, given, options, said):
    with pytest.raises(SurefootError, match=said):
        client.extract(given, OWNER, **options)
