"""What becomes of a repeated call of a step with `once_per`, before it reaches `run_step`.

| The latest call with the same value | The repeat |
|---|---|
| Is in flight | Waits for it, and then looks again |
| Is in a savepoint that is open beside it | Waits for that savepoint, which may yet undo it |
| Stands, or was skipped | Gets its result, and nothing is run or recorded |
| Is in doubt | Is a new call with that one's key. If it returns, the doubt is closed |
| Was undone or rejected | Is a new call with a new key |
"""

import math
from collections.abc import Callable, Iterator
from inspect import Parameter
from threading import get_ident
from typing import Any

from sagadsl.core import trail
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.context import Place
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, IN_DOUBT, NOT_UNDONE, SKIPPED
from sagadsl.core.history import DONE, NO_EFFECT, Call
from sagadsl.core.undo import is_tolerant
from sagadsl.engine.blocks.binding import BoundInSavepoint
from sagadsl.engine.blocks.scope import Scope
from sagadsl.engine.blocks.script import ScriptedCall
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.live.calls import ActiveCall
from sagadsl.engine.live.repeats import Repeats
from sagadsl.values import objects


async def run_step(
    place: Place,
    runtime: Runtime,
    step: StepDefinition,
    instance: object,
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> ValueOrError:
    if isinstance(place, BoundInSavepoint):
        place = place.scope
    scope = place.scope if isinstance(place, ScriptedCall) and not place.needs_a_call_of(step) else place
    if not isinstance(scope, Scope):
        return await place.run_step(runtime, step, instance, function, args, kwargs)
    runner, repeats = scope.runner, scope.runner.repeats
    arguments = ActiveCall(scope, step, function, args, kwargs).arguments_to_record(
        runner.instances.holder, False
    )
    values = repeats.values(arguments)
    turn, has_turn = (step, values.get(step.once_per or "")), False
    if turn[1] is None:
        raise UsageError(
            f"{step.title} has once_per={step.once_per!r}, and that argument is None, so a new call could "
            "not be told from a repeat. Pass a value."
        )
    with runner.lock:
        if place is scope:  # `run()` may send its steps to a thread, and take them as its block ends.
            scope.require_open()
            if isinstance(scope, FlowScope):
                scope.require_own_task(step.title)
        before = _first_unreplayed(scope, step)

    def take_turn() -> bool:
        nonlocal has_turn
        with runner.lock:
            if not has_turn and turn not in repeats.in_flight:
                latest = repeats.latest(step, values, before)
                if latest is None or not _must_wait_for_its_savepoint(runtime, scope, latest):
                    has_turn = True
                    repeats.in_flight.append(turn)
            if not has_turn:  # Whatever it waits for may in turn be waiting for this thread.
                _raise_any_obstacle(scope)
            return has_turn

    try:
        while not take_turn():
            await runner.rest(runtime, take_turn, scope.deadline or math.inf)
        with runner.lock:
            latest = repeats.latest(step, values, before)
            if latest is not None and not _is_undone(scope, latest, before):
                _require_alike(repeats, latest, values)
                earlier = runner.instances.as_replayed(latest.instance)
                _require_alike_instance(repeats, step, earlier, instance)
                if latest.has_succeeded:
                    _raise_any_obstacle(scope)
                    scope.note_repeat(latest)
                    return runner.results.recorded(latest), None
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
    if scope.branch.name != trail.MAIN:
        raise UsageError(
            f"{step.title} has once_per, so it cannot be in a branch of flow.parallel: replay could not tell "
            "which branch had called it first."
        )
    scope.replay.refuse_if_stopped()
    return scope.replay.trail.next_index(trail.MAIN)


def _savepoints_beside(scope: Scope) -> Iterator[tuple[Scope, int]]:
    """The open savepoints that are not around this block, each with the thread that it began on."""
    blocks, around = [scope.root], set(_savepoints_around(scope))
    for block in blocks:
        for member, thread in block.members.items():
            if isinstance(member, Scope):
                blocks.append(member)
                if member not in around:
                    yield member, thread


def _savepoints_around(scope: Scope) -> Iterator[Scope]:
    while scope.parent is not None:
        yield scope
        scope = scope.parent


def _must_wait_for_its_savepoint(runtime: Runtime, scope: Scope, call: Call) -> bool:
    threads = [thread for savepoint, thread in _savepoints_beside(scope) if call in savepoint.calls]
    if not threads:
        return False
    # Waiting can deadlock only if a savepoint around us has a `once_per` call, which another may wait for.
    may_be_waited_for = any(own.definition.once_per for s in _savepoints_around(scope) for own in s.calls)
    if may_be_waited_for or (runtime.blocks and get_ident() in threads):
        raise UsageError(
            f"{call.definition.title} repeats a call that a savepoint beside this one may yet undo, and "
            "waiting for that savepoint could never end. Run the two one after the other."
        )
    return True


def _is_undone(scope: Scope, call: Call, before: float) -> bool:
    """Whether nothing is left of the call, or will be once its compensation has run.

    In a replay the history also holds later undos. Only those that this run of the code has reached count.
    """
    if call.ending == SKIPPED:  # An operator has done it by hand, and nothing undoes that.
        return False
    step, failed = call.definition, scope.partial_rollback.failed_calls
    was_rolled_back = call in failed or (bool(call.settled) and not scope.in_flow)
    # A deploy may have added or removed the compensation, so what a rollback has recorded comes first.
    if call.settled == NOT_UNDONE or (step.compensation is None and not call.attempts[COMPENSATE]):
        if call.effect is DONE:  # A reservation that was rolled back is never confirmed.
            return step.confirm is not None and was_rolled_back
        return call.reads_only
    pivots = (pivot for pivot in scope.runner.history.pivots if pivot.index < before)
    if any(pivot.effect is not NO_EFFECT for pivot in pivots):  # No compensation runs past a pivot.
        # A call that returned, and whose caller was told otherwise, is put in doubt and then repeated.
        return bool(call.attempts[COMPENSATE]) or (call.effect is DONE and call in failed)
    if call.effect is not DONE:
        will_be_undone = call.settled != IN_DOUBT and is_tolerant(step, call)
        return will_be_undone or bool(call.attempts[COMPENSATE])
    return was_rolled_back


def _require_alike(repeats: Repeats, call: Call, repeat: dict[str, Any]) -> None:
    step, first = call.definition, repeats.values_of(call)
    for name, parameter in step.signature.parameters.items():
        if name == step.once_per or name in step.ignored:
            continue
        if not repeats.are_alike(first.get(name, parameter.default), repeat.get(name, parameter.default)):
            raise UsageError(
                f"{step.title} was called again with the same {step.once_per!r} and another {name!r}. "
                f"A repeat must have the same arguments. Give a new call a new {step.once_per!r}, "
                f"or the step ignore={name!r}."
            )


def _require_alike_instance(
    repeats: Repeats, step: StepDefinition, earlier: object, instance: object
) -> None:
    """`self` is an argument too. A framework that replays a tool may well build it anew."""
    if instance is earlier:
        return
    first, repeat = objects.attributes(earlier), objects.attributes(instance)
    for name in first | repeat:
        if not repeats.are_alike(first.get(name, Parameter.empty), repeat.get(name, Parameter.empty)):
            raise UsageError(
                f"{step.title} was called again with the same {step.once_per!r}, on an instance with another "
                f"{name!r}. Repeat a call on the same instance, and give a new call a new {step.once_per!r}."
            )


def _raise_any_obstacle(scope: Scope) -> None:
    if (obstacle := scope.obstacle()) is not None:
        raise obstacle
