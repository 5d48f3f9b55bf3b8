"""The names that course and GAIA results are kept under."""

COURSE = "course"


def gaia_suite(split: str) -> str:
    return f"gaia-{split}"
