"""Times in a recording, as locators."""

import re

_TIME = re.compile(r"(?<![\d:])(?:(\d):)?(\d{1,3}):([0-5]\d)(?![\d:])")


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute:02}:{second:02}"


def times_in(text: str) -> list[int]:
    """In seconds, of each time that is written as a clock shows it."""
    return [3600 * int(h or 0) + 60 * int(m) + int(s) for h, m, s in _TIME.findall(text)]


def span(start: float, end: float) -> str:
    return f"{clock(start)}-{clock(end)}"
