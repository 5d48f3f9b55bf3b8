"""What the routes that write code share: the code is bare, and its one value is the candidate."""

import re
from collections.abc import Callable

from surefoot.audit.computations import Computation
from surefoot.errors import ToolError
from surefoot.research.case import Case
from surefoot.research.grounding import computed
from surefoot.research.log import Attempt, tries, weakened
from surefoot.tools.tool import Observation
from surefoot.values.numbers import as_number

END_OF_CODE = "\n```\n"
"""What follows it only explains the code."""
_FENCED = re.compile(r"```\w*\n(.*?)(?:```|\Z)", re.DOTALL)


def last_error(route: str, case: Case) -> str:
    """For the next sample, which is drawn afresh and sees no more of the last one than this."""
    error = next((it.error for it in tries(case.log, route)[-1:]), "")
    return f"\nAn earlier try went wrong: {error}" if error else ""


def running(reply: str, run: Callable[[str], Observation], case: Case) -> Attempt:
    code = (_FENCED.findall(reply) or [reply])[0].strip()
    try:
        seen = run(code)
    except ToolError as error:
        return _failed(code, str(error)[:500])
    computation = seen.computation
    assert computation, "both tools run code"
    if not computation.value:
        return _failed(code, "It gave several columns. Select only the one that is asked for.")
    doubt = " ".join([computation.doubt, *seen.remarks]) if computation.doubt else ""
    misfit = _misfit(computation, len(seen.refs), case)
    attempt = Attempt(
        proposal=computed(computation, case),
        details=[code, *seen.remarks],
        error=misfit or doubt or (computation.fault and f"{computation.fault.capitalize()}."),
        opened=seen.opened,
        computation=computation,
    )
    return weakened(attempt) if misfit else attempt


def _misfit(computation: Computation, lines: int, case: Case) -> str:
    """How a query's result differs from the kind of answer that the plan expects."""
    if computation.language != "sql":
        return ""
    if lines > 2 and ", " in computation.value and not case.plan.form.is_list:
        return "It gave several rows, and one value is wanted."
    is_number = case.plan.answer_type == "name" and as_number(computation.value)
    return "It gave a number, and a name is wanted." if is_number else ""


def _failed(code: str, error: str) -> Attempt:
    return Attempt(summary=f"failed: {error.splitlines()[0]}", details=[code], error=error)
