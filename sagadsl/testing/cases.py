"""The faults that `verify` tries, and their names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import product, takewhile

from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import FORWARD, Direction
from sagadsl.core.undo import is_tolerant
from sagadsl.testing.faults import Fault


class Mishap(Enum):
    """What goes wrong at one call: its name in a case, the fault that causes it, and its story."""

    REJECT = "rejected", Fault.REJECT, "{} is rejected"
    FAIL_BEFORE = "fails-before", Fault.FAIL_BEFORE, "{} fails before its effect"
    TIME_OUT = "times-out", Fault.FAIL_BEFORE, "{} times out before its effect"
    FAIL_AFTER = "fails-after", Fault.FAIL_AFTER, "{} takes effect and then fails"
    DIE_BEFORE = "dies-before", Fault.DIE_BEFORE, "the process dies before {} takes effect"
    DIE_AFTER = "dies-after", Fault.DIE_AFTER, "the process dies after {} takes effect"
    DIE_BETWEEN = "dies-between", None, "the process dies between steps, after {} has returned"
    DIE_WAITING = "dies-waiting", None, "the process dies in the wait that follows {}"
    FAIL_LATER = "then-fails", None, "the transaction fails after {} has returned"
    REPEAT = "repeated", None, "{} runs twice with one key"
    LATE = "lands-late", Fault.FAIL_BEFORE, "{} times out, and lands after its undo"
    FAIL_ONCE = "fails-once", Fault.FAIL_BEFORE, "{} fails once"
    TWICE = "runs-twice", Fault.FAIL_AFTER, "{} runs twice, as its first reply is lost"

    def __init__(self, word: str, fault: Fault | None, story: str) -> None:
        self.word, self.fault, self.story = word, fault, story
        self.kills = word.startswith("dies")
        self.lasts = fault in (Fault.REJECT, Fault.FAIL_BEFORE, Fault.FAIL_AFTER)


@dataclass(frozen=True)
class Case:
    """What goes wrong in one trial: for each step call's label and direction, a mishap."""

    mishaps: Mapping[tuple[str, Direction], Mishap] = field(default_factory=dict)
    again: bool = False  # whether the same input has completed before, in the same world

    def then(self, label: str, direction: Direction, mishap: Mishap) -> "Case":
        return replace(self, mishaps={**self.mishaps, (label, direction): mishap})

    @property
    def fails_a_step(self) -> bool:
        """Whether a step raises to the code that called it, which may catch that and go on."""
        return any(way is FORWARD and mishap.lasts for (_, way), mishap in self.mishaps.items())

    @property
    def only_keeps_steps_from_running(self) -> bool:
        """Whether its faults come before any effect, so that none can be forgotten or doubled."""
        early = (Mishap.REJECT, Mishap.FAIL_BEFORE, Mishap.TIME_OUT)
        return all(mishap in early for mishap in self.mishaps.values())

    @property
    def without_late_landing(self) -> "Case":
        """The same case, except that a call which has timed out never arrives."""
        mishaps = {at: Mishap.FAIL_BEFORE if one is Mishap.LATE else one for at, one in self.mishaps.items()}
        return replace(self, mishaps=mishaps)

    @property
    def name(self) -> str:
        parts = ["completed-before"] if self.again else []
        for (label, direction), mishap in self.mishaps.items():
            parts.append(f"{label}{'' if direction is FORWARD else f' {direction}'} {mishap.word}")
        return ", ".join(parts) or "clean"

    @property
    def story(self) -> str:
        parts = ["the same input has completed before"] if self.again else []
        for (label, direction), mishap in self.mishaps.items():
            role = {Direction.COMPENSATE: "the compensation of ", Direction.CONFIRM: "the confirm of "}
            parts.append(mishap.story.format(role.get(direction, "") + label))
        return ", then ".join(parts) or "nothing goes wrong"


AGAIN = Case(again=True)
# A loop that tries one step until it works makes a new call after every fault. So after this many faults,
# further calls of a step that has had its own get none.
MOST_REPEATS = 2


