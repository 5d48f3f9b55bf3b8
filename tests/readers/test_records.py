import json

import pytest

from surefoot.errors import UnreadableFile

RECORDS = [{"id": 1, "at": {"city": "Oslo"}}, {"id": 2.5, "tags": ["a", "b"], "ok": True}]
LINES = "\n".join(map(json.dumps, RECORDS))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", "// export\n" + LINES.replace("\n", ",\r\n\r\n")),
        ("a.jsonl", json.dumps(RECORDS)),
        ("a.json", LINES),
        ("a.jsonld", json.dumps({"@graph": RECORDS}, indent=2)),
    ],
)
def test_a_list_of_records_is_a_table(read_one, name, text):
    (table,) = read_one(name, text).tables
    assert table.columns == ["id", "at.city", "tags", "ok"]
    assert table.rows == [[1, "Oslo", "", ""], [2.5, "", '["a", "b"]', "true"]]


def test_records_inside_records_are_a_table_that_names_their_parents(read_one):
    ports = [{"port": "Oslo", "ships": [{"t": 5}, {"t": 6}]}, {"port": "Bern", "ships": [{"t": 7}]}]
    _, ships = read_one("a.json", json.dumps(ports)).tables
    assert ships.columns == ["parent row", "parent port", "t"]
    assert ships.rows == [[1, "Oslo", 5], [1, "Oslo", 6], [2, "Bern", 7]]


def test_other_values_are_named_by_their_path_and_none_is_lost(read_one):
    source = read_one("a.json", r'{"a": {"b": null, "b": 12345678901234567890123}, "c": "\ud83d!"}')
    assert [b.text for b in source.blocks] == [
        "a.b: null",
        "a.b (2): 12345678901234567890123",
        "c: ?!",
    ]


def test_keyed_records_and_rows_of_values_are_tables(read_one):
    text = '{"by": {"x": {"n": 1}, "y": {"n": 2}}, "grid": [["a", "b"], [1, 2], [3, 4]]}'
    keyed, grid = read_one("a.json", text).tables
    assert (keyed.rows, grid.columns, grid.rows) == (
        [["x", 1], ["y", 2]],
        ["a", "b"],
        [[1, 2], [3, 4]],
    )


def test_broken_json_names_its_line(read_one):
    with pytest.raises(UnreadableFile, match="line 3"):
        read_one("a.jsonl", LINES + '\n{"id": }')


def test_xml_gives_tables_prose_and_named_values(read_one):
    name, table, prose = read_one(
        "a.xml",
        "<port xmlns='urn:x'><name>Oslo</name>\n<ship id='1'><t>5</t></ship><ship id='2'><t>6</t>"
        "<t>7</t></ship>\n<p>It is <b>ice</b>-free.</p></port>",
    ).blocks
    assert (name.text, prose.text, prose.where) == ("name: Oslo", "It is ice-free.", "line 3")
    assert (table.columns, table.rows) == (["@id", "t"], [["1", "5"], ["2", "6; 7"]])


def test_xml_loads_no_outside_file(read_one, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    with pytest.raises(UnreadableFile) as refusal:
        read_one("a.xml", f'<!DOCTYPE a [<!ENTITY s SYSTEM "{secret.as_uri()}">]><a>&s;</a>')
    assert "hunter2" not in str(refusal.value)


def test_xml_entities_cannot_multiply(read_one):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(UnreadableFile, match="safe limits"):
        read_one("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>')
