"""Telling cheaply that a long list or dict has only gained items at its end.

Encoding all of it at every step would take quadratic time. So it is compared with a copy, by the built-in
`==`, and only what it has gained is encoded. A class's own `__eq__` may overlook a field, so data classes are
compared by their attributes.
"""

from collections.abc import Iterable
from enum import Enum
from itertools import islice
from typing import Any

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.values import codec, objects

LONG = 64  # items, below which a collection is simply encoded again
_BRACKETS = (("[", "]"), ('{"$dict":[', "]}"), ("{", "}"))

Collection = list[Any] | dict[Any, Any]


class _NotPlain(Exception):
    """A value holds something whose `==` cannot be trusted."""


class _Member:
    """Stands for an enum's member in a copy. That may equal its value, and so a member of another enum."""

    def __init__(self, member: Enum) -> None:
        self._member = member

    def __eq__(self, other: object) -> bool:
        return other is self._member

    def __hash__(self) -> int:
        return hash(self._member)


class Copy:
    """A collection as it was last encoded. Its items are built-in data, or data classes of one class."""

    sagas: Iterable[object] = ()  # the items that it last caught up with, if they are sagas

    def __init__(self, collection: Collection) -> None:
        """Use `of`."""
        first = type(next(iter(_items(collection))))
        self._item_class = first if _is_its_attributes(first) else None
        self._data = _plain_copy(self._as_data(collection))

    @classmethod
    def of(cls, value: Any) -> "Copy | None":
        """Return None if the value is of another kind, or too short to be worth it."""
        if type(value) not in (list, dict):
            return None
        try:
            value = value.copy()  # Another thread may be changing it.
            return cls(value) if len(value) >= LONG else None
        except _NotPlain:
            return None

    def catch_up(self, value: Any) -> Collection | None:
        """Take in what the collection has gained, and return that.

        Return None if it has changed in another way. This copy is then of no further use.
        """
        data = self._data
        if type(value) is not type(data):
            return None
        value = value.copy()  # Another thread may be changing it.
        gained = _last_items(value, max(0, len(value) - len(data)))
        if self._item_class is not None and objects.is_a_saga(self._item_class):
            self.sagas = _items(value)
        try:
            (data.extend if type(data) is list else data.update)(_plain_copy(self._as_data(gained)))
            is_in_order = type(data) is list or list(data) == list(value)
            return gained if is_in_order and data == self._as_data(value) else None
        except Exception as error:  # A new item is not plain, or cannot be compared.
            pass_on(error)
            return None

    def _as_data(self, collection: Collection) -> Collection:
        """The collection, with each data class replaced by the dict of its attributes."""
        if self._item_class is None:
            return collection
        if not {self._item_class}.issuperset(map(type, _items(collection))):
            raise _NotPlain
        attributes = map(vars, _items(collection))
        return (
            list(attributes) if type(collection) is list else dict(zip(collection, attributes, strict=True))
        )


def joined(first: str, second: str) -> str | None:
    """One encoded collection from two, if they are written in the same form."""
    opening, closing = next(pair for pair in _BRACKETS if first.startswith(pair[0]))
    if next(pair for pair in _BRACKETS if second.startswith(pair[0]))[0] != opening:
        return None
    return f"{first[: -len(closing)]},{second[len(opening) :]}"


def _is_its_attributes(cls: type) -> bool:
    """Whether all that is stored of such an object is its class and its `__dict__`."""
    is_by_attributes = objects.kind_of(cls) == "object" and not codec.is_registered(cls)
    return is_by_attributes and objects.keeps_all_in_its_dict(cls)


def _items(collection: Collection) -> Any:
    return collection.values() if isinstance(collection, dict) else collection


def _last_items(collection: Collection, count: int) -> Collection:
    if isinstance(collection, list):
        return collection[len(collection) - count :]
    return dict(reversed(list(islice(reversed(collection.items()), count))))


def _plain_copy(value: Any) -> Any:
    """A copy that shares nothing which can change."""
    cls = type(value)
    if cls in codec.IMMUTABLE:
        return value
    if issubclass(cls, Enum):
        return _Member(value)
    if cls not in (list, tuple, dict):
        raise _NotPlain
    return cls(map(_plain_copy, value.copy().items() if cls is dict else value))
