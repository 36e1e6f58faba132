"""Carrying a paused transaction on, in any process."""

import time
from typing import Any

from sagadsl.core import events
from sagadsl.core.definitions import Policy
from sagadsl.core.errors import NotPaused, OwnershipLost, UsageError
from sagadsl.core.options import Duration, label, seconds
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import Status
from sagadsl.engine import frameworks
from sagadsl.engine.block import Block
from sagadsl.engine.execution import Execution
from sagadsl.engine.opening import Opening
from sagadsl.engine.release import let_go
from sagadsl.engine.reporting import report
from sagadsl.engine.restore import restore
from sagadsl.store.base import Header, Store
from sagadsl.telemetry import Observer

POLL = 0.02
PAUSE_EXPIRED = "the pause timed out"


class Resuming(Opening):
    """Always a transaction of its own, never a savepoint of one that happens to be open."""

    def __init__(self, id: object, pause: str | None, wait: Duration, **options: Any) -> None:
        super().__init__(None, independent=True, **options)
        self._pause = None if pause is None else label(pause, "A pause's name")
        self._resumed_id = label(id, "A transaction's id")
        self._wait = seconds(wait, "wait", zero=True)

    async def begin(self, runtime: Runtime, outer: Block | None) -> Block:
        frameworks.refuse_open_database_transaction("saga.resume()")
        store = self.settings.open_store(self.store)
        deadline = time.monotonic() + self._wait
        while True:
            header = await runtime.offload(store.header, self._resumed_id)
            if header is not None and header.status is Status.PAUSED:
                execution = await self._claim(runtime, store, header)
                if execution is not None:
                    return execution.root
                deadline = 0  # a rival has won this pause, and a later pause is not ours to take
                header = await runtime.offload(store.header, self._resumed_id)
            status = header and header.status
            if status not in (None, Status.RUNNING) or time.monotonic() >= deadline:
                raise self._refusal(f"it is {status}" if status else "the store does not hold it", status)
            await runtime.sleep(POLL)

    def _refusal(self, why: str, status: Status | None) -> NotPaused:
        return NotPaused(
            f"Transaction {self._resumed_id!r} cannot be resumed: {why}. "
            "For a repeated or late webhook, go by this error's .status.",
            saga_id=self._resumed_id,
            status=status,
        )

    async def _claim(self, runtime: Runtime, store: Store, header: Header) -> Execution | None:
        stored = await runtime.offload(store.load, header.id)
        if stored is None or stored.header.token != header.token:
            return None
        execution = restore(Execution, self.settings, store, stored, resuming=True)
        history, saga = execution.history, execution.root.saga
        if history.pause != self._pause:
            why = f"it waits for pause={history.pause!r}, not pause={self._pause!r}"
            raise self._refusal(why, Status.PAUSED)
        handlers = [handler for call in history.calls if call.stands for handler in call.definition.handlers]
        if runtime.blocks and any(handler.is_async for handler in handlers):
            raise UsageError(
                f"Transaction {header.id!r} has async compensations or confirms. Use `async with`."
            )
        assert execution.journal is not None and header.due is not None
        expired = await runtime.offload(store.now) >= header.due
        if expired:  # decided here, so that the caller's answer does not depend on a worker's pace
            execution.journal.due_in = 0
            execution.decide(PAUSE_EXPIRED)
        else:
            signature = {"actor": self.actor} if self.actor else {}
            execution.record(events.STATUS, data={"to": Status.RUNNING} | signature)
        try:
            await execution.commit(runtime, True)
        except OwnershipLost:
            return None
        except BaseException as error:
            await let_go(runtime, execution, error)
            raise
        execution.observer = Observer(
            self.settings.telemetry, execution.name, header.id, history.opening.get("trace")
        )
        if expired:
            execution.observer.end(execution.status, history, None)
            await report(runtime, execution)
            return None
        self.policy = saga.policy if saga else Policy.load(history.opening.get("policy"))
        execution.hand_off_after = saga.hand_off_after if saga else history.opening.get("hand_off_after")
        return execution
