"""The verbs of an operator's actions, and which of them fit a transaction."""

from typing import Final

from sagadsl.core.events import CONFIRM
from sagadsl.core.operators.situation import Situation
from sagadsl.core.status import FAILED, FINISHED, UNDECIDED, Status

RETRY: Final = "retry"
SKIP: Final = "skip"
RESOLVE: Final = "resolve"
UNDO: Final = "undo"
RELEASE: Final = "release"
VERBS: Final = (RETRY, SKIP, RESOLVE, UNDO, RELEASE)  # These move a transaction on.
FORGET: Final = "forget"

CHANGED: Final = "it has changed since it was read. Look at it again"
PAST_PIVOT: Final = "it is past its pivot"
MID_ATTEMPT: Final = (
    "an attempt is in progress. Try again once that has failed, or if it hangs, end its owner's process"
)
UNDOABLE = (Status.COMPLETED, Status.PAUSED, *UNDECIDED)


def obstacle(verb: str, situation: Situation) -> str | None:
    """Why no action with this verb fits, or None if one does."""
    history, status = situation.history, situation.status
    if verb == RESOLVE:
        fits = situation.is_closable or situation.doubts or situation.closable_messages
        if not fits and situation.is_mid_attempt:
            return MID_ATTEMPT
        return None if fits else f"it is {status}, and no step is in doubt"
    if verb == RELEASE:
        return None if situation.is_held else "it is not held"
    if situation.is_forgotten:
        return "it is forgotten, so its values are gone"
    if verb == FORGET:
        return _obstacle_to_forgetting(situation)
    if situation.is_held:
        return "it is held. Check it, and release it first"
    if situation.is_damaged:
        return "its record is damaged, so it can only be resolved"
    if verb == UNDO:
        return _obstacle_to_undo(situation)
    if verb == SKIP and situation.struggle:
        return MID_ATTEMPT if situation.is_mid_attempt else None
    if status not in FAILED:
        return f"it is {status}, not failed"
    if verb == RETRY and history.stuck is None and not history.opening.get("run"):
        return (
            "its `with` block failed past the pivot, and a block cannot be run again. Finish the block's "
            "work by hand and skip, which runs any confirms, or resolve it"
        )
    if verb == RETRY and (later := situation.overtaking_call):
        return (
            f"{later.name}#{later.index} has or may have done the failed step's work since. "
            "Skip the step, or first record that the later call had no effect"
        )
    if verb == SKIP and history.stuck is None and history.opening.get("run"):
        return "no step has given up, so retry it"
    return None


def _obstacle_to_forgetting(situation: Situation) -> str | None:
    if situation.status not in FINISHED:
        return f"it is {situation.status}, not finished, and needs its values to go on or to be undone"
    if situation.doubts:
        return "a step is in doubt, and its values are needed to look it up. Resolve that first"
    if situation.unreceived:
        return "it has a message that was never received. Resolve that first"
    return None


def _obstacle_to_undo(situation: Situation) -> str | None:
    history, status = situation.history, situation.status
    if status not in UNDOABLE:
        return f"it is {status}, so there is nothing to decide"
    if history.undo_request is not None:
        return "its undo has been asked for already"
    has_confirmed = any(call.confirmed or call.attempts[CONFIRM] for call in history.calls)
    return why_final(history.past_pivot, has_confirmed)


def why_final(is_past_pivot: bool, has_confirmed: bool) -> str | None:
    """Why no operator may undo a transaction that has come this far, or None if one may."""
    if is_past_pivot:
        return PAST_PIVOT
    return "it has confirmed steps" if has_confirmed else None
