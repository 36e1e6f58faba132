"""Copies of storable values that share nothing which can change.

Unlike a value that was stored and read back, such a copy keeps all that the record would lose, such as a time
zone's rules. Resources, sagas and registered types are not copied.
"""

import copy
from collections import OrderedDict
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
        if cls in (set, bytearray):
            return value.copy()
        if cls in (dict, OrderedDict):
            return cls((key, self.copy(item)) for key, item in value.copy().items())
        if cls is list:
            return [self.copy(item) for item in value]
        if issubclass(cls, tuple) and objects.kind_of(cls) != "enum":
            return tuple.__new__(cls, map(self.copy, value))
        return self._copy_of_object(value) if objects.kind_of(cls) == "object" else value

    def _copy_of_object(self, value: Any) -> Any:
        copies = {
            name: copied
            for name, part in objects.attributes(value).items()
            if (copied := self.copy(part)) is not part
        }
        if not copies and _is_frozen(type(value)):  # Its identity may matter, as a constant's does.
            return value
        twin = copy.copy(value)
        for name, copied in copies.items():
            objects.set_attribute(twin, name, copied)
        return twin


def _is_frozen(cls: type) -> bool:
    return bool(getattr(getattr(cls, "__dataclass_params__", None), "frozen", False))
