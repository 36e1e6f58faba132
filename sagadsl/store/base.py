"""The store interface.

A transaction is a header and an append-only list of events. Whoever holds the header's token may
append. Claiming, resuming and operator actions are the same write with a new token, so that of two
rivals exactly one succeeds and the other's later writes are refused. All times are the store's.
"""

import json
import os
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sagadsl.core.errors import SagaError, Unloadable
from sagadsl.core.events import Direction
from sagadsl.core.history import NOTHING, History
from sagadsl.core.status import Status
from sagadsl.store.group import GroupCommit

SCHEMA_VERSION = 1
DEFAULT_LEASE = 15.0
RETIREMENT_POLL = 0.25  # seconds between looks at whether a retired store still has users

# An event as it is written: seq, kind, step, direction, data (JSON), value (tagged JSON).
Row = tuple[int, str, int | None, str | None, str | None, str | None]


class Write(NamedTuple):
    """Everything since a transaction's last flush, so it can be repeated and mends a lost commit."""

    uid: str
    id: str
    saga: str
    create: bool
    expected: str  # the token that the header must have, unless it has `token` already
    token: str
    status: str
    owner: str | None
    due_in: float | None  # when recovery should take it, if it has no owner
    version: int  # the last event's seq
    events: Sequence[Row]
    states: Sequence[tuple[int, str, str]]  # slot, the saga's reference, its attributes
    base: int  # the version that goes with `expected`
    # A short cut, if not 0: a store that holds this version under `token` has the rest of the header, and
    # the events up to there, already.
    landed: int = 0


class Header(NamedTuple):
    uid: str  # unique for ever and ordered by time, whereas an id can be used again after a prune
    id: str
    saga: str
    status: Status
    owner: str | None
    token: str
    version: int
    due: float | None
    created: float
    updated: float
    since: float  # when it got its status


class Event(NamedTuple):
    seq: int  # negative for a note: an event added without the token
    kind: str
    step: int | None
    direction: str | None
    data: str | None
    value: str | None
    at: float

    def facts(self) -> Any:
        facts = json.loads(self.data) if self.data else NOTHING
        if not isinstance(facts, Mapping):
            raise ValueError("its data is not an object")
        return facts


class Cause(NamedTuple):
    """One reason why a transaction needs attention."""

    uid: str
    cause: str  # failed, in_doubt, late_outcome, unloadable or overdue
    step: int  # -1 if it concerns no step
    detail: str  # the step's name, or why it cannot be loaded


DOUBTS = ("in_doubt", "late_outcome")


@dataclass(frozen=True)
class Stored:
    header: Header
    events: list[Event]
    notes: list[Event]
    states: dict[int, tuple[str, str]]

    def replay(self) -> History:
        history = History()
        seq = 0
        try:
            for seq, event in enumerate(self.events, 1):
                if event.seq != seq:
                    raise ValueError("it is missing")
                direction = Direction(event.direction) if event.direction else None
                history.apply(event.kind, event.step, direction, event.facts(), event.value)
            if seq != self.header.version or history.status is not self.header.status:
                raise ValueError("the history does not match its header")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise Unloadable(
                f"The record of {self.header.id!r} is damaged at event {seq} ({error}). "
                "Restore it from a backup, or settle its steps by hand and resolve it with force."
            ) from None
        return history


@dataclass(frozen=True)
class Query:
    statuses: Collection[Status] = ()
    saga: str | None = None
    attention: bool | None = None
    changed_since: float | None = None
    before: str | None = None  # a uid, for paging
    limit: int = 100


