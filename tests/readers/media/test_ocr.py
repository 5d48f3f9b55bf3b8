"""OCR's lines, spaces and boxes. The tests that draw a receipt run the real networks."""

import cmath
import math
from functools import cache

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from surefoot.readers.media import ocr, ocr_engine
from surefoot.readers.media.image import read_image
from surefoot.readers.media.ocr_lines import Line, Piece, Word, in_lines
from surefoot.results import Attachment
from surefoot.stop import Stop
from tests.standins.media import Perceiver, perception_of, saved

needs_ocr = pytest.mark.skipif(not ocr.installed(), reason="no `ocr` extra")
ROWS = [
    ("Heron Garden Supplies Limited", ""),
    ("Watering can, galvanised", "18.40"),
    ("Packets of tomato seed", "6"),
    ("Total including tax", "24.90"),
]
TEXT = "\n".join("  ".join(filter(None, row)) for row in ROWS)
MEMO = {}
"""Shared, so that each picture costs OCR once."""


@cache
def receipt():
    image = Image.new("RGB", (640, 240), "white")
    draw = ImageDraw.Draw(image)
    for number, (label, value) in enumerate(ROWS):
        draw.text((20, 50 + 45 * number), label, "black", font_size=26, anchor="lm")
        draw.text((620, 50 + 45 * number), value, "black", font_size=26, anchor="rm")
    return image


def piece(text, x, y, length=50, degrees=0):
    turn = cmath.rect(1, math.radians(degrees))
    corners = [complex(x, y) + it for it in (0, length, length + 20j, 20j)]
    return Piece(tuple(it * turn for it in corners), (Word(text, (0, 0, 1, 1), 1),))


def spelt(*columns):
    """Each column gives letters their probabilities. What is left goes to no letter."""
    alphabet = ["", " ", *sorted({letter for column in columns for letter in column} - {" "})]
    rows = [
        [1 - sum(it.values()), *(it.get(letter, 0) for letter in alphabet[1:])] for it in columns
    ]
    return [word.text for word in ocr_engine.words_in(np.array(rows), alphabet)]


@pytest.mark.parametrize("degrees", [0, 6, -6, 90, 180])
def test_a_label_and_its_value_share_a_line_however_the_page_lies(degrees):
    places = [("3", 600, 31), ("Tax", 0, 28), ("12", 600, -2), ("Net", 0, 0)]
    pieces = [piece(*place, degrees=degrees) for place in places]
    lines = in_lines(pieces, cmath.rect(1, math.radians(degrees)))
    assert [line.text for line in lines] == ["Net  12", "Tax  3"]


def test_lines_follow_a_page_that_bends():
    level = [piece("Shop", 0, 0, 500), piece("Street", 0, 30, 500)]
    bent = [
        piece("Net", 0, 600, 300, 4),
        piece("12", 600, 600, 50, 4),
        piece("Tax", 0, 630, 300, 4),
    ]
    assert [line.text for line in in_lines(level + bent, 1)] == ["Shop", "Street", "Net  12", "Tax"]


def test_tightly_set_lines_are_not_merged():
    lines = in_lines([piece("over", 0, 0, 200), piece("under", 20, 9, 200)], 1)
    assert [line.text for line in lines] == ["over", "under"]


@pytest.mark.parametrize(("chance", "words"), [(0.3, ["8", "1"]), (0.1, ["81"])])
def test_a_space_that_wins_no_column_is_kept_if_its_chances_add_up(chance, words):
    assert spelt({"8": 1}, {" ": chance}, {" ": chance}, {"1": 1}) == words


def test_a_letter_is_doubled_only_across_a_gap_and_a_wide_colon_is_for_chinese():
    assert spelt({"1": 1}, {"1": 1}, {}, {"1": 1}, {"：": 1}) == ["11:"]
    assert spelt({"日": 1}, {"：": 1}) == ["日："]


@needs_ocr
@pytest.mark.parametrize("degrees", [0, 5, 90, 180])
def test_a_receipt_is_read_in_order_however_it_was_scanned(degrees):
    image = receipt().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert ocr.read_text(saved(image), MEMO, Stop()) == TEXT


@needs_ocr
def test_a_long_label_on_end_does_not_turn_a_chart_on_its_side():
    chart = Image.new("RGB", (400, 400), "white")
    ImageDraw.Draw(chart).text((40, 10), "Rainfall in millimetres", "black", font_size=30)
    chart = chart.rotate(90)
    for top, tick in ((40, "9"), (180, "6"), (320, "3")):
        ImageDraw.Draw(chart).text((120, top), tick, "black", font_size=34)
    words = (
        ocr.read_text(saved(chart), MEMO, Stop()).replace("Rainfall in millimetres", "?").split()
    )
    assert "?" in words and [word for word in words if word != "?"] == ["9", "6", "3"]


