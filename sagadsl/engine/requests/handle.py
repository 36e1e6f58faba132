"""The view of a transaction that some other thread or process is working on."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Generic, TypeVar

from sagadsl.core.attention import HELD, UNLOADABLE
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, drive, unwrap
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import StillRunning, UnknownTransaction
from sagadsl.core.status import OVER, Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.live.outcomes import outcome_of
from sagadsl.store.base import Store
from sagadsl.store.records import Header

R_co = TypeVar("R_co", covariant=True)
FIRST_PAUSE, LONGEST_PAUSE = 0.002, 0.1  # seconds between looks at the store
WHY_QUEUED = "Is a worker running that has its code? If it has a lock=, is that free?"
SPARE_LANE_AFTER = 1.0  # seconds
# In a step that a worker or recover() runs, this asks it to take a transaction that has no owner.
spare_lane: ContextVar[Callable[[Store, Header], None] | None] = ContextVar("spare_lane", default=None)


def unknown_transaction(store: Store, id: str) -> UnknownTransaction:
    return UnknownTransaction(f"There is no transaction {id!r} in {store.name}. It may have been pruned.")


def require_header(store: Store, id: str) -> Header:
    header = store.header(id)
    if header is None:
        raise unknown_transaction(store, id)
    return header


class Handle(Generic[R_co]):
    """A submitted transaction. `saga.handle(id)` gets one in any process."""

    def __init__(self, settings: Settings, store: Store, id: str) -> None:
        self.id = id
        self._settings = settings
        self._store = store

    def __repr__(self) -> str:
        return f"<Handle {self.id!r}>"

    @property
    def status(self) -> Status:
        """As the store has it now."""
        return require_header(self._store, self.id).status

    def result(self, timeout: Duration | None = None) -> R_co:
        """Wait for the end. Return the flow's result, or each step's by name, or raise as `run()` would."""
        return unwrap(drive(self._wait(self._settings.blocking, timeout)))  # type: ignore[no-any-return]

    async def result_async(self, timeout: Duration | None = None) -> R_co:
        return unwrap(await self._wait(self._settings.awaiting, timeout))  # type: ignore[no-any-return]

    async def _wait(self, runtime: Runtime, timeout: Duration | None) -> ValueOrError:
        refuse_in_flow("Handle.result()")
        patience = None if timeout is None else seconds(timeout, "timeout", zero=True)
        if (stored := await runtime.offload(self._store.load_if_over, self.id)) is None:
            header = await self._wait_until_over(runtime, patience)
            [stored] = await runtime.offload(self._store.load_many, [header])
        return outcome_of(self.id, stored.replay())

    async def _wait_until_over(self, runtime: Runtime, timeout: float | None) -> Header:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        pause, has_given_up = FIRST_PAUSE, False
        ask_for_a_lane, ask_at = spare_lane.get(), time.monotonic() + SPARE_LANE_AFTER
        while (header := await runtime.offload(require_header, self._store, self.id)).status not in OVER:
            if has_given_up:
                raise await runtime.offload(self._still_running, header)
            left = deadline - time.monotonic()
            skipped = await self._settings.waiting.pass_time(
                runtime, self._store, math.inf if left > 0 else 0
            )
            has_given_up = left <= 0 or skipped == math.inf
            if skipped is None and not has_given_up:
                if ask_for_a_lane and header.due is not None and time.monotonic() > ask_at:
                    ask_for_a_lane(self._store, header)
                    ask_at = time.monotonic() + SPARE_LANE_AFTER
                await runtime.sleep(min(pause, left))
                pause = min(pause * 2, LONGEST_PAUSE)
        await runtime.offload(self._store.wait_for_standby, header.uid, header.version)
        return header

    def _still_running(self, header: Header) -> StillRunning:
        causes = self._store.causes([header.uid], self._settings.alert_after)
        why = next((cause.detail for cause in causes if cause.cause in (UNLOADABLE, HELD)), None)
        if why is None and header.status is Status.QUEUED:
            delay = (header.due or 0) - self._store.now()
            why = f"It is not due for {delay:,.0f} s." if delay >= 1 else WHY_QUEUED
        return still_running(self.id, header.status, why)


def still_running(id: str, status: Status, why: str | None) -> StillRunning:
    return StillRunning(
        f"Transaction {id!r} is still {status}, and its result can be asked for again. {why or ''}".rstrip(),
        saga_id=id,
        status=status,
    )
