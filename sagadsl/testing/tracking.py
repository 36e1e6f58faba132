"""What a trial sees of the user's saga while it runs: its step calls, their attempts and its waits.

A case names a step call by its *label*, such as `Trip.hotel#2`, which is the same in every trial.
"""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from sagadsl.core import events, trail
from sagadsl.core.context import Attempt
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.status import Status
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.store.records import Envelope, Write, from_lines
from sagadsl.testing.cases import Case
from sagadsl.testing.memory import Memory
from sagadsl.testing.sandbox import ScratchStore
from sagadsl.testing.variations import Variations
from sagadsl.values import objects
from sagadsl.values.comparing import are_equal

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
    OLD_ATTRIBUTES = "every compensation finds the attributes that its own step left"


class Tracker:
    """The simulated processes of one trial all report to this."""

    endless: Spot | None = None  # what has made more than ENDLESS attempts
    flow: str | None = None  # its title, if the transaction has one

    def __init__(self, subject: Subject, case: Case, experiment: Experiment | None, on: str) -> None:
        """`on` is the label of the call that the experiment concerns."""
        self.case = case
        self.experiment, self.experiment_on = experiment, on
        self.calls: dict[str, Call] = {}  # by label, in order of starting, as last seen
        self.attempts: Counter[Spot] = Counter()
        self.runs: Counter[Spot] = Counter()  # the attempts that reached the user's code
        self.errors: dict[Spot, BaseException] = {}  # the user's own
        self.blind: set[str] = set()  # the calls that were compensated without a result
        # For each compensated call, the attributes that were overwritten since its step, as they were then.
        self.overwritten: dict[str, dict[str, object]] = {}
        self.ids: dict[str, None] = {}  # of the transactions
        self.in_progress: list[Attempt] = []
        self.before_waits: set[str] = set()  # the calls that a wait follows
        self.messages: list[Envelope] = []  # that `run` has sent
        self._needs_worker = False  # whether it is a flow, or was submitted
        self._uid: str | None = None  # of such a transaction
        self._children: set[str] = set()  # what its steps began, which counts as part of the world
        self._subject = subject
        self._labels: dict[tuple[str, int], str] = {}
        self._counts: Counter[str] = Counter()
        self._left_by_step: dict[str, dict[str, object]] = {}  # its saga's attributes, by label
        self._aliases: dict[str, str] = {}  # what stands for each key and id in an observation
        self._memory: Memory | None = None
        self._begun = False  # Until it has, transactions only prepare the world.
        self._lock = threading.Lock()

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
        """The label of the attempt's call and its direction. The label is "" if it is not under test."""
        with self._lock:  # Steps may run in many threads.
            return self._spot(attempt)

    def _spot(self, attempt: Attempt) -> Spot:
        call, step = attempt.call, attempt.call.definition
        if self._memory is None or attempt.id in self._children:  # With no memory yet, setup() is running it.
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

    def note_attempt(self, spot: Spot) -> int:
        """Return how many there have been at this spot."""
        self.attempts[spot] += 1
        if self.attempts[spot] > ENDLESS:
            self.endless = spot
        return self.attempts[spot]

    def note_undo(self, label: str, instance: object) -> None:
        """A compensation is about to run on this instance."""
        left, now = self._left_by_step.get(label, {}), objects.attributes(instance)
        replaced = [name for name in left if now.get(name) is not None and now[name] is not left[name]]
        if old := {name: left[name] for name in replaced if not are_equal(left[name], now[name])}:
            self.overwritten[label] = old

    def note_run(self, spot: Spot, call: Call, error: BaseException | None) -> None:
        """An attempt has reached the user's code, and that has ended."""
        self.runs[spot] += 1
        if spot[1] is FORWARD:
            self._left_by_step[spot[0]] = objects.attributes(call.instance)
        if spot[1] is COMPENSATE and call.effect is not DONE:
            self.blind.add(spot[0])
        if error is not None:
            self.errors[spot] = error
