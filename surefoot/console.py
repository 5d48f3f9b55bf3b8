"""Printing that keeps other people's text from steering the terminal."""

import json
import re
import sys

from surefoot.errors import UsageError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The text with its control characters replaced. Line breaks and tabs stay."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    """For a name or a message from outside, whose line breaks could pass for lines of ours."""
    flat = plain(" ".join(text.split()))
    return flat if width is None or len(flat) <= width else flat[: width - 1] + "…"


def out(text: str = "") -> None:
    """Results go to stdout."""
    print(plain(text), flush=True)


def out_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def say(text: str) -> None:
    """Progress and errors go to stderr."""
    print(plain(text), file=sys.stderr, flush=True)


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def confirm(question: str) -> bool:
    """Asks a yes-or-no question. Raises `UsageError` if there is no terminal to ask at."""
    if not has_terminal():
        raise UsageError(
            f"{question} There is no terminal to ask at. Pass --yes to agree (in Python, yes=True)."
        )
    print(f"{plain(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in {"y", "yes"}
