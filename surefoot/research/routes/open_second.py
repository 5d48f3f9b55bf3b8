"""Opens the documents that the caller gave to fall back on."""

from surefoot.policy.operations import LOCAL_SEARCH
from surefoot.research.case import Case, Route
from surefoot.research.log import AnyAttempt, Prepared, Searched


def _held(case: Case) -> list[str]:
    held = [key for entry in case.log if isinstance(entry, Prepared) for key in entry.held]
    return [key for key in held if key not in case.sources]


def run(case: Case, _: int) -> AnyAttempt:
    ids = _held(case)
    summary = f"{len(ids)} documents of the second source"
    return Searched(summary=summary, opened=dict.fromkeys(ids, "second"), news="lead")


ROUTE = Route("open_second", "evidence", 0.2, 1, _held, lambda _: LOCAL_SEARCH, run)
