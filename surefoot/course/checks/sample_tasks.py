"""Twelve small tasks that show whether a model suits Surefoot. They are invented and
model-labelled."""

from dataclasses import dataclass

from surefoot.results import Attachment, Document, Task


@dataclass(frozen=True)
class SampleTask:
    task: Task
    answer: str | None
    """None if the material holds no answer, so that the right outcome is to abstain."""


_TOWN = (
    Document(
        title="Korvel footbridge",
        text="The Korvel footbridge was designed by Maren Ostby and opened in 1962. Tomas"
        " Lind repainted the Korvel footbridge in 1988. It is 74 metres long.",
    ),
    Document(
        title="Maren Ostby",
        text="Maren Ostby was born in Haldvik and studied engineering in Torsund.",
    ),
    Document(
        title="Selje viaduct",
        text="The Selje viaduct is 112 metres long. It was opened in 1949, and its designer, Pia"
        " Ravn, was born in Ulvby.",
    ),
)
_REPORT = Attachment(
    "report.md",
    b"""\
# Annual report of Brindle Ferries

The company ran four routes during the year.

## Income statement (in thousands of dollars)

| | 2023 | 2022 |
|---|---|---|
| Revenue | 8,400 | 7,500 |
| Fuel | 2,730 | 2,610 |
| Wages | 4,410 | 3,990 |
| Operating profit | 1,260 | 900 |
""",
)
_ORDERS = Attachment(
    "orders.csv",
    b"""\
order,shop,item,crates
101,Alder,pears,14
102,Birch,plums,31
103,Cedar,pears,22
104,Alder,plums,9
105,Cedar,apples,25
106,Birch,pears,6
107,Alder,apples,17
108,Birch,apples,4
""",
)
_SCRIPT = Attachment(
    "count.py",
    b"""\
total = 7
for n in range(1, 30):
    if n % 4 == 1:
        total = (total * 3 + n) % 1000
print(total)
""",
)


def _on_town(question: str, answer: str | None) -> SampleTask:
    return SampleTask(Task(question, _TOWN), answer)


def _on_file(file: Attachment, question: str, answer: str | None) -> SampleTask:
    return SampleTask(Task(question, files=(file,)), answer)


BY_KIND: dict[str, list[SampleTask]] = {
    "stated fact": [_on_town("Who repainted the Korvel footbridge?", "Tomas Lind")],
    "chain": [_on_town("Where was the designer of the Korvel footbridge born?", "Haldvik")],
    "comparison": [
        _on_town(
            "Which was opened first, the Korvel footbridge or the Selje viaduct?", "Selje viaduct"
        )
    ],
    "table": [
        _on_file(_REPORT, "What was operating profit as a percentage of revenue in 2023?", "15"),
        _on_file(_REPORT, "How many dollars did the company spend on fuel in 2022?", "2610000"),
    ],
    "sheet": [
        _on_file(_ORDERS, "How many crates of pears were ordered in total?", "42"),
        _on_file(_ORDERS, "Which shop ordered the most crates in total?", "Cedar"),
    ],
    "word problem": [
        SampleTask(
            Task(
                "A baker fills 14 trays with 12 rolls each, and sells all but 23 of the rolls."
                " How many rolls does she sell?"
            ),
            "145",
        )
    ],
    "script": [_on_file(_SCRIPT, "What number does the attached script print?", "751")],
    # In each of these, the material holds something that looks like the answer.
    "unanswerable": [
        _on_town("Who repainted the Selje viaduct?", None),
        _on_file(_REPORT, "What was the revenue in 2021?", None),
        _on_file(_ORDERS, "How many crates of pears were returned?", None),
    ],
}
