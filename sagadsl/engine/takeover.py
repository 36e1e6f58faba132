"""Finishing one transaction that has no owner. From the claim on, that is the ending of any block."""

from collections.abc import Callable

from sagadsl.core import script
from sagadsl.core.definitions import NO_POLICY
from sagadsl.core.errors import OwnershipLost
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import Status
from sagadsl.engine.ending import finish
from sagadsl.engine.hand_off import hand_off, hand_off_later
from sagadsl.engine.loading import load
from sagadsl.engine.patience import Postponed, RecoveryPatience
from sagadsl.engine.settings import Settings
from sagadsl.store.base import Store
from sagadsl.store.records import Stored

CRASHED = "its process died or let go of it"
PAUSE_EXPIRED = "the pause timed out"


class Takeover:
    def __init__(
        self, settings: Settings, store: Store, stored: Stored, now: float, is_stopping: Callable[[], bool]
    ) -> None:
        """This loads the transaction, or raises Unloadable. `now` is by the store's clock."""
        self.id = stored.header.id
        self.patience = RecoveryPatience(is_stopping)
        self._root = load(settings, store, stored, self.patience, resuming=False)
        self._runner = runner = self._root.runner
        self.may_kill_its_process = runner.history.killed_its_rescuer
        self._root.set_up_for_recovery(NO_POLICY, None)
        if runner.history.status is Status.PAUSED:
            runner.decide(PAUSE_EXPIRED)
        elif runner.history.status is Status.RUNNING:
            self._decide_after_a_crash(stored, now)

    def _decide_after_a_crash(self, stored: Stored, now: float) -> None:
        """A `run()` that may go forward is left undecided."""
        runner, history, saga = self._runner, self._runner.history, self._runner.script
        if saga is None or saga.resume_within is None or history.pivot_returned:
            runner.decide(CRASHED)
            return
        last = len(history.calls) - 1
        first_attempt = next((event.at for event in stored.events if event.step == last), now)
        timeout = history.opening.get("timeout")
        time_left = None if timeout is None else stored.header.created + timeout - now
        why_not = script.why_not_resume(saga, history, now - first_attempt)
        if why_not is None and time_left is not None and time_left <= 0:
            why_not = "its timeout has passed"
        if why_not is None:
            self._root.set_up_for_recovery(saga.policy, time_left)
        else:
            runner.decide(f"{CRASHED}, and {why_not}")

    async def run(self, runtime: Runtime) -> Status | None:
        """Return the status that it was brought to, or None if a rival claimed it first."""
        runner = self._runner
        try:
            if not await self._claim(runtime):
                return None
            await self._carry_on(runtime)
        except Postponed:
            pass
        finally:
            if not runner.is_settled:  # A signal handler has raised between two of the steps above.
                hand_off_later(runner)
            runner.close()
        return runner.status

    async def _claim(self, runtime: Runtime) -> bool:
        try:
            await self._runner.commit(runtime)
        except OwnershipLost:
            return False
        except BaseException as cause:
            await hand_off(runtime, self._runner, cause)
            raise
        return True

    async def _carry_on(self, runtime: Runtime) -> None:
        runner = self._runner
        runner.observe_anew(new_trace=True)
        token = runner.observer.activate()
        try:
            if runner.history.status is Status.RUNNING:
                await self._go_forward(runtime)
            if (interruption := await finish(runtime, self._root)) is not None:
                raise interruption
        finally:
            runner.observer.deactivate(token)
            runner.observer.end(runner.status, runner.history, runner.last_error)

    async def _go_forward(self, runtime: Runtime) -> None:
        try:
            error = await self._runner.play(runtime)
            if error is not None and self._runner.interrupts(runtime, error):
                raise error  # It was this process that was told to stop, not the transaction.
        except BaseException as cause:
            await hand_off(runtime, self._runner, cause)
            raise
        if error is not None:
            self._root.fail(error)
