"""A table whose cells are kept, so that it resumes after a kill, and a rerun does only what is new.

Nothing but the files' names and digests is held in memory. Rows are read back as they are written.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from surefoot.errors import SurefootError
from surefoot.extraction.cells import row_of
from surefoot.extraction.conventions import Conventions
from surefoot.extraction.files import Listed, digest
from surefoot.research.passages import is_sheet_file
from surefoot.results import Effort, Result
from surefoot.results.agent import FileTask
from surefoot.results.fields import Fields, FileRow
from surefoot.results.table import CELLS, Material, ResultsTable
from surefoot.runs.cells import RowWork

FORMAT = 1
"""Part of every key. Raise it when a stored cell would no longer mean the same."""
EFFORTS: tuple[Effort, ...] = get_args(Effort)
_NOT_DONE = Result(status="pending", reason="It was not worked on. Run the same command again.")


@dataclass(slots=True)
class Entry:
    file: Listed
    digest: str = ""
    """Empty if the file cannot be loaded."""
    trouble: str = ""
    to_do: tuple[str, ...] = ()
    """The fields that have no stored result."""


class StoredTable:
    def __init__(
        self,
        table: ResultsTable,
        files: Sequence[Listed],
        fields: Fields,
        *,
        effort: Effort = "normal",
        locale: str | None = None,
        force: bool = False,
    ) -> None:
        self.table, self.fields, self.force = table, fields, force
        self._effort, self._locale = effort, locale
        Conventions(locale)  # A wrong locale is refused before any work.
        self._asked = {name: field.model_dump_json() for name, field in fields.items()}
        self.entries = [self._entry(file) for file in files]
        self.to_do = [entry for entry in self.entries if entry.to_do]

    def key(self, entry: Entry, name: str) -> str:
        return self._key(entry, name, self._effort)

    def row_key(self, entry: Entry) -> str:
        return _digest([self.key(entry, name) for name in entry.to_do])

    def work(self, entry: Entry) -> RowWork | None:
        """Loads the file and records its cells as tasks. None if it cannot be loaded."""
        try:
            file = entry.file.load()
            if digest(file) != entry.digest:
                raise SurefootError(f"{entry.file.name} changed meanwhile. Run this again.")
        except SurefootError as error:
            entry.digest, entry.trouble = "", str(error)
            return None
        keys = {name: self.key(entry, name) for name in entry.to_do}
        with self.table.together() as table:
            table.note_material(self.row_key(entry), _material(entry))
            tasks = [
                (_id(key), key, f"{self.fields[name].question} ({file.name})")
                for name, key in keys.items()
            ]
            table.enrol(CELLS, tasks, whole=False)
        fields = {name: self.fields[name] for name in entry.to_do}
        return RowWork(FileTask(file, fields, self._effort, self._locale), keys)

    def is_done(self, entry: Entry) -> bool:
        """Whether another run has stored the row since this one began."""
        found = self._stored(entry, self.table)
        return not self.force and all(_is_settled(found[name][1]) for name in entry.to_do)

    def rows(self) -> Iterator[FileRow]:
        conventions = Conventions(self._locale)
        if any(field.type in ("date", "number") for field in self.fields.values()):
            for entry in self.entries:
                conventions.learn(self.fields, self.results(entry))
        for entry in self.entries:
            found = self._stored(entry, self.table)
            results = {name: result for name, (_, result) in found.items()}
            row = row_of(entry.file.name, self.fields, results, conventions)
            ids = {name: _id(key) if entry.digest else "" for name, (key, _) in found.items()}
            cells = {
                name: it.model_copy(update={"id": ids[name]}) for name, it in row.cells.items()
            }
            yield FileRow(file=row.file, cells=cells)

    def results(self, entry: Entry) -> dict[str, Result]:
        return {name: result for name, (_, result) in self._stored(entry, self.table).items()}

    def _entry(self, file: Listed) -> Entry:
        try:
            entry = Entry(file, digest(file.load()))
        except SurefootError as error:
            return Entry(file, trouble=str(error))
        with self.table.together() as table:
            found = self._stored(entry, table)
            done = {name: key for name, (key, result) in found.items() if _is_settled(result)}
            entry.to_do = tuple(name for name in self.fields if self.force or name not in done)
            # Also of the cells that are done: the file may have been moved or copied, and
            # `index --forget` goes by its path.
            for key in {*done.values(), *(self.key(entry, name) for name in entry.to_do)}:
                table.note_material(key, _material(entry))
        return entry

    def _stored(self, entry: Entry, table: ResultsTable) -> dict[str, tuple[str, Result]]:
        """Each field's key and result. A value that was found stands whatever the effort was. That
        none was found stands only if the effort was no lower than now."""
        if not entry.digest:
            failed = Result(status="failed", cause="file", reason=entry.trouble)
            return dict.fromkeys(self.fields, ("", failed))
        keys = {name: [self._key(entry, name, it) for it in EFFORTS] for name in self.fields}
        stored = table.results_of([key for some in keys.values() for key in some])
        level, chosen = EFFORTS.index(self._effort), {}
        for name, some in keys.items():
            answered = [key for key in some if key in stored and stored[key].answer]
            settled = [key for key in some[level:] if key in stored and _is_settled(stored[key])]
            key = (answered or settled or [some[level]])[-1]
            chosen[name] = key, stored.get(key, _NOT_DONE)
        return chosen

    def _key(self, entry: Entry, name: str, effort: Effort) -> str:
        # A document's dates and figures are read by the locale only when the table is written.
        bare = entry.file.name.rpartition("/")[2]
        locale = self._locale if is_sheet_file(bare) else None
        asked = [name, self._asked[name], effort, locale]
        return _digest([CELLS, FORMAT, self.table.profile, bare, entry.digest, *asked])


def _is_settled(result: Result) -> bool:
    return result.status in ("answered", "abstained")


def _material(entry: Entry) -> list[Material]:
    path = entry.file.content
    return [Material("attached", path)] if isinstance(path, str) else []


def _digest(parts: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _id(key: str) -> str:
    return f"cell-{key[:12]}"
