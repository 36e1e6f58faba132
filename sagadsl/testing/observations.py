"""Keeping what `observe` returned, and saying how two observations differ."""

import copy
import dataclasses
import math
import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from enum import Enum
from itertools import count
from types import SimpleNamespace
from typing import Any
from unittest.mock import NonCallableMock

MAX_DIFFERENCES = 6
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def attributes(value: object) -> dict[str, Any]:
    slots = [name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ())]
    found = {name: getattr(value, name) for name in slots if name[:2] != "__" and hasattr(value, name)}
    found |= getattr(value, "__dict__", {})
    found.pop("_sa_instance_state", None)  # This leads from a SQLAlchemy row to its whole session.
    return found


def snapshot(value: Any, aliases: Mapping[str, str], _around: tuple[object, ...] = ()) -> Any:
    """A copy that later changes cannot reach, and that compares by content.

    `aliases` replace the keys and ids that differ from run to run.
    """
    if type(value) is str:
        for text, alias in aliases.items() if len(value) >= 32 else ():
            value = value.replace(text, alias)
        return value
    if type(value) is float and math.isnan(value):
        return math.nan  # No NaN equals another, but this one is the same object in every snapshot.
    if any(value is outer for outer in _around) or isinstance(value, NonCallableMock):
        return f"<{type(value).__name__}>"

    def inner(part: Any) -> Any:
        return snapshot(part, aliases, (*_around, value))

    def hashable(part: Any) -> Any:
        copied = inner(part)
        try:
            hash(copied)
        except TypeError:
            return repr(copied)
        return copied

    if isinstance(value, Mapping):
        counts = isinstance(value, Counter)  # To a Counter, a count of zero is the same as no entry.
        return {hashable(key): inner(item) for key, item in value.items() if not counts or item}
    if isinstance(value, Set):
        return {hashable(item) for item in value}
    if isinstance(value, tuple):
        return tuple(map(inner, value))
    if isinstance(value, Sequence | MappingView) and not isinstance(value, str | bytes | bytearray):
        return [inner(item) for item in value]  # type: ignore[union-attr]
    if isinstance(value, Iterator):  # One that an object holds may be a source of ids without end.
        held = any(not isinstance(outer, dict | list | tuple) for outer in _around)
        return "<iterator>" if held or isinstance(value, count) else [inner(item) for item in value]
    if value is None or isinstance(value, Enum | type):
        return value
    kind = {"__class__": type(value).__qualname__}  # `Open()` and `Paid()` differ in nothing else.
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.compare]
        return kind | {name: inner(getattr(value, name)) for name in names}
    by_identity = not any("__eq__" in vars(cls) for cls in type(value).__mro__[:-1])
    if by_identity or isinstance(value, SimpleNamespace):
        return kind | {name: inner(item) for name, item in attributes(value).items()}
    return copy.deepcopy(value)


def differences(expected: Any, found: Any, path: str = "") -> list[str]:
    if isinstance(expected, dict) and isinstance(found, dict):
        lines = []
        for key in expected | found:
            named = isinstance(key, str) and key.isidentifier()
            where = f"{path}.{key}".lstrip(".") if named else f"{path}[{key!r}]"
            if key not in found:
                lines.append(f"{where} is missing, expected {_SHORT.repr(expected[key])}")
            elif key not in expected:
                lines.append(f"{where} is {_SHORT.repr(found[key])}, expected no such entry")
            else:
                lines += differences(expected[key], found[key], where)
        return lines
    if type(expected) is type(found) and isinstance(found, list | tuple) and len(found) == len(expected):
        pairs = enumerate(zip(expected, found, strict=True))
        return [line for i, pair in pairs for line in differences(*pair, f"{path}[{i}]")]
    if expected is found or expected == found:
        return []
    return [f"{path or 'the observation'} is {_SHORT.repr(found)}, expected {_SHORT.repr(expected)}"]


def summary(lines: list[str]) -> str:
    more = len(lines) - MAX_DIFFERENCES
    return "; ".join(lines[:MAX_DIFFERENCES]) + (f"; and {more} more" if more > 0 else "")
