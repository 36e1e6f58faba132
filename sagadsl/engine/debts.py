"""Undoing part of a transaction that goes on: a failed step that was caught, or a failed savepoint."""

import time
from dataclasses import dataclass

from sagadsl.core import events
from sagadsl.core.errors import CompensationPending
from sagadsl.core.history import Call
from sagadsl.core.loop import CompensationResult
from sagadsl.core.runtime import Runtime
from sagadsl.engine.execution import Execution, Postponed
from sagadsl.engine.reporting import report


@dataclass(eq=False)
class Debt:
    calls: list[Call]
    error: BaseException
    of_savepoint: bool = False
    result: CompensationResult | None = None


def pending(execution: Execution) -> CompensationPending:
    return CompensationPending(
        f"{execution.name} {execution.id!r} is still being undone after hand_off_after, "
        "so a worker carries on. Make sure that one is running.",
        saga_id=execution.id,
        saga_name=execution.name,
        trigger=execution.trigger,
    )


class Debts:
    """While anything is owed no step starts, so a late "cancel whatever exists" cannot hit a second try."""

    _paying = False

    def __init__(self, execution: Execution) -> None:
        self._execution = execution
        self.owed: list[Debt] = []

    def _pivot_in_flight(self) -> bool:
        return any(call.index in self._execution.flights for call in self._execution.history.pivots)

    def need_loop(self, on_loop: bool) -> bool:
        """Whether blocking code cannot pay: it cannot await, nor wait for the loop that it blocks."""
        with self._execution.lock:
            if on_loop and (self._paying or self._pivot_in_flight()):
                return True
            calls = (call for debt in self.owed for call in debt.calls if call.stands)
            handlers = ((call, call.definition.compensation) for call in calls)
            return any(
                h and h.is_async and (h.tolerant or call.ending == events.RETURNED) for call, h in handlers
            )

    async def pay(self, runtime: Runtime) -> None:
        execution = self._execution
        mine = False

        def take_turn() -> bool:
            nonlocal mine
            # A pivot in flight may yet be rejected, and only then may anything be undone.
            if not self._paying and not self._pivot_in_flight():
                self._paying = mine = True
            return mine

        try:
            await execution.until(runtime, take_turn)
            while (debts := self.owed[:]) and execution.fatal is None and execution.halt is None:
                await self._pay(runtime, debts)
                with execution.lock:
                    del self.owed[: len(debts)]
        finally:
            with execution.lock:
                self._paying = self._paying and not mine
                execution.notify()

    async def _pay(self, runtime: Runtime, debts: list[Debt]) -> None:
        execution = self._execution
        calls: dict[int, Call] = {}
        for debt in debts:
            reason = execution.describe(debt.error)
            for call in debt.calls:
                calls[call.index], call.reason = call, call.reason or reason
        ordered = [calls[index] for index in sorted(calls)]
        if execution.history.past_pivot:
            self._refuse(debts, ordered)
        else:
            await self._undo(runtime, debts, ordered)
        await execution.commit(runtime, False)
        await report(runtime, execution)

    def _refuse(self, debts: list[Debt], calls: list[Call]) -> None:
        execution = self._execution
        for debt in debts:
            has_effects = any(call.stands or call.settled == events.IN_DOUBT for call in debt.calls)
            if debt.of_savepoint and has_effects:
                execution.trigger = debt.error
                execution.fatal = execution.completion_failure(debt.error)
                return
        for call in calls:
            if call.stands:
                execution.doubt(call)

    async def _undo(self, runtime: Runtime, debts: list[Debt], calls: list[Call]) -> None:
        execution = self._execution
        execution.trigger = debts[-1].error
        execution.start_hand_off_clock()
        try:
            await execution.undo(runtime, calls)
        except Postponed:
            execution.fatal, execution.hand_off_at = pending(execution), time.monotonic()
            return
        for debt in debts:
            debt.result = execution.compensation
        if exhausted := execution.verdict():
            execution.fatal = exhausted
        else:
            execution.trigger = execution.compensation = execution.hand_off_at = None
