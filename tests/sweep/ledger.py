"""The outside world of the crash tests, and their judge. It imports nothing from the library."""

import threading
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

BUDGET = 5
GOOD = {"completed", "compensated"}
FAILED = {"completion_failed", "compensation_failed"}


class _False(Exception):
    """An exception can be false, and the library must not take that for the absence of one."""

    def __len__(self):
        return 0


class Refused(_False):
    """Nothing happened."""


class Timeout(_False):
    """Something may have happened."""


@dataclass(frozen=True)
class Do:
    """One step: how it is declared, and how its service behaves when no fault is injected."""

    name: str
    undo: str | None = "tolerant"  # or "strict"
    confirm: bool = False
    pivot: bool = False
    attempts: int = 1
    service: str = "works"  # "refuses", "is down", "loses replies" or "loses one reply"
    handler_failures: int = 0
    once: bool = False  # it has once_per, and its caller repeats it
    ignores: bool = False  # it is passed an argument that cannot be stored
    is_paced: bool = False  # a function gives its backoff


@dataclass(frozen=True)
class Ending:
    """What an operator can see once nothing moves any more."""

    status: str | None
    in_doubt: frozenset = frozenset()
    attention: frozenset = frozenset()
    alerts: tuple = ()


class Ledger:
    def __init__(self, steps):
        self.steps = {do.name: do for do in steps}
        self.lines = [("open", None)]  # (what, step); the first line keeps every position true
        self.objections = []
        self.standing = set()
        self.kept = None  # the steps that the caller relies on, once it has reached its end
        self.heard = []  # the statuses that the caller was told
        self.lanes = {}  # steps in different lanes may run at the same time
        self.may_be_held = set()  # The steps of other lanes need not wait until these are undone.
        self.budgets = 1
        self._keys = {}
        self._calls = Counter()
        self._lock = threading.RLock()

    def note(self, what, name=None):
        self.lines.append((what, name))

    def replay(self):
        """A flow's code starts again. What its last run believed and never acted on no longer counts."""
        with self._lock:
            for number, (what, name) in enumerate(self.lines):
                if what == "end" or (what == "drop" and self.when("try undo", name) is None):
                    self.lines[number] = ("void", name)

    @property
    def effects(self):
        """What the world has seen, in order. A repeat under the same key changes nothing."""
        return list(dict.fromkeys(line for line in self.lines if line[0] in ("do", "undo", "confirm")))

    @property
    def attempts(self):
        return self._calls.total()

    def when(self, what, name=None):
        return self.lines.index((what, name)) if (what, name) in self.lines else None

    def did(self, what):
        return list(dict.fromkeys(name for line, name in self.lines if line == what))

    def require(self, condition, objection):
        if not condition:
            self.objections.append(objection)

    # The services.

    def _call(self, what, name, key):
        self.require(self._keys.setdefault((what, name), key) == key, f"{name}: its {what} key changed")
        self.require(list(self._keys.values()).count(key) == 1, f"{name}: its {what} key is another's too")
        self._calls[what, name] += 1
        return self._calls[what, name]

    def do(self, name, key):
        with self._lock:
            service, count = self.steps[name].service, self._call("do", name, key)
            if service == "refuses":
                raise Refused(name)
            if service != "is down":
                self.note("do", name)
                self.standing.add(name)
            if service != "works" and (count == 1 or service != "loses one reply"):
                raise Timeout(name)
            self.note("reply", name)
            return ("receipt", name, key)

    def handle(self, what, name, key, step_key, receipt):
        """An undo or a confirm."""
        with self._lock:
            do, count = self.steps[name], self._call(what, name, key)
            self.require(self._keys.setdefault(("do", name), step_key) == step_key, f"{name}: wrong step_key")
            self.require(count <= BUDGET * self.budgets or self.when("wake"), f"{name}: too many attempts")
            if receipt is not None or what == "confirm" or do.undo == "strict":
                replied = self.when("reply", name) is not None and receipt == ("receipt", name, step_key)
                self.require(replied, f"{name}: {what} got {receipt}, which the step did not return")
            if what == "undo":
                pivots = [other for other in self.did("do") if self.steps[other].pivot]
                # A flow goes on after a takeover, so the woken owner's repeat of an undo can come this late.
                is_late_repeat = self.when("wake") and self.when("undo", name)
                self.require(not pivots or is_late_repeat, f"{name} was undone past the pivot {pivots}")
            self.note(f"try {what}", name)
            if count <= do.handler_failures:
                raise Timeout(name)
            self.note(what, name)
            if what == "undo":
                self.standing.discard(name)

    # The verdict.

    def judge(self, ending):
        self._judge_the_status(ending)
        self._judge_the_effects(ending)
        self._judge_the_lists(ending)
        self._judge_the_order()
        return self.objections

    def _judge_the_status(self, ending):
        status, steps = ending.status, self.steps.values()
        self.require(status in {None, *GOOD, *FAILED}, f"it never settled: {status}")
        if not self.did("operator"):
            for heard in set(self.heard) & (GOOD | FAILED):
                self.require(heard == status, f"the caller was told {heard}, and it is {status}")
        self.require(status or "paused" not in self.heard, "a pause was lost")
        hopeless = any(do.handler_failures >= BUDGET - 2 for do in steps)  # faults use up attempts too
        if status in FAILED and not hopeless:
            self.require(status == "completion_failed" and any(do.pivot for do in steps), "it gave up")

    def _judge_the_effects(self, ending):
        status, undone, confirmed = ending.status, set(self.did("undo")), set(self.did("confirm"))
        kept = self.kept if status == "completed" else set()
        self.require(kept is not None, "it completed, though its block never reached the end")
        for name in self.standing - set(kept or ()) - ending.in_doubt if status not in FAILED else ():
            no_undo = status and self.steps[name].undo is None and self.when("reply", name) is not None
            self.require(no_undo and not self.steps[name].pivot, f"the effect of {name} is forgotten")
        for name in kept or ():
            self.require(name in self.standing and name not in undone, f"it completed without {name}")
            self.require(name in confirmed or not self.steps[name].confirm, f"{name} was never confirmed")
        for name in confirmed:
            self.require(name not in undone, f"{name} was both confirmed and cancelled")
            self.require(
                status in ("completed", "completion_failed"), f"{name} is confirmed, and it is {status}"
            )
            self.require(self.kept is not None and name in self.kept, f"{name} was confirmed, and not kept")

    def _judge_the_lists(self, ending):
        woke = self.when("wake") is not None
        for name in ending.in_doubt:
            can_tell = self.steps[name].undo != "tolerant" or any(do.pivot for do in self.steps.values())
            self.require(can_tell or woke, f"{name} is in doubt, though its compensation is tolerant")
        needs_a_person = ending.status in FAILED or ending.in_doubt
        self.require(bool(ending.attention) == bool(needs_a_person), f"attention is {set(ending.attention)}")
        self.require(ending.attention <= set(ending.alerts), f"the only alerts were {ending.alerts}")

    def _judge_the_order(self):
        when = self.when
        for one, other in permutations(self.did("do"), 2):
            began = when("call", other) or when("do", other)
            if when("do", one) > began:
                continue
            if when("try confirm", other) and when("confirm", one):
                self.require(when("confirm", one) < when("try confirm", other), f"{other} is confirmed early")
            undo = when("try undo", one)
            if undo is None or undo < when("do", other):
                continue
            dropped = when("drop", one)
            is_held = one in self.may_be_held and self._are_side_by_side(one, other)
            is_in_time = dropped is None or dropped > began or is_held
            self.require(is_in_time, f"{other} started before {one} was undone")
            at_the_end = (when("end") or len(self.lines)) < undo
            if dropped is not None and when("cancel"):  # Its own undo may have begun before the request.
                at_the_end = False
            if (at_the_end or self.lanes.get(one) == self.lanes.get(other)) and when("try undo", other):
                self.require(
                    (when("undo", other) or len(self.lines)) < undo, f"{one} is undone before {other}"
                )

    def _are_side_by_side(self, one, other):
        """A lane lists each group of branches that it is in, followed by the number of its branch there."""
        for place, (own, others) in enumerate(zip(self.lanes[one], self.lanes[other], strict=False)):
            if own != others:
                return place % 2 == 1
        return False
