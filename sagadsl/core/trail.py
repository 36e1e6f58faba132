"""A flow's trail: what it has asked for so far, in the order in which each of its branches asked.

A flow goes on after a crash or a wait by being run again from its start. It is ordinary code, so it asks for
the same things in the same order as long as it gets the same answers, and the trail has those answers. Once
the whole trail is used up, the flow is where it was.

Branches run side by side, so each has an order of its own. The flow itself is the branch "". Those of its
first `flow.parallel` are "/0.0", "/0.1" and so on, and theirs add to that in turn.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final

from sagadsl.core import events
from sagadsl.core.events import FORWARD
from sagadsl.core.history import Call, History

MAIN: Final = ""
MOST_CALLS = 10_000  # of steps and waits together
# A release has this fact if the flow's own code has cancelled its work. It holds an error's type, or "".
CANCELLED_ITSELF: Final = "cancelled_itself"


@dataclass(eq=False, slots=True)
class Mark:
    """An entry that is not a step call: a wait, a patch, or the failure of a branch."""

    kind: str
    facts: Mapping[str, Any]
    ending: Mapping[str, Any] | None = None  # the facts of a wait's end, once it has one


Entry = Call | Mark


def branch_of(entry: Entry) -> str:
    branch: str = (entry.intent if isinstance(entry, Call) else entry.facts).get("branch", MAIN)
    return branch


def _is_patch(entry: Entry) -> bool:
    return isinstance(entry, Mark) and entry.kind == events.PATCHED


def ancestors(branch: str) -> Iterator[str]:
    while branch != MAIN:
        branch = branch.rpartition("/")[0]
        yield branch


def describe(entry: Entry) -> str:
    if isinstance(entry, Call):
        return f"the step {entry.name}"
    if entry.kind == events.WAITING:
        return describe_wait(entry.facts.get("names"))
    return f"the patch {entry.facts['name']!r}" if entry.kind == events.PATCHED else "a failed flow.parallel"


def describe_wait(names: list[str] | None) -> str:
    return "a sleep" if names is None else f"a wait for {' or '.join(map(repr, names))}"


def _entries(history: History) -> list[Entry]:
    """The trail's entries in the order of the history."""
    entries: list[Entry] = []
    wait, calls_seen = None, 0
    for kind, index, direction, facts, _ in history.events:
        if index == calls_seen:
            entries.append(history.calls[index])
            calls_seen += 1
        elif kind in events.MARKS:
            entries.append(mark := Mark(kind, facts))
            wait = mark if kind == events.WAITING else wait
        elif kind == events.WOKE and wait is not None:
            wait.ending = facts
        elif kind in (events.RETRIED, events.SKIPPED) and direction is FORWARD and index is not None:
            entries = _back_to(history.calls[index], entries)
    return entries


def _back_to(call: Call, entries: list[Entry]) -> list[Entry]:
    """An operator has the flow go on from a failed step, so what it did about the failure is void.

    A `finally` clause thus runs again. It usually cleans up after the step, which has now acted again. A
    message that it took can be received again, since its sender will not repeat it.
    """
    position, branch = entries.index(call) + 1, branch_of(call)
    beside = [entry for entry in entries[position:] if not are_in_sequence(branch, branch_of(entry))]
    return entries[:position] + beside


def calls_after(call: Call, history: History) -> list[Call]:
    """The calls that leave the trail if an operator has the flow go on from this one."""
    entries = _entries(history)
    kept = set(_back_to(call, entries))
    return [entry for entry in entries if isinstance(entry, Call) and entry not in kept]


def cancelled_with(call: Call, history: History) -> str | None:
    """The fact CANCELLED_ITSELF of the release that followed this call's last attempt, if it has that."""
    found = None
    for kind, index, direction, facts, _ in reversed(history.events):
        if index == call.index and direction is FORWARD:
            break
        if kind == events.RELEASED:
            found = facts.get(CANCELLED_ITSELF)
    return found


def are_in_sequence(branch: str, other: str) -> bool:
    """Whether the code of these two branches runs one after the other, and not side by side."""
    parts, other_parts = branch.split("/"), other.split("/")
    for part, other_part in zip(parts, other_parts, strict=False):
        if part != other_part:
            return part.partition(".")[0] != other_part.partition(".")[0]
    return True


class Trail:
    """The entries that replay has not reached yet."""

    def __init__(self, history: History) -> None:
        entries = _entries(history)
        endings = (entry.ending for entry in entries if isinstance(entry, Mark) and entry.ending)
        self.received = {ending["message"] for ending in endings if "message" in ending}  # their numbers
        self.left = len(entries)
        self._by_branch: dict[str, deque[Entry]] = defaultdict(deque)
        for entry in entries:
            self._by_branch[branch_of(entry)].append(entry)
        # Every branch that has an entry, itself or in a branch of its own.
        self._begun = {outer for branch in self._by_branch for outer in (branch, *ancestors(branch))}

    def has_begun(self, branch: str) -> bool:
        return branch in self._begun

    def next_index(self, branch: str) -> float:
        """The index of the branch's next step call, or infinity."""
        calls = (entry.index for entry in self._by_branch.get(branch, ()) if isinstance(entry, Call))
        return next(calls, math.inf)

    def peek_failure(self, branch: str, parallel: str) -> Mark | None:
        """The mark that says which branch of this flow.parallel failed, if one did."""
        # Patches stay, since the code may ask about them once the branches have ended.
        entry = next((entry for entry in self._by_branch.get(branch, ()) if not _is_patch(entry)), None)
        return entry if isinstance(entry, Mark) and entry.facts.get("parallel") == parallel else None

    def take_next(self, branch: str) -> Entry | None:
        """Use up a branch's next entry. Patches that the code no longer asks about are passed over."""
        entries = self._by_branch.get(branch)
        while entries:
            self.left -= 1
            if not _is_patch(entry := entries.popleft()):
                return entry
        return None

    def take_patch(self, branch: str, name: str) -> bool:
        """Whether this patch was recorded at the point that the branch has reached."""
        entries = self._by_branch.get(branch, deque())
        for entry in entries:
            if not (isinstance(entry, Mark) and _is_patch(entry)):
                break
            if entry.facts["name"] == name:
                entries.remove(entry)
                self.left -= 1
                return True
        return False

    def goes_on(self, branch: str) -> bool:
        """Whether the flow is known to have got past the point that this branch has reached."""
        if self._by_branch.get(branch):
            return True
        waiting = (other for other, entries in self._by_branch.items() if entries)
        return bool(self.left) and any(are_in_sequence(branch, other) for other in waiting)

    def take_any(self) -> Entry | None:
        return next(filter(None, map(self.take_next, self._by_branch)), None)
