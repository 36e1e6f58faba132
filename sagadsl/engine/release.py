"""Letting go of an unfinished transaction, even while the store is down.

A process that lives on keeps its lock or lease, so nobody else would ever take the transaction.
"""

import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress

from sagadsl.core import events
from sagadsl.core.errors import (
    DuplicateTransaction,
    NoTransaction,
    OwnershipLost,
    SagaError,
    StoreUnavailable,
)
from sagadsl.core.runtime import Runtime, drive
from sagadsl.core.status import ACTIVE, Status
from sagadsl.core.text import to_json
from sagadsl.engine.alerts import Alert, announce
from sagadsl.engine.execution import Execution, Postponed
from sagadsl.engine.reporting import report
from sagadsl.engine.settings import Settings
from sagadsl.store.base import Row, Store
from sagadsl.store.journal import Journal

RETRY_PAUSE = 0.25


async def let_go(runtime: Runtime, execution: Execution, cause: BaseException) -> None:
    """Leave the transaction to recovery, with all that is known about it."""
    if execution.halt is None:
        left = NoTransaction(f"Transaction {execution.id!r} was left to recovery.")
        execution.halt = cause if isinstance(cause, SagaError) else left
    journal = execution.journal
    if journal is None or isinstance(cause, DuplicateTransaction):
        return
    if journal.status not in ACTIVE and journal.status is not Status.PAUSED:
        return
    release = Release(execution.settings, journal, execution.due_in, lambda: execution.flights)
    done = False
    try:
        if not isinstance(cause, StoreUnavailable | GeneratorExit):  # that caller has waited long enough
            done = await runtime.offload(release.attempt)
    finally:
        if not done:
            release_later(release)
    if done and isinstance(cause, Postponed):
        with suppress(StoreUnavailable):
            await report(runtime, execution)


class Release:
    def __init__(
        self, settings: Settings, journal: Journal, due_in: float, busy: Callable[[], object]
    ) -> None:
        self.journal = journal
        self._settings = settings
        self._due_in = due_in
        self._busy = busy
        self._lock = threading.Lock()
        self._done = False

    def attempt(self) -> bool:
        """Return whether there is nothing more to do."""
        with self._lock, suppress(StoreUnavailable):
            if self.journal.store.closed:  # which has given up all ownership
                self._done = True
            elif not self._done and not self._busy():  # else recovery could undo a step that is still running
                self._hand_over()
                self._done = True
        return self._done

    def _hand_over(self) -> None:
        journal = self.journal
        with journal.lock:
            journal.take_nothing_new()
            if journal.next_status in ACTIVE and journal.due_in is None:
                journal.add(events.RELEASED)
                journal.due_in = self._due_in
        try:
            journal.commit(True)
        except OwnershipLost:
            for event in list(journal.events):
                if event[3] == events.FORWARD and event[1] in (events.RETURNED, events.FAILED):
                    self._report_late(event)

    def _report_late(self, event: Row) -> None:
        """The new owner acted without knowing how this step ended, so a person must check."""
        journal, store = self.journal, self.journal.store
        seq, kind, index, _, _, value = event
        assert index is not None
        while (stored := store.load(journal.id)) and stored.header.uid == journal.uid:
            if seq <= len(stored.events) and stored.events[seq - 1][:-1] == event:
                return
            name = next(e for e in stored.events if e.step == index).facts()["name"]
            data = to_json({"name": name, "ending": kind})
            noted = any(note.kind == events.LATE_OUTCOME and note.step == index for note in stored.notes)
            if noted or store.note(
                journal.uid, (-len(stored.notes) - 1, events.LATE_OUTCOME, index, None, data, value)
            ):
                alert = Alert(journal.id, journal.saga, stored.header.status, events.LATE_OUTCOME, name)
                break
        else:
            alert = Alert(
                journal.id, journal.saga, journal.status, events.LATE_OUTCOME, detail="Its record was pruned."
            )
        drive(announce(self._settings.blocking, self._settings, store, journal.uid, alert))


def release_later(release: Release) -> None:
    store = release.journal.store
    if store.closed:
        return
    backlog = _backlogs.get(store) or _backlogs.setdefault(store, _Backlog())
    with backlog.lock:
        if not backlog.releases:
            threading.Thread(target=backlog.keep_trying, name="sagadsl-release", daemon=True).start()
        backlog.releases.append(release)


def release_waiting(store: Store) -> None:
    if backlog := _backlogs.get(store):
        backlog.attempt()


class _Backlog:
    """The releases that wait for one store. A thread works on them for as long as there are any."""

    def __init__(self) -> None:
        # A lock made at import would be shared with forked children, and would block all of gevent.
        self.lock = threading.Lock()
        self.releases: list[Release] = []

    def attempt(self) -> None:
        for release in list(self.releases):
            release.attempt()

    def keep_trying(self) -> None:
        while True:
            with suppress(Exception):
                self.attempt()
            with self.lock:
                self.releases = [release for release in self.releases if not release._done]
                if not self.releases:
                    return
            time.sleep(RETRY_PAUSE)


_backlogs: weakref.WeakKeyDictionary[Store, _Backlog] = weakref.WeakKeyDictionary()
