"""Telling a person, once for each transaction and cause."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from weakref import WeakSet

from sagadsl.core.context import inside
from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import Status
from sagadsl.engine.settings import Settings
from sagadsl.store.base import DOUBTS, Store
from sagadsl.telemetry import log

_MESSAGES = {
    "failed": "It has given up and waits for an operator.",
    "in_doubt": "A step may or may not have taken effect, and was not undone.",
    "late_outcome": "A step ended after another process had taken over, so its effect may stand.",
    "unloadable": "Recovery cannot load it.",
    "overdue": "It has been without an owner, or on its way to an end, for longer than alert_after.",
    "retrying": "More than alert_after_attempts attempts have failed, and it is still trying.",
}
_PAGE = 200
_checked: WeakSet[Store] = WeakSet()


@dataclass(frozen=True)
class Alert:
    id: str
    saga: str
    status: Status
    cause: str  # failed, in_doubt, late_outcome, unloadable, overdue or retrying
    step: str | None = None
    detail: str = ""

    @property
    def message(self) -> str:
        where = f", step {self.step}" if self.step else ""
        return (
            f"{self.saga} {self.id!r} ({self.status}{where}): {_MESSAGES[self.cause]} {self.detail}".rstrip()
        )

    def __str__(self) -> str:
        return self.message


async def announce(runtime: Runtime, settings: Settings, store: Store | None, uid: str, alert: Alert) -> None:
    # If the store cannot say whether this was sent already, twice is better than never.
    with suppress(StoreUnavailable):
        if store is not None and not await runtime.offload(store.claim_alert, uid, alert.cause):
            return
    await _send(runtime, settings, alert)


async def _send(runtime: Runtime, settings: Settings, alert: Alert) -> None:
    fields = {"saga.name": alert.saga, "saga.id": alert.id, "cause": alert.cause}
    log(logging.ERROR, "saga.alert", fields | {"summary": alert.message})
    if settings.on_alert is None:
        return
    token = inside.set(None)  # the hook is no part of the transaction
    try:
        _, error = await runtime.call(partial(settings.on_alert, alert), threaded=True)
    finally:
        inside.reset(token)
    if error is not None:
        if runtime.interrupts(error):
            raise error
        log(logging.ERROR, "saga.alert.hook_failed", fields | settings.telemetry.error_fields(error))


async def announce_missed(runtime: Runtime, settings: Settings, store: Store) -> None:
    """Alert on what is overdue, and on what a process recorded but did not live to tell."""
    while page := await runtime.offload(store.unannounced, settings.alert_after, _PAGE):
        for header, cause in page:
            step, detail = (cause.detail, "") if cause.cause in DOUBTS else (None, cause.detail)
            if await runtime.offload(store.claim_alert, header.uid, cause.cause):
                await _send(
                    runtime, settings, Alert(header.id, header.saga, header.status, cause.cause, step, detail)
                )


def first_use(store: Store) -> bool:
    if store in _checked:
        return False
    _checked.add(store)
    return True


def mention_waiting_work(store: Store) -> None:
    with suppress(StoreUnavailable):  # the transaction's first write reports that
        if count := store.waiting():
            summary = (
                f"{count} unfinished transaction(s) wait for recovery. Unless a worker is running, "
                f"run: sagadsl recover --app YOUR_MODULE --store {store.name}"
            )
            log(logging.WARNING, "saga.recovery.needed", {"summary": summary})
