"""EPUB books, in reading order."""

from surefoot.errors import UnreadableFile
from surefoot.readers.package import Package, beside
from surefoot.readers.perception import Perception
from surefoot.readers.text.html import read_html
from surefoot.results import Attachment
from surefoot.sources.source import Source

_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(attachment: Attachment, perception: Perception) -> list[Source]:
    name, package = attachment.name, Package(attachment)
    index = package.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
    locked = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else []
    locked_parts = {beside("", entry.get("URI")) for entry in locked}
    title = " ".join(book.findtext("{*}metadata/{*}title", "").split())
    source = Source(title=title or name, origin=name if title else "", blocks=[])
    spine = dict.fromkeys(entry.get("idref") for entry in book.iterfind("{*}spine/{*}itemref"))
    for number, item in enumerate(spine, 1):
        perception.stop.check()
        part = beside(index, items[item].get("href")) if item in items else ""
        if part in locked_parts:
            raise UnreadableFile(f"{name} is encrypted (DRM). Use a copy without it.")
        if part not in package:
            source.notes.append(f"Section {number} is missing from the file.")
            continue
        section = read_html(package.read(part), name=name)
        for block in section.blocks:
            where = ", ".join(filter(None, [f"section {number}", block.where]))
            source.blocks.append(block.model_copy(update={"where": where}))
        source.links.extend(section.links)
    if any(item.get("media-type", "").startswith("image/") for item in items.values()):
        source.notes.append("Its pictures were not read.")
    return [source]
