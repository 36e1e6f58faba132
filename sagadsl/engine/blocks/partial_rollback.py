"""Undoing part of a transaction that goes on: a failed step that was caught, or a failed savepoint.

While any such part waits to be undone no step starts, so that a late "cancel whatever exists" cannot hit a
second try. Whichever thread or task next wants to start a step, or to leave a block, does the undoing.
"""

from sagadsl.core import events
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import CompensationPending
from sagadsl.core.history import Call
from sagadsl.core.loop import CompensationResult
from sagadsl.core.rules import completion_failure
from sagadsl.core.undo import Fate, fate_of
from sagadsl.engine.live.owner import GOING
from sagadsl.engine.live.patience import Postponed
from sagadsl.engine.live.runner import Runner


class FailedPart:
    """The calls of a failed step or savepoint, and the error for which they are to be undone."""

    result: CompensationResult | None = None

    def __init__(self, calls: list[Call], error: BaseException, is_savepoint: bool = False) -> None:
        self.calls = calls
        self.error = error
        self.is_savepoint = is_savepoint

    def note_result(self, result: CompensationResult | None) -> None:
        self.result = result


def pending(runner: Runner, trigger: BaseException | None) -> CompensationPending:
    return CompensationPending(
        f"{runner.name} {runner.id!r} is still being undone after hand_off_after, "
        "so a worker carries on. Make sure that one is running.",
        saga_id=runner.id,
        saga_name=runner.name,
        trigger=trigger,
    )


class PartialRollback:
    """The failed parts of one transaction that wait to be undone. All its scopes share this."""

    _undoer: object = None  # stands for whoever is undoing, since only one may at a time

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.waiting: list[FailedPart] = []
        self.failed_calls: set[Call] = set()  # of every part that has ever waited

    def add(self, part: FailedPart) -> None:
        self.waiting.append(part)
        self.failed_calls.update(part.calls)

    def leave_to_the_decision(self) -> None:
        """The transaction is decided, and its outcome covers them."""
        self.waiting.clear()

    def forget(self) -> None:
        """A flow's code is about to run again from its start."""
        self.waiting.clear()
        self.failed_calls.clear()

    def drop_settled_parts(self) -> None:
        self.waiting = [part for part in self.waiting if any(call.stands for call in part.calls)]

    def _pivot_in_flight(self) -> bool:
        return any(call in self._runner.active for call in self._runner.history.pivots)

    def needs_loop(self, on_loop: bool) -> bool:
        """Whether blocking code cannot do the undoing: it cannot await, nor wait for the loop it blocks."""
        with self._runner.lock:
            if on_loop and (self._undoer is not None or self._pivot_in_flight()):
                return True
            calls = (call for part in self.waiting for call in part.calls if fate_of(call) is Fate.COMPENSATE)
            return any(
                call.definition.compensation and call.definition.compensation.is_async for call in calls
            )

    async def run(self, runtime: Runtime) -> None:
        runner, me = self._runner, object()

        def take_turn() -> bool:
            # A pivot in flight may yet be rejected, and only then may anything be undone.
            if self._undoer is None and not self._pivot_in_flight():
                self._undoer = me
            return self._undoer is me

        try:
            await runner.until(runtime, take_turn)
            while (parts := self.waiting[:]) and runner.phase is GOING:
                await self._undo(runtime, parts)
                await runner.commit(runtime)
                await runner.reporter.report(runtime, runner.observer)
                with runner.lock:
                    del self.waiting[: len(parts)]
        finally:
            with runner.lock:
                if self._undoer is me:
                    self._undoer = None
                    runner.notify()

    async def _undo(self, runtime: Runtime, parts: list[FailedPart]) -> None:
        runner, trigger = self._runner, parts[-1].error
        reasons: dict[Call, str] = {}
        for part in parts:
            reasons = dict.fromkeys(part.calls, runner.describe(part.error)) | reasons
        calls = sorted(reasons, key=lambda call: call.index)
        if runner.history.past_pivot:
            self._refuse(parts, calls)
            return
        runner.patience.start_clock()
        try:
            result = await runner.undo(runtime, calls, reasons)
        except Postponed:
            if not runner.patience.is_a_callers:  # The next recovery goes on with it.
                raise
            runner.stop(pending(runner, trigger))
            return
        for part in parts:
            part.note_result(result)
        if exhausted := runner.error_if_given_up(trigger):
            runner.stop(exhausted)
        else:
            runner.patience.stop_clock()

    def _refuse(self, parts: list[FailedPart], calls: list[Call]) -> None:
        """Nothing is undone past a pivot. A failed step is put in doubt, and a savepoint fails it all."""
        runner = self._runner
        for part in parts:
            has_effects = any(call.stands or call.settled == events.IN_DOUBT for call in part.calls)
            if part.is_savepoint and has_effects:
                runner.stop(completion_failure(runner.history, runner.id, runner.name, part.error))
                return
        for call in calls:
            if call.stands:
                runner.doubt(call)
