"""One run of a flow's code in this process: first against its trail, and then live.

While any of the trail is left, the flow only gets recorded answers. Nothing is called, undone or written.
The first thing that needs more, such as a new step, goes through `go_live`, which lets it pass once

- every branch has used up its trail, and
- every step that was undone is one whose failure the code has met again.

Otherwise the code has *diverged* from its history. It then must not act at all, not even to roll back: the
fault is probably a deploy's, and other code can still carry the transaction on.

A flow's code is left in the middle by halting its runner and raising `Leave`. A halted runner starts no
attempt, so `finally` clauses and savepoints can do nothing on the way out.

A sync step in an async branch cannot wait for the other branches, since it blocks the loop that they need. If
one comes before they have used up their trails, this run of the code becomes a *rehearsal*: each branch is
turned back where it would act. If all have fitted, the code is run once more, and then need not wait.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from sagadsl.core import events, trail
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, NO_FACTS
from sagadsl.core.history import Call
from sagadsl.core.trail import MOST_CALLS, Entry, Trail
from sagadsl.engine.blocks.partial_rollback import FailedPart, PartialRollback
from sagadsl.engine.flows.failures import Failures, named
from sagadsl.engine.flows.inbox import Inbox
from sagadsl.engine.instances.recorded import RecordedInstances
from sagadsl.engine.live.owner import GOING, Phase
from sagadsl.engine.live.runner import Abort, Runner
from sagadsl.store.records import Stored

MOST_REFUSALS = 100  # that a stopped flow may catch
BRANCH_PATIENCE = 60.0  # seconds for which a replay may get no further while a branch waits for the others
_BLOCKED_BRANCH = (
    "A branch of the flow of {saga} gets no further in its replay, while another waits for it. If they share "
    "a lock, take it inside the step, or use limit= instead. Slow work belongs in a step too."
)


class Leave(BaseException):
    """Takes this process out of a flow's code, past any `except Exception`."""

    @classmethod
    def is_in(cls, error: BaseException | None) -> bool:
        """Whether the error is one of these. A task group in the flow's code may have wrapped it."""
        if isinstance(error, BaseExceptionGroup):
            return error.subgroup(cls) is not None
        return isinstance(error, cls)


class Suspended(Leave):
    """The flow waits in the store."""


class Unfit(Leave):
    """This process's code cannot carry the flow on."""

    def __init__(self, why: str, facts: Mapping[str, Any] = NO_FACTS) -> None:
        """If the flow has been claimed, its release records the `facts`."""
        super().__init__(why)
        self.facts = facts


class Stopped(Leave):
    """The flow keeps catching the error that says why it cannot go on."""


class Rehearsed(Leave):
    """The flow would act here, and this is a rehearsal."""


@dataclass(frozen=True)
class Past:
    """What a loaded transaction has beside its history."""

    stored: Stored
    now: float  # by the store's clock, when it was loaded
    claim: Callable[[Runtime], Awaitable[None]]  # makes the transaction this process's, or raises
    # If so, this is only a check, and an attempt with no recorded end may still be running.
    has_an_owner: bool = False

    def age(self, call: Call) -> float:
        """How long ago its first attempt began."""
        return self.now - next(event.at for event in self.stored.events if event.step == call.index)