@needs_ocr
def test_a_words_box_is_on_the_picture_as_a_viewer_shows_it(settings):
    page = Image.new("RGB", (640, 2100), "white")
    page.paste(receipt(), (0, 1700))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 3
    data = saved(page.rotate(180), exif=exif)
    lines = ocr.lines_of(data, MEMO, Stop())
    [source] = read_image(Attachment("a.png", data), perception_of(settings, memo=MEMO))
    assert "\n".join(line.text for line in lines) == source.blocks[0].text == TEXT
    assert [word.text for word in lines[-1].words] == lines[-1].text.split()
    boxes = {word.text: np.multiply(word.box, page.size * 2) for word in lines[-1].words}
    wide = ImageFont.load_default(26).getlength
    spans = {
        "24.90": (620 - wide("24.90"), 620),
        "including": (20 + wide("Total "), 20 + wide("Total including")),
    }
    for word, (left, right) in spans.items():
        assert boxes[word] == pytest.approx([left, 1872, right, 1898], abs=13)


@needs_ocr
@pytest.mark.parametrize("size", [(3, 2000), (2000, 3)])
def test_a_sliver_is_not_blown_up(size, monkeypatch):
    engine, shapes = ocr_engine._engine(), []

    def detect(image, **options):
        shapes.append(max(image.size) / min(image.size))
        return engine(image.resize((64, 64)), **options)

    ocr_engine._recogniser()
    monkeypatch.setattr(ocr_engine, "_engine", lambda: detect)
    assert ocr.lines_of(saved(Image.new("RGB", size, "grey")), {}, Stop()) == []
    assert shapes == [4]


@needs_ocr
@pytest.mark.parametrize(
    ("copy", "is_kept"),
    [
        (TEXT.upper().replace("  ", " | "), True),
        ("Heron Garden Supplies Limited 18.40 6 24.90", False),
        (" | ".join(label for label, _ in ROWS), False),
        ("Садовые товары, лейка оцинкованная", True),
    ],
    ids=["whole", "lacks words", "lacks numbers", "in a script that OCR lacks"],
)
def test_a_models_copy_that_misses_much_gives_way_to_ocr(settings, copy, is_kept):
    model = Perceiver(f"{copy}\nDescription: A receipt.", name=copy)
    attachment = Attachment("a.png", saved(receipt()))
    [source] = read_image(attachment, perception_of(settings, model, MEMO))
    assert [block.text for block in source.blocks] == [copy if is_kept else TEXT, "A receipt."]
    assert bool(source.notes) != is_kept


def test_ocr_that_is_unsure_says_so_and_overrules_no_model(settings, monkeypatch):
    sure, unsure = Word(TEXT.replace(" ", ""), (0, 0, 1, 1), 1), Word("x" * 99, (0, 0, 1, 1), 0.7)
    monkeypatch.setattr(ocr, "installed", lambda: True)
    monkeypatch.setattr(ocr_engine, "read_lines", lambda *_: [Line("?", sure.box, (sure, unsure))])
    attachment = Attachment("a.png", saved(receipt()))
    [source] = read_image(attachment, perception_of(settings, Perceiver("Ресторан")))
    assert (source.blocks[0].text, source.notes) == ("Ресторан", [])
    [source] = read_image(attachment, perception_of(settings))
    assert "OCR was unsure" in source.notes[0]


@pytest.mark.parametrize(("columns", "drop"), [(2, 0), (2, 14), (3, 0)])
def test_columns_of_prose_are_read_in_turn_under_their_title(columns, drop):
    places = [
        (f"and so goes line {n} of column {c}", 330 * c, 40 + 28 * n + drop * c)
        for c in range(columns)
        for n in range(5)
    ]
    pieces = [piece("The Title", 200, 0, 600), *(piece(*it, length=300) for it in places)]
    expected = ["The Title", *(text for text, *_ in places)]
    assert [line.text for line in in_lines(pieces, 1)] == expected


def test_a_table_of_long_names_and_remarks_keeps_its_rows():
    rows = [(f"Galvanised watering can {n}", f"kept in the shed on shelf {n}") for n in range(5)]
    pieces = [piece(it, 330 * c, 28 * n, 300) for n, r in enumerate(rows) for c, it in enumerate(r)]
    assert [line.text for line in in_lines(pieces, 1)] == list(map("  ".join, rows))
