import itertools

import pytest

from surefoot.readers.formats import read
from surefoot.readers.perception import Perception
from surefoot.results import Attachment
from surefoot.sources.source import Table
from surefoot.stop import Stop
from surefoot.tables.database import Database

_numbers = itertools.count(1)


class Loaded:
    """A table in the shared database. Queries call it `T`."""

    def __init__(self, database, table):
        self.database = database
        self.name = f"t{next(_numbers)}"
        database.add(self.name, table)

    @property
    def description(self):
        return "\n".join(self.database.describe(self.name)).replace(self.name, "T")

    def named(self, sql):
        return sql.replace("FROM T", f"FROM {self.name}").replace("JOIN T", f"JOIN {self.name}")

    def query(self, sql):
        return self.database.query(self.named(sql), Stop())

    def rows_behind(self, sql):
        return self.database.rows_behind(self.named(sql), Stop(), 50)

    def column(self, sql):
        return [row[0] for row in self.query(sql).rows]

    def notes(self, sql):
        return "\n".join(self.query(sql).notes).replace(self.name, "T")


@pytest.fixture(scope="session")
def database():
    database = Database()
    yield database
    database.close()


@pytest.fixture(scope="session")
def load(database):
    def load(columns, *rows, **more):
        return Loaded(database, Table(columns=columns, rows=list(map(list, rows)), **more))

    return load


@pytest.fixture
def tables_in(settings):
    def reading(name, data):
        data = data.encode() if isinstance(data, str) else data
        sources = read(Attachment(name, data), Perception(settings, None, {}, Stop()))
        return [table for source in sources for table in source.tables]

    return reading
