"""What code in the sandbox can import beside the standard library."""

from functools import cache
from importlib.metadata import PackageNotFoundError, version

# Pure Python only. chess is under the GPL, so it is there only if the user has installed it.
_LIBRARIES = ("sympy", "mpmath", "chess")


@cache
def installed() -> dict[str, str]:
    """Each library's version."""
    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found


def importable() -> str:
    """Names the libraries in one sentence, for a prompt."""
    return (
        f"Only these can be imported: {', '.join(installed())},"
        " and the standard library without ssl, bz2, lzma and ctypes."
    )
