"""The saga instances in a transaction, and their recorded state."""

import json
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from operator import is_
from typing import Any
from uuid import UUID

from sagadsl.core.definitions import SAGAS
from sagadsl.core.errors import Unloadable
from sagadsl.core.text import to_json
from sagadsl.store.journal import Journal
from sagadsl.values import codec, objects
from sagadsl.values.refusals import Role
from sagadsl.values.resources import Holder

ROOT = 0  # the slot of the instance that opened the transaction
_IMMUTABLE = frozenset({str, int, float, bool, type(None), bytes, Decimal, UUID, date, datetime})


class _Member:
    text: str | None = None
    frozen: dict[str, Any] | None = None  # the attributes last recorded, if none can change in place

    def __init__(self, slot: int, instance: object) -> None:
        self.slot = slot
        self.instance = instance  # held, so that its id() is not given to another object


class Instances:
    def __init__(self, journal: Journal, root: object, stored: Mapping[int, tuple[str, str]]) -> None:
        self._journal = journal
        self.holder = Holder()
        self._stored = stored
        self._members = {} if root is None else {id(root): _Member(ROOT, root)}
        self._rebuilt: dict[int, object] = {}
        self._last_slot = max(stored, default=ROOT)

    def save(self, instance: Any) -> int:
        """Record the instance's attributes if they have changed, and return its slot."""
        with self._journal.lock:
            member = self._members.get(id(instance))
            if member is None:
                self._last_slot += 1
                member = self._members[id(instance)] = _Member(self._last_slot, instance)
            values, known = objects.attributes(instance), member.frozen
            if (
                known is not None
                and list(known) == list(values)
                and all(map(is_, known.values(), values.values()))
            ):
                return member.slot
            saga = instance.__saga__
            text = codec.encode_fields(values, f"{saga.name}.", Role.STATE, self.holder)
            if text != member.text:
                self._journal.set_state(member.slot, to_json(saga.reference), text)
            member.text = text
            member.frozen = values if _IMMUTABLE.issuperset(map(type, values.values())) else None
            return member.slot

    def save_all(self) -> None:
        for member in list(self._members.values()):
            self.save(member.instance)

    def has(self, slot: int) -> bool:
        return slot in self._stored

    def rebuild(self, slot: int) -> Any:
        if slot not in self._rebuilt:
            if slot not in self._stored:
                raise Unloadable("The record is damaged: a saga's state is missing.")
            reference, text = self._stored[slot]
            instance = objects.rebuild(SAGAS.find(json.loads(reference)).cls, codec.decode(text))
            self._rebuilt[slot] = instance
            self._members[id(instance)] = member = _Member(slot, instance)
            member.text = text
        return self._rebuilt[slot]
