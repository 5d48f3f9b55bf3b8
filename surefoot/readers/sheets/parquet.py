"""Parquet, through DuckDB."""

import tempfile
from pathlib import Path

import duckdb

from surefoot.readers.package import check_unpacked
from surefoot.readers.perception import Perception
from surefoot.readers.spans import check_size
from surefoot.readers.text.records import cell_of
from surefoot.results import Attachment
from surefoot.sources.source import Source, Table

_SETTINGS = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "temp_directory": "",
    "memory_limit": "1GiB",
}


def read_parquet(attachment: Attachment, _: Perception) -> list[Source]:
    name = attachment.name
    # DuckDB reads Parquet from files only. The folder is the user's alone.
    with (
        tempfile.TemporaryDirectory(prefix="surefoot-") as folder,
        duckdb.connect(config={**_SETTINGS}) as db,
    ):
        (path := Path(folder, "table.parquet")).write_bytes(attachment.data)
        file = db.read_parquet(str(path), hive_partitioning=False)
        types = list(map(str, file.types))
        [(height,)] = file.aggregate("count(*)").fetchall()
        check_size(height, len(types), name)
        fields = [_field(f"#{n}", type_) for n, type_ in enumerate(types, 1)]
        # A long text that is stored once may stand in every row.
        lengths = [f"coalesce(sum(strlen(({it})::VARCHAR)), 0)" for it in fields]
        check_unpacked(name, sum(file.aggregate(", ".join(lengths)).fetchall()[0]), 1)
        rows = [list(map(cell_of, row)) for row in file.project(", ".join(fields)).fetchall()]
        formatted = {
            c: [r for r, row in enumerate(rows) if row[c]]
            for c, type_ in enumerate(types)
            if type_.startswith(("DECIMAL", "FLOAT")) and not type_.endswith("]")
        }
        table = Table(columns=file.columns, rows=rows, formatted=formatted)
    return [Source(title=name, blocks=[table])]


def _field(column: str, type_: str) -> str:
    if type_ == "BLOB":
        return f"'(' || octet_length({column}) || ' bytes)'"
    if type_ == "TIMESTAMP WITH TIME ZONE":
        return f"make_timestamp(epoch_us({column}))::VARCHAR || 'Z'"
    # As text, a decimal stays exact, and a float of four bytes does not gain digits.
    return (
        column if type_.endswith(("INT", "INTEGER")) or type_ == "DOUBLE" else f"{column}::VARCHAR"
    )
