"""One run of the user's saga in a fresh world: the faults of one case, then recovery.

The user's `run` is in one simulated process. What it submits is worked on in another, so that it can go on
sending messages when a fault has killed the worker.
"""

import asyncio
import copy
import math
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from contextvars import Context
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.trace import NoOpTracerProvider

from sagadsl.core import events, trail
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import CompletionFailed
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.runtime import Awaiting, Committable, Outcome, Runtime, drive, is_awaitable
from sagadsl.core.status import ACTIVE, SUBMITTED, Status
from sagadsl.engine import settings
from sagadsl.engine.flow.scope import FlowScope
from sagadsl.engine.recovery import recover, recover_async
from sagadsl.engine.scope import Scope, open_scope
from sagadsl.store.records import Delivery, Envelope, Write, from_lines
from sagadsl.testing.cases import Case, Mishap
from sagadsl.testing.event_loop import SharedLoop
from sagadsl.testing.faults import (
    Fault,
    InjectedFailure,
    InjectedRejection,
    Intercepted,
    Proceed,
    Process,
)
from sagadsl.testing.memory import Memory
from sagadsl.testing.mortal_worker import MortalWorker
from sagadsl.testing.observations import snapshot
from sagadsl.testing.sandbox import ScratchStore, mocks_as_resources, world_as_resources
from sagadsl.testing.variations import Variations

T = TypeVar("T")
ENDLESS = 30  # attempts, after which a budget without end counts as used up
Spot = tuple[str, Direction]  # a step call's label, and which of its functions


@dataclass
class Subject:
    """What `verify` was given, and what all its trials share."""

    setup: Callable[[], Any]
    run: Callable[[Any], Any]
    observe: Callable[[Any], Any]
    store: ScratchStore
    variations: Variations
    messages: list[Envelope] = field(default_factory=list)  # that `run` sent in the clean run
    steps: dict[StepDefinition, None] = field(default_factory=dict)  # seen so far, in order


class Experiment(Enum):
    """One thing put right, to see whether it is the cause of a failure."""

    KEEP_MEMORY = "a crash erases no variable"
    KEY_IS_STEP_KEY = "in handlers, current().key gives the step's key"
    STEP_KEY_IS_KEY = "in handlers, current().step_key gives the handler's key"
    NO_UNDO = "the compensation does nothing"


class _Rekeyed(Attempt):
    def __init__(self, attempt: Attempt, key: str) -> None:
        self._real, self._only_key = attempt, key

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    key = step_key = property(lambda self: self._only_key)


class _OnTheLoop(Awaiting):
    """A trial's store never waits for the disk, so sending its work to a thread would only add time."""

    async def commit(self, journal: Committable) -> None:
        journal.commit()
        await asyncio.sleep(0)  # other tasks get their turn, as during a real commit

    async def offload(self, function: Callable[..., T], *args: Any) -> T:
        return function(*args)


class _Awaiting(Intercepted, _OnTheLoop):
    pass


