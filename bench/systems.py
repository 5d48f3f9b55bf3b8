"""What the comparison can run."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from bench.peers import Peers, Pipeline, Watch
from graph.agent import GraphAgent
from graph.assembly import Assembly
from surefoot.models.connect import connect
from surefoot.models.specialists import Specialists
from surefoot.research.case import Strategy
from surefoot.research.strategies import chat_strategy, reader_strategy
from surefoot.results import Exchange, Result, Task
from surefoot.settings import Settings
from tests.standins.recorded import Recorded

System = Callable[[Task, Watch], Result]
PEERS = ("one_prompt", "direct", "smolagents")
NAMES = ("surefoot", *PEERS, "with_extra", "reader", "pipeline")


class Systems:
    """Starts each model when the first system needs it."""

    def __init__(self, settings: Settings, replies: Path, stack: ExitStack, *, yes: bool) -> None:
        self._settings, self._replies, self._stack, self._yes = settings, replies, stack, yes

    def get(self, name: str) -> System:
        if name == "pipeline":
            return Pipeline()
        if name == "reader":
            return self._agent({}, reader_strategy(self._specialists))
        if name in PEERS:
            return getattr(Peers(self._settings, self.backends["research"]), name)
        specialists = self._specialists if name == "with_extra" else None
        return self._agent(self.backends, chat_strategy(self.backends, specialists))

    @cached_property
    def _specialists(self) -> Specialists:
        return Specialists(yes=self._yes)

    @cached_property
    def backends(self) -> dict:
        backends = self._stack.enter_context(connect(self._settings, yes=self._yes))
        recorded = {backend: Recorded(self._replies, backend) for backend in set(backends.values())}
        return {role: recorded[backend] for role, backend in backends.items()}

    def _agent(self, backends: dict, strategy: Strategy) -> System:
        agent = GraphAgent(Assembly(self._settings, backends, strategy, "command"))
        return lambda task, watch: agent.answer(
            task, watch=lambda event: watch(event) if isinstance(event, Exchange) else None
        )
