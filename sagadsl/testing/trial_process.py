"""A simulated process that suffers the mishaps of one case."""

import asyncio
import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.trace import NoOpTracerProvider

from sagadsl.core import events
from sagadsl.core.concurrency.runtime import Awaiting, Committable, ValueOrError
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import COMPENSATE, FORWARD
from sagadsl.core.status import Status
from sagadsl.engine.blocks.scope import open_scope, scope_of
from sagadsl.engine.configuration import settings
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.store.records import Delivery, Envelope, Write, from_lines
from sagadsl.testing.cases import Mishap
from sagadsl.testing.faults import (
    Fault,
    InjectedFailure,
    InjectedRejection,
    Intercepted,
    Proceed,
    Process,
)
from sagadsl.testing.mortal_worker import MortalWorker
from sagadsl.testing.tracking import ENDLESS, Experiment, Tracker
from sagadsl.values import objects

T = TypeVar("T")


def _lost_reply(step: StepDefinition) -> Exception:
    """An error that can come after the effect. If the step takes one such for a rejection, it is that one."""
    errors = [
        cls(f"{step.name} is failed by a test.")
        for cls in (InjectedFailure, TimeoutError, ConnectionResetError)
    ]
    return next(filter(step.is_rejection, errors), errors[0])


class _Rekeyed(Attempt):
    """An attempt whose `key` and `step_key` are the same, for an experiment."""

    def __init__(self, attempt: Attempt, key: str) -> None:
        self._real, self._only_key = attempt, key

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    key = step_key = property(lambda self: self._only_key)


class _OnTheLoop(Awaiting):
    """A trial's store never waits for the disk, so sending its work to a thread would only add time."""

    async def commit(self, journal: Committable) -> None:
        journal.commit()
        await asyncio.sleep(0)  # Other tasks get to run, as during a real commit.

    async def offload(self, function: Callable[..., T], *args: Any) -> T:
        return function(*args)


class _Awaiting(Intercepted, _OnTheLoop):
    pass


class TrialProcess(Process):
    _dies_between = False  # whether it dies before anything follows the step that has just returned
    _dies_waiting = False
    _late: tuple[Attempt, Proceed] | None = None

    def __init__(self, trial: Tracker, travel: MortalWorker, path: Path) -> None:
        quiet = {"tracer_provider": NoOpTracerProvider(), "meter_provider": NoOpMeterProvider()}
        super().__init__(path, replace(settings.active(), on_alert=None, waiting=travel, **quiet))  # type: ignore[arg-type]
        self._trial = trial
        travel.share_clock(self.store)
        self.really_send = self.store.send
        self.store.send = self._send  # type: ignore[method-assign]

    def _send(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        answer = self.really_send(envelope)
        if envelope.id == self._trial.id and not isinstance(inside.get(), Attempt):
            self._trial.messages.append(envelope)
        return answer

    def runtimes(self) -> dict[str, Any]:
        return super().runtimes() | {"awaiting": _Awaiting(self)}

    def fault_at_write(self, writes: Sequence[Write], flush: bool) -> Fault | None:
        for write in writes:
            if self._trial.note_write(write) and self._dies_waiting:
                return Fault.DIE_AFTER
        if not self._dies_between:
            return None
        only_the_result = list(from_lines(0, writes[0].text, 0))[-1].kind == events.RETURNED
        return Fault.DIE_AFTER if only_the_result else Fault.DIE_BEFORE

    def around_commit(self) -> None:
        super().around_commit()
        if isinstance(block := open_scope(), FlowScope):
            self._trial.note_flow(block)

    def fault_at_attempt(self, attempt: Attempt) -> Fault | None:
        trial = self._trial
        spot = trial.spot(attempt)
        if not spot[0]:  # The transaction under test has not begun.
            return Fault.DIE_BEFORE if attempt.attempt > ENDLESS else None
        mishap = trial.case.mishaps.get(spot)
        number = trial.note_attempt(spot)
        if number > ENDLESS:
            return Fault.DIE_BEFORE
        if mishap is None:
            return None
        if number == 1:
            return mishap.fault
        # Refusing a step's retries leaves its outcome unknown, whatever its budget.
        return Fault.REJECT if spot[1] is FORWARD and mishap.lasts else None

    async def attempt(self, attempt: Attempt, proceed: Proceed) -> ValueOrError:
        trial = self._trial
        spot = trial.spot(attempt)
        mishap = None if trial.attempts[spot] else trial.case.mishaps.get(spot)
        block = scope_of(attempt._made_in)
        outcome = await super().attempt(attempt, proceed)
        if mishap is Mishap.FAIL_AFTER and not self.dead:
            outcome = None, _lost_reply(attempt.call.definition)
        elif mishap is Mishap.TIME_OUT and not self.dead:
            outcome = None, TimeoutError(f"{attempt.step} is failed by a test.")
        elif mishap is Mishap.LATE:
            self._late = attempt, proceed
        elif mishap is Mishap.DIE_BETWEEN:
            self._dies_between = True
        elif mishap is Mishap.DIE_WAITING:
            self._dies_waiting = True
        elif mishap is Mishap.FAIL_LATER and block is not None and block.in_flow:
            block.runner.stop(InjectedRejection("The transaction is failed by a test."))
        elif mishap is Mishap.FAIL_LATER and block is not None:
            block.root.fail(InjectedFailure("The transaction is failed by a test."))
        elif mishap is Mishap.REPEAT and outcome[1] is None:
            # The step is repeated here, since its retry_on= may not cover an injected error.
            again = copy.copy(attempt)
            again.attempt += 1
            outcome = await self.perform(again, proceed)
            if outcome[1] is not None:
                outcome = None, InjectedFailure("The step failed when it was repeated.")
        elif (
            self._late and self._late[0].call is attempt.call and spot[1] is COMPENSATE and outcome[1] is None
        ):
            late, self._late = self._late, None
            await self.perform(*late)
        return outcome

    async def perform(self, attempt: Attempt, proceed: Proceed) -> ValueOrError:
        trial, shown = self._trial, attempt
        spot = trial.spot(attempt)
        if spot[0] and spot[0] == trial.experiment_on and spot[1] is not FORWARD:
            if trial.experiment is Experiment.NO_UNDO:
                return None, None
            own = trial.experiment is Experiment.STEP_KEY_IS_KEY
            shown = _Rekeyed(attempt, attempt.key if own else attempt.step_key)
        if spot[0] and spot[1] is COMPENSATE:
            trial.note_undo(spot[0], attempt.call.instance)
            if trial.experiment is Experiment.OLD_ATTRIBUTES:
                for name, value in trial.overwritten.get(spot[0], {}).items():
                    objects.set_attribute(attempt.call.instance, name, value)
        token = inside.set(shown)
        trial.in_progress.append(attempt)
        try:
            value, error = await proceed()
        finally:
            trial.in_progress.remove(attempt)
            inside.reset(token)
        trial.note_run(spot, attempt.call, error)
        return value, error
