"""Comparing what opens today with what an earlier release wrote."""

import json
import zipfile
from pathlib import Path


def unpack(name, folder):
    """Gives `written.json`: each task's result and prompts, as the release itself read them."""
    with zipfile.ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder)
    return json.loads((folder / "written.json").read_bytes())


def read_today(table, written):
    """The table in the shape of `written`, without the fields that have been added since."""
    found = [
        {
            "task_id": row.task_id,
            "key": row.key,
            "result": row.result.model_dump(mode="json"),
            "prompts": [it.model_dump(mode="json") for it in table.exchanges(row.key)],
        }
        for row in table.rows()
    ]
    return _in_the_shape_of(written, found)


def _in_the_shape_of(old, new):
    if isinstance(old, dict):
        return {name: _in_the_shape_of(value, new[name]) for name, value in old.items()}
    if isinstance(old, list):
        return [_in_the_shape_of(*pair) for pair in zip(old, new, strict=True)]
    return new
