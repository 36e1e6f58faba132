"""What the record says about one call of a step: how far it has got, and what is left of its effect.

`doubts` holds the indexes of the calls that are flagged for a person. The history alone cannot tell, since
a late outcome raises a doubt, and an operator closes one, beside the owner's events.
"""

from collections.abc import Container
from enum import StrEnum

from sagadsl.core import events
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD
from sagadsl.core.history import DONE, NO_EFFECT, Call, History


class Standing(StrEnum):
    STANDS = "stands"  # It is known to have taken effect, and was not undone.
    MAY_STAND = "may_stand"  # Only the other side knows, so look it up before any work by hand.
    UNDONE = "undone"  # by its compensation
    BY_HAND = "by_hand"  # An operator has said that it is dealt with.
    REPEATED = "repeated"  # It was in doubt, and a later call under its key has returned and answers for it.
    NO_EFFECT = "no_effect"

    @property
    def may_be_there(self) -> bool:
        return self in (Standing.STANDS, Standing.MAY_STAND)


_GAVE_UP = {FORWARD: "failed", COMPENSATE: "compensation_failed", CONFIRM: "confirm_failed"}
_SETTLED = {events.RETURNED: "compensated", events.IN_DOUBT: "resolved", events.DOUBT_CLOSED: "resolved"}


def _was_repeated(call: Call, history: History) -> bool:
    return call.settled == events.DOUBT_CLOSED and any(
        later.first_index == call.first_index and later.ending == events.RETURNED
        for later in history.calls[call.index + 1 :]
    )


def standing(call: Call, history: History, doubts: Container[int]) -> Standing:
    if call.index in doubts:
        return Standing.MAY_STAND
    if call.reads_only:
        return Standing.NO_EFFECT
    if call.stands or call.settled == events.NOT_UNDONE:
        return Standing.STANDS if call.effect is DONE else Standing.MAY_STAND
    if call.settled is None:
        return Standing.NO_EFFECT
    if _was_repeated(call, history):
        return Standing.REPEATED
    # A doubt that was closed says nothing of the attempts that a retry has made since.
    if history.stuck == (call, FORWARD) and call.budget_start[FORWARD]:
        return Standing.MAY_STAND
    return Standing.UNDONE if call.settled == events.RETURNED else Standing.BY_HAND


def left_standing(history: History, doubts: Container[int]) -> list[str]:
    """The names of the calls whose effect is, or may be, still there."""
    return [call.name for call in history.calls if standing(call, history, doubts).may_be_there]


def to_compensate(history: History) -> list[Call]:
    """The calls that a rollback is known to have before it, in its order. This needs none of their code."""
    returned = [call for call in reversed(history.calls) if call.stands and call.effect is DONE]
    return [call for call in returned if "compensation" in call.intent]


def state(call: Call, history: History, doubts: Container[int], *, has_owner: bool) -> str:
    """One word for how far the call has got."""
    if call.index in doubts:
        return "in_doubt"
    if history.stuck and history.stuck[0] is call:
        return _GAVE_UP[history.stuck[1]]
    if _was_repeated(call, history):
        return "repeated"
    if call.settled:
        return _SETTLED.get(call.settled, call.settled)
    if call.effect is DONE:
        return "confirmed" if call.confirmed else "done"
    if call.reads_only and call.ending == events.FAILED:
        return "raised"
    if call.reads_only and call.ending is None:
        return "running" if has_owner else "interrupted"
    if call.effect is NO_EFFECT or call.reads_only:
        return "rejected" if call.ending == events.REJECTED else "not_started"
    return "running" if call.ending is None and has_owner else "unknown"
