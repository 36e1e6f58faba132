"""What the two kinds of workflow have in common: cancellation, late signs of life, and how they close."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from sagadsl.core.status import Status
from sagadsl.temporal.heartbeats import ALIVE, Lifeline


class TransactionWorkflow:
    def __init__(self) -> None:
        self.lifeline = Lifeline()
        self._main: asyncio.Task[Any] | None = None

    def is_cancelled(self) -> bool:
        return self._main is not None and self._main.cancelling() > 0

    async def wait_despite_cancellation(self, is_done: Callable[[], bool]) -> None:
        """Call this from the main task, with the work in another, which a cancellation then cannot interrupt.

        The work asks `is_cancelled` where it can act on that.
        """
        self._main = asyncio.current_task()
        while not is_done():
            with suppress(asyncio.CancelledError):
                await workflow.wait_condition(is_done)

    @workflow.update(name=ALIVE)
    def alive(self, sign: Any) -> None:
        self.lifeline.hear(sign)

    @alive.validator
    def _is_awaited(self, sign: Any) -> None:
        self.lifeline.require_awaited(sign)


def raise_unless_completed(status: str, was_cancelled: bool, rolled_back: str) -> None:
    """Close the workflow as failed or cancelled. No payload codec covers the message `rolled_back`."""
    if status == Status.RESOLVED:
        raise ApplicationError("An operator resolved it.", type="Resolved", non_retryable=True)
    if status == Status.COMPENSATED and was_cancelled:
        raise asyncio.CancelledError
    if status == Status.COMPENSATED:
        raise ApplicationError(rolled_back, type="RolledBack", non_retryable=True)
