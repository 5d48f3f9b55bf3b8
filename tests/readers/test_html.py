import pytest

from surefoot.errors import UnreadableFile
from surefoot.readers.text.html import read_html


def page(body, **options):
    data = body if isinstance(body, bytes) else body.encode()
    return read_html(data, name="page", url="https://example.org/wiki/A", **options)


def texts(body):
    return [block.text for block in page(body).blocks]


def test_text_stands_under_its_heading_without_furniture():
    source = page(
        "<title>Oslo</title><script>x()</script><nav><a href='/about'>About</a></nav>"
        "<h2>Port<span class=mw-editsection>[edit]</span></h2><p>It is\n<b>ice</b>-free.<!-- no -->"
        "<div class=navbox>Other ports</div><footer><a href='/about'>About</a></footer>"
    )
    assert source.title == "Oslo"
    assert [(b.heading, b.text) for b in source.blocks] == [
        ("Port", "Port"),
        ("Port", "It is ice-free."),
    ]
    assert [link.url for link in source.links] == ["https://example.org/about"]


def test_references_keep_their_numbers_and_absolute_links_their_context():
    source = page(
        "<p>Deep<sup><a href='#n1'>[1]</a></sup><ol><li>Lie, <i>Harbours</i>."
        " <a href='//files.example.org/h.pdf'>PDF</a><li><a href='javascript:x()'>Berg</a></ol>"
    )
    assert [b.text for b in source.blocks] == ["Deep[1]", "1. Lie, Harbours. PDF", "2. Berg"]
    (link,) = source.links
    assert (link.url, link.context) == ("https://files.example.org/h.pdf", "Lie, Harbours. PDF")


def test_a_raised_figure_does_not_join_its_number():
    assert texts("<p>10<sup>3</sup> m<sup>2</sup>, 8<sup>1</sup>⁄<sub>2</sub>") == [
        "10^3 m^2, 8 1⁄2"
    ]


def test_spans_and_two_header_rows_give_a_rectangle():
    (table,) = page(
        "<table><caption>Ships</caption><tr><th rowspan=2>Port<th colspan=2>Count"
        "<tr><th>in<th>out<tr><td rowspan=2>Oslo<td>1<td>2<tr><td colspan='2;'>closed</table>"
    ).tables
    assert (table.title, table.columns) == ("Ships", ["Port", "Count in", "Count out"])
    assert table.rows == [["Oslo", "1", "2"], ["Oslo", "closed", "closed"]]


def test_cells_show_what_a_reader_sees():
    (table,) = page(
        "<table><tr><th>a<th>b<th>c<tr style='background:#cfc'>"
        "<td><span style='display: none'>0007</span>7<td><img alt='Norway'>"
        "<td bgcolor=FF0000>Ann<br>Bob <img alt=flag></table>"
    ).tables
    assert table.rows == [["7", "Norway", "Ann\nBob"]]
    assert table.fills == [(0, 0, "#CCFFCC"), (0, 1, "#CCFFCC"), (0, 2, "#FF0000")]


def test_a_data_table_folded_into_a_navigation_box_is_kept():
    inner = "<table class=wikitable><tr><th>x<th>y<tr><td>1<td>2</table>"
    (table,) = page(f"<table class=navbox><tr><th>By year<tr><td>{inner}</table>").tables
    assert table.rows == [["1", "2"]]


def test_an_infobox_has_no_header():
    (table,) = page(
        "<table><tr><th colspan=2>Oslo<tr><th>Country<td>Norway<tr><th>Founded<td>1048</table>"
    ).tables
    assert (table.title, table.rows) == ("Oslo", [["Country", "Norway"], ["Founded", "1048"]])


def test_a_table_in_a_cell_is_its_own_and_a_layout_table_is_not():
    inner = "<table><tr><th>x<th>y<tr><td>1<td>2</table>"
    outer, nested = page(f"<table><tr><th>a<th>b<tr><td>c<td>{inner}</table>").tables
    assert (outer.rows, nested.rows) == ([["c", "x | y\n1 | 2"]], [["1", "2"]])
    menu, table = page(f"<table><tr><td>Welcome<td>{inner}</table>").blocks
    assert (menu.text, table.rows) == ("Welcome", [["1", "2"]])


@pytest.mark.parametrize(
    ("data", "charset"),
    [
        ("<p>Łódź".encode(), None),
        ("<p>Łódź".encode("iso-8859-2"), "iso-8859-2"),
        ("<meta charset=iso-8859-2><p>Łódź".encode("iso-8859-2"), None),
        ("<p>Łódź".encode(), "no-such-charset"),
    ],
)
def test_the_page_is_decoded_as_declared_or_as_utf8(data, charset):
    assert page(data, charset=charset).blocks[0].text == "Łódź"


def test_text_after_thousands_of_unclosed_tags_is_kept():
    assert texts("<font>" * 3000 + "deep<p>after") == ["deep", "after"]


def test_text_after_an_early_end_of_page_is_kept():
    assert texts("<html><body><p>one</p></body></html><p>two</p>") == ["one", "two"]


@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><th>a<th>" * 50 + "x",
        "<table><tr>" + "<td colspan=1000 rowspan=0>x" * 50 + "<tr><td>y" * 5000,
        "<table><tr><th>a<th>b<th>c<tr><td>1<td>2<td>3<tr><td colspan=3>" * 25,
    ],
    ids=["deep", "wide", "multiplying"],
)
def test_a_table_past_the_limits_is_refused(body):
    with pytest.raises(UnreadableFile, match=r"nests tables|too large"):
        page(body)
