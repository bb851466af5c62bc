"""A config that fails validation, as one line that names the key and the fix."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError


def explain(error: ValidationError, model: type[BaseModel], file: str) -> str:
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(part for part in first["loc"] if isinstance(part, str))
    if first["type"] == "extra_forbidden":
        return f"Unknown key {key!r} in {file}. Did you mean {_nearest(key, model)!r}?"
    if first["type"] == "missing":
        return f"{key} is missing in {file}. Add it."
    reason = first["msg"].removeprefix("Value error, ").rstrip(".")
    if first["type"] == "tuple_type":
        reason = f"write it as [[{key}]]" if isinstance(first["input"], dict) else "give a [list]"
    return f"Bad {key or 'value'} in {file}: {reason}."


def _nearest(key: str, model: type[BaseModel]) -> str:
    """The same name in another table, else the closest spelling in its own, else in any."""
    known = list(_keys(model))
    table, _, name = key.lower().rpartition(".")
    siblings = {each.rpartition(".")[2]: each for each in known if each.rpartition(".")[0] == table}
    if close := get_close_matches(name, siblings, 1):
        return siblings[close[0]]
    elsewhere = [each for each in known if each.rpartition(".")[2] == name]
    return get_close_matches(key, elsewhere or list(siblings.values()) or known, 1, cutoff=0)[0]


def _keys(shape: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(shape, type) and issubclass(shape, BaseModel):
        for name, field in shape.model_fields.items():
            yield prefix + name
            yield from _keys(field.annotation, f"{prefix}{name}.")
    for inner in get_args(shape):
        yield from _keys(inner, prefix)
