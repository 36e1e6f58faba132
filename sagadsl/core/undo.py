"""What a rollback does with a step, and whether there can be one."""

from enum import Enum

from sagadsl.core.definitions import StepDefinition
from sagadsl.core.history import DONE, NO_EFFECT, Call, Effect


class Fate(Enum):
    NOTHING_TO_UNDO = "nothing to undo"
    COMPENSATE = "compensate"
    NOT_UNDONE = "not undone"  # It returned, and has no compensation.
    IN_DOUBT = "in doubt"  # It may have taken effect, and no compensation can cope with not knowing.


def fate(step: StepDefinition, effect: Effect, *, past_pivot: bool = False) -> Fate:
    """What becomes of a call of this step that had this effect. Past a pivot no compensation runs."""
    if effect is NO_EFFECT or not step.effect:
        return Fate.NOTHING_TO_UNDO
    compensation = step.compensation
    if compensation is not None and not past_pivot and (effect is DONE or compensation.tolerant):
        return Fate.COMPENSATE
    return Fate.NOT_UNDONE if effect is DONE else Fate.IN_DOUBT


def fate_of(call: Call) -> Fate:
    return fate(call.definition, call.effect) if call.stands else Fate.NOTHING_TO_UNDO


def awaits_confirm(call: Call) -> bool:
    return call.effect is DONE and call.stands and call.definition.confirm is not None and not call.confirmed
