"""Fields as users give them: in a file, as flags, as a mapping or as a pydantic model."""

import datetime
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from surefoot.console import one_line
from surefoot.errors import UsageError
from surefoot.results.fields import MAX_FIELDS, Field, FieldType

MAX_FILE_BYTES = 1_000_000
MAX_NAME_CHARACTERS = 60
TYPES: tuple[FieldType, ...] = get_args(FieldType)
_OF_PYTHON: dict[object, FieldType] = {
    str: "text",
    bool: "yes_no",
    datetime.date: "date",
    **dict.fromkeys((int, float, Decimal), "number"),
}


class _Loader(yaml.BaseLoader):
    """Takes every value as text, so that the options `yes`, `no` and `1.10` stay as written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _once([str(key.value) for key, _ in node.value])
        return super().construct_mapping(node, deep)


def fields_of(given: object) -> dict[str, Field]:
    """From a mapping of names, a pydantic model, or the path of a fields file."""
    if isinstance(given, str | Path):
        return read_fields(Path(given))
    if isinstance(given, type) and issubclass(given, BaseModel):
        given = {
            name: _of_annotation(name, it.annotation, it.description)
            for name, it in given.model_fields.items()
        }
    if not isinstance(given, Mapping) or not given:
        raise UsageError("Give at least one field: a name, with its `type` and `question`.")
    if len(given) > MAX_FIELDS:
        raise UsageError(f"There are {len(given):,} fields, and the limit is {MAX_FIELDS}.")
    return {_name(name): _field(name, field) for name, field in given.items()}


def read_fields(path: Path) -> dict[str, Field]:
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise UsageError(f"{path} is not a fields file of at most 1 MB. Check the path.")
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
        # YAML forbids the tabs that JSON is often indented with.
        is_json = path.suffix.lower() == ".json"
        given = json.loads(text, object_pairs_hook=_pairs) if is_json else yaml.load(text, _Loader)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid YAML or JSON: {one_line(str(error), 300)}"
        ) from error
    if not isinstance(given, dict):
        raise UsageError(f"{path} must map each field's name to its `type` and `question`.")
    return fields_of(given)


def with_flags(fields: Mapping[str, Field], flags: Sequence[str]) -> dict[str, Field]:
    """Each flag is `name:type:question`, and a choice's type is `choice=one|other`."""
    given: list[tuple[str, object]] = list(fields.items())
    for flag in flags:
        if flag.count(":") < 2:
            raise UsageError(
                f'--field "{one_line(flag, 60)}" must be NAME:TYPE:QUESTION, as in'
                ' "total:number:What is the total?".'
            )
        name, kind, question = flag.split(":", 2)
        kind, _, options = kind.partition("=")
        parts = {"type": kind.strip(), "question": question}
        given.append((name.strip(), parts | {"options": options.split("|") if options else []}))
    return fields_of(_pairs(given))


def _pairs(pairs: Sequence[tuple[str, object]]) -> dict[str, object]:
    _once([name for name, _ in pairs])
    return dict(pairs)


def _once(names: Sequence[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise UsageError(f'"{one_line(name, 60)}" is given twice. Rename one of them.')
        seen.add(name)


def _name(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise UsageError(f"A field's name must be text of 1 to {MAX_NAME_CHARACTERS} characters.")
    if name != one_line(name) or set(name) & set('"\\'):
        raise UsageError(
            f"The field name {one_line(name)} may have no quotation mark, backslash, control"
            " character or stray space."
        )
    if name.casefold() == "file":
        raise UsageError('"file" is the name of the first column. Rename that field.')
    return name


def _field(name: str, given: object) -> Field:
    """A question alone stands for a text field."""
    try:
        return Field.model_validate({"question": given} if isinstance(given, str) else given)
    except ValidationError as error:
        first = error.errors()[0]
        part = ".".join(map(str, first["loc"]))
        problem = {
            "missing": f"`{part}` is missing",
            "extra_forbidden": f"`{part}` is not `type`, `question` or `options`",
            "literal_error": f"`type` must be one of {', '.join(TYPES)}",
            "model_type": "It must have a `type` and a `question`",
            "value_error": first["msg"].removeprefix("Value error, "),
        }.get(first["type"], f"`{part}`: {first['msg']}")
        raise UsageError(one_line(f'Field "{name}": {problem}.', 300)) from None


def _of_annotation(name: str, kind: Any, description: str | None) -> dict[str, object]:
    """A model's field gives its question as its description."""
    if not description:
        raise UsageError(f'Field "{name}" has no question. Add Field(description="...") to it.')
    kind = _bare(kind)
    if get_origin(kind) is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        options = get_args(kind) or [it.value for it in kind]
        return {"type": "choice", "question": description, "options": list(map(str, options))}
    if (get_origin(kind) or kind) is list and all(_bare(it) is str for it in get_args(kind)):
        return {"type": "list", "question": description}
    if kind not in _OF_PYTHON:
        raise UsageError(
            f'Field "{name}" must be a str, int, float, Decimal, bool, date, Literal, Enum or'
            " list[str]."
        )
    return {"type": _OF_PYTHON[kind], "question": description}


def _bare(kind: Any) -> Any:
    """Without `| None` and `Annotated`."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    others = [it for it in get_args(kind) if it is not NoneType]
    return _bare(others[0]) if get_origin(kind) in (Union, UnionType) and len(others) == 1 else kind