class Replay:
    is_a_rehearsal = False

    def __init__(
        self, runner: Runner, rollback: PartialRollback, past: Past | None, was_rehearsed: bool = False
    ) -> None:
        """Without a `past`, the flow is new and its caller waits for it."""
        self.runner = runner
        self.past = past
        self.trail = Trail(runner.history)
        self.inbox = Inbox(runner, self.trail.received)
        self.instances = RecordedInstances(runner.history, runner.instances.holder)
        runner.instances.forget_repeats()
        self.failures = Failures()
        self.is_live = past is None
        self._rollback = rollback
        self._was_rehearsed = was_rehearsed
        self._calls = self._refusals = 0
        self._failed_calls: set[Call] = set()  # those that this run of the code has seen fail
        self._unwritten_marks: list[tuple[str, Mapping[str, Any]]] = []
        self.waiting_branches: set[str] = set()  # Their trails are used up, and they wait for the others.
        self.sagas_with_flows: set[int] = set()  # the id() of each other such saga whose steps it has taken
        self._running = 1  # how many branches are neither over nor waiting for the others

    # Following the trail.

    def count_call(self) -> None:
        """Call this first for each step and each wait."""
        runner = self.runner
        with runner.lock:
            self._calls += 1
            if self._calls > MOST_CALLS:
                runner.stop(
                    UsageError(
                        f"The flow of {runner.name} has made {MOST_CALLS:,} calls and waits, which is the "
                        "limit. Poll less often, or have a step submit the rest as a new transaction."
                    )
                )
        if runner.phase is not GOING:
            self.refuse_if_stopped()

    def refuse_if_stopped(self) -> None:
        if self.runner.phase is not GOING:
            assert self.runner.reason is not None
            self._refusals += 1
            # A loop around `except Exception` would otherwise spin for ever.
            raise self.runner.reason if self._refusals <= MOST_REFUSALS else Stopped()

    def next_entry(self, branch: str) -> Entry | None:
        """Take the entry that the branch's next call or wait must match, if it has one left."""
        with self.runner.lock:
            entry = self.trail.take_next(branch)
            if self._rollback.waiting and entry is not None and not self.is_live:
                self._check_failed_parts(branch)
            if entry is not None and not self.trail.left:
                self.runner.notify()
            return entry

    def _check_failed_parts(self, branch: str) -> None:
        """When a flow went on after a failure, that was undone first."""
        for part in self._rollback.waiting:
            for call in part.calls:
                if call.stands and trail.are_in_sequence(trail.branch_of(call), branch):
                    self.diverge(f"its code now fails after the step {call.name}, where its history goes on")
        self._rollback.drop_settled_parts()

    def diverge(self, difference: str) -> NoReturn:
        self.leave(
            Unfit(
                f"The flow of {self.runner.name} does not fit its history: {difference}. Deploy code that "
                "fits, with flow.patched() around what has changed, or undo the transaction."
            )
        )

    def mismatch(self, asked: str, entry: Entry) -> NoReturn:
        self.diverge(f"call {self._calls} is {asked}, where its history has {trail.describe(entry)}")

    def leave_for_a_bug(self, bug: BaseException) -> NoReturn:
        advice = self.failures.advice_on_copies(bug) or (
            "To fail on purpose, raise Rejected, or raise your error `from` a step's. To go on from it, "
            "catch it by its name."
        )
        self.leave(
            Unfit(
                f"The flow of {self.runner.name} raised {named(bug)}. That is taken for a bug, so nothing is "
                f"undone. Deploy a fix or undo the transaction. {advice}"
            )
        )

    def require_its_class(self, error: BaseException) -> None:
        """A recorded error that has come back as a base may have slipped past the clause that caught it."""
        failure = self.failures.behind(error)
        lost = failure.lost_class if failure is not None and failure.error is error else None
        if lost is not None and not self.runner.history.past_pivot:
            self.leave(
                Unfit(
                    f"A step raised a {lost!r}, which this process does not know, and the flow of "
                    f"{self.runner.name} has not caught the base that stands in for it. Import it, call "
                    f"register_type(TheClass, aliases=[{lost!r}]), or undo the transaction."
                )
            )

    def leave(self, why: BaseException) -> NoReturn:
        self.runner.halt(why)
        assert self.runner.reason is not None
        raise self.runner.reason

    # Going live.

    async def go_live(self, runtime: Runtime, asked: str, branch: str = trail.MAIN) -> None:
        """Return once the flow may do something new, which `asked` describes."""
        runner = self.runner
        if not self.is_live:
            if self._running > 1 and runtime.blocks and asyncio._get_running_loop() is not None:
                # Once the replay is judged, another branch may be on its way to act. It is too late then.
                if not (self._was_rehearsed or self._is_judged()):
                    self.is_a_rehearsal = True
            else:
                await self._wait_for_other_branches(runtime, branch)
            runner.raise_if_halted()
            if self.is_a_rehearsal:
                raise Rehearsed
            if not self._was_rehearsed:
                self.check_fit(asked)
            with runner.lock:  # Only code that fits the history may move its pivot.
                for call in runner.history.calls:
                    runner.follow_new_pivot(call)
            assert self.past is not None
            await self.past.claim(runtime)
            with runner.lock:
                self.is_live = True
                runner.notify()
        runner.raise_if_halted()
        if self._rollback.waiting:
            self._ready_sagas_for_undos()
        self.record_marks()

    def _ready_sagas_for_undos(self) -> None:
        """The flow may go on with the sagas of the failed parts, so it must see what their undos set."""
        with self.runner.lock:
            for call in [call for part in self._rollback.waiting for call in part.calls if call.stands]:
                self.runner.instances.replace_rebuilt(call.instance)

    async def _wait_for_other_branches(self, runtime: Runtime, branch: str) -> None:
        """A branch that is still running may yet turn out not to fit."""
        runner = self.runner
        if self._running > 1:
            with runner.lock:
                self.waiting_branches.add(branch)
                self.count_running(-1)
            try:
                while not self._is_judged():
                    left = self.trail.left
                    await runner.until(runtime, self._is_judged, time.monotonic() + BRANCH_PATIENCE)
                    if self.trail.left == left and not self._is_judged():
                        self.leave(Unfit(_BLOCKED_BRANCH.format(saga=runner.name)))
            finally:
                with runner.lock:
                    self.waiting_branches.discard(branch)
                    self.count_running(+1)

    def _is_judged(self) -> bool:
        """Whether no branch can still show that the code fits, or that it does not."""
        with self.runner.lock:
            if self.is_live or not self._running or self.runner.reason is not None:
                return True
            return not self.trail.left and self.undone_call_that_is_kept() is None

    def check_fit(self, asked: str) -> None:
        with self.runner.lock:
            if self.is_live:
                return
            if self.trail.left and (entry := self.trail.take_any()) is not None:
                self.diverge(f"its code goes on to {asked}, where its history has {trail.describe(entry)}")
            if (call := self.undone_call_that_is_kept()) is not None:
                self.diverge(f"its code now keeps the step {call.name}, which its history has rolled back")

    def count_running(self, change: int) -> None:
        with self.runner.lock:
            self._running += change
            self.runner.notify()

    def undone_call_that_is_kept(self) -> Call | None:
        """A call whose effect is gone, while the code so far believes in it. Call this under the lock."""
        return next(self._undone_calls_that_are_kept(), None)

    def is_undone_later(self, branch: str) -> bool:
        """Whether the history has got as far as undoing a savepoint that this branch is still in."""
        kept = () if self.is_live else self._undone_calls_that_are_kept()
        return any(trail.are_in_sequence(branch, trail.branch_of(call)) for call in kept)

    def _undone_calls_that_are_kept(self) -> Iterator[Call]:
        for call in self.runner.history.calls:
            is_undone = call.attempts[COMPENSATE] or call.settled == events.NOT_UNDONE
            if is_undone and call not in self._failed_calls:
                yield call

    def note_failed_part(self, part: FailedPart) -> None:
        """A part that was only turned back in a rehearsal has not failed."""
        if not Rehearsed.is_in(part.error):
            self._failed_calls.update(part.calls)

    def mark(self, kind: str, facts: Mapping[str, Any]) -> None:
        """The mark waits for `record_marks`, which runs at the latest when the flow next acts."""
        self._unwritten_marks.append((kind, facts))

    def record_marks(self) -> None:
        """Record the marks now, if the flow may act."""
        runner = self.runner
        with runner.lock:
            while self._unwritten_marks and self.is_live and runner.phase is not Phase.HALTED:
                kind, facts = self._unwritten_marks.pop(0)
                runner.history.record(kind, facts=facts)

    # Errors.

    def deliver(
        self, error: BaseException, call: Call | None = None, original: BaseException | None = None
    ) -> BaseException:
        """Note an error that a step or a wait is about to raise in the flow."""
        self.failures.add(error, call, original)
        if call is not None:
            self._failed_calls.add(call)
        return error

    def is_from_outside(self, runtime: Runtime, error: BaseException | None) -> bool:
        """Whether the error tells the flow's thread or task to stop, as Ctrl-C does."""
        if isinstance(error, BaseExceptionGroup) and not isinstance(error, Exception):
            return any(self.is_from_outside(runtime, member) for member in error.exceptions)
        if error is None or isinstance(error, Abort | Leave):
            return False
        return self.runner.interrupts(runtime, error)

    def bug_in(self, error: BaseException) -> BaseException | None:
        """Under a worker, an error of the flow's own code counts as a bug."""
        return None if self.past is None or error is self.runner.reason else self.failures.bug_in(error)

    def is_on_purpose(self, error: BaseException) -> bool:
        """Whether an error may undo anything."""
        return self.bug_in(error) is None
