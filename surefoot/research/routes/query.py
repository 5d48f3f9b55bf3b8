"""Writes one SELECT."""

from surefoot.models.session import Prompt
from surefoot.policy.operations import cost_of
from surefoot.research.case import Case, Route
from surefoot.research.coding import END_OF_CODE, last_error, running
from surefoot.research.log import AnyAttempt, Missed, Proposed
from surefoot.sources.view import View
from surefoot.tools import query_table
from surefoot.tools.catalogue import catalogue

SYSTEM = (
    "You are an expert in SQL. The table holds the data that the question is about. DuckDB has"
    " median(x), corr(x, y), count_if(test), and mode(x) for the most common value."
)
JOBS = (
    "Write the simplest DuckDB query that gives {}. Reply with a ```sql block alone.",
    "Say in one sentence which rows and columns are needed. Then write one DuckDB SELECT that"
    " gives {}, in a ```sql block.",
)
"""Tries take these in turn, and so differ by more than chance."""
VERDICTS = (
    (
        "Question: Did any ship from Oslo sink?",
        "```sql\nSELECT count(*) > 0 FROM t1 WHERE port = 'Oslo' AND sank = 1\n```",
    ),
    (
        "Question: Is Oslo the port with the most ships?",
        "```sql\nSELECT mode(port) = 'Oslo' FROM t1\n```",
    ),
    (
        "Question: Is the heaviest ship from Oslo?",
        "```sql\nSELECT (SELECT port FROM t1 ORDER BY tons DESC LIMIT 1) = 'Oslo'\n```",
    ),
)
"""Without them a small model selects rows, and leaves the yes or no to its reader."""
WANTED = {"yes_no": "TRUE or FALSE", "list": "the answer", "table": "the answer"}


def applies(case: Case) -> bool:
    """A statement in a document is for looking figures up in, not for counting over."""
    if not case.table or not case.is_about_a_table:
        return False
    return not case.prose or case.table.on_the_web or not case.is_about_a_statement


def run(case: Case, turn: int) -> AnyAttempt:
    sample, wording = divmod(turn, len(JOBS))
    job = JOBS[wording].format(WANTED.get(case.kind, "just the answer")) + last_error("query", case)
    schemas = "\n".join(catalogue(case))
    prompt = Prompt(
        SYSTEM,
        f"{schemas}\n\nQuestion: {case.task.question}\n\n{job}",
        VERDICTS * (case.kind == "yes_no"),
    )
    return querying(case.models.write("research", prompt, 200, sample, END_OF_CODE), case)


def querying(reply: str, case: Case) -> Proposed | Missed:
    nothing = View(case.library, [])
    return running(
        reply, lambda sql: query_table.run(query_table.Arguments(sql=sql), case, nothing), case
    )


ROUTE = Route("query", "candidate", 0.85, 3, applies, lambda _: cost_of(400, 50), run)
