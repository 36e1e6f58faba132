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


def is_tolerant(step: StepDefinition, was_atomic: bool = True) -> bool:
    """Whether its compensation copes with an unknown outcome. The barrier knows only of atomic calls."""
    compensation = step.compensation
    return compensation is not None and (compensation.tolerant or (was_atomic and step.atomic is not None))


def fate(step: StepDefinition, effect: Effect, *, past_pivot: bool = False, was_atomic: bool = True) -> Fate:
    """What becomes of a call of this step that had this effect. Past a pivot no compensation runs."""
    if effect is NO_EFFECT or not step.effect:
        return Fate.NOTHING_TO_UNDO
    if step.compensation and not past_pivot and (effect is DONE or is_tolerant(step, was_atomic)):
        return Fate.COMPENSATE
    return Fate.NOT_UNDONE if effect is DONE else Fate.IN_DOUBT


def fate_of(call: Call) -> Fate:
    if not call.stands:
        return Fate.NOTHING_TO_UNDO
    if not call.definition.effect:  # It had one when it ran, before a deploy.
        return Fate.NOT_UNDONE if call.effect is DONE else Fate.IN_DOUBT
    return fate(call.definition, call.effect, was_atomic=call.is_atomic)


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
