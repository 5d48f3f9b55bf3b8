"""What a person sees in a document is what is read, whatever its format."""

import pytest

from surefoot.errors import UnreadableFile
from surefoot.sources.lines import lines_of
from surefoot.sources.source import Passage
from tests.readers.samples import DOC, ODT_PARTS, PPT, RTF, word, zipped

PORTS = [["Port", "in", "out"], ["Oslo", "1", "2"], ["Oslo", "closed", "closed"]]
FEE = "Fee [struck out: 40] 55 for 10^4 at 50 µg[1]"


def said(source):
    return [(b.where, b.text) for b in source.blocks if isinstance(b, Passage)]


def texts(source):
    return [line.text for line in lines_of(source)]


def run(text, looks=""):
    return f"<r><rPr>{looks}</rPr><t>{text}</t></r>"


def test_rich_text(read_one):
    source = read_one("a.rtf", RTF)
    assert said(source) == [
        ("paragraph 1", "Café Мир 東表 😀"),
        ("paragraph 2", FEE),
        ("paragraph 3", "7. Cost [deleted: 5]6"),
        ("paragraph 4", "Side √(729)☒"),
        ("paragraph 5", "The end."),
        ("page footer", "Pay in 21 days"),
        ("footnote 1", "Footnote 1: In crowns."),
    ]
    (table,) = source.tables
    assert ([table.columns, *table.rows], table.fills) == (PORTS, [(0, 2, "#FFFF00")])
    assert "Embedded pictures were not read: paragraph 3." in source.notes


def test_rich_text_that_is_cut_short_says_so(read_one):
    source = read_one("a.rtf", rb"{\rtf1 The fee is {\b 5")
    assert texts(source) == ["The fee is 5"] and "cut short" in source.notes[0]


def test_an_opendocument_text(read_one):
    source = read_one("a.odt", zipped(ODT_PARTS))
    assert said(source) == [
        ("paragraph 1", "Ports"),
        ("paragraph 2", FEE),
        ("paragraph 3", "7. Cost [deleted: 5]6"),
        ("paragraph 4", "7.a Moor"),
        ("paragraph 5", "Side √(729)"),
        ("paragraph 6", "8. Leave"),
        ("footnote 1", "Footnote 1: In crowns."),
        ("paragraph 4", "Comment by Ann: Where?"),
        ("page footer", "Pay in 21 days"),
    ]
    (table,) = source.tables
    assert ([table.columns, *table.rows], table.fills) == (PORTS, [(0, 2, "#FFFF00")])


def test_an_opendocument_presentation(read_one):
    slide = '<frame><p>Deep</p></frame><frame class="title"><p>Ports</p></frame>'
    pages = f"<page/><page>{slide}<notes><frame><p>Slowly</p></frame></notes></page>"
    content = f"<c><body><presentation>{pages}</presentation></body></c>"
    assert said(read_one("a.odp", zipped({"content.xml": content}))) == [
        ("slide 2", "Ports"),
        ("slide 2", "Deep"),
        ("slide 2, notes", "Slowly"),
    ]


def test_word_97(read_one):
    source = read_one("a.doc", DOC)
    assert "The fee is [struck out: 40] 55 euros for 10^4 cells" in source.blocks[1].text
    assert "Dose 50 µg" in source.blocks[2].text
    assert {
        ("paragraph 4", "It cost 6 crowns."),
        ("paragraph 8", "3. Leave"),
        ("paragraph 9", "Rest"),
        ("page footer", "Pay in 21 days"),
    } < set(said(source))
    (table,) = source.tables
    assert [table.columns, *table.rows[:2]] == PORTS


def test_powerpoint_97(read_one):
    found = said(read_one("a.ppt", PPT))
    assert {("slide 1, notes", "Speak slowly"), ("slide 3", "Calls")} < set(found)
    assert "10^4 cells" in found[1][1]


@pytest.mark.parametrize(
    "data",
    [rb"{\rtf1 Moor}", b"<html><p>Moor", zipped(word(f"<p>{run('Moor')}</p>"))],
    ids=["rtf", "html", "docx"],
)
def test_a_doc_may_be_of_any_format_that_word_opens(read_one, data):
    source = read_one("a.doc", data)
    assert (source.title, texts(source)) == ("a.doc", ["Moor"])


