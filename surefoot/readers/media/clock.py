"""Times in a recording, as locators."""


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute:02}:{second:02}"


def span(start: float, end: float) -> str:
    return f"{clock(start)}-{clock(end)}"
