"""Telling a person, once for each transaction and cause."""

import itertools
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from weakref import WeakSet

from sagadsl.core import attention
from sagadsl.core.attention import DOUBTS, Alert
from sagadsl.core.concurrency import signals, threads
from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, capture, is_awaitable
from sagadsl.core.context import inside
from sagadsl.core.errors import StoreUnavailable, Unloadable
from sagadsl.core.events import MESSAGE_UNUSED, WOKE, Direction
from sagadsl.core.history import Call, History
from sagadsl.core.quoting import without_quotations
from sagadsl.core.status import UNDECIDED, Status
from sagadsl.engine import frameworks
from sagadsl.engine.configuration.settings import Settings
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal
from sagadsl.store.records import Cause, Header
from sagadsl.system import shell_word
from sagadsl.telemetry import Observer, log

DOUBT_ADVICE = (
    "The step may have taken effect, and was not undone. Check it; in a store, close the doubt with "
    "`sagadsl resolve`. To avoid this, list the errors that mean nothing happened in @step(rejects=...), or "
    "write a compensation with tolerant=True that finds its own effect by current().step_key."
)
_LEFT_OVERS_ADVICE = (
    "The step may have taken effect, and was not undone, since its compensation would read what an earlier "
    "call left on the same instance. Check it; in a store, close the doubt with `sagadsl resolve`. To avoid "
    "this, make an instance for each call, or find the effect by current().step_key."
)
HOOK_PATIENCE = 10.0  # seconds; a hook that takes longer is left behind
CLAIM_HOLD = 60.0  # seconds after which another process sends an alert whose sender may have died
_PAGE = 200
_checked: WeakSet[Store] = WeakSet()


class Reporter:
    """What people must hear about one live transaction: doubts, long struggles and failure."""

    def __init__(
        self, settings: Settings, journal: Journal | None, id: str, name: str, history: History, known: int
    ) -> None:
        """The first `known` of the history's doubts are old news."""
        self._settings = settings
        self._journal = journal
        self._id = id
        self._name = name
        self._history = history
        self._known = known
        self._alerted: set[str] = set()
        self._ending_since: float | None = None  # when its first backoff after the decision began

    async def report(self, runtime: Runtime, observer: Observer) -> None:
        """Log and alert on what has been committed."""
        doubts = self._history.doubts[self._known :]
        self._known += len(doubts)
        for call in doubts:
            advice = _LEFT_OVERS_ADVICE if call.has_left_overs else DOUBT_ADVICE
            fields = {"saga.step.name": call.name, "saga.step.index": call.index, "summary": advice}
            log(logging.WARNING, "saga.step.in_doubt", observer.fields | fields)
        for cause, concerned in attention.alerts_for(self._history, doubts):
            await self._alert(runtime, cause, concerned)
        if "flow" in self._history.opening and self._history.status not in UNDECIDED:
            with suppress(StoreUnavailable):  # The next recovery sends the alert.
                if (unreceived := await runtime.offload(self._first_unreceived)) is not None:
                    await self._alert(runtime, attention.UNRECEIVED, None, _detail(unreceived))

    def _first_unreceived(self) -> Cause | None:
        if self._journal is None:
            return None
        store, uid = self._journal.store, self._journal.uid
        latest_kind = {
            facts.get("message"): kind
            for kind, _, _, facts, _ in self._history.events
            if kind in (WOKE, MESSAGE_UNUSED)
        }
        first_missing = next(number for number in itertools.count(1) if latest_kind.get(number) != WOKE)
        if not store.messages(uid, first_missing - 1):  # This is the usual case, and the cheaper query.
            return None
        causes = store.causes([uid], self._settings.alert_after)
        return next((cause for cause in causes if cause.cause == attention.UNRECEIVED), None)

    async def before_backoff(
        self, runtime: Runtime, observer: Observer, call: Call, direction: Direction
    ) -> None:
        await self.report(runtime, observer)
        ending_for = None
        if self._history.status is not Status.RUNNING:
            self._ending_since = self._ending_since or time.monotonic()
            ending_for = time.monotonic() - self._ending_since
        limits = self._settings.alert_after_attempts, self._settings.alert_after
        for cause in attention.alerts_before_backoff(call, direction, ending_for, *limits):
            await self._alert(runtime, cause, call)

    async def _alert(self, runtime: Runtime, cause: str, call: Call | None, detail: str = "") -> None:
        journal = self._journal
        # Only the store knows whether an earlier doubt has been closed, which makes this one news.
        if cause in self._alerted and not (journal and cause == attention.IN_DOUBT):
            return
        self._alerted.add(cause)
        saga, store, uid = (journal.saga, journal.store, journal.uid) if journal else (self._name, None, "")
        detail = _which_call(self._history, call) if call else detail
        alert = Alert(self._id, saga, self._history.status, cause, call.name if call else None, detail)
        await announce(runtime, self._settings, store, uid, alert)


