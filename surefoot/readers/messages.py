"""How notes and errors about files are worded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from surefoot.errors import SurefootError, UnreadableFile


def listed(items: Sequence[object], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def corrupt(name: str) -> UnreadableFile:
    return UnreadableFile(
        f"{name} is corrupt, or is not the type of file that its ending says. Open it and save it"
        " again, or get a new copy."
    )


@contextmanager
def failures_named(name: str) -> Iterator[None]:
    """Turns whatever a parser raises into an error for the user. The parser's is its cause."""
    try:
        yield
    except SurefootError:
        raise
    except RecursionError as error:
        raise UnreadableFile(f"{name} is nested too deeply to read. Flatten it.") from error
    except MemoryError as error:
        raise UnreadableFile(f"{name} is too large for the free memory. Split it.") from error
    # No parser documents all that damaged bytes make it raise. A panic in Rust is no `Exception`.
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise corrupt(name) from error
