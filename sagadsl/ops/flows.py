"""What the record of a flow has beside its steps: waits and messages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from sagadsl.core import events
from sagadsl.ops.audit import Entry, as_datetime
from sagadsl.store.records import Message
from sagadsl.values.plain import plain


@dataclass(frozen=True)
class Wait:
    names: list[str]  # of the messages that end it; none for a sleep
    until: datetime | None  # None is for ever

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> "Wait":
        """A damaged record may hold anything here."""
        names, until = facts.get("names"), facts.get("until")
        end = as_datetime(until) if isinstance(until, int | float) else None
        return cls(names if isinstance(names, list) else [], end)


class MessageState(StrEnum):
    PENDING = "pending"  # The flow may yet ask for it.
    RECEIVED = "received"
    UNRECEIVED = "unreceived"  # The flow has ended without it, so a person must see to it.
    CLOSED = "closed"  # by an operator


@dataclass(frozen=True)
class MessageRecord:
    number: int  # from 1, in the order in which they were accepted
    name: str
    key: str | None
    sent_at: datetime
    state: MessageState
    value: str = field(repr=False)  # as tagged JSON

    @property
    def data(self) -> Any:
        """Its value as plain JSON types."""
        return plain(self.value)


def message_records(
    messages: Iterable[Message], history: Iterable[Entry], unreceived: Iterable[int]
) -> list[MessageRecord]:
    outcomes = {
        events.WOKE: MessageState.RECEIVED,
        events.MESSAGE_UNUSED: MessageState.UNRECEIVED,
        events.MESSAGE_CLOSED: MessageState.CLOSED,
    }
    states: dict[object, MessageState] = dict.fromkeys(unreceived, MessageState.UNRECEIVED)
    states |= {
        entry.details.get("message"): outcomes[entry.kind] for entry in history if entry.kind in outcomes
    }
    return [
        MessageRecord(number, name, key, as_datetime(at), states.get(number, MessageState.PENDING), value)
        for number, name, key, value, at in messages
    ]
