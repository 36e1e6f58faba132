"""Finishing one transaction that has no owner. From the claim on, that is the ending of any block."""

import math
from collections.abc import Callable

from sagadsl.core import retries, script
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.definitions import NO_POLICY, SagaDefinition
from sagadsl.core.errors import Busy, OwnershipLost, RecordedError, Unloadable
from sagadsl.core.events import FORWARD
from sagadsl.core.status import UNDECIDED, Status
from sagadsl.engine.blocks.ending import finish
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.flows import driver
from sagadsl.engine.flows.replay import Past, Suspended, Unfit
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.instances.members import ROOT
from sagadsl.engine.live.hand_off import hand_off, hand_off_later
from sagadsl.engine.live.patience import Postponed, RecoveryPatience
from sagadsl.engine.live.runner import Runner
from sagadsl.engine.recovery.loading import load
from sagadsl.store.base import Store
from sagadsl.store.records import Header, Stored
from sagadsl.values import errors

CRASHED = "its process died or let go of it"
DEADLY_FLOW_PAUSE = 3600.0
PAUSE_EXPIRED = "the pause timed out"


class _Claim:
    """The first commit of a loaded transaction, which makes it this process's.

    A flow's replay holds this. If it held the takeover itself, each wake would leave a whole history in a
    reference cycle.
    """

    is_sent = False  # The commit goes on even if the flow cancels its wait for it.
    is_made = False

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    async def make(self, runtime: Runtime) -> None:
        try:
            self.is_sent = True
            await self._runner.commit(runtime)
        except Busy as busy:  # It stays in line.
            self._runner.halt(busy)
            raise
        with self._runner.lock:  # Several branches of a flow may go live at once.
            if not self.is_made:
                self._runner.observe_anew(new_trace=True)
                self.is_made = True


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
        self._claim = _Claim(runner)
        self._past = Past(stored, now, self._claim.make)
        self._root.set_up_for_recovery(NO_POLICY, None)
        if runner.history.status is Status.PAUSED:
            runner.decide(PAUSE_EXPIRED)
        elif runner.history.status is Status.RUNNING and runner.history.undo_request is not None:
            runner.decide(runner.history.undo_request["reason"])
        elif runner.history.status in UNDECIDED:
            self._decide_unless_it_goes_on()
        elif runner.history.status is Status.COMPLETING and not runner.history.pivot_returned:
            self._give_up_unless_pivot_goes_on()

    @property
    def header(self) -> Header:
        """As it was loaded, with the status and the version that this process has left."""
        assert self._runner.journal is not None
        return self._past.stored.header._replace(
            status=self._runner.status, version=self._runner.journal.version
        )

    @property
    def due_in(self) -> float:
        """How long after this process has left it somebody should take it again."""
        assert self._runner.journal is not None
        if self._runner.status is Status.RUNNING and self._runner.history.undo_request is not None:
            return 0.0
        if self._runner.status is not Status.SUSPENDED:
            return self.patience.due_in
        due_in = self._runner.journal.position.due_in
        return math.inf if due_in is None else due_in

    @property
    def has_keys(self) -> bool:
        return "lock" in self._runner.history.opening

    @property
    def waits_for_a_message(self) -> bool:
        return "names" in (self._runner.history.wait or ())

    # Whether it goes on.

    def _decide_unless_it_goes_on(self) -> None:
        """A block is rolled back. A flow or a `run()` goes on if its rules allow that."""
        runner, history = self._runner, self._runner.history
        saga = self._root.instance.__saga__ if self._root.in_flow else runner.scripted_saga
        if saga is None or (runner.scripted_saga and history.pivot_returned):
            runner.decide(CRASHED)  # A run() that is past its pivot goes on from that decision.
            return
        timeout = None if history.past_pivot and self._root.in_flow else history.opening.get("timeout")
        time_left = None if timeout is None else self._past.stored.header.created + timeout - self._past.now
        if time_left is not None and time_left <= 0:
            error: Exception | None = runner.timeout_error()
        elif self._root.in_flow:
            error = self._why_flow_stops()
        else:
            error = self._why_submitted_run_stops(saga) if runner.keeps_errors else self._why_run_stops(saga)
        if error is not None:
            runner.decide(str(error) if type(error) is RecordedError else runner.describe(error), error)
            return
        self._root.set_up_for_recovery(saga.policy, time_left)
        if history.status is not Status.RUNNING:
            runner.move(Status.RUNNING)

    def _give_up_unless_pivot_goes_on(self) -> None:
        """An operator's retry of a pivot does not say that an attempt which was cut off may be repeated."""
        runner, (_, pivot) = self._runner, self._runner.remaining()
        if runner.scripted_saga is None or pivot is None or runner.history.stuck is not None:
            return
        age = self._past.age(pivot)
        if not retries.may_try_again(pivot, runner.history, age, runner.scripted_saga.resume_within):
            runner.give_up(pivot, FORWARD, None)

    def _why_run_stops(self, saga: SagaDefinition) -> Exception | None:
        history = self._runner.history
        if script.is_at_an_atomic_pivot(history) and not script.why_not_go_on(saga, history):
            return None
        if saga.resume_within is None:
            return RecordedError(CRASHED)
        why = script.why_not_resume(
            saga, history, self._past.age(history.calls[-1]) if history.calls else 0.0
        )
        return RecordedError(f"{CRASHED}, and {why}") if why else None

    def _why_submitted_run_stops(self, saga: SagaDefinition) -> Exception | None:
        history = self._runner.history
        script.require_order_if_submitted(saga, history)
        if why := script.why_not_go_on(saga, history):
            return RecordedError(f"{CRASHED}, and {why}")
        call = self._runner.remaining()[1]
        if call is None:
            return None
        if retries.may_try_again(call, history, self._past.age(call), saga.resume_within):
            return None
        return errors.decode(call.failure) if call.failure else retries.interrupted(call)

    def _why_flow_stops(self) -> Exception | None:
        """Why a flow must fail without a replay. Its owner knew that, and died before it could say so."""
        history, stored = self._runner.history, self._past.stored
        if history.stuck is not None:
            return RecordedError(f"{CRASHED}, and a compensation had given up")
        if stored.states[ROOT].has_changed:
            return RecordedError(f"{CRASHED}, and a step or an undo had changed its attributes")
        # A step that kills its process is given up. A flow's own code cannot be, so it is tried rarely.
        is_recent = self._past.now - stored.header.updated < DEADLY_FLOW_PAUSE
        if history.deaths > retries.MOST_DEATHS and is_recent:
            raise Unloadable(
                f"{history.deaths} processes in a row have died in the flow of {self._runner.name}."
            )
        return None

    # The work.

    async def run(self, runtime: Runtime) -> Status | None:
        """Return the status that it was brought to, or None if a rival claimed it first."""
        runner = self._runner
        try:
            if not await self._go_forward(runtime):
                return runner.status if self._claim.is_made else None
            if (interruption := await finish(runtime, self._root)) is not None:
                raise interruption
        except Postponed:
            pass
        finally:
            if not runner.is_settled:  # A signal handler has raised between two of the steps above.
                hand_off_later(runner)
            runner.close()
            if self._claim.is_made:
                runner.observer.end(runner.status, runner.history, runner.last_error)
        return runner.status

    async def _go_forward(self, runtime: Runtime) -> bool:
        """Claim the transaction, and take what steps are left. Return whether it is now to be ended."""
        runner, root = self._runner, self._root
        try:
            if isinstance(root, FlowScope) and runner.history.status is Status.RUNNING:
                # A flow is claimed only once it fits its history, unless its own code may be what kills.
                if runner.history.owner_died:
                    await self._claim.make(runtime)
                error = await driver.play(runtime, root, self._past)
            else:
                await self._claim.make(runtime)
                error = await runner.play(runtime) if runner.history.status is Status.RUNNING else None
            if error is not None and runner.interrupts(runtime, error):
                raise error  # It was this process that was told to stop, not the transaction.
        except Suspended as suspended:
            # The runner keeps its reason, whose frames would keep the whole history in a cycle.
            suspended.__traceback__ = None
            return False
        except Unfit as unfit:
            if self._claim.is_sent:
                await hand_off(runtime, runner, unfit, unfit.facts)
            if runner.history.undo_request is not None:  # The next recovery undoes it, without a replay.
                return False
            raise Unloadable(str(unfit)) from None
        except BaseException as cause:
            if isinstance(cause, OwnershipLost) and not self._claim.is_made:
                return False
            await hand_off(runtime, runner, cause)
            if isinstance(cause, Busy) and not self._claim.is_made:
                return False
            raise
        root.begin_ending(error)
        return True
