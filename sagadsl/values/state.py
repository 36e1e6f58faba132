"""A saga instance's attributes, recorded as they change.

The first record is the whole text. A later one is a list of edits to that text, so that a long list which
grows by one item costs one item.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from operator import is_
from typing import Any
from uuid import UUID

from sagadsl.core import events
from sagadsl.core.signals import pass_on
from sagadsl.core.text import to_json
from sagadsl.values import codec, objects
from sagadsl.values.refusals import Role
from sagadsl.values.resources import Holder

Edit = tuple[int, int, str]  # the start and end of a part of the text, and what replaces it
IMMUTABLE = frozenset({str, int, float, bool, type(None), bytes, Decimal, UUID, date, datetime})
_SHORT_TEXT = 256  # characters, below which edits save nothing
_LONG_COLLECTION = 64  # items, from which a list or dict is compared with a copy instead of being encoded
_BRACKETS = (("[", "]"), ('{"$dict":[', "]}"), ("{", "}"))
_NOT_KEPT = object()


class State:
    """The attributes of one instance as they were last recorded."""

    def __init__(self, saga_name: str, holder: Holder) -> None:
        self._prefix = f"{saga_name}."
        self._holder = holder
        self._texts: dict[str, str] | None = None  # each attribute as last recorded
        # What shows cheaply that an attribute is as it was: its immutable value, or a collection's copy.
        self._kept: dict[str, Any] = {}
        self._frozen: dict[str, Any] | None = None  # its `__dict__`, if nothing recorded can change in place

    def is_surely_unchanged(self, instance: object) -> bool:
        """A quick test, for an instance that holds the very same immutable values as when it was saved."""
        frozen = self._frozen
        if frozen is None:
            return False
        now = instance.__dict__
        return all(map(is_, now.values(), frozen.values())) and list(now) == list(frozen)

    def save(self, instance: object, record: Callable[[str, str], None]) -> dict[str, str]:
        """Call `record` with an event's kind and value if an attribute has changed. Return their texts."""
        # If this is interrupted, the next call finds neither, and so records the whole text.
        old, kept = self._texts, self._kept
        self._texts, self._kept, self._frozen = None, {}, None
        own = dict(getattr(instance, "__dict__", ()))
        values, new, to_keep = objects.attributes(instance), {}, {}
        for name, value in values.items():
            known = kept.get(name, _NOT_KEPT)
            if old is not None and value is known:
                new[name], to_keep[name] = old[name], known
            else:
                new[name], to_keep[name] = self._encode(name, value, known, old and old.get(name))
        if new != old:
            if old is not None and (edits := _edits(old, new)):
                record(events.STATE_EDITED, to_json(edits))
            else:
                record(events.STATE, codec.join(new))
        self._texts, self._kept = new, to_keep
        are_immutable = IMMUTABLE.issuperset(map(type, values.values()))
        if are_immutable and objects.keeps_all_in_its_dict(type(instance)):
            self._frozen = own
        return new

    def _encode(self, name: str, value: Any, known: Any, old: Any) -> tuple[str, Any]:
        """Return an attribute's text, and the value or copy by which to tell later that it is unchanged."""
        cls = type(value)
        if cls in (list, dict) and type(known) is cls and (text := self._grown(name, value, known, old)):
            return text, known
        text = codec.encode(value, self._prefix + name, Role.STATE, self._holder)
        if cls in IMMUTABLE:
            return text, value
        is_long = cls in (list, dict) and len(value) >= _LONG_COLLECTION and not text.startswith('{"$res')
        return text, _plain_copy(value) if is_long else _NOT_KEPT

    def _grown(self, name: str, value: Any, copy: Any, old: str) -> str | None:
        """The text of a collection that has at most gained items at its end. `copy` gains them too."""
        gained = max(0, len(value) - len(copy))
        tail = value[len(copy) :] if type(value) is list else _last_items(value, gained)
        if (tail_copy := _plain_copy(tail)) is _NOT_KEPT:
            return None
        (copy.extend if type(copy) is list else copy.update)(tail_copy)
        try:
            if copy != value:
                return None
        except Exception as error:  # An item was replaced by one that cannot be compared.
            pass_on(error)
            return None
        if not gained:
            return old
        text = _joined(old, codec.encode(tail, self._prefix + name, Role.STATE, self._holder))
        return text if text and len(text) <= codec.MAX_BYTES else None


def _last_items(value: dict[Any, Any], count: int) -> dict[Any, Any]:
    return dict(reversed(list(islice(reversed(value.items()), count))))


def _plain_copy(value: Any) -> Any:
    """A copy that shares nothing which can change, if it is all built-in data, whose `==` can be trusted."""
    cls = type(value)
    if cls in IMMUTABLE:
        return value
    if cls not in (list, tuple, dict):
        return _NOT_KEPT
    items = []
    for item in value.items() if cls is dict else value:
        items.append(item if type(item) in IMMUTABLE else _plain_copy(item))
        if items[-1] is _NOT_KEPT:
            return _NOT_KEPT
    return cls(items)


def _joined(first: str, second: str) -> str | None:
    """One encoded collection from two, if they are written in the same form."""
    opening, closing = next(pair for pair in _BRACKETS if first.startswith(pair[0]))
    if next(pair for pair in _BRACKETS if second.startswith(pair[0]))[0] != opening:
        return None
    return f"{first[: -len(closing)]},{second[len(opening) :]}"


def _shared_start(one: str, other: str) -> int:
    """The length of what two texts begin with, found by halving, since a loop over characters is slow."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if other.startswith(one[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def _edits(old: Mapping[str, str], new: Mapping[str, str]) -> list[Edit]:
    """What turns `codec.join(old)` into `codec.join(new)`, last edit first. Empty if the whole is better."""
    if list(old) != list(new) or sum(map(len, new.values())) < _SHORT_TEXT or codec.needs_pairs(new):
        return []
    edits, position = [], 0
    for name, before in old.items():
        position += len(to_json(name)) + 2  # the brace or comma before the name, and the colon after it
        if (after := new[name]) != before:
            start = _shared_start(before, after)
            end = _shared_start(before[start:][::-1], after[start:][::-1])
            edits.append((position + start, position + len(before) - end, after[start : len(after) - end]))
        position += len(before)
    return edits[::-1]


def latest(records: Iterable[tuple[str, str]]) -> str:
    """The text that these kinds and values of one instance's events add up to."""
    text = ""
    for kind, value in records:
        if kind == events.STATE:
            text = value
        elif kind == events.STATE_EDITED:
            for start, end, replacement in json.loads(value):
                text = text[:start] + replacement + text[end:]
    return text
