"""Questions about all of a folder's documents."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from surefoot import Step
from surefoot.extraction.survey import SORTING
from surefoot.readers.media import ocr

FROM_OSLO = {"ask": "What is its port?", "type": "text", "test": "is", "value": "Oslo"}
WEIGHT = "What is its weight?"


@pytest.fixture
def plan(clerk):
    """Makes the model plan a question so. It reads a field from the line of its last word."""

    def planned(job, *where, figure="", sort="count of documents"):
        def reply(body):
            prompt, schema = body["messages"][-1]["content"], body.get("format") or {}
            if body["messages"][0]["content"] == SORTING:
                return sort
            if schema.get("title") == "Survey":
                return {"job": job, "figure": figure, "where": where}
            if schema.get("title") != "Values":
                return None
            asked = dict(it.split(": ") for it in prompt.rpartition("\n\n")[2].splitlines()[1:])
            labels = {name: it.split()[-1].strip("?") for name, it in asked.items()}
            return {name: clerk.value(it, prompt, "") for name, it in labels.items()}

        clerk.on_request = reply

    return planned


@pytest.fixture
def parcels(folder):
    return folder(
        a="Port: Oslo\nWeight: 0.1 kg\nDate: May 3, 2019",
        b="Port: Bergen\nWeight: 4 kg\nDate: May 3, 2020",
        c="Port: the city of Oslo\nWeight: 0.2 kg\nDate: June 3, 2020",
    )


def dated(test, value):
    return {"ask": "What is its date?", "type": "date", "test": test, "value": value}


@pytest.mark.parametrize(
    ("question", "job", "where", "answer"),
    [
        ("How many are from Oslo?", "count", [FROM_OSLO], "2"),
        ("Which are not from Oslo?", "list", [FROM_OSLO | {"test": "is not"}], "bills/b.txt"),
        ("What do those from Oslo weigh?", "total", [FROM_OSLO], "0.3 kg"),
        ("Which is heaviest?", "name highest", [], "bills/b.txt"),
        ("How many are of 2020?", "count", [dated("is", "2020")], "2"),
        ("How many are after May 2020?", "count", [dated("over", "May 2020")], "1"),
        ("How many left Oslo before 2020?", "count", [FROM_OSLO, dated("under", "2020")], "1"),
    ],
)
def test_the_answer_is_worked_out_from_every_file(
    client, plan, parcels, question, job, where, answer
):
    plan(job, *where, figure=WEIGHT)
    result = client.ask(question, files=parcels)
    assert (result.answer, result.basis) == (answer, "computed"), result.reason
    assert (len(result.table.rows), result.evidence[0].locator) == (3, "3 of 3 files read")


def test_a_file_that_cannot_be_read_leaves_only_bounds(client, plan, parcels):
    plan("count", FROM_OSLO)
    (parcels / "d.pdf").write_text("no PDF")
    result = client.ask("How many are from Oslo?", files=parcels)
    assert (result.status, result.best_guess) == ("abstained", None)
    assert result.reason == "2 to 3 files match. Unsure of: bills/d.pdf. 3 of 4 files read."


@pytest.mark.parametrize(
    ("text", "said"),
    [("Port: Oslo", "Unsure of: bills/d.txt"), ("Port: Oslo\nWeight: 3 lb", "different units")],
)
def test_no_total_is_given_with_a_figure_missing_or_in_another_unit(
    client, plan, parcels, folder, text, said
):
    plan("total", FROM_OSLO, figure=WEIGHT)
    result = client.ask("What do those from Oslo weigh?", files=folder(d=text))
    assert result.answer is None
    assert said in result.reason


def test_a_silent_file_is_named_and_is_no_proof_of_the_opposite(client, plan, parcels, folder):
    plan("count", FROM_OSLO)
    result = client.ask("How many are from Oslo?", files=folder(d="Weight: 1 kg"))
    assert result.answer == "2"
    assert "bills/d.txt" in result.warnings[0]
    plan("count", FROM_OSLO | {"test": "is not"})
    assert client.ask("How many are not from Oslo?", files=parcels).reason.startswith("1 to 2")


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How many are from Bergen?", 'looked for "Oslo"'),
        ("How many are from Oslo and over 3 kg?", 'left out "3"'),
        ("How many are from Oslo to Ribe?", 'left out "Ribe"'),
    ],
)
def test_a_plan_that_strays_from_the_question_reads_no_file(
    client, clerk, plan, parcels, question, said
):
    plan("count", FROM_OSLO)
    result = client.ask(question, files=parcels)
    assert (result.answer, clerk.readings()) == (None, [])
    assert said in result.reason


def test_the_time_is_told_before_any_file_is_read(client, plan, parcels):
    plan("count", FROM_OSLO)
    first, second, *_ = client.stream("How many are from Oslo?", files=parcels)
    assert isinstance(first, Step)
    assert first.summary.startswith("reads each of 3 files, in ")
    assert second.summary == "1 of 3, bills/a.txt: Oslo"


def test_a_fact_is_looked_up_as_ever(client, plan, parcels):
    plan("count", FROM_OSLO, sort="one fact")
    operations = [it.operation for it in client.ask("Who sent it?", files=parcels).trace]
    assert "skim" in operations
    assert "each file" not in operations


@pytest.mark.skipif(not ocr.installed(), reason="needs the ocr extra")
def test_a_folder_of_pictures_is_read(client, plan, folder):
    path = folder()
    for name, weight in (("a", 12), ("b", 30)):
        picture = Image.new("RGB", (500, 120), "white")
        font = ImageFont.load_default(40)
        ImageDraw.Draw(picture).text((20, 30), f"Weight: {weight} kg", "black", font)
        picture.save(path / f"{name}.png")
    plan("total", figure=WEIGHT)
    assert client.ask("What do they weigh in all?", files=path).answer == "42 kg"
