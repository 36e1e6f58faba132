"""The store interface.

A transaction's log only grows, and each place in it can be taken once. An owner writes the next row; so does
whoever claims the transaction, resumes it or acts on it as an operator. Of two rivals exactly one gets that
place, and all later writes of the other are refused. All times are the store's.
"""

import time
import weakref
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from sagadsl.core.errors import NoKey, StoreUnavailable
from sagadsl.core.events import Event
from sagadsl.core.status import Status
from sagadsl.core.text import printable
from sagadsl.store.group import RETRY_PAUSE, GroupCommit
from sagadsl.store.lifetime import Lifetime
from sagadsl.store.records import (
    Cause,
    Delivery,
    Envelope,
    Header,
    Message,
    Pressure,
    Query,
    Rekeyed,
    Stored,
    StoredEvent,
    Write,
    Writers,
)
from sagadsl.values.encryption import VARIABLE, Keys

T = TypeVar("T")
DEFAULT_LEASE = 15.0


class Listener(Protocol):
    """What is told when work becomes due: a worker."""

    def look_soon(self) -> None: ...


class Store(Lifetime):
    """Methods block, may be called from any thread, and raise StoreUnavailable."""

    name: str  # for messages; never holds a password
    owner: str  # this process, as the owner of transactions
    lease = DEFAULT_LEASE  # also the longest wait for a store that is down
    is_remote = False  # whether writes cross a network, and an owner that cannot reach it is taken for dead
    wakes_before_flush = False  # whether `apply` calls `committer.wake_callers` before it flushes a batch
    keys: Keys | None = None  # this process's, with which it seals what it writes and opens what it reads
    lacks_key = False  # whether `look_for_encryption` last found encrypted values, and this process no key
    _announced: Keys | None = None  # what `announce_key` has told others
    _prepared: Keys | None = None  # what `prepare_to_seal` has been done for

    def __init__(self) -> None:
        super().__init__(GroupCommit(self))
        self._listeners: weakref.WeakSet[Listener] = weakref.WeakSet()

    def add_listener(self, listener: Listener) -> None:
        self._listeners.add(listener)

    def tell_workers(self) -> None:
        """Something has become due, and the workers in this process need not wait for their next poll."""
        for listener in self._listeners.copy():
            listener.look_soon()

    def patiently(self, work: Callable[..., T], *args: Any, unless: Callable[[], bool] = lambda: False) -> T:
        """Ride out a restart of the database, for as long as the lease, unless told to give up."""
        deadline = time.monotonic() + self.lease
        while True:
            try:
                return work(*args)
            except StoreUnavailable as error:
                if not error.transient or unless() or time.monotonic() > deadline:
                    raise
                time.sleep(RETRY_PAUSE)

    def take_settings(self, lease: float, current_keys: Callable[[], Keys | None]) -> None:
        """The keys are asked for until they stay the same, since another thread may be setting newer ones."""
        self.lease = lease
        while self.keys is not (keys := current_keys()):
            self.keys = keys

    def change_keys(self, keys: Keys | None) -> None:
        """Even an idle process must not be thought to write under its earlier key."""
        self.keys = keys
        if self._announced is not None and not self.closed:
            with suppress(StoreUnavailable):  # Its next write announces the key.
                self.announce_key()

    def _forget_announcements(self) -> None:
        self._announced = self._prepared = None

    def reserve_room_for_result(self, text: str, what: str) -> None:
        """Raise UnstorableValue if this result would not fit. Only Temporal has such a limit."""

    def no_key(self, what: str, **facts: Any) -> NoKey:
        return NoKey(
            f"The store {printable(self.name)} holds encrypted values, and this process has no key, so "
            f"{what}. Set {VARIABLE}, or call configure(keys=).",
            **facts,
        )

    @abstractmethod
    def open(self, *, create: bool = True) -> None:
        """Connect now. Every other method does so by itself, and creates a missing store."""

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def apply(self, writes: Sequence[Write], flush: bool) -> Collection[str]:
        """Commit the writes together, and return the writers of those that the fence refused.

        A write that has landed before is refused too, and changes nothing.
        """

    @abstractmethod
    def last_row_by(self, uid: str, writer: str) -> int:
        """The seq of this writer's last row in a log, or 0. It is as durable as a flushed write."""

    def wait_for_standby(self, uid: str, seq: int) -> None:
        """Call this before telling a caller of another writer's row, which a failover might still lose."""

    @abstractmethod
    def note(self, uid: str, number: int, event: Event) -> bool:
        """Add a transaction's nth note, from 1. False if that is taken or the transaction is gone."""

    @abstractmethod
    def header(self, id: str) -> Header | None: ...

    @abstractmethod
    def headers(self, uids: Collection[str]) -> list[Header]: ...

    @abstractmethod
    def load_many(self, headers: Sequence[Header]) -> list[Stored]:
        """Each transaction's log up to its header. One that has been pruned since has no events."""

    @abstractmethod
    def rows_after(self, header: Header) -> tuple[Header, list[StoredEvent]]:
        """The events since `header`, unopened, and that header with its version, writer and time moved on."""

    def load(self, id: str) -> Stored | None:
        while header := self.header(id):
            [stored] = self.load_many([header])
            if stored.events or self.header(id) == header:
                return stored
        return None

    @abstractmethod
    def load_if_over(self, id: str) -> Stored | None:
        """Like `load`, in one round trip, but None unless it has ended or waits for an operator.

        It waits for a standby to have the ending.
        """

    @abstractmethod
    def send(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        """Accept a message and wake its flow, or say why not. Also return the transaction's status.

        This locks the header, so it comes wholly before or after a decision or a suspension.
        """

    @abstractmethod
    def messages(self, uid: str, after: int = 0) -> list[Message]:
        """A transaction's messages with a higher number than `after`, in order, for a display."""

    @abstractmethod
    def open_messages(self, uid: str, after: int, must_be_sealed: bool) -> list[Message]:
        """Like `messages`, for its flow. This raises Unloadable unless each value can be opened."""

    @abstractmethod
    def wait_for_senders(self, uid: str) -> None:
        """Return once every message whose time of acceptance has passed can be read."""

    @abstractmethod
    def obstacle(self, uid: str, wanted: Collection[str]) -> tuple[str, str] | None:
        """A key that this transaction cannot take now, and the id of the one that holds it or comes first."""

    @abstractmethod
    def in_line(self, keys: Collection[str], limit: int) -> list[tuple[str, str]]:
        """The key and the id of the first transactions that wait for any of these keys."""

    @abstractmethod
    def is_dead(self, owner: str) -> bool: ...

    @abstractmethod
    def hold_if_copied(self) -> None:
        """Hold what is unfinished if this store is a copy, in which it may have finished long ago."""

    @abstractmethod
    def release_orphans(self) -> None:
        """Make the transactions of dead owners due, and fence those owners out."""

    @abstractmethod
    def due(self, until: float, after: Header | None, limit: int, *, submitted: bool = False) -> list[Header]:
        """A page of the ownerless transactions whose time has come, oldest first.

        These are either the queued and the suspended ones, or all others.
        """

    @abstractmethod
    def waiting(self) -> int:
        """How many transactions recovery owes now. Submitted work that waits its turn is not counted."""

    @abstractmethod
    def flag_unloadable(self, header: Header, why: str) -> None: ...

    @abstractmethod
    def hold(self, why: str) -> int:
        """Keep recovery from every unfinished transaction, and return how many were not held before."""

    @abstractmethod
    def lift_hold(self, uid: str) -> bool: ...

    @abstractmethod
    def find(self, query: Query, overdue_after: float) -> list[Header]:
        """Newest first."""

    @abstractmethod
    def count(self, query: Query, overdue_after: float) -> Counter[str]:
        """How many match, by status. The query has no search."""

    @abstractmethod
    def sagas(self) -> list[str]:
        """The name of each saga that has a transaction."""

    @abstractmethod
    def causes(self, uids: Collection[str], overdue_after: float) -> list[Cause]: ...

    @abstractmethod
    def unannounced(self, overdue_after: float, limit: int) -> list[tuple[Header, Cause]]:
        """Causes for attention that have had no alert, or whose claim has expired."""

    @abstractmethod
    def claim_alert(self, uid: str, cause: str, hold: float | None = None) -> bool:
        """True for one caller only, and for a failure only while it lasts.

        With `hold`, the claim lapses after those seconds unless `alert_sent` is called.
        """

    @abstractmethod
    def alert_sent(self, uid: str, cause: str) -> None:
        """Make a claim final."""

    @abstractmethod
    def counts(self, statuses: Collection[Status]) -> dict[Status, int]: ...

    @abstractmethod
    def pressure(self, overdue_after: float) -> Pressure: ...

    @abstractmethod
    def sign_out(self, session: str, until: float) -> None:
        """Tell every process of the dashboard, until that time, that a session has ended."""

    @abstractmethod
    def has_signed_out(self, session: str) -> bool: ...

    @abstractmethod
    def prune(self, before: float, after: str, limit: int) -> tuple[int, str | None]:
        """Delete a page of finished transactions. Return how many, and the uid to go on after."""

    @abstractmethod
    def erase(self, header: Header) -> None:
        """Remove a finished transaction's values, error text, labels and locks. It can be done again."""

    @abstractmethod
    def scrub(self) -> None:
        """Get what was pruned, erased or rekeyed out of the database's files, where that can be done."""

    @abstractmethod
    def announce_key(self) -> None:
        """Record which key this process writes under, for a rekey to find."""

    @abstractmethod
    def prepare_to_seal(self) -> None:
        """Announce the key, and shut out the processes that have none. `apply` and `send` do this."""

    @abstractmethod
    def look_for_encryption(self) -> None:
        """Bring `lacks_key` up to date."""

    @abstractmethod
    def other_writers(self, keys: Keys) -> tuple[Writers, Writers]:
        """The processes that do not write under the first key.

        Return those that are alive, and those that have ended since this was last asked.
        """

    @abstractmethod
    def rekey(self, keys: Keys, headers: Sequence[Header]) -> Rekeyed:
        """Seal all that is private in these transactions under the first key."""
