"""Writes one SELECT."""

import re

from surefoot.models.session import Prompt
from surefoot.policy.operations import LOCAL_SEARCH, MODEL_CALL
from surefoot.research.case import Case, Route
from surefoot.research.coding import END_OF_CODE, last_error, running
from surefoot.research.log import Attempt, tries
from surefoot.research.material import FIRST_READING, kind_of, prompt_over, shows_the_table, view_of
from surefoot.sources.view import View
from surefoot.tools import query_table
from surefoot.tools.catalogue import catalogue, tables_of

SYSTEM = "You are an expert in SQL. The table holds the data that the question is about."
JOBS = (
    "Write the simplest SQL query that answers the question. Reply with a ```sql block alone.",
    "Say in one sentence which rows and columns give the answer. Then write one SELECT over {}"
    " that returns just the answer, in a ```sql block.",
)
"""Samples take these in turn, and so differ by more than chance. The second also sees rows."""
_BACKTICKS = re.compile(r"""('[^']*'|"[^"]*")|`([^`"]*)`""")


def prior(case: Case) -> float:
    """A small model finds a cell more surely by reading, if it can be shown the whole table."""
    if not tables_of(case):
        return 0
    if kind_of(case) != "table":
        return 0.3
    if not shows_the_table(case):
        return 0.95
    return 0.8 if case.plan.approach == "calculate" else 0.65


def run(case: Case) -> Attempt:
    view, tables = View(case.library, []), tables_of(case)
    sample, turn = divmod(len(tries(case.log, "query")), len(JOBS))
    job = JOBS[turn].format("t1" if len(tables) == 1 else "these tables")
    job += last_error("query", case)
    # Shown rows from a few of many files, a model adds up just those files.
    if turn and (case.table or view_of(case, FIRST_READING).whole):
        view, schemas = view_of(case, FIRST_READING), "\n".join(catalogue(case, samples=False))
        prompt = prompt_over(view, case, f"In DuckDB:\n{schemas}\n\n{job}")
    else:
        schemas = "\n".join(catalogue(case))
        prompt = Prompt(SYSTEM, f"{schemas}\n\nQuestion: {case.task.question}\n\n{job}")
    reply = case.models.write("research", prompt, 200, sample, END_OF_CODE)
    return running(
        reply,
        lambda sql: query_table.run(query_table.Arguments(sql=_quoted(sql)), case, view),
        case,
    )


def _quoted(sql: str) -> str:
    """DuckDB does not take MySQL's way of quoting a name."""
    return _BACKTICKS.sub(lambda found: found[1] or f'"{found[2]}"', sql)


ROUTE = Route("query", "query", "candidate", 3, lambda _: LOCAL_SEARCH + MODEL_CALL, prior, run)