class _Process(Process):
    _between = False  # a step has just returned, and the process is to die before anything else begins
    _dies_waiting = False
    _block: Scope | None = None  # of the latest step
    _late: tuple[Attempt, Proceed] | None = None

    def __init__(self, trial: "Trial", path: Path) -> None:
        quiet = {"tracer_provider": NoOpTracerProvider(), "meter_provider": NoOpMeterProvider()}
        super().__init__(path, replace(settings.active(), on_alert=None, waiting=trial.travel, **quiet))  # type: ignore[arg-type]
        self._trial = trial
        trial.travel.share_clock(self.store)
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
        if not self._between:
            return None
        only_the_result = list(from_lines(0, writes[0].text, 0))[-1].kind == events.RETURNED
        return Fault.DIE_AFTER if only_the_result else Fault.DIE_BEFORE

    def around_commit(self) -> None:
        super().around_commit()
        self._block = open_scope() or self._block
        if isinstance(self._block, FlowScope):
            self._trial.note_flow(self._block)

    def fault_at_attempt(self, attempt: Attempt) -> Fault | None:
        trial = self._trial
        spot = trial.spot(attempt)
        if not spot[0]:  # The transaction under test has not begun.
            return Fault.DIE_BEFORE if attempt.attempt > ENDLESS else None
        mishap = trial.case.mishaps.get(spot)
        trial.attempts[spot] += 1
        if trial.attempts[spot] > ENDLESS:
            trial.endless = spot
            return Fault.DIE_BEFORE
        if mishap is None:
            return None
        if trial.attempts[spot] == 1:
            return mishap.fault
        # Refusing a step's retries leaves its outcome unknown, whatever its budget.
        return Fault.REJECT if spot[1] is FORWARD and mishap.lasts else None

    async def attempt(self, attempt: Attempt, proceed: Proceed) -> Outcome:
        trial = self._trial
        spot = trial.spot(attempt)
        mishap = None if trial.attempts[spot] else trial.case.mishaps.get(spot)
        block = self._block  # The step may run a transaction of its own.
        outcome = await super().attempt(attempt, proceed)
        if mishap is Mishap.LATE:
            self._late = attempt, proceed
        elif mishap is Mishap.DIE_BETWEEN:
            self._between = True
        elif mishap is Mishap.DIE_WAITING:
            self._dies_waiting = True
        elif mishap is Mishap.FAIL_LATER and block is not None and block.in_flow:
            block.runner.stop(InjectedRejection("The transaction is failed by a test."))
        elif mishap is Mishap.FAIL_LATER and block is not None:
            block.root.fail(InjectedFailure("The transaction is failed by a test."))
        elif mishap is Mishap.REPEAT and outcome[1] is None:  # here, as retry_on= may not cover our errors
            again = copy.copy(attempt)
            again.attempt += 1
            outcome = await self.perform(again, proceed)
            if outcome[1] is not None:
                outcome = None, InjectedFailure("The step failed when it was repeated.")
        elif self._late and self._late[0].call is attempt.call and spot[1] is COMPENSATE and not outcome[1]:
            late, self._late = self._late, None
            await self.perform(*late)
        return outcome

    async def perform(self, attempt: Attempt, proceed: Proceed) -> Outcome:
        trial, shown = self._trial, attempt
        spot = trial.spot(attempt)
        if spot[0] and spot[0] == trial.experiment_on and spot[1] is not FORWARD:
            if trial.experiment is Experiment.NO_UNDO:
                return None, None
            own = trial.experiment is Experiment.STEP_KEY_IS_KEY
            shown = _Rekeyed(attempt, attempt.key if own else attempt.step_key)
        token = inside.set(shown)
        trial.in_progress.append(attempt)
        try:
            value, error = await proceed()
        finally:
            trial.in_progress.remove(attempt)
            inside.reset(token)
        trial.runs[spot] += 1
        if spot[1] is COMPENSATE and attempt.call.effect is not DONE:
            trial.blind.add(spot[0])
        if error is not None:
            trial.errors[spot] = error
        return value, error


