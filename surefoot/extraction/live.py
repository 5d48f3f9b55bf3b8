"""A table that is made in memory, with nothing kept on disk."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from surefoot.errors import Cancelled, ModelUnavailable, SurefootError
from surefoot.extraction.cells import is_settled, row_of
from surefoot.extraction.conventions import Conventions
from surefoot.extraction.files import Listed
from surefoot.results import Attachment, Result
from surefoot.results.fields import Fields, FileRow

Results = Mapping[str, Result]


class Rows:
    """Turns each file's results into its row. A row with a date such as 03/04/2024 is held back
    until the other files have shown their order."""

    def __init__(self, fields: Fields, locale: str | None) -> None:
        self.locale, self._fields, self._conventions = locale, fields, Conventions(locale)
        self._held: list[tuple[str, Results]] = []

    def add(self, file: str, results: Results) -> FileRow | None:
        """None if the row is held back."""
        self._conventions.learn(self._fields, results)
        row = row_of(file, self._fields, results, self._conventions)
        if is_settled(row, results):
            return row
        self._held.append((file, results))
        return None

    def held(self) -> list[FileRow]:
        return [row_of(file, self._fields, it, self._conventions) for file, it in self._held]


def filled(file: Listed, fields: Fields, fill: Callable[[Attachment], Results]) -> Results:
    """A file that cannot be loaded costs its own row."""
    try:
        return fill(file.load())
    except SurefootError as error:
        return dict.fromkeys(fields, Result.failure(error))


def check_can_go_on(results: Results) -> None:
    """Raises if the other files would fail in the same way."""
    for result in results.values():
        if result.cause == "model_down":
            raise ModelUnavailable(f"Stopped early. {result.reason}")
        if result.cause == "cancelled":
            raise Cancelled(result.reason)


def in_order(rows: Iterable[FileRow | None], files: Iterable[Listed]) -> Iterator[FileRow]:
    by_name = {row.file: row for row in rows if row}
    return (by_name[file.name] for file in files)