def test_a_password_is_named_as_the_cause(read_one):
    locked = bytearray(DOC)
    locked[DOC.index(b"\xec\xa5") + 11] |= 1
    manifest = {"META-INF/manifest.xml": "<m><encryption-data/></m>"}
    for name, data in {"a.doc": bytes(locked), "a.odt": zipped(manifest)}.items():
        with pytest.raises(UnreadableFile, match="is encrypted"):
            read_one(name, data)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (run("50 ") + '<r><sym font="Symbol" char="F06D"/></r>' + run("g"), ["50 µg"]),
        (run("a", '<rFonts ascii="Symbol"/>') + run("ü", '<rFonts ascii="Wingdings"/>'), ["α✓"]),
        (run("10") + run("-", '<rStyle val="Up"/>') + run("3", '<rStyle val="Up"/>'), ["10^-3"]),
        (run("1") + run("st", '<rStyle val="Up"/>') + run("x", "<vanish/>"), ["1st"]),
        (run("Go. Stay.", "<strike/>"), ["[struck out: Go.]", "[struck out: Stay.]"]),
        (run("Go", '<strike val="0"/>'), ["Go"]),
        ('<r><checkBox><default val="0"/><checked/></checkBox></r>' + run(" Paid"), ["☒ Paid"]),
        (
            f"<oMath><sSup><e><d><e>{run('1+x')}</e></d></e><sup>{run('n')}</sup></sSup>"
            f"{run('=2')}<f><num>{run('1')}</num><den>{run('a+b')}</den></f></oMath>",
            ["(1+x)^n =2 (1/(a+b))"],
        ),
        (
            f'<oMath><nary><naryPr><chr val="∑"/></naryPr><sub>{run("k=0")}</sub>'
            f"<e><rad><deg>{run('3')}</deg><e>{run('k')}</e></rad></e></nary></oMath>",
            ["∑_(k=0) (k)^(1/3)"],
        ),
    ],
)
def test_words_formatting_is_kept_where_it_has_a_meaning(read_one, markup, shown):
    styles = '<style styleId="Up"><rPr><vertAlign val="superscript"/></rPr></style>'
    assert texts(read_one("a.docx", zipped(word(f"<p>{markup}</p>", styles=styles)))) == shown


def test_words_lists_follow_styles_links_and_overrides(read_one):
    def level(start):
        return f'<lvl ilvl="0"><start val="{start}"/><lvlText val="%1."/></lvl>'

    numbering = (
        f'<abstractNum abstractNumId="0"><styleLink val="S"/>{level(1)}</abstractNum>'
        '<abstractNum abstractNumId="1"><numStyleLink val="S"/></abstractNum>'
        '<num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="1"/></num>'
        f'<num numId="3"><abstractNumId val="0"/><lvlOverride>{level(7)}</lvlOverride></num>'
    )
    styles = (
        '<style styleId="A"><pPr><numPr><numId val="1"/></numPr></pPr></style>'
        '<style styleId="B"><basedOn val="A"/></style>'
    )
    properties = [f'<pStyle val="{name}"/>' for name in "ABA"]
    properties += [f'<numPr><numId val="{number}"/></numPr>' for number in "2233"]
    body = "".join(f"<p><pPr>{each}</pPr>{run('x')}</p>" for each in properties)
    source = read_one("a.docx", zipped(word(body, styles=styles, numbering=numbering)))
    assert "".join(text[0] for text in texts(source)) == "1231278"


def test_slides_keep_raised_and_struck_text_and_list_numbers(read_one):
    item = '<p><pPr><buAutoNum type="alphaLcParenR" startAt="2"/></pPr><r><t>Moor</t></r></p>'
    runs = '<r><rPr strike="sngStrike"/><t>9</t></r><r><t> 10</t></r>'
    members = {
        "ppt/presentation.xml": '<p><sldIdLst><sldId id="1"/></sldIdLst></p>',
        "ppt/_rels/presentation.xml.rels": '<r><Relationship Id="1" Target="s.xml"/></r>',
        "ppt/s.xml": f'<s><p>{runs}<r><rPr baseline="30000"/><t>4</t></r></p>{item * 2}</s>',
    }
    shown = ["[struck out: 9] 10^4", "b) Moor", "c) Moor"]
    assert texts(read_one("a.pptx", zipped(members))) == shown


@pytest.mark.parametrize(
    ("name", "markup", "shown"),
    [
        ("a.html", "<ol reversed><li>x<li>y</ol>", ["2. x", "1. y"]),
        ("a.html", "<ol type=i start=4><li>x<li value=9>y</ol>", ["iv. x", "ix. y"]),
        ("a.html", "<p>Bill<footer>Pay in 21 days</footer>", ["Bill", "Pay in 21 days"]),
        ("a.html", "<b style='text-decoration: line-through'>4</b>5", ["[struck out: 4]5"]),
        ("a.html", "<input type=checkbox checked>Tea <input type=radio>Jam", ["☒ Tea ☐ Jam"]),
        ("a.html", "2<sup>n+1</sup> 11<sub>2</sub> H<sub>2</sub>O", ["2^(n+1) 11_2 H2O"]),
        ("a.html", "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", ["(1/2)"]),
        ("a.md", "if p<b and q>r, ~~4~~ 10<sup>3</sup>", ["if p<b and q>r, [struck out: 4] 10^3"]),
        ("a.md", "1. x\n1. y", ["1. x", "2. y"]),
    ],
)
def test_markup_reads_as_it_shows(read_one, name, markup, shown):
    assert texts(read_one(name, markup)) == shown


def test_a_sign_in_a_cell_of_its_own_rejoins_its_figure(read_one):
    (table,) = read_one(
        "a.html",
        "<table><tr><th>Unit<th colspan=2>Profit<th><tr><td>Bar<td>$<td>(120<td>)"
        "<tr><td>Shop<td colspan=2>45<td></table>",
    ).tables
    assert [table.columns, *table.rows] == [["Unit", "Profit"], ["Bar", "$(120)"], ["Shop", "45"]]
