"""The way of a step with `once_per`, in front of the way of every step.

| The latest call with the same value | The repeat |
|---|---|
| Is in flight | Waits for it, and then looks again |
| Stands | Gets its result, and nothing is run or recorded |
| Is in doubt | Is a new call with that one's key. If it returns, the doubt is closed |
| Was undone or rejected | Is a new call with a new key |
"""

import math
from collections.abc import Callable
from typing import Any

from sagadsl.core import trail
from sagadsl.core.context import Place
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.history import DONE, UNKNOWN, Call
from sagadsl.core.runtime import Outcome, Runtime
from sagadsl.engine.calls import ActiveCall
from sagadsl.engine.flow.scope import FlowScope
from sagadsl.engine.scope import Scope


async def run_step(
    place: Place,
    runtime: Runtime,
    step: StepDefinition,
    instance: object,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Outcome:
    if not isinstance(place, Scope):  # `run()` takes each step once as it is.
        return await place.run_step(runtime, step, instance, function, args, kwargs)
    runner, repeats = place.runner, place.runner.repeats
    arguments = ActiveCall(place, step, function, args, kwargs).arguments_to_record(
        runner.instances.holder, False
    )
    values = repeats.values(arguments)
    turn, has_turn = (step, values.get(step.once_per or "")), False

    def take_turn() -> bool:
        nonlocal has_turn
        if turn not in repeats.in_flight:
            has_turn = True
            repeats.in_flight.append(turn)
        return has_turn

    try:
        await runner.until(runtime, take_turn)
        with runner.lock:
            earlier = repeats.earlier(step, values, _first_unreplayed(place, step))
            if earlier and _must_be_alike(place, earlier[-1]):
                _require_alike(step, repeats.values_of(earlier[-1]), values)
                if earlier[-1].effect is DONE:
                    return _answer_from(place, earlier[-1])
        return await place.run_step(runtime, step, instance, function, args, kwargs)
    finally:
        with runner.lock:
            if has_turn and turn in repeats.in_flight:
                repeats.in_flight.remove(turn)
            runner.notify()


def _first_unreplayed(scope: Scope, step: StepDefinition) -> float:
    """A flow that is being replayed must not see the calls that it has yet to come to."""
    if not isinstance(scope, FlowScope):
        return math.inf
    scope.require_own_task(step.title)
    if scope.branch.name != trail.MAIN:
        raise UsageError(
            f"{step.title} has once_per, so it cannot be in a branch of flow.parallel: replay could not tell "
            "which branch had called it first."
        )
    scope.replay.refuse_if_stopped()
    return scope.replay.trail.next_index(trail.MAIN)


def _must_be_alike(scope: Scope, call: Call) -> bool:
    """Whether the call stands, or is in doubt with no compensation that will see to it."""
    compensation = call.definition.compensation
    if call.effect is not DONE:
        return call.effect is UNKNOWN and not call.reads_only and not (compensation and compensation.tolerant)
    # In a replay the history knows of undos that lie ahead, so only this run of the code counts.
    was_undone = call in scope.partial_rollback.failed_calls or (call.settled and not scope.in_flow)
    return compensation is None or not was_undone


def _require_alike(step: StepDefinition, first: dict[str, Any], repeat: dict[str, Any]) -> None:
    for name, parameter in step.signature.parameters.items():
        before, now = (values.get(name, parameter.default) for values in (first, repeat))
        if before != now and repr(before) != repr(now):  # NaN is not equal to itself.
            raise UsageError(
                f"{step.title} was called again with the same {step.once_per!r} and another {name!r}. "
                f"A repeat must have the same arguments. Give a new call a new {step.once_per!r}, "
                f"or the step ignore={name!r}."
            )


def _answer_from(scope: Scope, call: Call) -> Outcome:
    if (obstacle := scope.obstacle()) is not None:
        raise obstacle
    return scope.runner.recorded_result(call), None
