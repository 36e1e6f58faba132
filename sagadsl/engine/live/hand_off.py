"""Leaving an unfinished transaction to recovery, even while the store is down.

A process that lives on keeps its lock or lease, so nobody else would ever take the transaction.
"""

import threading
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import (
    Busy,
    DuplicateTransaction,
    NoKey,
    NoTransaction,
    OwnershipLost,
    SagaError,
    StoreUnavailable,
)
from sagadsl.core.events import NO_FACTS
from sagadsl.core.status import ACTIVE, RUNNING
from sagadsl.engine.live import late_outcomes
from sagadsl.engine.live.patience import Postponed
from sagadsl.engine.live.runner import Runner
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal, UndoRequested

RETRY_PAUSE = 0.25
# After a partition, a network can deliver a write whose sender has long given up. This many seconds are
# well past the time for which a system resends the data of a closed connection.
LATEST_DELIVERY = 600.0
LONGEST_PAUSE = 30.0  # seconds between looks for such a write
BEGAN_LATE = "its first write reached the store after its caller had given up"


def left_to_recovery(runner: Runner) -> NoTransaction:
    return NoTransaction(f"Transaction {runner.id!r} was left to recovery.")


async def hand_off(
    runtime: Runtime, runner: Runner, cause: BaseException, facts: Mapping[str, Any] = NO_FACTS
) -> None:
    """Do no more on the transaction, and give the store all that is known, with `facts` for the release."""
    runner.halt(cause if isinstance(cause, SagaError) else runner.reason or left_to_recovery(runner))
    if runner.journal is None or isinstance(cause, DuplicateTransaction | NoKey):
        return
    if isinstance(cause, Busy) and not runner.journal.may_land_late:
        return
    release = _Release(runner, runner.journal, facts)
    try:
        # A caller who has waited out an outage is not kept again, and a closing generator cannot wait.
        if not isinstance(cause, StoreUnavailable | GeneratorExit):
            await runtime.offload(release.attempt)
    finally:
        if not release.done:
            _release_later(release)
    if isinstance(cause, Postponed) and release.done:
        with suppress(StoreUnavailable):
            await runner.reporter.report(runtime, runner.observer)
    elif isinstance(cause, StoreUnavailable | OwnershipLost) and not release.done:
        await late_outcomes.alert_without_store(runtime, runner.settings, runner.journal, runner.history)


def hand_off_later(runner: Runner) -> None:
    """For a caller that cannot wait for anything."""
    runner.halt(left_to_recovery(runner))
    runner.close()
    if runner.journal is not None:
        _release_later(_Release(runner, runner.journal))


class _LateWriteWatch:
    """Times the looks for an owner's first write, which the network may still deliver.

    If it did, the transaction and its keys would be this process's for as long as it lives.
    """

    def __init__(self) -> None:
        self._began = self._next_look = time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_look

    def found_nothing(self) -> bool:
        """Put the next look off, ever further. Return whether to give up."""
        watched_for = time.monotonic() - self._began
        self._next_look = time.monotonic() + min(watched_for / 4, LONGEST_PAUSE)
        return watched_for > LATEST_DELIVERY


class _Release:
    """The write of `released`, after all that the store still lacks. It is tried until it is done."""

    watch: _LateWriteWatch | None = None  # while the store has no row of this owner's

    def __init__(self, runner: Runner, journal: Journal, facts: Mapping[str, Any] = NO_FACTS) -> None:
        self.journal = journal
        self.done = False
        self._runner = runner
        self._facts = facts
        self._due_in = runner.patience.due_in
        self._lock = guarded(threading.Lock())

    def attempt(self) -> None:
        journal = self.journal
        with self._lock, suppress(StoreUnavailable):
            if journal.store.closed:  # It has given up all ownership.
                self.done = True
            # While an attempt is in progress, recovery could undo a step that has yet to take effect.
            elif self.done or journal.has_attempt_in_progress() or (self.watch and not self.watch.is_due):
                return
            elif isinstance(self._runner.reason, StoreUnavailable | Busy) and not journal.is_known_to_store():
                # Its first write has not landed, so nothing is sent and the id stays free.
                self.watch = self.watch or _LateWriteWatch()
                self.done = not journal.may_land_late or self.watch.found_nothing()
            else:
                self._write()
                self.done = True

    def _write(self) -> None:
        runner, journal, history = self._runner, self.journal, self._runner.history
        with runner.lock:
            # A new transaction whose first write came late must not go forward. Its caller may have been told
            # that there is no such transaction, and have begun another.
            came_late = self.watch is not None or isinstance(runner.reason, Busy)
            if came_late and journal.version == 0 and history.status is RUNNING:
                runner.decide(BEGAN_LATE)
            self.watch = None
            if history.status in ACTIVE and history.events[-1][0] != events.RELEASED:
                # The backoff of a step that will not be tried again must not put off its undo.
                is_cancelled = history.status is RUNNING and history.undo_request is not None
                waits = {"due_in": round(self._due_in, 3)} if self._due_in and not is_cancelled else {}
                history.record(events.RELEASED, facts={**self._facts, **waits})
        try:
            journal.commit()
        except OwnershipLost:
            late_outcomes.list_for_a_person(runner.settings, journal, history)
        except UndoRequested:
            with suppress(OwnershipLost):
                runner.give_way()
            self._write()
        except (DuplicateTransaction, Busy, NoKey):
            pass  # Nothing ran.


def _release_later(release: _Release) -> None:
    store = release.journal.store
    if store.closed:
        return
    backlog = _backlogs.get(store) or _backlogs.setdefault(store, _Backlog())
    backlog.add(release)


def retry_releases(store: Store) -> bool:
    """Try again the releases that an outage has held up.

    Return whether all are done, apart from those that only watch for a late first write.
    """
    if (backlog := _backlogs.get(store)) is None:
        return True
    for release in list(backlog.releases):
        release.attempt()
    return all(release.done or release.watch for release in backlog.releases)


class _Backlog:
    """The releases that wait for one store. A thread works on them for as long as there are any."""

    def __init__(self) -> None:
        # A lock made at import would be shared with forked children, and would block all of gevent.
        self._lock = guarded(threading.Lock())
        self.releases: list[_Release] = []
        self._has_thread = False

    def add(self, release: _Release) -> None:
        with self._lock:
            self.releases.append(release)
            try:
                if not self._has_thread:
                    threads.start(self.keep_trying, "sagadsl-release")
                    self._has_thread = True
            except RuntimeError as error:  # It waits for the next release, a recovery or the process's end.
                pass_on(error)

    def keep_trying(self) -> None:
        while True:
            for release in list(self.releases):
                with suppress(Exception):  # One that fails must not hold up those behind it.
                    release.attempt()
            with self._lock:
                self.releases = [release for release in self.releases if not release.done]
                if not self.releases:
                    self._has_thread = False
                    return
            time.sleep(RETRY_PAUSE)


_backlogs: weakref.WeakKeyDictionary[Store, _Backlog] = weakref.WeakKeyDictionary()
