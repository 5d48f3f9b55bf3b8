"""PowerPoint presentations."""

from surefoot.readers.office.drawings import Drawings, placeholder, text_of
from surefoot.readers.package import Package, value_of
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Passage, Source


def read_slides(attachment: Attachment, _: Perception) -> list[Source]:
    package = Package(attachment)
    drawings = Drawings(package)
    main = package.main_part("ppt/presentation.xml")
    source = Source(title=attachment.name, blocks=[])
    for number, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = drawings.relations(main)[value_of(entry, "id")].target
        slide, where = package.xml(part), f"slide {number}"
        titles = [s for s in slide.iter("{*}sp") if placeholder(s) in ("title", "ctrTitle")]
        heading = " ".join(" ".join(text_of(p) for s in titles for p in s.iter("{*}p")).split())
        for title in titles:
            title.getparent().remove(title)
        if heading:
            source.blocks.append(Passage(text=heading, where=where, heading=heading))
        source.blocks.extend(drawings.shapes(slide, part, where, heading))
        for notes in package.related(part, "notesSlide"):
            source.blocks.extend(
                drawings.shapes(package.xml(notes), notes, f"{where}, notes", heading)
            )
        for comments in package.related(part, "comments"):
            source.blocks.extend(
                Passage(text=f"Comment: {text}", where=where, heading=heading)
                for comment in package.xml(comments).iter("{*}cm")
                if (text := comment.findtext("{*}text") or text_of(comment))
            )
        if slide.get("show") in ("0", "false"):
            source.notes.append(f"Slide {number} is hidden in the show, and is included.")
    return [drawings.added_to(source)]
