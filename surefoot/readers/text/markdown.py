"""Markdown."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from surefoot.errors import UnreadableFile
from surefoot.readers.perception import Perception
from surefoot.readers.runs import Run, marked
from surefoot.readers.text.html import read_html
from surefoot.readers.text.plain import decode_prose
from surefoot.results import Attachment
from surefoot.sources.source import Cell, Link, Passage, Source, Table

MAX_NESTING = 100

_FRONT_MATTER = re.compile(r"---\n(\w[\w -]*:.*?\n)---\n", re.DOTALL)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# A bare word after the name, as in `a<b and c>d`, makes it text and not a tag.
_TAG = re.compile(
    r"<(/?)(a|b|i|u|s|del|ins|strike|em|strong|span|sub|sup|kbd|img|code|small|font|mark)"
    r"(?:\s[^=]*=.*|\s*/?)>|<!--.*",
    re.IGNORECASE | re.DOTALL,
)
_LOOKS = {"s": "struck", "del": "struck", "strike": "struck", "sup": "raised", "sub": "lowered"}


def read_markdown(attachment: Attachment, _: Perception) -> list[Source]:
    text, notes = decode_prose(attachment)
    blocks: list[Passage | Table] = []
    if front := _FRONT_MATTER.match(text):
        blocks.append(Passage(kind="verbatim", text=front[1], where="line 2"))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(
        ["table", "strikethrough"]
    )
    tokens = parser.parse(text)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise UnreadableFile(f"{attachment.name} is nested too deeply to read. Flatten it.")
    lines = text.split("\n")
    links: list[Link] = []
    heading = marker = ""
    counts: dict[int, int] = {}
    rows: list[tuple[int, list[str]]] = []
    for index, token in enumerate(tokens):
        number = token.map[0] + 1 if token.map else 0
        where = f"line {number}"
        if token.type == "tr_open":
            rows.append((number, []))
        elif token.type == "table_close":
            blocks.append(_table(rows, lines, heading))
            rows = []
        elif token.type == "ordered_list_open":
            counts[token.level + 1] = int(token.attrs.get("start", 1))
        elif token.type == "list_item_open" and token.info:
            # A list that is written 1, 1, 1 shows as 1, 2, 3.
            marker = f"{max(counts[token.level], int(token.info))}. "
            counts[token.level] += 1
        elif token.type in ("fence", "code_block") and token.content.strip():
            where = f"line {number + (token.type == 'fence')}"
            blocks.append(
                Passage(kind="verbatim", text=token.content, where=where, heading=heading)
            )
        elif token.type == "html_block":
            part = read_html(token.content.encode(), name=attachment.name, charset="utf-8")
            blocks += [block.model_copy(update={"where": where}) for block in part.blocks]
            links += part.links
        elif token.type == "inline":
            words = _words(token, links)
            if rows:
                rows[-1][1].append(words)
            elif words:
                heading = words if tokens[index - 1].type == "heading_open" else heading
                blocks.append(Passage(text=marker + words, where=where, heading=heading))
                marker = ""
    return [Source(title=attachment.name, blocks=blocks, links=links, notes=notes)]


def _words(inline: Token, links: list[Link]) -> str:
    runs: list[Run] = []
    looks, start, url = Run(""), 0, ""
    for token in inline.children or []:
        tag = _TAG.fullmatch(token.content) if token.type == "html_inline" else None
        name = (tag[2] or "").lower() if tag else token.tag
        if token.type == "link_open":
            start, url = len(runs), str(token.attrGet("href"))
        elif token.type == "link_close" and url.startswith(("http://", "https://")):
            context = marked(runs[-8:])[-120:]
            links.append(Link(text=marked(runs[start:]), url=url, context=context))
        elif token.type == "softbreak":
            runs.append(looks._replace(text=" "))
        elif token.type == "hardbreak" or token.content in ("<br>", "<br/>", "<br />"):
            runs.append(Run("\n"))
        elif name in _LOOKS:
            change: dict[str, Any] = {_LOOKS[name]: not tag[1] if tag else token.nesting > 0}
            looks = looks._replace(**change)
        elif not tag:
            runs.append(looks._replace(text=token.content))
    return marked(runs)


def _table(rows: list[tuple[int, list[str]]], lines: list[str], title: str) -> Table:
    for number, cells in rows:
        # The parser drops cells that lie beyond the header.
        written = _CELL_BORDER.split(lines[number - 1].lstrip(" >").strip().removeprefix("|"))
        cells += [cell.strip() for cell in written[len(cells) :] if cell.strip()]
    width = max(len(cells) for _, cells in rows)
    header, *body = [cells + [""] * (width - len(cells)) for _, cells in rows]
    padded: list[list[Cell]] = [[*cells] for cells in body]
    return Table(title=title, where=f"line {rows[0][0]}", columns=header, rows=padded)
