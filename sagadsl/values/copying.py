"""Copies of storable values that share nothing which can change.

Unlike a value that was stored and read back, such a copy keeps all that the record would lose, such as a time
zone's rules. Resources, sagas and registered types are not copied.
"""

import dataclasses
from collections import OrderedDict
from operator import is_
from typing import Any

from sagadsl.values import codec, objects, resources


class Copier:
    """An object that it meets twice gets one copy."""

    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}

    def copy(self, value: Any) -> Any:
        if type(value) in codec.IMMUTABLE or id(value) in resources.names:
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = self._new_copy(value)
        return self._copies[id(value)]

    def _new_copy(self, value: Any) -> Any:
        cls = type(value)
        if codec.is_registered(cls) or objects.is_a_saga(cls):
            return value
        if cls is bytearray:
            return value.copy()
        if cls in (dict, OrderedDict):
            return cls((self.copy(key), self.copy(item)) for key, item in value.copy().items())
        if cls in (list, set):
            return cls(map(self.copy, value))
        if cls in (tuple, frozenset) or objects.kind_of(cls) == "namedtuple":
            items = list(map(self.copy, value))
            built_in = frozenset if cls is frozenset else tuple
            return value if all(map(is_, items, value)) else built_in.__new__(cls, items)
        return self._copy_of_object(value) if objects.kind_of(cls) == "object" else value

    def _copy_of_object(self, value: Any) -> Any:
        """One that cannot change is not copied, since its identity may matter, as a constant's does."""
        parts = objects.attributes(value)
        copies = {name: self.copy(part) for name, part in parts.items()}
        own = [name for name in parts if name != "__pydantic_fields_set__"]
        if _is_frozen(type(value)) and all(copies[name] is parts[name] for name in own):
            return value
        twin = objects.rebuild(type(value), copies)
        for name, cached in getattr(value, "__dict__", {}).items():
            vars(twin).setdefault(name, cached)
        return twin


def _is_frozen(cls: Any) -> bool:
    if objects.is_pydantic(cls):
        return bool(cls.model_config.get("frozen"))
    if dataclasses.is_dataclass(cls):
        return bool(cls.__dataclass_params__.frozen)  # type: ignore[union-attr]
    return bool(cls.__setattr__.__name__ == "_frozen_setattrs")  # That is how attrs does it.
