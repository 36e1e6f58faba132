"""This process's hold on one transaction: whether it may still act, its store, and its lock.

An owner is in one of three phases, and has one `reason` for not being in the first:

| Phase | Steps | Compensations | Reached when |
|---|---|---|---|
| GOING | Start | Run | |
| STOPPED | Are refused | Run | It must fail whatever its block catches, as when an undo gave up |
| HALTED | Are refused | Are refused | The store is out of reach, or the transaction is another process's |

Many threads and tasks can work in one transaction. `lock` guards the decision to start a step, the blocks'
lists of members and the instances' states. It is never held while waiting or while a step runs, and no other
lock of the transaction's is taken under it. The store's threads never take it: they only read the end of
`history.events`.
"""

import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any, Final, TypeVar

from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import (
    Cancelled,
    DuplicateTransaction,
    NoKey,
    NoTransaction,
    OwnershipLost,
    StoreUnavailable,
)
from sagadsl.core.history import History
from sagadsl.core.status import ACTIVE, Status
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.live import late_outcomes
from sagadsl.engine.live.patience import Patience, Postponed
from sagadsl.store.base import Store
from sagadsl.store.group import RETRY_PAUSE
from sagadsl.store.journal import Journal, UndoRequested

T = TypeVar("T")
REQUEST_POLL = 0.5  # seconds between a resting owner's looks for an operator's request


class Phase(Enum):
    GOING = "going"
    STOPPED = "stopped"
    HALTED = "halted"


GOING: Final = Phase.GOING


class Owner:
    phase = GOING
    reason: BaseException | None = None
    journal: Journal | None = None  # None without a store, where values stay live objects
    _changed: Latch | None = None
    _next_look = 0.0

    def __init__(self, settings: Settings, uid: str, id: str, history: History, patience: Patience) -> None:
        self.settings = settings
        self.uid = uid
        self.id = id
        self.history = history
        self.patience = patience
        self.pid = os.getpid()
        self.lock = guarded(threading.RLock())

    def use_patience(self, patience: Patience) -> None:
        self.patience = patience

    @property
    def status(self) -> Status:
        """The status that would survive a power cut."""
        return self.history.status if self.journal is None else self.journal.position.status

    @property
    def store(self) -> Store | None:
        return None if self.journal is None else self.journal.store

    @property
    def is_settled(self) -> bool:
        """Whether this process has done all that it is going to."""
        return self.phase is Phase.HALTED or self.status not in ACTIVE

    # Stopping.

    def stop(self, reason: BaseException) -> None:
        """Refuse further steps. The transaction is then rolled back, whatever its block catches."""
        with self.lock:
            if self.phase is GOING:
                self.phase, self.reason = Phase.STOPPED, reason
                self.notify()

    def halt(self, reason: BaseException) -> None:
        """Refuse steps and compensations alike. What is left to do is another process's, or recovery's."""
        with self.lock:
            if self.phase is not Phase.HALTED:
                self.phase, self.reason = Phase.HALTED, reason
                self.notify()

    def restate(self, reason: BaseException) -> None:
        """Give a better reason for the phase that it is in."""
        self.reason = reason

    def stop_for_interruption(self, interruption: BaseException) -> None:
        """An interrupted caller rolls its flow back. A worker, or a caller past the pivot, hands it off."""
        if self.patience.is_a_callers and not self.history.past_pivot:
            self.stop(interruption)
        else:
            self.halt(interruption)

    def stop_here_if_asked(self) -> None:
        """A worker that is stopping hands the transaction on between two steps."""
        if self.patience.has_run_out(going_forward=True):
            raise self._postpone(0)

    def _postpone(self, seconds: float) -> Postponed:
        postponed = self.patience.postpone(seconds)
        if not self.patience.is_a_callers:  # No `finally` clause of a flow may take a step on the way out.
            self.halt(postponed)
        return postponed

    def raise_if_halted(self) -> None:
        if self.phase is Phase.HALTED:
            assert self.reason is not None
            raise self.reason

    # The store.

    async def commit(self, runtime: Runtime) -> None:
        """Return once the store has every event so far. If the store refuses or is down, halt and raise."""
        if self.phase is not GOING:
            self.raise_if_halted()
        journal = self.journal
        if journal is None:
            return
        if self.pid != os.getpid():
            raise NoTransaction(
                f"Transaction {self.id!r} belongs to the process that this one was forked from."
            )
        try:
            try:
                await runtime.commit(journal)
            except UndoRequested:
                await runtime.offload(self.give_way)
            if self.history.undo_request is not None:  # Giving way has moved the events that were unwritten.
                await runtime.commit(journal)
        except (StoreUnavailable, OwnershipLost, DuplicateTransaction, NoKey) as error:
            late_outcomes.name_in(error, journal, self.history)
            self.halt(error)
            raise

    # An operator's request for an undo.

    def give_way(self) -> None:
        """If there is a request, stop and take back what the store does not have. This blocks."""
        journal = self.journal
        assert journal is not None
        with journal.store.committer.turn:
            try:
                journal.store.patiently(journal.catch_up)
            except UndoRequested as request:
                with self.lock:
                    self.stop(Cancelled.on_request(self.id, request.facts.get("reason")))
                    self.history.give_way(request.facts, journal.written)
                    journal.step_past(request, journal.written + 1)

    def _look_for_a_request(self) -> None:
        assert self.journal is not None
        with suppress(StoreUnavailable, OwnershipLost):  # The next commit meets these again.
            header = self.journal.store.header(self.id)
            if header is not None and header.version > self.journal.version:
                self.give_way()

    async def rest(self, runtime: Runtime, condition: Callable[[], object], deadline: float) -> None:
        """Like `until`, for a backoff or a flow's wait. It also looks for an operator's request for an undo.

        Only a commit would meet that request otherwise, and none is made during such a wait.
        """
        while self.journal is not None and not condition() and time.monotonic() < deadline:
            if time.monotonic() >= self._next_look:
                await runtime.offload(self._look_for_a_request)
                self._next_look = time.monotonic() + REQUEST_POLL
            await self.until(runtime, condition, min(deadline, self._next_look))
        await self.until(runtime, condition, deadline)

    async def read(self, runtime: Runtime, function: Callable[..., T], *args: Any) -> T:
        """Ask the store something. Like a commit, this waits out an outage for as long as the lease."""
        give_up_at = time.monotonic() + self.settings.lease
        while True:
            try:
                return await runtime.offload(function, *args)
            except StoreUnavailable as error:
                if not error.transient or time.monotonic() > give_up_at:
                    self.halt(error)
                    raise
            await runtime.sleep(RETRY_PAUSE)

    # Waiting for another thread or task.

    def notify(self) -> None:
        """Call this under the lock, after a change that `until` may wait for."""
        if self._changed is not None:
            changed, self._changed = self._changed, None
            changed.open()

    async def until(
        self, runtime: Runtime, condition: Callable[[], object], deadline: float = math.inf
    ) -> None:
        """Wait until the condition, which is tested under the lock, holds."""
        while True:
            with self.lock:
                if condition() or (left := deadline - time.monotonic()) <= 0:
                    return
                if self._changed is None:
                    self._changed = Latch()
                changed = self._changed
            # A notification can be lost to a signal handler's exception, so no wait relies on it for long.
            await runtime.wait(changed, min(left, 1.0))
