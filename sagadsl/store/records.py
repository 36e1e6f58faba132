"""What a store holds about a transaction, and how its events are written down.

A transaction is a header and a log. Each commit adds one row to the log, which holds the commit's events, one
on each line. A line has five fields with tabs between them: the kind, the index of the step call, the
direction, the facts and the value. The last two are ASCII JSON, so they hold no tab or line break.
`sealing.py` says what becomes of a row when there are keys.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from sagadsl.core import events
from sagadsl.core.attention import Changes
from sagadsl.core.errors import Unloadable
from sagadsl.core.events import NO_FACTS, Direction, Event, FixedFacts
from sagadsl.core.history import History
from sagadsl.core.locks import Locking
from sagadsl.core.status import Status
from sagadsl.core.text import to_json
from sagadsl.values import encryption, state
from sagadsl.values.places import Place

FORMAT = 2
_SHORT = 200
_DIRECTIONS: dict[str | None, Direction | None] = {None: None, **{str(one): one for one in Direction}}
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Header(NamedTuple):
    uid: str  # unique for ever and ordered by time, whereas an id can be used again after a prune
    id: str
    saga: str
    status: Status
    owner: str | None  # the process at work on it
    due: float | None  # when recovery should take it, if it has no owner
    held: str | None  # why recovery must leave it alone
    created: float
    since: float  # when it got its status
    has_flow: bool
    # These three describe the last row of its log.
    version: int
    writer: str
    updated: float


class Position(NamedTuple):
    """The part of a header that changes."""

    status: Status
    owner: str | None
    due_in: float | None
    messages_seen: int | None = None  # It is due at once if more than these have been accepted.


class Beginning(NamedTuple):
    """What is needed to create a header."""

    id: str
    saga: str
    messages: int | None = None  # 0 for a flow, and None for anything that takes no messages
    labels: Mapping[str, str] = NO_FACTS


class Write(NamedTuple):
    """One row for a log, and what changes with it. It lands whole or not at all.

    It lands only if `seq` is free and the row before it was written by `follows`. That is the fence.
    """

    uid: str
    seq: int  # from 1; negative for a note, which follows nothing
    writer: str
    follows: str
    text: str
    flush: bool
    position: Position | None = None  # after this row; None for a note
    moves: bool = False  # whether the position differs from the one before
    begins: Beginning | None = None  # if the header is to be created
    changes: Changes | None = None
    locking: Locking | None = None  # It does not land if its keys cannot be taken.

    @property
    def only_appends(self) -> bool:
        return self.seq > 1 and not (self.moves or self.changes)

    @property
    def is_sealed(self) -> bool:
        """Whether it is encrypted. A store that holds encrypted values refuses a first row that is not."""
        return self.text[0] == encryption.SEALED


class StoredEvent(NamedTuple):
    """An event as it is read from a row, with its facts (`data`) and its value still as text."""

    seq: int  # of its row
    kind: str
    step: int | None
    direction: str | None
    data: str | None
    value: str | None
    at: float

    def facts(self) -> Mapping[str, Any]:
        return _facts(self.data)


def _facts(text: str | None) -> Mapping[str, Any]:
    if text is None:
        return NO_FACTS
    return _read_short_facts(text) if len(text) < _SHORT else _read_facts(text)


def _read_facts(text: str) -> Mapping[str, Any]:
    facts = json.loads(text)
    if not isinstance(facts, dict):
        raise ValueError("its facts are not an object")
    return facts


# A flow's log repeats a few facts many times, and is read again each time that it wakes. Facts that
# never come again, such as owners and times, fill the cache too, so it is kept small.
_read_short_facts = lru_cache(256)(_read_facts)


def to_lines(new: Iterable[Event]) -> str:
    lines = []
    for kind, step, direction, facts, value in new:
        data = facts.text if type(facts) is FixedFacts else to_json(facts) if facts else ""
        # An f-string would format the direction through its enum, which is slow.
        lines.append("\t".join((kind, "" if step is None else str(step), direction or "", data, value or "")))
    return "\n".join(lines)


# This takes half the time of the named tuple's own constructor, and a long flow has thousands of events.
_make_event = partial(tuple.__new__, StoredEvent)


def from_lines(seq: int, text: str, at: float) -> Iterator[StoredEvent]:
    for line in text.split("\n"):
        try:
            kind, step, direction, data, value = line.split("\t", 4)
            index = int(step) if step else None
        except ValueError:
            yield StoredEvent(seq, "damaged", None, None, None, None, at)
        else:
            yield _make_event((seq, kind, index, direction or None, data or None, value or None, at))


class StoredState(NamedTuple):
    saga: list[str]  # its reference
    text: str
    is_mixed: bool  # whether another transaction may have changed it
    is_mixed_by_a_stranger: bool  # whether that may be one outside this transaction and those within it
    has_changed: bool  # since it was first recorded
    holds: dict[Place, int]  # the slots of the transaction's sagas that it holds


def update_places(holds: dict[Place, int], facts: Mapping[str, Any]) -> None:
    """Apply what one state event says about the slots of the sagas that its instance holds."""
    for place in facts.get("drops", ()):
        holds.pop(tuple(place), None)
    for slot, *place in facts.get("places", ()):
        holds[tuple(place)] = slot


def _state_after(own: list[StoredEvent]) -> StoredState:
    """Add up the state events of one saga instance. One with `places` changes no attribute."""
    facts = [event.facts() for event in own]
    if any(event.value == encryption.UNOPENED for event in own):
        text = encryption.UNOPENED
    else:
        text = state.latest((event.kind, event.value or "") for event in own)
    holds: dict[Place, int] = {}
    for each in facts:
        update_places(holds, each)
    return StoredState(
        saga=facts[0]["saga"],
        text=text,
        is_mixed=any(event.kind == events.STATE_MIXED for event in own),
        is_mixed_by_a_stranger=any("by_stranger" in each for each in facts),
        has_changed=any("places" not in each and "filled_in" not in each for each in facts[1:]),
        holds=holds,
    )


@dataclass(frozen=True)
class Stored:
    """All that a store holds about one transaction, up to its header."""

    header: Header
    events: list[StoredEvent]
    notes: list[StoredEvent]  # added by others than the owner, in a series of their own
    unopened: str | None = None  # why its events have placeholders for values, or values that are forged
    sealed_up_to: int = 0  # the row up to which it is known to hold no clear value

    @property
    def is_forgotten(self) -> bool:
        return bool(self.events) and self.events[-1].kind == events.FORGOTTEN

    def require_values(self) -> None:
        if self.is_forgotten:
            raise Unloadable(
                f"An operator has had transaction {self.header.id!r} forgotten, with its outcome."
            )
        if self.unopened is not None:
            raise Unloadable(self.unopened)

    def replay(self) -> History:
        """Its history, with values that can be acted on."""
        self.require_values()
        return self.outline()

    def outline(self) -> History:
        """Its history for a display or an operator's action, which do without the values if need be."""
        history, seq = History(), 0
        try:
            for row, kind, step, direction, data, value, _ in self.events:
                if row > seq + 1:
                    raise ValueError("the row before it is missing")
                seq = row
                history.record(kind, step, _DIRECTIONS[direction], _facts(data), value)
            if not any(event.kind == events.BEGAN for event in self.events):
                raise ValueError("its beginning is missing")
            if seq != self.header.version or history.status is not self.header.status:
                raise ValueError("the history does not match its header")
        except _DAMAGE as error:
            raise self._damaged(f"at event {len(history.events) + 1} ({error})") from None
        return history

    @cached_property
    def states(self) -> dict[int, StoredState]:
        """The latest attributes of each saga instance, by its slot."""
        by_slot: dict[int, list[StoredEvent]] = defaultdict(list)
        try:
            for event in () if self.is_forgotten else self.events:
                if event.kind in events.STATE_KINDS:
                    by_slot[event.facts()["slot"]].append(event)
            return {slot: _state_after(own) for slot, own in by_slot.items()}
        except _DAMAGE:
            raise self._damaged("in a saga's state") from None

    def _damaged(self, where: str) -> Unloadable:
        return Unloadable(
            f"The record of {self.header.id!r} is damaged {where}. "
            "Restore it from a backup, or settle its steps by hand and resolve it with force."
        )


