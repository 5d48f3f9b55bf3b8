"""A random table, written as some locale and program would, is read back or doubted."""

import csv
import json
import random
import sqlite3
from contextlib import closing, suppress
from datetime import date, timedelta
from decimal import Decimal
from io import BytesIO, StringIO

import duckdb
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from openpyxl import Workbook

from surefoot.errors import UnreadableFile
from surefoot.sources.source import Table
from surefoot.stop import Stop
from surefoot.tables.database import Database
from surefoot.tables.typed import member_of

LOCALES = (
    "en_US en_GB en_IN de_DE de_CH fr_FR es_ES pt_BR it_IT nl_NL pl_PL sv_SE ru_RU tr_TR ja_JP"
)
HEADER = ["name", "amount", "day"]


def as_csv(rows, separator):
    csv.writer(file := StringIO(), delimiter=separator).writerows([HEADER, *rows])
    return "a.csv", file.getvalue().encode()


def as_workbook(rows, _):
    book = Workbook()
    for row in [HEADER, *rows]:
        book.active.append(row)
    book.save(file := BytesIO())
    return "a.xlsx", file.getvalue()


def as_json(rows, _):
    return "a.json", json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows]).encode()


def as_page(rows, _):
    body = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    return "a.html", f"<meta charset=utf-8><table><tr><th>{'<th>'.join(HEADER)}{body}".encode()


def as_database(rows, _):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE a (name, amount, day)")
        db.executemany("INSERT INTO a VALUES (?, ?, ?)", rows)
        return "a.sqlite", db.serialize()


WRITERS = [as_csv, as_csv, as_workbook, as_json, as_page, as_database]


def random_table(seed):
    chance = random.Random(seed)
    locale, places = chance.choice(LOCALES.split()), chance.choice([0, 0, 1, 2, 3])
    size, most = chance.randint(1, 6), 10 ** (chance.choice([1, 3, 4, 7]) + places)
    low = chance.choice([1, -most])
    amounts = [Decimal(chance.randint(low, most)).scaleb(-places) for _ in range(size)]
    days = [date(2001, 1, 1) + timedelta(chance.randrange(9000)) for _ in range(size)]
    pattern = chance.choice(["#,##0", "0"]) + "." * bool(places) + chance.choice("0#") * places
    currency = places == 2 and chance.choice(["", "EUR"])
    style = chance.choice(["short", "medium", "long"])
    rows = [
        [
            f"Item {chr(65 + n)}",
            format_currency(amount, currency, locale=locale)
            if currency
            else format_decimal(amount, pattern, locale),
            format_date(day, style, locale),
        ]
        for n, (amount, day) in enumerate(zip(amounts, days, strict=True))
    ]
    separator = ";" if "," in format_decimal(1.5, locale=locale) else ","
    file = chance.choice(WRITERS)(rows, chance.choice([separator, "\t"]))
    return locale, file, rows, amounts, days


def test_any_table_in_any_locale_comes_back_the_same_or_with_a_warning(database, tables_in):
    warned = 0
    for seed in range(150):
        _, file, rows, amounts, days = random_table(seed)
        database.add("t9000", *tables_in(*file))
        for name, parse, values in (
            ("amount", Decimal, amounts),
            ("day", date.fromisoformat, days),
        ):
            assert database.stack("t9000").fields[name].type != "VARCHAR", (seed, rows)
            found = database.query(f"SELECT {name} FROM t9000", Stop())
            warned += bool(said := found.doubts or found.warnings)
            assert said or [parse(it) for (it,) in found.rows] == values, (seed, rows)
    assert warned < 30


def test_with_its_locale_any_table_comes_back_the_same(tables_in):
    for seed in range(150, 450):
        locale, file, rows, amounts, days = random_table(seed)
        database = Database(locale=locale)
        database.add("t1", *tables_in(*file))
        table = database.stack("t1")
        assert list(map(Decimal, table.data("amount"))) == amounts, (seed, rows)
        assert list(table.data("day")) == list(map(str, days)), (seed, rows)


def test_a_damaged_file_is_read_or_refused_and_whatever_is_read_can_be_typed(tables_in, tmp_path):
    duckdb.sql("SELECT range AS n, 'x' || range AS s FROM range(9)").write_parquet(
        str(tmp_path / "a.parquet")
    )
    files = [("a.parquet", (tmp_path / "a.parquet").read_bytes())]
    files += [random_table(seed)[1] for seed in range(14)]
    chance, refused = random.Random(0), 0
    for name, whole in files:
        for _ in range(15):
            data = bytearray(whole)
            for _ in range(chance.randint(1, 6)):
                at = chance.randrange(len(data))
                data[at : at + chance.choice([0, 1, 1, 9])] = bytes(
                    chance.choices(b'\0\xff",;\n9.-', k=1)
                )
            refused += 1
            with suppress(UnreadableFile):
                for table in tables_in(name, bytes(data)):
                    assert member_of(table).typed.size == len(table.rows)
                refused -= 1
    assert 0 < refused < 15 * len(files)


PIECES = [
    *[
        "0",
        "1",
        "9",
        "12",
        "000",
        "2024",
        ".",
        ",",
        "-",
        "/",
        ":",
        "(",
        ")",
        "%",
        "$",
        "€",
        "e",
        "E+",
        "万",
        "M",
        "k",
        "×",
        "10⁵",
        "^",
        "△",
        "４",
        "٣",
        "²",
        "T",
        "Z",
        "+05",
        "=",
        "#",
        "[a]",
        "'",
        "年",
    ],
    *(" ", " ", "Total", "all", "May", "about ", "9" * 20, "\0", "\x02", "e+999"),
]


def test_any_cells_can_be_described_queried_and_doubted(database):
    chance = random.Random(0)
    for _ in range(120):
        usual = chance.choice(["5", "1.800", "03/04/2024", "2,5 kg", "4:30", "7 (1)", 1.5, 1e300])
        odd = ["".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(3)]
        rows = [[chance.choice(PIECES), cell] for cell in [usual] * 4 + odd]
        database.add("t9000", Table(columns=["a", "b"], rows=rows))
        assert database.describe("t9000")[0].startswith("t9000 (")
        assert all(doubt.message for doubt in database.doubts("t9000"))
        names = ", ".join(database.stack("t9000").fields)
        assert database.query(f"SELECT {names} FROM t9000_all", Stop()).total_rows == 7, rows
