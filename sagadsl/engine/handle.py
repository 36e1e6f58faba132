"""The view of a transaction that some other thread or process is working on."""

import math
import time
from typing import Any, Generic, TypeVar

from sagadsl.core.attention import HELD, UNLOADABLE
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import Cancelled, RecordedError, StillRunning, UnknownTransaction
from sagadsl.core.events import COMPENSATE
from sagadsl.core.history import DONE, History
from sagadsl.core.loop import exhausted_error
from sagadsl.core.rules import completion_failure
from sagadsl.core.runtime import Runtime, ValueOrError, drive, unwrap
from sagadsl.core.status import COMPLETED, OVER, Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine.settings import Settings
from sagadsl.store.base import Store
from sagadsl.store.records import Header
from sagadsl.values import codec, errors

R_co = TypeVar("R_co", covariant=True)
FIRST_PAUSE, LONGEST_PAUSE = 0.002, 0.1  # seconds between looks at the store
WHY_QUEUED = "Is a worker running that has its code? If it has a lock=, is that free?"


def require_header(store: Store, id: str) -> Header:
    header = store.header(id)
    if header is None:
        raise UnknownTransaction(f"There is no transaction {id!r} in {store.name}. It may have been pruned.")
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
        while (header := await runtime.offload(require_header, self._store, self.id)).status not in OVER:
            if has_given_up:
                raise await runtime.offload(self._still_running, header)
            left = deadline - time.monotonic()
            skipped = await self._settings.waiting.pass_time(
                runtime, self._store, math.inf if left > 0 else 0
            )
            has_given_up = left <= 0 or skipped == math.inf
            if skipped is None and not has_given_up:
                await runtime.sleep(min(pause, left))
                pause = min(pause * 2, LONGEST_PAUSE)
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


def recorded_results(history: History) -> list[list[str]]:
    """The name and the stored result of each call that returned, in order."""
    returned = [call for call in history.calls if call.effect is DONE and call.result is not None]
    return [[call.name, call.result] for call in returned]


def results_of(history: History) -> dict[str, Any]:
    return {name: codec.decode(text) for name, text in recorded_results(history)}


def outcome_of(id: str, history: History) -> ValueOrError:
    """The result of a transaction that is over, or the error that `run()` would have raised."""
    if history.status is COMPLETED:
        if history.opening.get("flow"):
            return codec.decode(history.outcome or "null"), None
        return results_of(history), None
    name, trigger = str(history.opening.get("name")), _trigger(id, history)
    if history.status is Status.COMPENSATED:
        return None, trigger
    if history.stuck is None or history.stuck[1] is not COMPENSATE:
        if history.status is Status.RESOLVED and not (history.stuck or history.past_pivot):
            return None, Cancelled(f"An operator has closed transaction {id!r}.", saga_id=id)
        return None, completion_failure(history, id, name, trigger)
    call = history.stuck[0]
    cause = RecordedError(call.error or "")
    return None, exhausted_error(id, name, call.name, call.spent(COMPENSATE), cause, trigger)


def _trigger(id: str, history: History) -> Exception:
    if history.undo_request is not None:
        return Cancelled.on_request(id, history.undo_request.get("reason"))
    if history.outcome is not None and history.has_failed:
        return errors.decode(history.outcome)
    return RecordedError(history.trigger or "")