class Catalogue:
    """The cases for one path through a saga, and how they build on each other.

    The first path is that of the clean run. Another is taken when the saga catches the failure in `base`. Its
    cases add a fault to that one, at the calls that are not `covered` already.
    """

    def __init__(
        self,
        steps: Mapping[str, StepDefinition],
        *,
        durable: bool,
        scripted: bool,
        before_waits: Collection[str],
        base: Case,
        covered: Collection[str],
    ) -> None:
        self.base = base
        self.labels = [label for label in _without_most_polls(steps) if label not in covered]
        if len(base.mishaps) > MOST_REPEATS:
            self.labels = [label for label in self.labels if steps[label].title not in covered]
        self.covered = {*covered, *steps, *(step.title for step in steps.values())}
        self._before_waits = before_waits
        self._steps = steps
        self._durable = durable
        self._scripted = scripted
        # The nth of these cases undoes the first n calls.
        self.rollbacks = [self._at(label, Mishap.REJECT) for label in self.labels]
        if self.labels and not any(step.pivot for step in steps.values()):
            self.rollbacks.append(self._at(self.labels[-1], Mishap.FAIL_LATER))

    def _at(self, label: str, mishap: Mishap) -> Case:
        return self.base.then(label, FORWARD, mishap)

    def forced_rollbacks(self) -> list[Case]:
        """Each undoes one call more than the one before it, whatever the saga catches."""
        undoable = takewhile(lambda label: not self._steps[label].pivot, self.labels)
        return [self._at(label, Mishap.FAIL_LATER) for label in undoable]

    def of_steps(self, late: bool) -> list[Case]:
        """The cases that add one fault to the path, the simplest first."""
        return [*self.rollbacks, *(case for label in self.labels for case in self.of_step(label, late))]

    def of_step(self, label: str, late: bool) -> list[Case]:
        step, n = self._steps[label], self.labels.index(label)
        insists = self._scripted and any(self._steps[earlier].pivot for earlier in self.labels[:n])
        mishaps = [Mishap.FAIL_BEFORE, Mishap.TIME_OUT, Mishap.FAIL_AFTER]
        if step.max_attempts != 1 or insists:
            mishaps.append(Mishap.REPEAT)
        if late and is_tolerant(step):
            mishaps.append(Mishap.LATE)
        if self._durable:
            mishaps += [Mishap.DIE_BEFORE, Mishap.DIE_AFTER, Mishap.DIE_BETWEEN]
            if label in self._before_waits:
                mishaps.append(Mishap.DIE_WAITING)
        return [self._at(label, mishap) for mishap in mishaps]

    def of_handler(self, base: Case, label: str, direction: Direction) -> list[Case]:
        deaths = [Mishap.DIE_BEFORE, Mishap.DIE_AFTER] if self._durable else []
        return [base.then(label, direction, mishap) for mishap in [Mishap.FAIL_ONCE, Mishap.TWICE, *deaths]]

    def without_the_earlier_run(self, label: str) -> list[Case]:
        """The cases that stop at this step call in a fresh world."""
        if label not in self.labels:
            return []
        return [self._at(label, Mishap.REJECT), self._at(label, Mishap.FAIL_BEFORE)]

    def parents(self, case: Case) -> list[Case]:
        """The simpler cases whose failure would explain this one's, the closest first."""
        if case.again:
            return [AGAIN] if case.mishaps else []
        if case == self.base:
            return []
        *earlier, ((label, direction), mishap) = case.mishaps.items()
        n = self.labels.index(label)
        if direction is not FORWARD:
            return self._handler_parents(Case(dict(earlier)), n, direction, mishap)
        without, undone = self.rollbacks[n], self.rollbacks[n + 1 : n + 2]
        # In run() a result is recorded with the next intent, so dying between steps loses it.
        last_crash = Mishap.DIE_BEFORE if self._scripted else Mishap.DIE_BETWEEN
        repeats = [other for other in self.of_step(label, False) if Mishap.REPEAT in other.mishaps.values()]
        return {
            Mishap.REJECT: self.rollbacks[:n][-1:],
            Mishap.FAIL_LATER: [without],
            Mishap.FAIL_BEFORE: [without],
            Mishap.TIME_OUT: [without, self._at(label, Mishap.FAIL_BEFORE)],
            Mishap.FAIL_AFTER: [without, *undone, self._at(label, Mishap.FAIL_BEFORE)],
            Mishap.REPEAT: [],
            Mishap.DIE_WAITING: [self._at(label, Mishap.DIE_BETWEEN)],
            Mishap.LATE: [self._at(label, Mishap.FAIL_BEFORE), self._at(label, Mishap.FAIL_AFTER)],
            Mishap.DIE_BEFORE: [
                self._at(label, Mishap.FAIL_BEFORE),
                *(self._at(previous, last_crash) for previous in self.labels[:n][-1:]),
            ],
            Mishap.DIE_AFTER: [
                self._at(label, Mishap.FAIL_AFTER),
                self._at(label, Mishap.DIE_BEFORE),
                *repeats,
            ],
            Mishap.DIE_BETWEEN: [
                *(undone or [without]),
                self._at(label, Mishap.DIE_AFTER),
                self._at(label, Mishap.DIE_BEFORE),
            ],
        }[mishap]

    def _handler_parents(self, base: Case, n: int, direction: Direction, mishap: Mishap) -> list[Case]:
        label, following = self.labels[n], self.labels[n + 1 :]
        if mishap is Mishap.FAIL_ONCE:
            return [base]
        once = base.then(label, direction, Mishap.FAIL_ONCE)
        if mishap is Mishap.TWICE:
            return [base, once]
        if mishap is Mishap.DIE_AFTER:
            return [base, *(base.then(label, direction, like) for like in (Mishap.TWICE, Mishap.DIE_BEFORE))]
        if direction is Direction.CONFIRM:  # A crash here also comes before the later confirms.
            later = [other for other in following if self._steps[other].confirm]
            return [base, once, *(base.then(other, direction, mishap) for other in later[:1])]
        crashes = [
            self._at(label, Mishap.DIE_BETWEEN),
            *(self._at(other, Mishap.DIE_BEFORE) for other in following[:1]),
        ]
        return [base, once, *crashes]

    def named(self, wanted: str) -> Case | None:
        """The case that has this name in lower case, among all that `verify` could try on this path."""
        bases = [self.base, *self.of_steps(late=True)]
        # A full run may have put `then-fails` at any step.
        bases += [self._at(label, Mishap.FAIL_LATER) for label in self.labels]
        bases += [AGAIN, *(AGAIN.then(label, FORWARD, Mishap.FAIL_BEFORE) for label in self.labels)]
        for base in bases:
            if base.name.lower() == wanted:
                return base
            if base.name == "clean" or wanted.startswith(base.name.lower()):
                for label, direction in product(self.labels, (Direction.COMPENSATE, Direction.CONFIRM)):
                    for case in self.of_handler(base, label, direction):
                        if case.name.lower() == wanted:
                            return case
        return None

    def turning_for(self, wanted: str) -> Case | None:
        """The case that leads to another path, on which a case may have this name."""
        turnings = (case for case in self.of_steps(late=True) if case.fails_a_step)
        return next((case for case in turnings if wanted.startswith(f"{case.name.lower()}, ")), None)


def _without_most_polls(steps: Mapping[str, StepDefinition]) -> list[str]:
    """A step that only reads may be polled a thousand times. Its first two calls and its last show it all."""
    calls: dict[StepDefinition, list[str]] = {}
    for label, step in steps.items():
        calls.setdefault(step, []).append(label)
    left_out = {label for step, labels in calls.items() if not step.effect for label in labels[2:-1]}
    return [label for label in steps if label not in left_out]
