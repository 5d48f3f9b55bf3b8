"""A real model's replies, kept by request so that a rerun pays only for what has changed."""

import json
from dataclasses import asdict
from hashlib import sha256

from surefoot.errors import RunOn
from surefoot.models.backend import Completion


class NotRecorded(AssertionError):
    pass


class Recorded:
    """A backend over a JSON Lines file. With no `backend` behind it, it can only replay."""

    def __init__(self, path, backend=None):
        self._path, self._backend = path, backend
        self.name = backend.name if backend else "recorded"
        self.window = backend.window if backend else 16384
        self.senses = backend.senses if backend else frozenset()
        lines = path.read_text("utf-8").splitlines() if path.exists() else []
        self.replies = {reply["key"]: reply for reply in map(json.loads, lines)}

    def complete(self, request, stop):
        key = key_of(request)
        if key not in self.replies:
            if not self._backend:
                raise NotRecorded(f"No reply is recorded for:\n{request.messages[-1][1]}")
            self._record(key, request, stop)
        if not (completion := self.replies[key]["completion"]):
            raise RunOn("The model keeps repeating itself in a reply.")
        return Completion(**completion)

    def _record(self, key, request, stop):
        try:
            completion = asdict(self._backend.complete(request, stop))
        except RunOn:
            completion = None
        self.replies[key] = {"key": key, "completion": completion}
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(self.replies[key]) + "\n")


def key_of(request):
    fields = {k: v for k, v in asdict(request).items() if k != "until" and (k != "think" or v)}
    return sha256(json.dumps(fields, default=repr).encode()).hexdigest()[:24]
