"""One run of the user's saga in a fresh world: the faults of one case, then recovery.

The user's `run` is in one simulated process. What it submits is worked on in another, so that it can go on
sending messages when a fault has killed the worker.
"""

import asyncio
import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from contextvars import Context
from typing import Any

from sagadsl.core import trail
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, drive, is_awaitable
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import CompletionFailed, UnstorableValue
from sagadsl.core.events import COMPENSATE
from sagadsl.core.history import DONE, Call
from sagadsl.core.status import ACTIVE, SUBMITTED, Status
from sagadsl.engine.configuration import settings
from sagadsl.engine.workers.passes import recover, recover_async
from sagadsl.testing.cases import Case
from sagadsl.testing.event_loop import SharedLoop
from sagadsl.testing.memory import Memory
from sagadsl.testing.mortal_worker import MortalWorker
from sagadsl.testing.observations import snapshot
from sagadsl.testing.sandbox import mocks_as_resources, world_as_resources
from sagadsl.testing.tracking import ENDLESS, Experiment, Spot, Subject, Tracker
from sagadsl.testing.trial_process import TrialProcess
from sagadsl.values import codec


def _arguments_as_text(call: Call) -> str | None:
    """Without a store they are the caller's own objects, and there may be no text for them."""
    try:
        return codec.encode(call.arguments, "The arguments")
    except UnstorableValue:
        return None


class Trial(Tracker):
    """Making one plays it to its end."""

    before: Any
    after: Any
    error: BaseException | None = None  # what `run` raised
    durable = True
    caller: TrialProcess  # in which the user's `run` is

    def __init__(
        self, subject: Subject, case: Case, experiment: Experiment | None = None, on: str = ""
    ) -> None:
        super().__init__(subject, case, experiment, on)
        self.erased: dict[str, list[StepDefinition]] = {}  # each variable that a crash lost, and its readers
        self.skipped: dict[str, str] = {}  # by id, why recovery has left a transaction as it was
        self.suspects: dict[str, str] = {}  # what a replay has used that can differ, and where
        self.travel = MortalWorker(self)
        self._awaits = False

        subject.store.empty()
        with ExitStack() as self._exits:
            self._exits.enter_context(mocks_as_resources())
            self._loop = self._exits.enter_context(closing(SharedLoop()))
            self._play()

    @property
    def branches(self) -> set[str]:
        """Those in which a step was called."""
        return set(map(trail.branch_of, self.calls.values()))

    def _call(self, context: Context, function: Callable[..., Any], *args: Any) -> Any:
        """Call the user's function. If it is async, wait for it."""
        value = context.run(function, *args)
        if not is_awaitable(value):
            return value

        async def outcome() -> ValueOrError:
            try:
                return await value, None
            except (Exception, BaseExceptionGroup, asyncio.CancelledError) as error:
                return None, error

        self._awaits = True
        result, error = self._loop.run(outcome(), context)
        if error is not None:
            raise error
        return result

    def new_process(self) -> TrialProcess:
        process = TrialProcess(self, self.travel, self._subject.store.path)
        self._exits.callback(process.die)
        return process

    def _start(self) -> TrialProcess:
        self.caller = self.new_process()
        self._exits.enter_context(settings.using(self.caller.settings))
        return self.caller

    async def _observe(self) -> Any:
        """Call `observe`, and return a copy of what it saw.

        This suspends only on the loop of an async `run`, when a worker has died in the middle of that.
        """
        if asyncio._get_running_loop() is None:
            seen = self._call(self._context, self._subject.observe, self._world)
        elif is_awaitable(seen := self._subject.observe(self._world)):
            seen = await seen
        return snapshot(seen, {text: alias for text, alias in self._aliases.items() if len(text) >= 32})

    def note_skipped(self, skipped: dict[str, str]) -> None:
        self.skipped |= skipped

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
        drive(memory.erase(self._observe))  # Otherwise the next trial would find what this one has left.

    def _send_what_run_did_not(self, process: TrialProcess) -> None:
        """`run` has died with the flow's process, which those who send the messages would not."""
        for envelope in self._subject.messages[len(self.messages) :]:
            process.store.send(envelope._replace(id=self.id))

    def _work_to_the_end(self, process: TrialProcess, awaits: bool) -> None:
        async def work(runtime: Runtime) -> None:
            while await self.travel.pass_time(runtime, process.store, math.inf) != math.inf:
                pass

        if awaits:
            self._call(process.context, work, process.settings.awaiting)
        else:
            process.context.run(drive, work(process.settings.blocking))

    def _survive(
        self, process: TrialProcess, function: Callable[..., Any], *args: Any
    ) -> BaseException | None:
        """Call a function in a process that may die, and return what it raised."""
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
        """Set `status`, `standing`, `arguments` and `stuck` from the store, or else from the live calls."""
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
        self.arguments = {label: _arguments_as_text(self.calls[label]) for label in self.standing}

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
