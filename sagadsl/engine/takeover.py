"""Finishing one transaction that has no owner."""

import time
from collections.abc import Callable

from sagadsl.core import events
from sagadsl.core.errors import OwnershipLost
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import Status
from sagadsl.engine.block import Block
from sagadsl.engine.ending import finish
from sagadsl.engine.execution import Execution, Postponed
from sagadsl.engine.release import let_go
from sagadsl.engine.resume import PAUSE_EXPIRED
from sagadsl.store.base import Stored
from sagadsl.telemetry import Observer

CRASHED = "its process died or let go of it"
SHORT_WAITS = 0.25  # seconds of backoff that are cheaper to sit out than to leave in the store


class Takeover(Execution):
    stopping: Callable[[], bool]
    endless = False  # whether the wait it was postponed for belongs to a budget without end
    _sit_out_until = 0.0

    def checkpoint(self, call: Call, direction: Direction) -> None:
        if self.stopping():
            raise self.postponed(0)
        super().checkpoint(call, direction)

    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        own = direction is FORWARD and self.history.status is Status.RUNNING
        self.endless = (call.definition.max_attempts if own else self.budget(call, direction)[0]) is None
        await super().wait(runtime, call, direction, seconds)

    async def back_off(self, runtime: Runtime, block: Block | None, seconds: float) -> None:
        self._sit_out_until = self._sit_out_until or time.monotonic() + SHORT_WAITS
        if time.monotonic() + seconds > self._sit_out_until:
            raise self.postponed(seconds)
        await runtime.sleep(seconds)

    def _can_resume(self, stored: Stored, now: float) -> bool:
        """Whether a crashed `run()` may go forward: nothing has failed or been undone, and keys are fresh."""
        script, calls = self.script, self.history.calls
        if script is None or script.resume_within is None or not calls:
            return False
        last = calls[-1]
        if [call.definition for call in calls] != list(script.script)[: len(calls)]:
            return False
        if any(
            call.settled or call.attempts[COMPENSATE] or (call is not last and call.effect is not DONE)
            for call in calls
        ):
            return False
        limit = last.definition.max_attempts
        retries_left = last.ending == events.FAILED and (limit is None or last.attempts[FORWARD] < limit)
        if not (last.effect is DONE or last.ending in (None, events.WITHDRAWN) or retries_left):
            return False
        if timeout := self.history.opening.get("timeout"):
            self.root.limit(script.policy, stored.header.created + timeout - now)
        first_attempt = next(event.at for event in stored.events if event.step == last.index)
        return now - first_attempt <= script.resume_within and not self.root.overdue()

    async def run(self, runtime: Runtime, stored: Stored, now: float) -> Status | None:
        """Return the status that it was brought to, or None if a rival claimed it first."""
        history, root = self.history, self.root
        crashed = history.status is Status.RUNNING
        resumed = crashed and not history.pivot_returned and self._can_resume(stored, now)
        if history.status is Status.PAUSED:
            self.decide(PAUSE_EXPIRED)
        elif crashed and not resumed:
            self.decide(CRASHED)
        if not resumed:
            root.deadline = None
        root.is_async = root.closed = True
        try:
            await self.commit(runtime, False)
        except OwnershipLost:
            return None
        except BaseException as error:
            await let_go(runtime, self, error)
            raise
        original = history.opening.get("trace")
        self.observer = Observer(self.settings.telemetry, self.name, self.id, original, new_trace=True)
        token = self.observer.activate()
        try:
            if resumed:
                await self._go_forward(runtime)
            await finish(runtime, self)
        except Postponed:
            pass
        finally:
            assert self.instances is not None
            self.instances.holder.release()
            self.observer.deactivate(token)
            self.observer.end(self.status, history, self.last_error)
        if self.interrupt is not None:
            raise self.interrupt
        return self.status

    async def _go_forward(self, runtime: Runtime) -> None:
        try:
            error = await self.play(runtime)
            if error is not None and runtime.interrupts(error):
                raise error  # it was this process that was told to stop, not the transaction
        except BaseException as raised:
            await let_go(runtime, self, raised)
            raise
        if error is not None:
            self.root.fail(error)
