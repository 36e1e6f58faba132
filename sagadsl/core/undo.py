"""What a rollback does with a step, and whether there can be one."""

from enum import Enum

from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import COMPENSATE, CONFIRM
from sagadsl.core.history import DONE, NO_EFFECT, UNKNOWN, Call, Effect


class Fate(Enum):
    NOTHING_TO_UNDO = "nothing to undo"
    COMPENSATE = "compensate"
    NOT_UNDONE = "not undone"  # It returned, and has no compensation.
    IN_DOUBT = "in doubt"  # It may have taken effect, and no compensation can cope with not knowing.


def is_tolerant(step: StepDefinition, call: Call | None = None) -> bool:
    """Whether its compensation copes with an unknown outcome, of this call or of a usual one."""
    if step.compensation is None or (call is not None and call.has_left_overs):
        return False
    is_known_to_the_barrier = step.atomic is not None and (call is None or call.is_atomic)
    return step.compensation.tolerant or is_known_to_the_barrier


def fate(step: StepDefinition, effect: Effect, call: Call | None = None, *, past_pivot: bool = False) -> Fate:
    """What becomes of a call of this step that had this effect. Past a pivot no compensation runs."""
    if effect is NO_EFFECT or not step.effect:
        return Fate.NOTHING_TO_UNDO
    if step.compensation and not past_pivot and (effect is DONE or is_tolerant(step, call)):
        return Fate.COMPENSATE
    return Fate.NOT_UNDONE if effect is DONE else Fate.IN_DOUBT


def fate_of(call: Call) -> Fate:
    if not call.stands:
        return Fate.NOTHING_TO_UNDO
    if not call.definition.effect:  # It had one when it ran, before a deploy.
        return Fate.NOT_UNDONE if call.effect is DONE else Fate.IN_DOUBT
    return fate(call.definition, call.effect, call)


def only_a_retry_can_tell(call: Call) -> bool:
    """Whether only another attempt can find out how this atomic call ended.

    No compensation will ask the barrier about it, and the barrier makes another attempt safe.
    """
    return call.is_atomic and call.effect is UNKNOWN and call.definition.is_final


def predates_its_barrier(call: Call) -> bool:
    """Whether its outcome is unknown, and its step has become atomic since it ran.

    The barrier has no row for that attempt, and so would let the step take effect a second time.
    """
    return call.effect is UNKNOWN and call.definition.atomic is not None and not call.is_atomic


def needs_its_barrier(call: Call) -> bool:
    """Whether an atomic attempt may have committed unseen, which plain code could not find out."""
    is_unsure = (
        call.effect is UNKNOWN or call.attempts[COMPENSATE] or (call.attempts[CONFIRM] and not call.confirmed)
    )
    return call.is_atomic and call.stands and bool(is_unsure)


def awaits_confirm(call: Call) -> bool:
    return call.effect is DONE and call.stands and call.definition.confirm is not None and not call.confirmed