class Store(ABC):
    """Methods block, may be called from any thread, and raise StoreUnavailable."""

    name: str  # for messages; never holds a password
    owner: str  # this process, as the owner of transactions
    lease = DEFAULT_LEASE  # also the longest wait for a store that is down
    retired = False  # whether it should rest whenever it has no users
    _closed = False

    def __init__(self) -> None:
        self.committer = GroupCommit(self)
        self._pid = os.getpid()
        self._users: weakref.WeakSet[object] = weakref.WeakSet()
        self._watching = threading.Lock()

    @property
    def inherited(self) -> bool:
        """Whether this process is a fork of the store's. Some servers, such as uWSGI, run no fork hooks."""
        return self._pid != os.getpid()

    @property
    def closed(self) -> bool:
        return self._closed or self.inherited

    def add_user(self, user: object) -> None:
        """Keep the store from resting until the user is removed or garbage collected."""
        self._users.add(user)
        if self.retired:
            self._watch_users()

    def remove_user(self, user: object) -> None:
        self._users.discard(user)

    def retire(self) -> None:
        self.retired = True
        if not self._rest_if_unused():
            self._watch_users()

    def _rest_if_unused(self) -> bool:
        """Return False if the store has to be looked at again."""
        if self.closed or not self.retired:
            return True
        if self._users:
            return False
        # A journal becomes a user before it writes. So with writes held off, a store that has no users
        # owns no transaction, and the next write shows the process as alive again before it lands.
        with self.committer.turn:
            if self._users:
                return False
            self.committer.stop()
            self._rest()
        return True

    def _watch_users(self) -> None:
        def watch() -> None:
            while not self._rest_if_unused():
                time.sleep(RETIREMENT_POLL)
            self._watching.release()
            if self._users and self.retired and not self.closed:  # One has come since the last look.
                self._watch_users()

        if self._watching.acquire(blocking=False):
            threading.Thread(target=watch, name="sagadsl-retirement", daemon=True).start()

    @abstractmethod
    def _rest(self) -> None:
        """Give up the connections and the signs of life. The next use takes them up again."""

    @abstractmethod
    def open(self, *, create: bool = True) -> None:
        """Connect now. Every other method does so by itself, and creates a missing store."""

    @abstractmethod
    def close(self) -> None:
        """Give up the connections and all ownership, as the end of the process would."""

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def apply(self, writes: Sequence[Write], flush: bool) -> list[SagaError | None]:
        """Commit the writes together. Return, for each, why it was refused or None."""

    @abstractmethod
    def note(self, uid: str, event: Row) -> bool:
        """Add an event without the token. False if its seq is taken or the transaction is gone."""

    @abstractmethod
    def header(self, id: str) -> Header | None: ...

    @abstractmethod
    def load(self, id: str) -> Stored | None: ...

    @abstractmethod
    def release_orphans(self) -> None:
        """Make the transactions of dead owners due, and fence those owners out."""

    @abstractmethod
    def due(self, until: float, after: Header | None, limit: int) -> list[Header]:
        """A page of the ownerless transactions whose time has come, oldest first."""

    @abstractmethod
    def waiting(self) -> int:
        """How many transactions recovery would take now."""

    @abstractmethod
    def flag_unloadable(self, header: Header, why: str) -> None: ...

    @abstractmethod
    def find(self, query: Query, overdue_after: float) -> list[Header]:
        """Newest first."""

    @abstractmethod
    def causes(self, uids: Collection[str], overdue_after: float) -> list[Cause]: ...

    @abstractmethod
    def unannounced(self, overdue_after: float, limit: int) -> list[tuple[Header, Cause]]:
        """Causes for attention that have had no alert, or whose claim has expired."""

    @abstractmethod
    def claim_alert(self, uid: str, cause: str, hold: float | None = None) -> bool:
        """True for one caller only. With `hold`, the claim lapses after those seconds unless `alert_sent`."""

    @abstractmethod
    def alert_sent(self, uid: str, cause: str) -> None:
        """Make a claim final."""

    @abstractmethod
    def counts(self, statuses: Collection[Status]) -> dict[Status, int]: ...

    @abstractmethod
    def pressure(self, overdue_after: float) -> tuple[int, float]:
        """How many transactions need attention, and the age of the oldest rollback in progress."""

    @abstractmethod
    def prune(self, before: float, after: str, limit: int) -> tuple[int, str | None]:
        """Delete a page of finished transactions. Return how many, and the uid to go on after."""
