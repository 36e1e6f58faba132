"""The rules of `run()`, which takes a saga's steps in order of definition. That order is its script."""

from collections.abc import Callable, Container, Mapping
from itertools import takewhile
from typing import Any

from sagadsl.core import events
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.errors import Unloadable
from sagadsl.core.events import COMPENSATE, FORWARD
from sagadsl.core.history import DONE, Call, History
from sagadsl.core.retries import is_deadly
from sagadsl.core.status import RUNNING, UNDECIDED, Status
from sagadsl.core.undo import only_a_retry_can_tell, predates_its_barrier

FOR_STEP = "for_step"  # In the intent of a decorator's call, this names the script's step below it.


def remaining(saga: SagaDefinition, history: History) -> tuple[list[StepDefinition], Call | None]:
    """The steps that are still to take, and the unfinished call of the first, if it has one."""
    if history.status is not RUNNING and not history.past_pivot:
        return [], None
    steps = list(saga.script)
    # A decorator above a step may have called steps that are not the script's.
    calls = [call for call in history.calls if call.definition in saga.script]
    if not calls:
        return steps, None
    # The code may have changed since. No step is taken twice, and none after the pivot is left out.
    pivot = next((call.definition for call in calls if call in history.pivots), calls[-1].definition)
    taken = {call.definition for call in calls}
    rest = [step for step in steps[steps.index(pivot) + 1 :] if step not in taken]
    last = calls[-1]
    if last.has_succeeded:
        return rest, None
    return [last.definition, *rest], last


def calls_on_the_way_to(step: StepDefinition, unfinished: Call | None, history: History) -> list[Call]:
    """The calls that the decorators above this step had made before they came to it, and may now repeat."""
    names = (step.name, *step.aliases)
    if unfinished is None:
        return _calls_until_the_crash(names, history)
    assert step.saga is not None
    made: list[Call] = []
    for call in reversed(history.calls[: unfinished.index]):
        if call.definition is not step and call.definition in step.saga.script:
            break
        if call.intent.get(FOR_STEP, step.name) in names:
            made.insert(0, call)
    return made


def is_on_the_way_to_a_step(call: Call, history: History) -> bool:
    """Whether a decorator has made this call, and neither its step nor a later one has begun."""
    step = call.intent.get(FOR_STEP)
    if step is None or any(other.name == step for other in history.calls):
        return False
    return all(later.intent.get(FOR_STEP) == step for later in history.calls[call.index :])


def _calls_until_the_crash(names: Container[str], history: History) -> list[Call]:
    """The last calls, if they were made for a step with one of these names, and were going well.

    After a failure the decorators may have cleaned up, or an operator may have. So they then begin afresh.
    A failure of the very last call does not count, since nothing has followed from it.
    """
    last_first = takewhile(lambda call: call.intent.get(FOR_STEP) in names, reversed(history.calls))
    made = list(last_first)[::-1]
    if made:
        before_retry = _calls_when_completion_last_failed(history)
        made = [call for call in made if call.index >= before_retry]
    latest_under_each_key = {call.first_index: call for call in made}.values()
    failed = [call for call in latest_under_each_key if call.ending in (events.FAILED, events.REJECTED)]
    return made if failed in ([], made[-1:]) else []


def _calls_when_completion_last_failed(history: History) -> int:
    begun = when_it_failed = 0
    for kind, index, _, facts, _ in history.events:
        if kind == events.STARTED and index is not None:
            begun = max(begun, index + 1)
        elif kind == events.STATUS and facts["to"] == Status.COMPLETION_FAILED:
            when_it_failed = begun
    return when_it_failed


def arguments(
    step: StepDefinition, taken: Mapping[StepDefinition, Any], result_of: Callable[[Any], Any]
) -> dict[str, Any]:
    """Fill each parameter that is named after an earlier step with that step's result.

    If that step was never taken, the parameter keeps its default. Without one it gets None, which is right
    for a step that a decorator has left out. `require_results` rules out the other cause, a deploy.
    """
    assert step.saga is not None
    sources = step.saga.script[step]
    filled = {name: result_of(taken[source]) for name, source in sources.items() if source in taken}
    return filled if len(filled) == len(sources) else dict.fromkeys(step.lacking(filled)) | filled


def require_results(step: StepDefinition, taken: Container[StepDefinition]) -> None:
    """A deploy may have given the step a parameter that is named after a step which was never taken."""
    assert step.saga is not None
    sources = step.saga.script[step]
    if lacking := step.lacking([name for name, source in sources.items() if source in taken]):
        raise Unloadable(
            f"{step.title} wants the result of {sources[lacking[0]].name}, which is not among the earlier "
            "steps of this transaction. Give the parameter a default."
        )


def _fits(saga: SagaDefinition, history: History) -> bool:
    return [call.definition for call in history.calls] == list(saga.script)[: len(history.calls)]


def require_order_if_submitted(saga: SagaDefinition, history: History) -> None:
    """Submitted work is promised to go on. Like a flow, it is left to code that fits, and not undone."""
    is_going_to_its_pivot = history.status in UNDECIDED and not history.pivot_returned
    if "submitted" not in history.opening or not is_going_to_its_pivot or saga.has_decorated_steps:
        return
    if not _fits(saga, history):
        taken = ", ".join(call.name for call in history.calls)
        raise Unloadable(
            f"The steps of {saga.name} no longer begin with those that it has taken: {taken}. Have a worker "
            "with the earlier code finish it, or undo the transaction."
        )


def why_not_go_on(saga: SagaDefinition, history: History) -> str | None:
    """Why a `run()` that was left before its pivot cannot go forward, whatever its last step allows."""
    calls = history.calls
    if not _fits(saga, history):
        return "the order of its steps has changed"
    if any(call.settled or call.attempts[COMPENSATE] for call in calls):
        return "a step was being undone"
    if any(call.effect is not DONE for call in calls[:-1]):
        return "a step had failed"
    if is_deadly(history):
        return f"{history.deaths} processes in a row have died at that step"
    return None


def is_at_an_atomic_pivot(history: History) -> bool:
    """Such a `run()` cannot be rolled back, so it goes forward even without `resume_within`."""
    last = history.calls[-1] if history.calls else None
    return (
        last is not None
        and last in history.pivots
        and last.ending != events.REJECTED
        and only_a_retry_can_tell(last)
    )


def why_not_resume(saga: SagaDefinition, history: History, age: float) -> str | None:
    """Why a `run()` that crashed before its pivot must roll back although it has `resume_within`.

    `age` is the time since the first attempt of its last call. None means that it may go forward.
    """
    assert saga.resume_within is not None
    if not history.calls:
        return "it had not begun"
    if why := why_not_go_on(saga, history):
        return why
    last = history.calls[-1]
    if predates_its_barrier(last):
        return "its step has become atomic since"
    limit = last.definition.max_attempts
    retries_left = last.ending == events.FAILED and (limit is None or last.attempts[FORWARD] < limit)
    goes_on = last.effect is DONE or last.ending in (None, events.WITHDRAWN) or retries_left
    if not goes_on:
        return "a step had failed"
    return "resume_within has passed" if age > saga.resume_within else None