class Message(NamedTuple):
    number: int  # from 1, in the order in which its transaction accepted them
    name: str
    key: str | None
    value: str
    at: float


class Envelope(NamedTuple):
    """A message on its way to the store."""

    id: str  # of the transaction
    name: str
    key: str | None
    value: str
    token: str  # With this it can be sent again after a lost reply, even if it has no key.
    sealed_for: str | None = None  # the uid to which its value is bound, if that is encrypted


class Delivery(StrEnum):
    ACCEPTED = "accepted"
    REPEAT = "repeat"  # The transaction has had a message with its key.
    REFUSED = "refused"  # The transaction has no flow, or has been decided.
    UNKNOWN = "unknown"
    CLEAR = "clear"  # Its value is not encrypted, and the store holds values that are.


class Cause(NamedTuple):
    """One reason why a transaction needs attention."""

    uid: str
    cause: str
    step: int  # NO_STEP if it concerns none
    detail: str  # the step's name, or why it cannot be loaded, or why it is held


Writers = dict[str, str | None]  # for each process, the id of the key that it writes under, if any


class Rekeyed(NamedTuple):
    rewritten: int  # how many transactions
    unreadable: dict[str, str]  # by id, why a transaction was left as it is


@dataclass(frozen=True)
class Query:
    statuses: Collection[Status] = ()
    sagas: Collection[str] | None = None  # full names
    attention: bool | None = None
    changed_since: float | None = None
    before: str | None = None  # a uid, for paging
    limit: int = 100
    held: bool = False  # only those that are held
    labels: Collection[tuple[str, str]] = ()  # only those that have all of these
    search: str | None = None  # a part of the id or of a label
    by_change: bool = False  # whether it is ordered by the last change, and not by the beginning
    changed_before: float = 0.0  # for paging in that order: the last change of `before`

    @property
    def is_narrow(self) -> bool:
        """Whether an index leads to the few that can match. Nearly all transactions are completed."""
        is_uncompleted = self.statuses and Status.COMPLETED not in self.statuses
        return bool(self.attention or self.held or self.labels or is_uncompleted)


class Pressure(NamedTuple):
    """What waits for a person or for a worker. Ages are in seconds."""

    attention: int  # transactions
    compensating_age: float  # of the oldest rollback in progress
    queue_age: float  # for which the oldest queued or suspended transaction has been due
    unreceived: int  # messages that their flows have ended without
