"""HTML in which a string is text unless it was built here."""

from html import escape
from importlib.resources import files

from surefoot.console import plain


class Html(str):
    __slots__ = ()


def tag(name: str, *children: str, kind: str = "") -> Html:
    inside = "".join(c if isinstance(c, Html) else escape(plain(c)) for c in children)
    attribute = f' class="{escape(kind)}"' if kind else ""
    return Html(f"<{name}{attribute}>{inside}</{name}>")


def document(title: str, *body: Html) -> str:
    """One file that runs no script and loads nothing."""
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta http-equiv="Content-Security-Policy"'
        " content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}<style>{style}</style></head>{tag('body', tag('main', *body))}"
        "</html>\n"
    )
