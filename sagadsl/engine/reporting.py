"""What people must hear about a transaction in progress: doubts, long struggles and failure."""

from __future__ import annotations

import logging
import time
from typing import TYPE_CHECKING

from sagadsl.core import events
from sagadsl.core.events import Direction
from sagadsl.core.history import Call
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import FAILED, Status
from sagadsl.engine.alerts import Alert, announce
from sagadsl.telemetry import log

if TYPE_CHECKING:
    from sagadsl.engine.execution import Execution

DOUBT_ADVICE = (
    "The step may have taken effect, and was not undone. Check it; in a store, close the doubt with "
    "`sagadsl resolve`. To avoid this, list the errors that mean nothing happened in @step(rejects=...), or "
    "write a compensation with tolerant=True that finds its own effect by current().step_key."
)


async def report(runtime: Runtime, execution: Execution) -> None:
    """Log and alert on what has been committed."""
    doubts, execution.new_doubts = execution.new_doubts, []
    for call in doubts:
        fields = {"saga.step.name": call.name, "saga.step.index": call.index, "summary": DOUBT_ADVICE}
        log(logging.WARNING, "saga.step.in_doubt", execution.observer.fields | fields)
    if doubts:
        await _alert(runtime, execution, events.IN_DOUBT, doubts[0])
    if execution.status in FAILED:
        stuck = execution.history.stuck
        await _alert(runtime, execution, "failed", stuck[0] if stuck else None)


async def report_delay(runtime: Runtime, execution: Execution, call: Call, direction: Direction) -> None:
    """Call this before a backoff."""
    settings = execution.settings
    await report(runtime, execution)
    if call.spent(direction) > settings.alert_after_attempts:
        await _alert(runtime, execution, "retrying", call)
    if execution.history.status is not Status.RUNNING:
        execution.delayed_since = execution.delayed_since or time.monotonic()
        if time.monotonic() - execution.delayed_since > settings.alert_after:
            await _alert(runtime, execution, "overdue", call)


async def _alert(runtime: Runtime, execution: Execution, cause: str, call: Call | None) -> None:
    if cause in execution.alerted:
        return
    execution.alerted.add(cause)
    journal = execution.journal
    saga, store = (journal.saga, journal.store) if journal else (execution.name, None)
    alert = Alert(execution.id, saga, execution.status, cause, call.name if call else None)
    await announce(runtime, execution.settings, store, execution.uid, alert)
