"""How the end of an attempt is judged. A runner and an activity on Temporal both go by these rules."""

import sys
from asyncio import CancelledError
from collections.abc import Callable
from typing import Any

from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, cancellation_behind, count_cancellations
from sagadsl.core.context import Attempt
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import UnstorableValue
from sagadsl.core.events import FORWARD
from sagadsl.core.history import Call
from sagadsl.engine import frameworks


class Unstored(Exception):
    """A step has returned, and its result cannot be recorded. Recovery could not undo it, so the
    transaction fails. If the result `is_in_memory`, this process can still give it to the compensation.
    """

    def __init__(self, failure: UnstorableValue, is_in_memory: bool, result: Any = None) -> None:
        self.failure = failure
        self.is_in_memory = is_in_memory
        self.result = result


def result_to_record(attempt: Attempt, value: Any, encode: Callable[[Call, Any], Any]) -> Any:
    """Apply the step's `record=` and then `encode` to what it returned, or raise Unstored."""
    step = attempt.call.definition
    if step.record is not None:
        receipt = attempt.receipt  # An atomic step has applied `record` already, for the barrier.
        try:
            value = receipt.recorded if receipt and receipt.returned is value else step.projected(value)
        except UnstorableValue as failure:
            # The compensation expects what `record` returns, so it is told that there is no result.
            raise Unstored(failure, is_in_memory=False) from None
    try:
        return encode(attempt.call, value)
    except UnstorableValue as failure:
        raise Unstored(failure, is_in_memory=True, result=value) from None


async def call_async_step(
    runtime: Runtime, step: StepDefinition, function: Callable[[], Any], timeout: float | None
) -> ValueOrError:
    """A step that turns its task's cancellation into another error has been cut off all the same."""
    before = count_cancellations()
    value, error = await runtime.call(function, timeout)
    if error is None or count_cancellations() <= before:
        return value, error
    cancellation = cancellation_behind(error)
    # Before Python 3.13, a task group of the step's own raises the count too, so that alone proves nothing.
    if cancellation is None and sys.version_info >= (3, 13) and step.is_rejection(error):
        cancellation = CancelledError()
        cancellation.__cause__ = error
    return None, cancellation or error


def is_rejection(attempt: Attempt, error: BaseException) -> bool:
    """Whether the error shows that a step has had no effect, and is not to be tried again."""
    if attempt.direction is not FORWARD:
        return False
    if attempt.receipt is not None and not attempt.receipt.was_rolled_back:
        return False  # Whatever `rejects` says of the error, the step may have committed.
    return attempt.call.definition.is_rejection(error) and not frameworks.was_cut_short(error)
