"""Noticing a change in place to values that are not encoded, as in a transaction without a store.

These may be any objects at all, which other threads may be using. So none of their own code is run: each is
judged by its type, and read in one step by the method of the built-in class.
"""

from collections import ChainMap, UserDict, UserList, deque
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from sagadsl.values import objects, resources
from sagadsl.values.codec import IMMUTABLE

MOST_OPENED = 100  # collections and data classes within one value
MOST_ITEMS = 1000  # of one collection
_SEQUENCES = (list, tuple, set, deque)
_HOLDERS = (UserDict, UserList, ChainMap, SimpleNamespace)  # These keep their contents in attributes.


def contents(values: Iterable[object]) -> list[object]:
    """These values and what their collections and data classes hold. A resource is not looked into."""
    return [part for value in values for part in _contents_of(value)]


def _contents_of(whole: object) -> list[object]:
    found = [whole]
    opened: set[int] = set()
    for value in found:  # The list grows meanwhile.
        if not _has_parts(type(value)) or id(value) in opened or id(value) in resources.names:
            continue
        if len(opened) == MOST_OPENED:
            break
        opened.add(id(value))
        found += _parts(value)
    return found


@objects.per_class
def _has_parts(cls: type) -> bool:
    return issubclass(cls, (dict, *_SEQUENCES, bytearray, *_HOLDERS)) or objects.kind_of(cls) == "object"


def _parts(value: Any) -> list[object]:
    """A collection gives its length and its newest items."""
    cls = type(value)
    if issubclass(cls, dict):
        keys, items = list(dict.keys(value)), list(dict.values(value))
        return [len(keys), *keys[-MOST_ITEMS:], *items[-MOST_ITEMS:]]
    for base in _SEQUENCES:
        if issubclass(cls, base):
            items = list(base.__iter__(value))
            return [len(items), *items[-MOST_ITEMS:]]
    if issubclass(cls, bytearray):
        return [bytes(memoryview(value))]
    items = list(objects.attributes(value).values())
    return [len(items), *items]


def are_unchanged(before: list[object], now: list[object]) -> bool:
    return len(before) == len(now) and all(map(_is_unchanged, before, now))


def _is_unchanged(before: object, now: object) -> bool:
    return before is now or (type(before) is type(now) and type(now) in IMMUTABLE and before == now)
