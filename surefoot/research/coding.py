"""What the routes that write code share: the code is bare, and its one value is the candidate."""

import re
from collections.abc import Callable

from surefoot.errors import ToolError
from surefoot.research.case import Case
from surefoot.research.grounding import computed
from surefoot.research.log import Missed, Proposed, tries
from surefoot.tools.tool import Observation

END_OF_CODE = "\n```\n"
"""What follows it only explains the code."""
_FENCED = re.compile(r"```\w*\n(.*?)(?:```|\Z)", re.DOTALL)


def last_error(route: str, case: Case) -> str:
    """For the next try, which is drawn afresh and sees no more of the last one than this."""
    error = ""
    for last in tries(case.log, route)[-1:]:
        ran = last.proposal.computation if isinstance(last, Proposed) else None
        error = last.error if isinstance(last, Missed) else ""
        error = (ran.doubt or (ran.fault and f"{ran.fault.capitalize()}.")) if ran else error
    return f"\nAn earlier try went wrong: {error}" if error else ""


def running(reply: str, run: Callable[[str], Observation], case: Case) -> Proposed | Missed:
    code = (_FENCED.findall(reply) or [reply])[0].strip()
    try:
        seen = run(code)
        computation = seen.computation
        assert computation, "both tools run code"
        if not computation.value:
            raise ToolError(seen.remarks[0] if seen.remarks else "It gave nothing.")
    except ToolError as problem:
        error = "\n".join(str(problem).splitlines()[:2])[:300]
        return Missed(summary=f"failed: {error.splitlines()[0]}", details=[code], error=error)
    return Proposed(proposal=computed(computation, case), details=[code, *seen.remarks])
