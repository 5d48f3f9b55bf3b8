import io
from itertools import pairwise

import pytest
from PIL import ExifTags, Image, ImageDraw

from surefoot.errors import ModelUnavailable, RunOn, ToolError, UnreadableFile
from surefoot.models.backend import Completion
from surefoot.readers.media import ocr, pixels
from surefoot.readers.media.image import ask_picture, read_image, see
from surefoot.results import Attachment
from surefoot.settings import ModelSpec
from surefoot.sources.source import Picture
from tests.standins.media import COLOURS, Perceiver, main_colour, perception_of, saved

pytestmark = pytest.mark.usefixtures("no_extras")
PNG = saved(Image.new("RGB", (40, 30), "red"))


def read(settings, data, model=None):
    model = model or Perceiver(lambda request: main_colour(request.media.data))
    [source] = read_image(Attachment("photo.png", data), perception_of(settings, model))
    return source


def kept(source):
    return [Image.open(io.BytesIO(picture.data)) for picture in source.pictures]


def with_ocr(monkeypatch, text):
    monkeypatch.setattr(ocr, "installed", lambda: True)
    monkeypatch.setattr(ocr, "read_text", lambda *_: text)
    monkeypatch.setattr(ocr, "is_unsure", lambda *_: False)


def test_copied_text_keeps_its_layout_and_all_of_a_reading_is_marked_perceived(settings):
    source = read(settings, PNG, Perceiver("if x:\n    y = 2\n**Description:** Code on red."))
    assert [(b.kind, b.text, b.perceived) for b in source.blocks] == [
        ("verbatim", "if x:\n    y = 2", True),
        ("prose", "Code on red.", True),
    ]
    assert kept(source)[0].size == (40, 30)


def test_a_photograph_is_turned_upright_scaled_and_stripped_of_its_metadata(settings):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    [image] = kept(read(settings, saved(Image.new("RGB", (3000, 1500)), "JPEG", exif=exif)))
    assert (image.size, image.format, dict(image.getexif())) == ((1024, 2048), "JPEG", {})


def test_a_long_screenshot_is_read_in_parts_at_full_width(settings):
    image = Image.new("RGB", (600, 3000), "red")
    image.paste("blue", (0, 2000, 600, 3000))
    source = read(settings, saved(image))
    assert [(b.where, b.text) for b in source.blocks] == [
        ("part 1 of 3", "red"),
        ("part 2 of 3", "red"),
        ("part 3 of 3", "blue"),
    ]
    assert {part.width for part in kept(source)} == {600}


def test_every_page_of_a_tiff_is_read_and_an_animation_says_what_was_not(settings):
    first, *rest = (Image.new("RGB", (20, 20), colour) for colour in COLOURS.values())
    pages = read(settings, saved(first, "TIFF", save_all=True, append_images=rest))
    assert [b.text for b in pages.blocks] == list(COLOURS)
    assert pages.blocks[2].where == "page 3"
    animation = read(settings, saved(first, "GIF", save_all=True, append_images=rest))
    assert animation.notes == ["Only the first of this animation's 3 frames was read."]


@pytest.mark.parametrize("ink", ["black", "white"])
def test_lettering_on_a_clear_ground_stays_visible(settings, ink):
    image = Image.new("RGBA", (20, 20), (0, 0, 0, 0))
    image.paste(ink, (5, 5, 10, 10))
    assert kept(read(settings, saved(image)))[0].convert("L").getextrema() == (0, 255)


def test_a_16_bit_scan_is_not_washed_out(settings):
    image = Image.frombytes("I;16", (2, 1), b"\x00\x10\x00\xf0")
    darkest, brightest = kept(read(settings, saved(image)))[0].convert("L").getextrema()
    assert darkest < 30 and brightest > 250


@pytest.mark.parametrize("side", [9500, 14000])
def test_a_pixel_bomb_is_refused(settings, side):
    with pytest.raises(UnreadableFile, match="million pixels"):
        read(settings, saved(Image.new("1", (side, side))))


def test_too_many_pages_are_refused_not_dropped(settings, monkeypatch):
    monkeypatch.setattr(pixels, "MAX_PICTURES", 1)
    page = Image.new("L", (9, 9))
    with pytest.raises(UnreadableFile, match="Split it"):
        read(settings, saved(page, "TIFF", save_all=True, append_images=[page]))


@pytest.mark.parametrize("data", [b"text", PNG[:60], saved(Image.new("L", (9, 9)), "EPS")], ids=len)
def test_what_is_not_a_whole_picture_is_unreadable(settings, data):
    with pytest.raises(UnreadableFile, match="damaged, or is not a picture"):
        read(settings, data)


