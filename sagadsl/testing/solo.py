"""Calling one step, compensation or confirm outside any transaction."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from sagadsl.core import events
from sagadsl.core.concurrency.runtime import is_awaitable
from sagadsl.core.context import Attempt, inside
from sagadsl.core.errors import UsageError
from sagadsl.core.events import FORWARD
from sagadsl.core.history import Call, History
from sagadsl.testing.targets import Target


def alone(
    function: Callable[..., Any],
    *,
    id: str = "test",
    attempt: int = 1,
    outcome_known: bool = True,
    reason: str = "a test",
) -> Callable[..., Any]:
    """Return a step, compensation or confirm as a plain function, in which `current()` works.

    The keys follow from `id` and the step, so a compensation's `step_key` is its step's `key`.
    """
    target = Target(function)
    found = target.find(target.instance)
    if found is None or (found[0].saga is not None and target.instance is None):
        raise UsageError(f"Take {function.__name__} from an instance of its saga: alone(trip.hotel).")
    step, direction = found
    has_returned = outcome_known and direction is not FORWARD
    # The test may have set the step's effect up by itself, so the barrier need not have seen it.
    intent = {name: fact for name, fact in step.intent.items() if not (name == "atomic" and has_returned)}
    history, call = History(), Call(0, intent, None, step, target.instance)
    history.start_call(call)
    if has_returned:
        history.record(events.RETURNED, call.index, FORWARD)
    while call.attempts[direction] < attempt:
        history.record(events.STARTED, call.index, direction)
    context = Attempt(id, uuid5(NAMESPACE_OID, f"{id} {step.title}").hex, call, direction, reason)
    if direction is FORWARD:
        function = step.function if target.instance is None else partial(step.function, target.instance)

    async def finish(awaitable: Any) -> Any:
        token = inside.set(context)
        try:
            return await awaitable
        finally:
            inside.reset(token)

    def run(*args: Any, **kwargs: Any) -> Any:
        token = inside.set(context)
        try:
            value = function(*args, **kwargs)
        finally:
            inside.reset(token)
        return finish(value) if is_awaitable(value) else value

    return run
