"""XML. Repeated records become tables, paragraphs stay prose, and the rest is `tag: text`."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from surefoot.readers.package import Element, parse_xml, tag_of
from surefoot.readers.perception import Perception
from surefoot.readers.text.records import tables_of
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Source, Table

_PARAGRAPHS = {"p", "para"}


def read_xml(attachment: Attachment, _: Perception) -> list[Source]:
    root = parse_xml(attachment.data, attachment.name)
    with_prose: set[Element] = set()
    for element in filter(_is_prose, root.iter()):
        while element is not None and element not in with_prose:
            with_prose.add(element)
            element = element.getparent()
    blocks = _blocks(root, tag_of(root), with_prose, attachment.name)
    return [Source(title=attachment.name, blocks=list(blocks))]


def _blocks(
    element: Element, path: str, with_prose: set[Element], name: str
) -> Iterator[Passage | Table]:
    where = f"line {element.sourceline}"
    attributes = ", ".join(f"{key}={value}" for key, value in _attributes(element).items())
    label = f"{tag_of(element)} ({attributes})" if attributes else tag_of(element)
    heading = path.rpartition("/")[0]
    if _is_prose(element) or not len(element):
        text = _text(element)
        if text and label in _PARAGRAPHS:
            yield Passage(text=text, where=where, heading=heading)
        elif text or attributes:
            yield Passage(text=f"{label}: {text}" if text else label, where=where, heading=heading)
        return
    if attributes:
        yield Passage(text=label, where=where, heading=heading)
    tables = {
        tag: group
        for tag, group in _groups(element).items()
        if len(group) > 1
        and with_prose.isdisjoint(group)
        and any(len(record) or record.attrib for record in group)
    }
    for child in element:
        tag = tag_of(child)
        if tag not in tables:
            yield from _blocks(child, f"{path}/{tag}", with_prose, name)
        elif child is tables[tag][0]:
            repeated = _repeated(tables[tag])
            records = [_record(each, repeated) for each in tables[tag]]
            yield from tables_of(records, f"{path}/{tag}", name)


def _record(element: Element, repeated: set[tuple[str, str]]) -> dict[str, Any]:
    record: dict[str, Any] = {f"@{key}": value for key, value in _attributes(element).items()}
    if not len(element) and (text := _text(element)):
        record[tag_of(element)] = text
    for tag, group in _groups(element).items():
        is_plain = not any(len(child) or child.attrib for child in group)
        values = [_text(child) if is_plain else _record(child, repeated) for child in group]
        # One child must land in the same column, or table, as several do in another record.
        if is_plain:
            record[tag] = "; ".join(map(str, values))
        else:
            record[tag] = values if (tag_of(element), tag) in repeated else values[0]
    return record


def _repeated(records: list[Element]) -> set[tuple[str, str]]:
    """Each (parent, child) pair of tags whose child occurs twice in some one parent."""
    return {
        (tag_of(parent), tag)
        for record in records
        for parent in record.iter()
        if len(parent) > 1
        for tag, group in _groups(parent).items()
        if len(group) > 1
    }


def _groups(element: Element) -> dict[str, list[Element]]:
    groups = defaultdict(list)
    for child in element:
        groups[tag_of(child)].append(child)
    return groups


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _is_prose(element: Element) -> bool:
    beside_children = [element.text, *(child.tail for child in element)] if len(element) else []
    return tag_of(element) in _PARAGRAPHS or any(text and text.strip() for text in beside_children)


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
