"""A task, its result, and the agent that turns one into the other."""

from surefoot.results.agent import Agent, Attachment, Document, Effort, Task, Watcher
from surefoot.results.records import (
    Abstention,
    AnswerTable,
    Basis,
    Cause,
    Decision,
    Evidence,
    Exchange,
    Place,
    Result,
    Score,
    SourceRow,
    Step,
    Usage,
)

__all__ = [
    "Abstention",
    "Agent",
    "AnswerTable",
    "Attachment",
    "Basis",
    "Cause",
    "Decision",
    "Document",
    "Effort",
    "Evidence",
    "Exchange",
    "Place",
    "Result",
    "Score",
    "SourceRow",
    "Step",
    "Task",
    "Usage",
    "Watcher",
]
