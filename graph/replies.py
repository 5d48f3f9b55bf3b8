"""A model's replies, kept by request while a file's fields are worked on. All else that a cell
takes is quick to do again, so a killed run repeats only the request that was in flight."""

import hashlib
from contextlib import suppress

from langgraph.store.base import BaseStore
from pydantic import TypeAdapter

from surefoot.models.backend import Backend, Completion, Request, Sense
from surefoot.stop import Stop

FORMAT = 1
_COMPLETION = TypeAdapter(Completion)


class ReplyStore:
    def __init__(self, store: BaseStore, namespace: tuple[str, ...]) -> None:
        self._store, self._namespace = store, namespace

    def get(self, key: str) -> Completion | None:
        """A damaged reply is asked for again."""
        with suppress(ValueError, LookupError, TypeError):
            item = self._store.get(self._namespace, key)
            return _COMPLETION.validate_json(item.value["reply"]) if item else None
        return None

    def put(self, key: str, reply: Completion) -> None:
        # A lone surrogate has no form in JSON. Such a reply is only asked for again.
        with suppress(ValueError):
            stored = _COMPLETION.dump_json(reply, warnings=False).decode()
            self._store.put(self._namespace, key, {"reply": stored})


class Replaying:
    """A backend in front of another."""

    def __init__(self, backend: Backend, store: ReplyStore) -> None:
        self._backend, self._store = backend, store

    @property
    def name(self) -> str:
        return self._backend.name

    @property
    def window(self) -> int:
        return self._backend.window

    @property
    def senses(self) -> frozenset[Sense]:
        return self._backend.senses

    def complete(self, request: Request, stop: Stop) -> Completion:
        digest = hashlib.sha256(ascii((self.name, request)).encode()).hexdigest()
        key = f"reply-v{FORMAT}-{digest[:32]}"
        if (reply := self._store.get(key)) is None:
            self._store.put(key, reply := self._backend.complete(request, stop))
        return reply
