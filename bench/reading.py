"""How long a large workbook takes to be ready to query, and a long PDF to be searchable.

    python bench/reading.py [--rows 100000] [--pages 300] [--limits]

Each file is also read at a tenth of its size. Every run is a new process. Seconds are from the
file on disk to a checked answer, with loading the format's library and starting the SQL engine.
"Whole process" adds Python's own start. Memory is the peak of that process and its children.
`--limits` reads files just under and over the readers' limits instead, with memory capped.
"""

import argparse
import datetime
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import psutil

from surefoot.errors import UnreadableFile
from surefoot.readers.files import load_attachment
from surefoot.readers.formats import read
from surefoot.readers.perception import Perception
from surefoot.settings import Settings
from surefoot.sources.lines import lines_of
from surefoot.sources.ranking import LineIndex
from surefoot.stop import Stop
from surefoot.tables.database import Database
from surefoot.values.terms import terms

TARGET_SECONDS = {"workbook": 3, "prose": 10, "tables": 10, "export": 15}
TARGET_MEGABYTES = 1000
CAP_MEGABYTES = 1500
TARGET_GROWTH = 12
NEEDLE = "The lighthouse keeper was called Quillfeather."
ROWS_PER_PAGE = 38


def write_workbook(path: Path, rows: int) -> str:
    """Returns the right answer, as the other writers do."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import PatternFill

    book, chance = Workbook(write_only=True), random.Random(0)
    sheet = book.create_sheet("Orders")
    sheet.append(["Order", "Day", "Region", "Customer", "Product", "Units", "Price", "Paid"])
    total = 0
    for number in range(rows):
        units = chance.randrange(1, 50)
        total += units
        order = WriteOnlyCell(sheet, number)
        if number % 100 == 0:
            order.fill = PatternFill("solid", fgColor="FFFF00")
        day = datetime.date(2020, 1, 1) + datetime.timedelta(chance.randrange(1500))
        names = [chance.choice(["North", "South"]), f"Customer {chance.randrange(20_000)}"]
        price = chance.randrange(10_000) / 100
        sheet.append([order, day, *names, f"P-{chance.randrange(500)}", units, price, "yes"])
    book.save(path)
    return str(total)


def write_export(path: Path, rows: int) -> str:
    """A survey with missing values, and with categories that read like the labels of totals."""
    chance, total = random.Random(0), 0
    with path.open("w", encoding="utf-8") as file:
        file.write("id,day,city,build,comment,units,price,latitude,score,paid\n")
        for number in range(rows):
            total += (units := chance.randrange(1, 50))
            words = [chance.choice(it) for it in (["Oslo", "", "All Saints"], ["Average", "Slim"])]
            file.write(
                f"{number},2021-{chance.randint(1, 12):02}-{chance.randint(1, 28):02},"
                f'{",".join(words)},"note {chance.randrange(10**6)}, seen by us",{units},'
                f"{chance.randrange(10**5) / 100},{chance.uniform(-90, 90):.7f},"
                f"{chance.choice(['', 'NA', 1, 4.5])},{chance.choice([True, False])}\n"
            )
    return str(total)


def write_prose(path: Path, pages: int) -> str:
    from reportlab.pdfgen.canvas import Canvas

    canvas, chance = Canvas(str(path)), random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(8000)]
    for page in range(pages):
        text = canvas.beginText(60, 780)
        text.setFont("Times-Roman", 11)
        for _ in range(8):
            for line in range(5):
                start, end = " ".join(chance.choices(words, k=8)), chance.choices(words, k=7)
                text.textLine(f"{start}. {' '.join(end).capitalize()}{'.' * (line == 4)}")
            text.textLine("")
        text.textLine(NEEDLE if page == pages - 1 else "")
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return NEEDLE


def write_tables(path: Path, pages: int) -> str:
    """A ruled table on every page, which is the most work for the reader."""
    from reportlab.pdfgen.canvas import Canvas

    canvas, chance = Canvas(str(path)), random.Random(0)
    xs, ys = range(50, 560, 84), range(780, 780 - 18 * (ROWS_PER_PAGE + 2), -18)
    for _ in range(pages):
        canvas.grid(list(xs), list(ys))
        rows = [["Ship", "Port", "Tons", "Crew", "Calls", "Dues"]] + [
            [f"Gull {chance.randrange(9999)}", "New Haven", *map(str, chance.sample(range(999), 4))]
            for _ in range(ROWS_PER_PAGE)
        ]
        for y, row in zip(ys, rows, strict=False):
            for x, cell in zip(xs, row, strict=False):
                canvas.drawString(x + 4, y - 13, cell)
        canvas.showPage()
    canvas.drawString(60, 700, NEEDLE)
    canvas.save()
    return NEEDLE


def answer(path: Path) -> tuple[str, float]:
    """With the seconds that it took."""
    perception = Perception(Settings(), lambda: sys.exit("No model is needed."), {}, Stop())
    started = time.perf_counter()
    (source,) = read(load_attachment(path), perception)
    if path.suffix in (".xlsx", ".csv"):
        with closing(Database()) as database:
            database.add("t1", source.tables[0])
            found = database.query("SELECT sum(units) FROM t1", Stop()).rows[0][0]
    else:
        index = LineIndex(source.id, source.title, lines_of(source))
        found = index.lines[index.postings[terms("Quillfeather")[0]][0]].text
    return found, time.perf_counter() - started


def measure(path: Path, expected: str) -> tuple[float, float, float]:
    """Seconds, those of the whole process, and peak megabytes."""
    started, peak = time.perf_counter(), 0
    child = psutil.Popen([sys.executable, __file__, "--answer", str(path)], stdout=subprocess.PIPE)
    while child.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [child, *child.children()]))
        time.sleep(0.02)
    whole = time.perf_counter() - started
    found, seconds = json.loads(child.stdout.read() or "[null, 0]")
    if found != expected:
        sys.exit(f"{path.name}: expected {expected!r}, got {found!r}")
    return seconds, whole, peak / 1e6


def near_the_limits(folder: Path) -> Iterator[Path]:
    from openpyxl import Workbook

    Workbook().save(empty := BytesIO())
    row = "".join(f'<c r="{column}@"><v>@.{n}5</v></c>' for n, column in enumerate("ABCDEFGHIJK"))
    for rows in (565_000, 1_000_000):
        path, sheet = folder / f"{rows * 11:,} cells.xlsx", "xl/worksheets/sheet1.xml"
        with ZipFile(empty) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
            for name in set(parts.namelist()) - {sheet}:
                book.writestr(name, parts.read(name))
            cells = "".join(f"<row>{row}</row>".replace("@", str(n)) for n in range(1, rows + 1))
            book.writestr(sheet, f"<worksheet><sheetData>{cells}</sheetData></worksheet>")
        yield path
    for megabytes in (49, 240):
        paragraph = f"{NEEDLE} {NEEDLE} {NEEDLE}\n\n"
        with ZipFile(path := folder / f"{megabytes} MB of text.zip", "w", ZIP_DEFLATED) as archive:
            archive.writestr("a.txt", paragraph * (megabytes * 10**6 // len(paragraph)))
        yield path


def read_capped(path: Path) -> str:
    """A row of the table of limits. The cap is Linux's."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (CAP_MEGABYTES * 10**6,) * 2)
    try:
        read(load_attachment(path), Perception(Settings(), sys.exit, {}, Stop()))
        outcome = "read"
    except UnreadableFile as error:
        outcome = "out of memory" if isinstance(error.__cause__, MemoryError) else "refused"
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return f"| {path.name} | {outcome} | {time.process_time():.1f} | {int(peak) / 1000:.0f} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--answer", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--limits", action="store_true")
    parser.add_argument("--capped", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.capped:
        print(read_capped(options.capped))
        return 0
    if options.limits:
        print("| File | Outcome | CPU seconds | Peak MB |\n" + "|---" * 4 + "|", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for path in near_the_limits(Path(folder)):
                subprocess.run([sys.executable, __file__, "--capped", str(path)], check=True)
        return 0
    if options.answer:
        print(json.dumps(answer(options.answer)))
        return 0
    cases = [
        ("workbook", write_workbook, "xlsx", options.rows, "rows"),
        ("export", write_export, "csv", options.rows * 7 // 2, "rows"),
        ("prose", write_prose, "pdf", options.pages, "pages"),
        ("tables", write_tables, "pdf", options.pages, "pages"),
    ]
    print(
        "| File | Seconds | Whole process | Peak MB | Seconds at a tenth | Growth | Targets |\n"
        + "|---" * 7
        + "|"
    )
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, write, ending, size, unit in cases:
            path = Path(folder, f"{name}.{ending}")
            small, _, _ = measure(path, write(path, max(size // 10, 1)))
            seconds, whole, megabytes = measure(path, write(path, size))
            growth = seconds / small
            met = (
                seconds <= TARGET_SECONDS[name]
                and megabytes <= TARGET_MEGABYTES
                and growth <= TARGET_GROWTH
            )
            missed |= not met
            print(
                f"| {ending.upper()} {name}, {size:,} {unit} | {seconds:.1f} | {whole:.1f}"
                f" | {megabytes:.0f} | {small:.2f} | {growth:.1f}x | {'met' if met else 'missed'} |"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
