"""One run of the user's saga in a fresh world: the faults of one case, then recovery."""

import asyncio
import copy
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

from sagadsl.core import events
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import CompletionFailed
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.runtime import Awaiting, Committable, Outcome, is_awaitable
from sagadsl.core.status import ACTIVE, Status
from sagadsl.engine import settings
from sagadsl.engine.recovery import recover, recover_async
from sagadsl.engine.scope import Scope, open_scope
from sagadsl.store.records import Write, from_lines
from sagadsl.testing.cases import Case, Mishap
from sagadsl.testing.event_loop import SharedLoop
from sagadsl.testing.faults import Fault, InjectedFailure, Intercepted, Proceed, Process
from sagadsl.testing.memory import Memory
from sagadsl.testing.observations import snapshot
from sagadsl.testing.sandbox import ScratchStore, mocks_as_resources, world_as_resources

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
    _block: Scope | None = None  # of the latest step
    _late: tuple[Attempt, Proceed] | None = None

    def __init__(self, trial: "Trial", path: Path) -> None:
        quiet = {"tracer_provider": NoOpTracerProvider(), "meter_provider": NoOpMeterProvider()}
        super().__init__(path, replace(settings.active(), on_alert=None, **quiet))  # type: ignore[arg-type]
        self._trial = trial

    def runtimes(self) -> dict[str, Any]:
        return super().runtimes() | {"awaiting": _Awaiting(self)}

    def fault_at_write(self, writes: Sequence[Write], flush: bool) -> Fault | None:
        if not self._between:
            return None
        only_the_result = list(from_lines(0, writes[0].text, 0))[-1].kind == events.RETURNED
        return Fault.DIE_AFTER if only_the_result else Fault.DIE_BEFORE

    def around_commit(self) -> None:
        super().around_commit()
        self._block = open_scope() or self._block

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
        outcome = await super().attempt(attempt, proceed)
        if mishap is Mishap.LATE:
            self._late = attempt, proceed
        elif mishap is Mishap.DIE_BETWEEN:
            self._between = True
        elif mishap is Mishap.FAIL_LATER and self._block is not None:
            self._block.root.fail(InjectedFailure("The transaction is failed by a test."))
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
        try:
            value, error = await proceed()
        finally:
            inside.reset(token)
        trial.runs[spot] += 1
        if spot[1] is COMPENSATE and not attempt.outcome_known:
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
        self._subject = subject
        self._labels: dict[tuple[str, int], str] = {}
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

    def spot(self, attempt: Attempt) -> Spot:
        with self._lock:  # steps may run in many threads
            return self._spot(attempt)

    def _spot(self, attempt: Attempt) -> Spot:
        call, step = attempt.call, attempt.call.definition
        if self._memory is None:  # a saga that setup() runs
            return "", attempt.direction
        label = self._labels.get((attempt.id, call.index))
        if label is None:
            self._subject.steps[step] = None
            for known in list(self._subject.steps):
                self._memory.watch(known)
            if not self._begun:
                return "", attempt.direction
            nth = 1 + sum(other.definition.title == step.title for other in self.calls.values())
            label = self._labels[attempt.id, call.index] = step.title + (f"#{nth}" if nth > 1 else "")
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

    def _start(self) -> _Process:
        process = _Process(self, self._subject.store.path)
        self._exits.callback(process.die)
        self._exits.enter_context(settings.using(process.settings))
        return process

    def _play(self) -> None:
        subject, process = self._subject, self._start()
        world = self._call(process.context, subject.setup)
        self._exits.enter_context(world_as_resources(world))
        self._context = process.context.copy()

        def observe() -> Any:
            aliases = {text: alias for text, alias in self._aliases.items() if len(text) >= 32}
            return snapshot(self._call(self._context, subject.observe, world), aliases)

        self.before = observe()
        self._memory = memory = Memory(world, subject.observe)
        if self.case.again:
            self._survive(process, subject.run, world)
            self.before = observe()
        self._begun = True
        self.attempts.clear()
        self._awaits = False
        self.error = self._survive(process, subject.run, world)
        awaits = self._awaits
        for _ in range(ENDLESS):
            if process.dead:
                process = self._start()
                process.context = self._context.copy()
                if self.experiment is not Experiment.KEEP_MEMORY:
                    self.erased |= memory.erase(observe)
            if self.endless or not self._needs_recovery():
                break
            self._survive(process, self._recover_async if awaits else self._recover)
        self._read_ending()
        self.after = observe()
        memory.erase(observe)  # or the next trial would find what this one left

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
        id, store = next(reversed(self.ids), ""), settings.active().open_store()
        if stored := store.load(id):
            history = stored.replay()
            self.status, self.scripted = history.status, bool(history.opening.get("run"))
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
