"""A table's cells in the results table. Each is a task of its own there, so that `explain`, `erase`
and `index --forget` treat it as they treat any answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from surefoot.results import Agent, Exchange, Result
from surefoot.results.agent import FileTask
from surefoot.results.table import ResultsTable
from surefoot.stop import Stop


@dataclass(frozen=True)
class RowWork:
    task: FileTask
    keys: Mapping[str, str]
    """Where each field's result is stored."""


def settle_row(
    agent: Agent,
    table: ResultsTable,
    key: str,
    work: RowWork,
    stop: Stop,
    save: Callable[[str, Result], None] = lambda *_: None,
) -> dict[str, Result]:
    """Works on a claimed row, and stores its cells. `extract` and `worker` share this.

    `save` is given a result for the row as a whole, which holds nothing of the file.
    """
    exchanges: list[tuple[str, Exchange]] = []
    results = agent.fill(
        work.task, thread=key, watch=lambda *event: exchanges.append(event), stop=stop
    )
    failed = [it for it in results.values() if it.status == "failed"]
    if any(it.cause == "cancelled" for it in failed):
        return results
    if down := next((it for it in failed if it.cause == "model_down"), None):
        save(key, down)
        return results
    with table.together() as at_once:
        for name, exchange in exchanges:
            if results[name].status != "failed":
                at_once.log(work.keys[name], exchange)
        for name, result in results.items():
            at_once.save(work.keys[name], result)
    save(key, Result(status="abstained", reason="Its cells are stored, each as a task of its own."))
    # A failed cell is tried afresh, since the replies that it got may be why it failed.
    agent.forget(key)
    return results