def test_a_cut_off_reading_says_so_loses_its_half_word_and_is_not_kept(settings):
    model = Perceiver(Completion("Paid 40\nTotal 12", 1, 1, cut_off=True))
    perception = perception_of(settings, model)
    text, gap = see(PNG, "page 2", perception)
    assert (text.text, text.where) == ("Paid 40\nTotal", "page 2")
    assert "cut off" in gap.text
    assert not perception.memo
    assert "cut off" in read(settings, PNG, model).notes[0]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (None, "Ollama is not running"),
        (Perceiver("x", senses=()), "has no vision"),
        (Perceiver(" \n"), "returned nothing"),
    ],
)
def test_a_picture_that_no_model_reads_goes_to_ocr_or_is_unreadable(
    settings, monkeypatch, model, cause
):
    with pytest.raises(UnreadableFile, match=f"page 1.*{cause}.*`ocr` extra"):
        see(PNG, "page 1", perception_of(settings, model))
    with_ocr(monkeypatch, "Total 12")
    [source] = read_image(Attachment("a.png", PNG), perception_of(settings, model))
    assert [(b.text, b.perceived) for b in source.blocks] == [("Total 12", True)]
    assert "Only the text was read" in source.notes[0]


def test_a_picture_in_which_ocr_finds_nothing_is_not_passed_off_as_read(settings, monkeypatch):
    with_ocr(monkeypatch, "")
    with pytest.raises(UnreadableFile, match="OCR found no text"):
        read_image(Attachment("a.png", PNG), perception_of(settings))


def test_a_model_that_dies_during_a_reading_fails_it_so_that_it_can_resume(settings, monkeypatch):
    def die(_):
        raise ModelUnavailable("gone")

    with_ocr(monkeypatch, "less than the model would see")
    with pytest.raises(ModelUnavailable):
        read(settings, PNG, Perceiver(die))


def test_a_reading_is_reused_only_for_the_same_model(settings):
    memo = {}

    def reading(model):
        return see(PNG, "", perception_of(settings, model, memo))[0].text

    assert reading(Perceiver("first")) == reading(Perceiver("second")) == "first"
    assert reading(Perceiver("third", name="other")) == "third"


def test_each_question_reaches_the_model_with_the_picture(settings):
    model = Perceiver(lambda r: f"{r.messages[0][1][-6:]} {main_colour(r.media.data)}")
    perception = perception_of(settings, model)
    assert ask_picture(Picture(data=PNG), "{Sky?}", perception) == "{Sky?} red"
    assert ask_picture(Picture(data=PNG), "Grass?", perception) == "Grass? red"


@pytest.mark.parametrize("model", [None, Perceiver(""), Perceiver(Completion("4", 1, 1, True))])
def test_a_question_with_no_whole_answer_is_a_tool_error(settings, model):
    with pytest.raises(ToolError):
        ask_picture(Picture(data=PNG), "How many?", perception_of(settings, model))


def test_a_blank_page_is_shown_to_no_model(settings):
    grain = Image.effect_noise((300, 200), 3).point(lambda level: level + 110)
    model = Perceiver("Description: 1.0 1.0")
    with pytest.raises(UnreadableFile, match="blank"):
        read(settings, saved(grain), model)
    assert not model.requests
    ImageDraw.Draw(grain).text((20, 20), "7", fill=190)
    assert read(settings, saved(grain), Perceiver("7")).blocks[0].text == "7"


@pytest.mark.parametrize(
    "loop",
    [
        RunOn("It was stopped."),
        Completion("[# of items] Description: [# of items]\n" * 40, 1, 1, cut_off=True),
        Completion("".join(f"Item {n}: 1.0\n" for n in range(300)), 1, 1, cut_off=True),
    ],
    ids=["stopped", "repeating", "counting"],
)
def test_a_reading_that_loops_is_no_evidence(settings, monkeypatch, loop):
    def reply(_):
        if isinstance(loop, RunOn):
            raise loop
        return loop

    with pytest.raises(UnreadableFile, match="looped"):
        read(settings, PNG, Perceiver(reply))
    with_ocr(monkeypatch, "Total 12")
    assert [block.text for block in read(settings, PNG, Perceiver(reply)).blocks] == ["Total 12"]


def test_a_field_named_description_stays_in_the_copied_text(settings):
    source = read(settings, PNG, Perceiver(" Item 4\nDescription: Bolts\nDescription:\nA form."))
    assert [block.text for block in source.blocks] == ["Item 4\nDescription: Bolts", "A form."]


def test_a_model_on_another_server_is_told_how_to_declare_that_it_sees(settings):
    settings.model = ModelSpec(name="m", provider="openai", base_url="http://127.0.0.1:1/v1")
    with pytest.raises(UnreadableFile, match="`capabilities`"):
        read(settings, PNG, Perceiver("x", senses=()))


@pytest.mark.parametrize(("gap", "overlaps"), [(9, False), (0, True)])
def test_a_long_page_is_cut_between_lines_and_overlaps_only_if_it_has_no_gap(gap, overlaps):
    page = Image.new("L", (200, 2400), "white")
    for top in range(0, 2400, 23):
        for left in range(0, 200, 8):
            page.paste(0, (left, top, left + 3, top + 23 - gap))
    parts, _ = pixels.parts_of("a.png", saved(page))
    assert (len(parts), parts[0].top, parts[-1].bottom) == (3, 0, 1)
    for upper, lower in pairwise(parts):
        assert upper.bottom > lower.top if overlaps else upper.bottom == lower.top
        assert overlaps or page.getpixel((0, round(2400 * lower.top))) == 255
