"""Leaving the repetition out of a flow's record, so that one that has polled for days can be read.

Items are sorted into likenesses. The first few and the last few of each likeness are kept, so whatever
happened only once is always shown, wherever it is.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import TypeVar

from sagadsl.core import events
from sagadsl.ops.audit import Entry
from sagadsl.ops.flows import MessageRecord, MessageState
from sagadsl.ops.steps import StepRecord

T = TypeVar("T")
KEPT_AT_EACH_END = 3
SHORTEST_GAP = 10


def folded(items: Sequence[T], likeness: Callable[[T], Hashable]) -> list[T | int]:
    """The items, with a number in place of each run that is left out. A likeness of None is always kept."""
    likenesses = [likeness(item) for item in items]
    totals = Counter(likenesses)
    seen: Counter[Hashable] = Counter()
    marked = []
    for item, like in zip(items, likenesses, strict=True):
        seen[like] += 1
        is_repeat = like is not None and KEPT_AT_EACH_END < seen[like] <= totals[like] - KEPT_AT_EACH_END
        marked.append((is_repeat, item))
    found: list[T | int] = []
    for are_repeats, pairs in groupby(marked, key=lambda pair: pair[0]):
        run = [item for _, item in pairs]
        found += [len(run)] if are_repeats and len(run) >= SHORTEST_GAP else run
    return found


def error_class(error: object) -> str:
    """The class of an error without its text, which often differs from one attempt to the next."""
    return str(error).partition(":")[0]


def step_likeness(step: StepRecord) -> Hashable:
    if step.state == "in_doubt":
        return None
    return step.name, step.state, step.standing, error_class(step.error)


def entry_likeness(entry: Entry) -> Hashable:
    if entry.actor or entry.took_over or entry.kind in (events.IN_DOUBT, events.LATE_OUTCOME, events.PATCHED):
        return None
    details = entry.details
    about = str(details.get("to")), "names" in details, "message" in details
    return entry.kind, entry.step, entry.direction, about, error_class(details.get("error"))


def message_likeness(message: MessageRecord) -> Hashable:
    return None if message.state is MessageState.UNRECEIVED else message.state
