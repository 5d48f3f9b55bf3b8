"""Removing what stored tasks hold of files that are being forgotten.

A model retells what it reads, so no search of the stored text could find every trace of a file.
Instead, every task that could have read the files loses its prompts, steps and checkpoint. It keeps
its result only if that is an answer whose evidence was copied from other files.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from surefoot import graph_loader
from surefoot.corpus.forget import Forgotten
from surefoot.corpus.scope import is_within
from surefoot.results import Result
from surefoot.results.sqlite import has_results
from surefoot.results.table import Material, ResultsTable
from surefoot.runs.history import erase_copies, erase_task, without_checkpoint
from surefoot.settings import Settings

_STEPS_ERASED = "Its steps and prompts were erased, because they may have quoted a forgotten file."
_WORD = re.compile(r"\w+")


@dataclass
class Erased:
    results: int = 0
    """Tasks that were erased whole."""
    traces: int = 0
    """Answers that stay, without their steps and prompts."""


def erase_quotations(settings: Settings, corpus: str, forgotten: Forgotten) -> Erased:
    """Covers the home, and the shared database if one is set."""
    stores = [settings] if settings.database_url else []
    if has_results(settings.home):
        stores.insert(0, settings.model_copy(update={"database_url": None}))
    eraser = _Eraser(corpus, forgotten)
    for store in stores:
        table = store.results()
        for key, material in table.material().items():
            eraser.clean(store, table, key, material)
        table.store.scrub()
    erase_copies(settings.home)
    return eraser.erased


class _Eraser:
    def __init__(self, corpus: str, forgotten: Forgotten) -> None:
        self._corpus, self._roots, self._names = corpus, forgotten.roots, _Names(forgotten)
        self.erased = Erased()

    def clean(
        self, settings: Settings, table: ResultsTable, key: str, material: list[Material]
    ) -> None:
        if any(self._could_read(it, table, key) for it in material):
            result = table.result(key)
            if any(map(self._is_forgotten, material)) or not self._rests_on_others(result):
                erase_task(settings, table, key)
                self.erased.results += 1
            else:
                self._erase_steps(settings, table, key, result)
        elif Material("unrecorded", "") in material:
            # Its checkpoint may hold a file that no prompt had shown yet.
            with table.claim(key) as claimed:
                if claimed:
                    graph_loader.forget(settings, key)

    def _could_read(self, material: Material, table: ResultsTable, key: str) -> bool:
        if material.kind == "corpus":
            return material.place in ("", self._corpus)
        if material.kind == "attached":
            holds_one = any(is_within(root, material.place) for root in self._roots)
            return holds_one or self._is_forgotten(material)
        prompts = [exchange.messages for exchange in table.exchanges(key)]
        return self._names.occur_in([table.result(key).model_dump(), prompts])

    def _is_forgotten(self, material: Material) -> bool:
        is_under = any(is_within(material.place, root) for root in self._roots)
        return material.kind == "attached" and is_under

    def _rests_on_others(self, result: Result) -> bool:
        """A computed answer does not name every file behind it, so it never qualifies."""
        if result.status != "answered" or result.basis == "computed":
            return False
        return not self._names.occur_in(result.model_dump(exclude={"trace"}))

    def _erase_steps(
        self, settings: Settings, table: ResultsTable, key: str, result: Result
    ) -> None:
        warnings = list(dict.fromkeys([*result.warnings, _STEPS_ERASED]))
        with without_checkpoint(settings, table, key) as claimed:
            claimed.save(key, result.model_copy(update={"trace": [], "warnings": warnings}))
            claimed.erase_prompts(key)
        self.erased.traces += bool(result.trace)


class _Names:
    """The bare names of the forgotten files and folders. Every citation of them holds one."""

    def __init__(self, forgotten: Forgotten) -> None:
        roots = [Path(root) for root in (*forgotten.roots, *forgotten.inner_roots)]
        files = {file.name.rpartition("/")[2] for file in forgotten.known}
        files |= {root.name for root in roots if root.suffix}
        folders = {f"{root.name}/" for root in roots}
        self._words = {name: set(_WORD.findall(name)) for name in files | folders}
        paths = [file.path.replace(os.sep, "/") for file in forgotten.known]
        tails = {path[at.end() :] for path in paths for at in re.finditer("/", path)}
        # Such as `2024/report.pdf` when `2023/report.pdf` is forgotten.
        self._namesakes = [
            name
            for name in forgotten.other_names
            if name not in tails
            and (name.rpartition("/")[2] in files or any(it in name for it in folders))
        ]

    def occur_in(self, value: object) -> bool:
        text = "\n".join(_strings(value))
        for name in self._namesakes:
            if name in text:
                text = re.sub(rf"(?<![\w./-]){re.escape(name)}(?![\w.-])", "", text)
        words = set(_WORD.findall(text))
        likely = (name for name, parts in self._words.items() if parts <= words)
        return any(re.search(rf"(?<![\w.-]){re.escape(name)}", text) for name in likely)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
