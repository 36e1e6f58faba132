"""A saga instance's attributes, recorded as they change.

The first record is the whole text. A later one is a list of edits to that text, so that a long list which
grows by one item costs one item.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import is_
from typing import Any

from sagadsl.core import events
from sagadsl.core.errors import UnstorableValue
from sagadsl.core.text import to_json
from sagadsl.values import codec, growth, objects, places
from sagadsl.values.places import Place
from sagadsl.values.refusals import Role
from sagadsl.values.resources import Holder

Edit = tuple[int, int, str]  # the start and end of a part of the text, and what replaces it
_SHORT_TEXT = 256  # characters, below which edits save nothing
_RESOURCE = '{"$resource"'  # One is stored by its name, which no copy of its contents would show.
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
        self.held: dict[Place, object] = {}  # the sagas within the text that was last given to `record`

    @property
    def has_finished_saving(self) -> bool:
        """This is false during a save, and after one that was cut short before its record was made."""
        return self._texts is not None

    def is_surely_unchanged(self, instance: object) -> bool:
        """A quick test, for an instance that holds the very same immutable values as when it was saved."""
        frozen = self._frozen
        if frozen is None:
            return False
        now = instance.__dict__
        return all(map(is_, now.values(), frozen.values())) and list(now) == list(frozen)

    def save(self, instance: object, record: Callable[[str, str], None]) -> dict[str, str]:
        """Call `record` with an event's kind and value if an attribute has changed. Return their texts.

        If one can no longer be stored, that is raised once the others are recorded.
        """
        # If this is interrupted, the next call finds neither, and so records the whole text.
        old, kept = self._texts, self._kept
        self._texts, self._kept, self._frozen = None, {}, None
        own = dict(getattr(instance, "__dict__", ()))
        values, to_keep = objects.attributes(instance), {}
        held: dict[Place, object] = {}

        def text_of(name: str, value: Any) -> str:
            known = kept.get(name, _NOT_KEPT)
            if old is not None and value is known:
                text, to_keep[name] = old[name], known
            else:
                text, to_keep[name] = self._encode(name, value, known, old and old.get(name), held)
            return text

        new, refusals = texts_or_last_copies(values, old, text_of)
        if refusals:
            held |= {place: saga for place, saga in self.held.items() if place[0] in refusals}
        self.held = held
        if new != old:
            if old is not None and (edits := _edits(old, new)):
                record(events.STATE_EDITED, to_json(edits))
            else:
                record(events.STATE, codec.join(new))
        self._texts, self._kept = new, to_keep
        if refusals:
            raise next(iter(refusals.values()))
        are_immutable = codec.IMMUTABLE.issuperset(map(type, values.values()))
        if are_immutable and objects.keeps_all_in_its_dict(type(instance)):
            self._frozen = own
        return new

    def _encode(
        self, name: str, value: Any, known: Any, old: Any, held: dict[Place, object]
    ) -> tuple[str, Any]:
        """Return an attribute's text, and the value or copy by which to tell later that it is unchanged.

        The sagas within it are added to `held`.
        """
        encode = partial(codec.encode, value, self._prefix + name, Role.STATE, self._holder)
        if type(value) in codec.IMMUTABLE:
            return encode(), value
        if type(known) is growth.Copy and (text := self._grown(name, value, known, old)):
            held |= places.of_items(name, text, known.sagas)
            return text, known
        found: dict[Place, object] = {}
        text = encode(lambda tree, sagas: found.update(places.find(tree, sagas, (name,))))
        copy = None if _RESOURCE in text else growth.Copy.of(value)
        # A step in another thread may have changed it meanwhile, and then the copy does not match the text.
        is_a_true_copy = copy is not None and encode() == text
        held |= found
        return text, copy if is_a_true_copy else _NOT_KEPT

    def _grown(self, name: str, value: Any, copy: growth.Copy, old: str) -> str | None:
        """The text of a collection that has at most gained items at its end."""
        gained = copy.catch_up(value)
        if not gained:
            return None if gained is None else old
        tail = codec.encode(gained, self._prefix + name, Role.STATE, self._holder)
        text = None if _RESOURCE in tail else growth.joined(old, tail)
        return text if text and len(text) <= codec.MAX_BYTES else None


def texts_or_last_copies(
    values: Mapping[str, Any], last: Mapping[str, str] | None, text_of: Callable[[str, Any], str]
) -> tuple[dict[str, str], dict[str, UnstorableValue]]:
    """Return the texts to record, and why some attributes can no longer be stored.

    Those keep their last copies, since an undo may need the others. If there is no record yet, the first
    refusal is raised.
    """
    texts, refusals = {}, {}
    for name, value in values.items():
        try:
            texts[name] = text_of(name, value)
        except UnstorableValue as refusal:
            if last is None:
                raise
            refusals[name] = refusal
            if name in last:
                texts[name] = last[name]
    return texts, refusals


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