class Trial:
    before: Any
    after: Any
    error: BaseException | None = None  # what `run` raised
    endless: Spot | None = None
    durable = True
    caller: _Process  # in which the user's `run` is
    flow: str | None = None  # its title, if the transaction has one

    def __init__(
        self, subject: Subject, case: Case, experiment: Experiment | None = None, on: str = ""
    ) -> None:
        self.case = case
        self.experiment, self.experiment_on = experiment, on
        self.calls: dict[str, Call] = {}  # by label, in order of starting, as last seen
        self.attempts: Counter[Spot] = Counter()
        self.runs: Counter[Spot] = Counter()  # the attempts that reached the user's code
        self.errors: dict[Spot, BaseException] = {}  # the user's own
        self.blind: set[str] = set()  # compensated without a result
        self.erased: dict[str, list[StepDefinition]] = {}
        self.skipped: dict[str, str] = {}
        self.ids: dict[str, None] = {}  # of the transactions
        self.in_progress: list[Attempt] = []
        self.before_waits: set[str] = set()  # the calls that a wait follows
        self.messages: list[Envelope] = []  # that `run` has sent
        self.suspects: dict[str, str] = {}  # what a replay has used that can differ, and where
        self.travel = MortalWorker(self)
        self._needs_worker = False  # whether it is a flow, or was submitted
        self._uid: str | None = None  # of such a transaction
        self._children: set[str] = set()  # what its steps began, which counts as part of the world
        self._subject = subject
        self._labels: dict[tuple[str, int], str] = {}
        self._counts: Counter[str] = Counter()
        self._aliases: dict[str, str] = {}
        self._memory: Memory | None = None
        self._awaits = False
        self._begun = False  # until then, transactions only prepare the world
        self._lock = threading.Lock()
        subject.store.empty()
        with ExitStack() as self._exits:
            self._exits.enter_context(mocks_as_resources())
            self._loop = self._exits.enter_context(closing(SharedLoop()))
            self._play()

    @property
    def refused_at(self) -> str | None:
        """The first step call that raised by itself."""
        return next((label for label in self.calls if (label, FORWARD) in self.errors), None)

    @property
    def id(self) -> str:
        """Of the transaction under test."""
        return next(reversed(self.ids), "")

    def note_write(self, write: Write) -> bool:
        """Return whether the transaction under test begins a wait with it."""
        if not self._begun:
            return False
        if write.begins is not None:
            is_submitted = write.position is not None and write.position.status is Status.QUEUED
            if self.in_progress and (self._needs_worker or is_submitted):
                self._children.add(write.begins.id)
                self._needs_worker = True
            elif is_submitted or write.begins.messages is not None:
                self._needs_worker, self._uid = True, write.uid
                self.ids[write.begins.id] = None
        if write.uid != self._uid:
            return False
        kinds = [event.kind for event in from_lines(0, write.text, 0)]
        # A wait whose message is there already begins and ends in one write.
        waits = [kind for kind in kinds if kind in (events.WAITING, events.WOKE)][-1:] == [events.WAITING]
        if waits and self.calls:
            self.before_waits.add(next(reversed(self.calls)))
        return waits

    def note_flow(self, scope: FlowScope) -> None:
        with self._lock:
            if self.flow is None and self._memory is not None and scope.runner.uid == self._uid:
                cls = type(scope.root.instance)
                saga = scope.root.instance.__saga__
                self.flow = f"{saga.name}.{saga.flow.attribute}"
                self._subject.variations.vary(self._memory.watch_flow(getattr(cls, saga.flow.attribute), cls))

    def spot(self, attempt: Attempt) -> Spot:
        with self._lock:  # steps may run in many threads
            return self._spot(attempt)

    def _spot(self, attempt: Attempt) -> Spot:
        call, step = attempt.call, attempt.call.definition
        if self._memory is None or attempt.id in self._children:  # The former is a saga that setup() runs.
            return "", attempt.direction
        label = self._labels.get((attempt.id, call.index))
        if label is None:
            self._subject.steps[step] = None
            for known in list(self._subject.steps):
                self._memory.watch(known)
            if not self._begun:
                return "", attempt.direction
            # Branches start in any order, so each counts its own calls.
            branch = trail.branch_of(call)
            name = step.title + branch.replace("/", "@", 1)
            self._counts[name] += 1
            nth = self._counts[name]
            label = self._labels[attempt.id, call.index] = name + (f"#{nth}" if nth > 1 else "")
            self.ids[attempt.id] = None
        self.calls[label] = call
        if not self.attempts[label, attempt.direction]:
            self._aliases |= {attempt.key: f"<{attempt.direction} key of {label}>", attempt.id: "<id>"}
        return label, attempt.direction

    def _call(self, context: Context, function: Callable[..., Any], *args: Any) -> Any:
        """Call the user's function. If it is async, wait for it."""
        value = context.run(function, *args)
        if not is_awaitable(value):
            return value

        async def outcome() -> Outcome:
            try:
                return await value, None
            except (Exception, BaseExceptionGroup, asyncio.CancelledError) as error:
                return None, error

        self._awaits = True
        result, error = self._loop.run(outcome(), context)
        if error is not None:
            raise error
        return result

    def new_process(self) -> _Process:
        process = _Process(self, self._subject.store.path)
        self._exits.callback(process.die)
        return process

    def _start(self) -> _Process:
        self.caller = self.new_process()
        self._exits.enter_context(settings.using(self.caller.settings))
        return self.caller

    async def _observe(self) -> Any:
        """It suspends only on the loop of an async `run`, when a worker has died in the middle of that."""
        if asyncio._get_running_loop() is None:
            seen = self._call(self._context, self._subject.observe, self._world)
        elif is_awaitable(seen := self._subject.observe(self._world)):
            seen = await seen
        return snapshot(seen, {text: alias for text, alias in self._aliases.items() if len(text) >= 32})

    async def erase_memory(self) -> None:
        if self._memory is not None and self.experiment is not Experiment.KEEP_MEMORY:
            self.erased |= await self._memory.erase(self._observe)

    def _play(self) -> None:
        subject, process = self._subject, self._start()
        self._world = world = self._call(process.context, subject.setup)
        self._exits.enter_context(world_as_resources(world))
        self._context = process.context.copy()
        self.before = drive(self._observe())
        self._memory = memory = Memory(world, subject.observe)
        if self.case.again:
            self._survive(process, subject.run, world)
            if any(process.store.counts(SUBMITTED).values()):
                self._work_to_the_end(process, self._awaits)
            self.before = drive(self._observe())
        self._begun = True
        self.attempts.clear()
        self._awaits = False
        self.error = self._survive(process, subject.run, world)
        awaits = self._awaits
        for _ in range(ENDLESS):
            if process.dead:
                process = self._start()
                process.context = self._context.copy()
                drive(self.erase_memory())
                self._send_what_run_did_not(process)
            if self._needs_worker:
                self._work_to_the_end(process, awaits)
                break
            if self.endless or not self._needs_recovery():
                break
            self._survive(process, self._recover_async if awaits else self._recover)
        self._read_ending()
        self.suspects = dict(subject.variations.suspects)
        self.after = drive(self._observe())
        drive(memory.erase(self._observe))  # or the next trial would find what this one left

    def _send_what_run_did_not(self, process: _Process) -> None:
        """`run` has died with the flow's process, which those who send the messages would not."""
        for envelope in self._subject.messages[len(self.messages) :]:
            process.store.send(envelope._replace(id=self.id))

    def _work_to_the_end(self, process: _Process, awaits: bool) -> None:
        async def work(runtime: Runtime) -> None:
            while await self.travel.pass_time(runtime, process.store, math.inf) != math.inf:
                pass

        if awaits:
            self._call(process.context, work, process.settings.awaiting)
        else:
            process.context.run(drive, work(process.settings.blocking))

    def _survive(self, process: _Process, function: Callable[..., Any], *args: Any) -> BaseException | None:
        try:
            self._call(process.context, function, *args)
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) or not (process.dead or isinstance(error, Exception)):
                raise
            return error
        return None

    def _needs_recovery(self) -> bool:
        unfinished = settings.active().open_store().counts(ACTIVE)
        return sum(unfinished.values()) > len(self.skipped)

    def _recover(self) -> None:
        self.skipped |= recover().skipped

    async def _recover_async(self) -> None:
        self.skipped |= (await recover_async()).skipped

    def _read_ending(self) -> None:
        """Set `status`, `standing` and `stuck` from the store or, without one, from the live calls."""
        self.status: Status | None = None
        self.stuck: Spot | None = self.endless
        self.scripted = False
        self.trigger: str | None = None
        self.wait = ""  # what a suspended flow is at
        id, store = self.id, self.caller.store
        if stored := store.load(id):
            history = stored.replay()
            self.status, self.scripted = history.status, bool(history.opening.get("run"))
            self.trigger, self.wait = history.trigger, trail.describe_wait((history.wait or {}).get("names"))
            for call in history.calls:
                if label := self._labels.get((id, call.index)):
                    call.bind(self.calls[label].definition, None)
                    self.calls[label] = call
            if history.stuck and (label := self._labels.get((id, history.stuck[0].index))):
                self.stuck = label, history.stuck[1]
        else:
            self.durable = False
            self._infer_ending()
        self.standing = frozenset(
            label for label, call in self.calls.items() if call.stands and call.effect is DONE
        )

    def _infer_ending(self) -> None:
        name = getattr(self.error, "step_name", None)
        labels = [label for label, call in self.calls.items() if call.name == name]
        spots = [spot for spot in self.attempts if spot[0] in labels]
        self.stuck = self.stuck or (spots[-1] if spots else None)
        standing = any(call.stands for call in self.calls.values())
        if self.stuck and self.stuck[1] is COMPENSATE:
            self.status = Status.COMPENSATION_FAILED
        elif isinstance(self.error, CompletionFailed):
            self.status = Status.COMPLETION_FAILED
        else:
            self.status = Status.COMPLETED if standing else Status.COMPENSATED
