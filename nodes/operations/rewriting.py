"""When the question's words match little, the model says it in others."""

from pydantic import BaseModel, Field

from nodes.context import Move, Outcome, Work
from nodes.operations.conditions import best_text, untried
from surefoot.models.session import Prompt
from surefoot.policy.operations import MODEL_CALL, Operation

INSTRUCTIONS = """\
A keyword search for this question found little. Reply in JSON:
query: other words that a text holding the answer would use. Keep the names."""
EXAMPLE = (
    "Question: When did Roos Mill shut?",
    '{"query": "Roos Mill closed ceased operation"}',
)


class Rewrite(BaseModel):
    query: str = Field(json_schema_extra={"maxLength": 160})


def rewrite(work: Work) -> Outcome:
    desk, question = work.desk, work.task.question
    prompt = Prompt(INSTRUCTIONS, f"Question: {question}", (EXAMPLE,))
    words = work.models.ask("research", prompt, Rewrite, 100).value.query
    desk.notebook.reranked = []
    desk.notebook.queries.append(f"{words} {question}")
    desk.add(work.equipment.find(words), "given")
    if all(map(desk.is_shown, best_text(work).refs[:2])):
        return Outcome(f'"{words}" finds nothing new')
    desk.notebook.done.clear()
    return Outcome(f'now searching for "{words}"', "lead")


MOVE = Move(
    Operation(
        "rewrite",
        "documents",
        MODEL_CALL,
        gains={"evidence": 0.9},
        needs=frozenset({"poor match"}),
        unlocks=frozenset({"matching text", untried("read_shallow")}),
        chance=0.8,
    ),
    rewrite,
)
