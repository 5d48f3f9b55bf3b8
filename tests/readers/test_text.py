import subprocess
import sys
import textwrap

import pytest

from surefoot.errors import UnreadableFile
from surefoot.readers.formats import can_read
from surefoot.readers.render import render
from surefoot.sources.lines import lines_of

PROSE = (
    "The harbour was dredged in 1911 by a crew that Captain Ingrid Halvorsen had brought from"
    " Bergen, and it stayed open through every winter until the great freeze of 1947."
)


def said(source):
    return [(line.where, line.text) for line in lines_of(source)]


@pytest.mark.parametrize("width", [40, 60, 72, 80, 100])
def test_hard_wrapped_prose_is_one_sentence_again(read_one, width):
    source = read_one("a.txt", "History\r\n\r\n" + textwrap.fill(PROSE, width))
    assert said(source) == [("line 1", "History"), ("line 3", PROSE)]


@pytest.mark.parametrize(
    "lines",
    [
        ["apples", "pears", "plums"],
        ["- the first thing that must be done today", "- the second thing that must be done now"],
        [f"2024-01-0{n} 10:00 INFO the server has started" for n in range(1, 6)],
        ["name      city      amount of money owed", "ann       oslo      twelve and a half"],
    ],
)
def test_lists_logs_and_columns_keep_their_lines(read_one, lines):
    assert [text for _, text in said(read_one("a.txt", "\n".join(lines)))] == lines


def test_code_is_verbatim(read_one):
    source = read_one("a.py", "def f():\n    return 'A. B'\n\n\nprint(f())\n")
    assert said(source) == [
        ("line 1", "def f():"),
        ("line 1", "    return 'A. B'"),
        ("line 5", "print(f())"),
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,city\nJosé,Zürich\nRenée,São Paulo", "cp1252"),
        ("item,price\n“Café” au lait,€3\nTea,£2", "cp1252"),
        ("The rent is £500 a month.", "cp1252"),
        ("Sklep będzie zamknięty w środę, książki można odebrać jutro.", "cp1250"),
        ("Το τρένο φεύγει το πρωί και κοστίζει 5 €.", "cp1253"),
        ("Mağaza çarşamba günü kapalıdır, teşekkür ederiz.", "cp1254"),
        ("本店星期一休息，歡迎改天再來。", "big5"),
        ("José,Zürich", "utf-8-sig"),
        ("José,Zürich", "utf-16"),
        ("27 ℃, 84 µm, 15 ㎡, № 47 ✅", "utf-8"),
        ("имя,город\nИван Петров,Москва\nАнна Смирнова,Казань", "cp1251"),
        ("名前,住所\n山田花子,東京\nたなか,京都", "cp932"),
    ],
)
def test_common_encodings_give_the_same_text(read_one, text, encoding):
    assert read_one("a.log", text.encode(encoding)).blocks[0].text == text


def test_a_guessed_code_page_is_named_in_a_note(read_one):
    source = read_one("a.csv", "name\nFrançois\n".encode("cp1252"))
    assert source.tables[0].rows == [["François"]] and "cp1252" in source.notes[0]
    assert read_one("a.csv", "name\nJosé\n").notes == []


def test_a_log_loses_its_terminal_colours(read_one):
    assert read_one("a.log", b"\x1b[31mfailed\x1b[0m").blocks[0].text == "failed"


def test_markdown_keeps_headings_tables_code_and_links(read_one):
    source = read_one(
        "a.md",
        "---\nauthor: Ann\n---\n# Ports\n\nSee **the**\n[list](https://example.org/l).\n\n"
        "| Port | Ships |\n|---|---|\n| Oslo | 3 | spare |\n\n```py\nx = 1\n```\n\n2. Moor\n",
    )
    assert said(source)[:3] == [
        ("line 2", "author: Ann"),
        ("line 4", "Ports"),
        ("line 6", "See the list."),
    ]
    (table,) = source.tables
    assert (table.title, table.rows) == ("Ports", [["Oslo", "3", "spare"]])
    assert {("line 14", "x = 1"), ("line 17", "2. Moor")} < set(said(source))
    assert source.blocks[2].heading == "Ports"
    assert [link.url for link in source.links] == ["https://example.org/l"]


def test_an_unlisted_ending_is_read_if_it_is_text(read_one):
    assert can_read("A.PDF") and not can_read("notes.xyz")
    assert said(read_one("notes.xyz", "ATOM 1  N")) == [("line 1", "ATOM 1  N")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.txt", b" \n\n", "holds no text"),
        ("a.bin", bytes(range(256)) * 9, "unknown type"),
        ("a.txt", bytes(range(256)) * 9, "not text"),
        ("a.md", b">" * 500 + b" deep", "nested too deeply"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        *(
            (f"a.{e}", b"not this", "corrupt")
            for e in ("pdf", "xlsx", "docx", "pptx", "epub", "zip")
        ),
    ],
)
def test_a_bad_file_is_refused_by_name_and_cause(read_one, name, data, cause):
    with pytest.raises(UnreadableFile, match=f"{name}.*{cause}"):
        read_one(name, data)


def test_rendering_shows_locators_headings_notes_and_fills(read_one):
    source = read_one(
        "a.html", "<h2>Ports</h2><table><tr><th>Port<th>Open<tr><td>Oslo<td bgcolor=red>no</table>"
    )
    source.notes.append("Half is missing.")
    assert render([source]).splitlines() == [
        "# a.html",
        "Note: Half is missing.",
        "",
        "## Ports",
        "",
        "## Table: Ports",
        "[table 1] Port | Open",
        "[table 1, row 1] Oslo | no  (fill: Open #FF0000)",
    ]


def test_no_format_library_loads_before_its_format_is_read():
    code = "import sys, surefoot.readers.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"bs4", "lxml", "openpyxl", "pypdfium2", "python_calamine", "av"} & set(loaded)
