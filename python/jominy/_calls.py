"""Turns a Python call into the command line's arguments, so that both mean exactly the same."""

import os
from collections.abc import Mapping
from typing import Any

from jominy import _core
from jominy._frames import Columns, is_polars, to_columns
from jominy._results import Model, Result

# Their values are tables, even where they look like lists or mappings.
_TABLE_OPTIONS = {"candidates"}


def call(command: str, sources: Mapping[str, Any], options: Mapping[str, Any]) -> Result:
    """`sources` are the command's positional arguments. Messages call one that is in memory by its name."""
    tables: dict[str, Columns] = {}
    models: dict[str, _core.Pipeline] = {}

    def stand_in(name: str, source: Any) -> str:
        if isinstance(source, str | os.PathLike):
            return os.fsdecode(source)
        name = f"<{name}>"
        if (model := _model(source)) is not None:
            models[name] = model._pipeline
        else:
            tables[name] = to_columns(source)
        return name

    arguments = ["jominy", command]
    for name, value in options.items():
        if name == "also" and value is not None:
            others = value if isinstance(value, list | tuple) else [value]
            arguments += _flags(name, [stand_in(f"also {count}", other) for count, other in enumerate(others, 1)])
        elif value is not None:
            arguments += _flags(name, stand_in(name, value) if name in _TABLE_OPTIONS else value)
    arguments += ["--", *(stand_in(name, source) for name, source in sources.items() if source is not None)]
    return Result(_core.execute(arguments, tables, models), polars=any(map(is_polars, sources.values())))


def _model(source: Any) -> Model | None:
    if isinstance(source, Result):
        return source.model
    if hasattr(type(source), "to_model"):
        source = source.to_model()
    return source if isinstance(source, Model) else None


def _flags(name: str, value: Any) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool):
        return [flag] if value else ["--no-descriptors"] if name == "descriptors" else []
    if isinstance(value, Mapping):
        return [f"{flag}={key}={setting(entry)}" for key, entry in value.items()]
    values = [value] if isinstance(value, str) or not hasattr(value, "__iter__") else value
    return [f"{flag}={entry}" for entry in values]


def setting(value: Any) -> str:
    """A tuple is a range, and a list is a choice."""
    if isinstance(value, tuple):
        return "..".join(map(str, value))
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
