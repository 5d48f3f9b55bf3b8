"""What an HTML element is: furniture, hidden, a header cell, a coloured cell."""

import re
from itertools import islice

from bs4 import Tag
from bs4.element import NavigableString

from surefoot.readers.office.numbering import numeral

BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset"  # noqa: SIM905
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre"
    " section summary table tbody td tfoot th thead tr ul".split()
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_UNSEEN = {"script", "style", "template", "title", "svg", "select", "iframe", "annotation", "rp"}
_FURNITURE = {
    *("navbox", "vertical-navbox", "navbar", "toc", "ambox", "persondata", "sortkey", "magnify"),
    *("mw-editsection", "mw-cite-backlink", "mw-jump-link", "printfooter", "Inline-Template"),
    *("geo-nondefault", "geo-multi-punct", "headerlink", "cookie-banner", "cookie-consent"),
}
_NEARBY = 100
_STRUCK = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*(#\w+|rgb\([^)]*\)|[a-z]+)", re.IGNORECASE)


def attribute(tag: Tag, name: str) -> str:
    value = tag.attrs.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)


def is_dropped(tag: Tag) -> bool:
    """Hidden blocks stay, since tabs and folded sections hold real content."""
    if tag.name in _UNSEEN:
        return True
    if not tag.attrs or tag.name in ("html", "body", "main"):
        return False
    if not _FURNITURE.isdisjoint(attribute(tag, "class").split()):
        # Editors also borrow the look of a navigation box to fold a real table away.
        return not tag.find("table", class_="wikitable")
    in_cell = tag.parent is not None and tag.parent.name in ("td", "th") and tag.name == "div"
    hidden = "hidden" in tag.attrs or bool(_NOT_DISPLAYED.search(attribute(tag, "style")))
    return hidden and (tag.name not in BLOCKS or (in_cell and not tag.find(["li", "table"])))


def is_menu(tag: Tag) -> bool:
    """A header or a footer is one only if it is mostly links: it may give a date or an address."""
    role = attribute(tag, "role")
    if tag.name == "nav" or role in ("navigation", "search"):
        return True
    if tag.name not in ("header", "footer") and role not in ("banner", "contentinfo"):
        return False
    # An article's own header holds its title, author and date.
    around = {parent.name for parent in islice(tag.parents, _NEARBY)}
    if around & {"article", "main", "section", "blockquote", "header", "footer"}:
        return False
    nodes = list(islice(tag.descendants, 10 * _NEARBY))
    within = {node.name for node in nodes if isinstance(node, Tag)}
    if within & {"h1", "time"}:
        return False
    sizes = [0, 0]
    for node in nodes:
        if type(node) is NavigableString:
            sizes[any(p.name == "a" for p in islice(node.parents, 4))] += len(node.strip())
    return sizes[True] > 4 * sizes[False]


def is_struck(tag: Tag) -> bool:
    return tag.name in ("s", "strike", "del") or _has_style(tag, _STRUCK)


def is_raised(tag: Tag) -> bool:
    return tag.name == "sup" or _has_style(tag, _RAISED)


def _has_style(tag: Tag, style: re.Pattern[str]) -> bool:
    return "style" in tag.attrs and bool(style.search(attribute(tag, "style")))


def item_labels(ordered: Tag) -> dict[int, str]:
    """What stands before each item of an `ol`, by the item's `id()`."""
    items = ordered.find_all("li", recursive=False)
    step = -1 if "reversed" in ordered.attrs else 1
    number = _integer(ordered, "start", len(items) if step < 0 else 1) - step
    styled = re.search(r"list-style[\w-]*\s*:\s*(lower|upper)-(\w)", attribute(ordered, "style"))
    style = attribute(ordered, "type") or "1"
    if styled:
        style = "i" if styled[2] == "r" else "a"
        style = style.upper() if styled[1] == "upper" else style
    labels = {}
    for item in items:
        number = _integer(item, "value", number + step)
        labels[id(item)] = f"{numeral(number, (attribute(item, 'type') or style)[:1])}. "
    return labels


def _integer(tag: Tag, name: str, usual: int) -> int:
    stated = attribute(tag, name).strip()
    return int(stated) if re.fullmatch(r"-?\d{1,9}", stated) else usual


def rows_of(table: Tag) -> list[list[Tag]]:
    """The table's own cells, not those of tables inside it. A footer comes last."""
    rows = _owned(table, ("tr",))
    rows.sort(key=lambda row: row.parent is not None and row.parent.name == "tfoot")
    loose = _owned(table, ("td", "th"))
    return ([loose] if loose else []) + [_owned(row, ("td", "th")) for row in rows]


def is_layout(table: Tag, rows: list[list[Tag]]) -> bool:
    """Whether a table only arranges the page."""
    cells = [cell for row in rows for cell in row]
    if len(cells) <= 1 or attribute(table, "role") == "presentation":
        return True
    is_column = len(cells) == len(rows)
    if any(cell.name == "th" for cell in cells):
        return is_column and bool(table.find("table"))
    return is_column or (len(rows) <= 5 and bool(table.find(["table", *HEADINGS])))


def is_header_cell(cell: Tag) -> bool:
    return cell.name == "th" or any(
        parent.name == "thead"
        for parent in (cell.parent, cell.parent and cell.parent.parent)
        if parent
    )


def span(cell: Tag, name: str, most: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", attribute(cell, name))
    if not digits:
        return 1
    return min(int(digits[1]), most) or (most if name == "rowspan" else 1)


def fill_of(cell: Tag) -> str:
    for tag in (cell, cell.parent):
        if tag is None or not tag.attrs:
            continue
        styled = _BACKGROUND.search(attribute(tag, "style"))
        if written := styled[1] if styled else attribute(tag, "bgcolor").strip(" ;"):
            return _colour(written)
    return ""


def _colour(written: str) -> str:
    from PIL.ImageColor import getrgb

    try:
        red, green, blue = getrgb(re.sub(r"^(?=[0-9a-fA-F]{6}$)", "#", written))[:3]
    except ValueError:  # Such as `transparent`.
        return ""
    return f"#{red:02X}{green:02X}{blue:02X}"


def _owned(parent: Tag, names: tuple[str, ...]) -> list[Tag]:
    found, pending = [], parent.contents[::-1]
    while pending:
        if isinstance(node := pending.pop(), Tag):
            if node.name in names:
                found.append(node)
            elif node.name not in ("table", "tr", "td", "th", "caption"):
                pending += node.contents[::-1]
    return found