async def announce(runtime: Runtime, settings: Settings, store: Store | None, uid: str, alert: Alert) -> None:
    """Send an alert, unless another process has claimed it in the store."""
    # If the store cannot say whether this was sent already, twice is better than never.
    with suppress(StoreUnavailable):
        if store is not None and not await runtime.offload(store.claim_alert, uid, alert.cause, CLAIM_HOLD):
            return
    await _send(runtime, settings, alert)
    if store is not None:
        with suppress(StoreUnavailable):
            await runtime.offload(store.alert_sent, uid, alert.cause)


async def _send(runtime: Runtime, settings: Settings, alert: Alert) -> None:
    if not settings.error_messages:
        alert = replace(alert, detail=without_quotations(alert.detail))
    fields = {"saga.name": alert.saga, "saga.id": alert.id, "cause": alert.cause}
    log(logging.ERROR, "saga.alert", fields | {"summary": alert.message})
    if settings.on_alert is None:
        return
    token = inside.set(None)  # The hook is no part of the transaction.
    try:
        error = await _call_hook(runtime, partial(settings.on_alert, alert))
    finally:
        inside.reset(token)
    if error is not None:
        log(logging.ERROR, "saga.alert.hook_failed", fields | settings.telemetry.error_fields(error))


async def _call_hook(runtime: Runtime, hook: Callable[[], object]) -> BaseException | None:
    """In a thread of its own, a hook can neither hang a rollback nor pass its sys.exit() off as a signal."""
    outcome: ValueOrError = None, TimeoutError(f"on_alert took more than {HOOK_PATIENCE:g} s.")
    ended = Latch()

    def call() -> None:
        nonlocal outcome
        outcome = capture(frameworks.on_our_thread(hook))
        ended.open()

    try:
        threads.start(partial(copy_context().run, call), "sagadsl-alert")
    except RuntimeError as refusal:  # No thread can be started, as at the interpreter's exit.
        signals.pass_on(refusal)
        call()
    await runtime.wait(ended, HOOK_PATIENCE)
    value, error = outcome
    if is_awaitable(value):
        _, error = await runtime.call(lambda: value, HOOK_PATIENCE)
        if error is not None and runtime.interrupts(error) and not isinstance(error, SystemExit):
            raise error
    return error


async def announce_missed(runtime: Runtime, settings: Settings, store: Store) -> None:
    """Alert on what is overdue, and on what a process recorded but did not live to tell."""
    while page := await runtime.offload(store.unannounced, settings.alert_after, _PAGE):
        for header, cause in page:
            if alert := await runtime.offload(_claim, store, header, cause):
                await _send(runtime, settings, alert)
                await runtime.offload(store.alert_sent, header.uid, alert.cause)


def _detail(cause: Cause) -> str:
    if cause.cause == attention.UNRECEIVED:
        return f"It is #{cause.step}, {cause.detail!r}. In a store, `sagadsl show` lists any others."
    return cause.detail


def _which_call(history: History, call: Call) -> str:
    """A sentence that tells a call from others of its step, if there are any."""
    is_repeated = sum(other.name == call.name for other in history.calls) > 1
    return f"It is {call.name}#{call.index}." if is_repeated else ""


def _claim(store: Store, header: Header, cause: Cause) -> Alert | None:
    """Return the alert for this cause, if this process has won the right to send it."""
    step, detail = (cause.detail, "") if cause.cause in DOUBTS else (None, _detail(cause))
    if cause.cause in (attention.FAILED, *DOUBTS) and (stored := store.load(header.id)):
        with suppress(Unloadable, IndexError):
            history = stored.outline()
            stuck = history.stuck[0] if history.stuck else None
            call = history.calls[cause.step] if cause.cause in DOUBTS else stuck
            if call is not None:
                step, detail = call.name, _which_call(history, call)
    claimed = store.claim_alert(header.uid, cause.cause, CLAIM_HOLD)
    return Alert(header.id, header.saga, header.status, cause.cause, step, detail) if claimed else None


def first_use(store: Store) -> bool:
    """Whether this process has not asked about this store before."""
    if store in _checked:
        return False
    _checked.add(store)
    return True


def mention_waiting_work(store: Store) -> None:
    with suppress(StoreUnavailable):  # The transaction's first write reports an outage.
        if count := store.waiting():
            summary = (
                f"{count} unfinished transaction(s) wait for recovery. Unless a worker is running, "
                f"run: sagadsl recover --app YOUR_MODULE --store {shell_word(store.name)}"
            )
            log(logging.WARNING, "saga.recovery.needed", {"summary": summary})
