"""All the rows behind a number, and the readings of an ambiguous one: the real agent's results,
followed up through the service."""

from contextlib import ExitStack, nullcontext

import pytest

from tests.readers.samples import zipped
from tests.service.papers import upload
from tests.standins.agent import scripted
from tests.standins.brains import plan, script, yes

NORTH = "What is the total amount in the North region?"
SUM = "SELECT sum(amount) FROM t1 WHERE region = 'North'"


def sales(start, count):
    rows = (f"{n},{('North', 'South')[n % 2]},{n}" for n in range(start, start + count))
    return "\n".join(["ticket,region,amount", *rows])


@pytest.fixture
def client(serve):
    with ExitStack() as stack:

        def client(query=SUM):
            brain = script(Outline=plan("number"), Query=query, Check=yes(0.99))
            agent, _ = stack.enter_context(scripted(brain))
            return serve(lambda: nullcontext(agent))

        yield client


def test_every_row_behind_a_sum_can_be_had_and_they_add_up_to_it(client):
    client = client()
    files = [
        upload("sales_1.csv", sales(1000, 130)),
        upload("logo.ico", b"\x00\x00\x01\x00", in_folder=True),
        upload("more.zip", zipped({"sales_2.csv": sales(2000, 90)})),
    ]
    result = client.post("/v1/answer", json={"question": NORTH, "files": files}).json()
    assert (len(result["rows"]), result["more_rows"]) == (50, 60)
    assert result["row_query"]["columns"] == ["amount", "region"]

    def rows(**fields):
        body = {"row_query": result["row_query"], "files": files, **fields}
        return client.post("/v1/rows", json=body)

    whole = rows().json()
    assert (whole["total"], whole["rows"][:50]) == (110, result["rows"])
    assert sum(int(row["cells"]["amount"]) for row in whole["rows"]) == int(result["answer"])
    assert rows(skip=60, limit=10).json() == {"total": 110, "rows": whole["rows"][60:70]}
    assert rows(skip=500).json() == {"total": 110, "rows": []}
    other = rows(files=[upload("sales_1.csv", "a,b\n1,2\n")])
    assert other.status_code == 422 and "no longer has the table" in other.text
    elsewhere = result["row_query"] | {"sql": "SELECT * FROM read_csv('notes.csv')"}
    assert "not available" in rows(row_query=elsewhere).text


def test_the_rows_of_a_corpus_are_found_again_whatever_its_table_was_called(
    client, index, tmp_path
):
    (docs := tmp_path / "docs").mkdir()
    (docs / "crew.csv").write_text("name,role\nAl,cook\nBo,mate\n")
    for n in (1, 2):
        (docs / f"sales_{n}.csv").write_text(sales(n * 1000, 80))
    index(docs)
    client = client()
    result = client.post("/v1/answer", json={"question": NORTH}).json()
    rows = client.post("/v1/rows", json={"row_query": result["row_query"]}).json()["rows"]
    assert sum(int(row["cells"]["amount"]) for row in rows) == int(result["answer"])
    shown = client.post("/v1/source", json={"name": rows[-1]["file"], "row": rows[-1]}).json()
    assert shown["sheet"]["rows"][shown["sheet"]["row"]] == ["2078", "North", "2078"]


def test_only_readings_that_would_settle_a_doubt_are_offered(client):
    client = client("SELECT sum(amount) FROM t1")

    def ask(*texts, **fields):
        files = [upload(f"sales_{n}.csv", text) for n, text in enumerate(texts)]
        body = {"question": "What is the total amount?", "files": files, **fields}
        return client.post("/v1/answer", json=body).json()

    sheet = "shop\tamount\nQuay\t1.800\nSquare\t3.125\n"
    readings = {it["label"]: it["locale"] for it in ask(sheet)["readings"]}
    totals = {label: ask(sheet, locale=locale)["answer"] for label, locale in readings.items()}
    assert totals == {"1.8": "4.925", "1800": "4925"}
    other_header = ask("shop,amount\nQuay,4\nSquare,6\n", "shop,sum\nQuay,5\n")
    assert (other_header["cause"], other_header["readings"]) == ("ambiguous", [])
