"""What the engine must know about the frameworks around it, none of which it imports."""

import sys
from collections.abc import Callable
from typing import Any

from sagadsl.core.context import Attempt, inside
from sagadsl.core.errors import UsageError
from sagadsl.core.events import FORWARD


def _django_connections() -> list[Any]:
    connections = getattr(sys.modules.get("django.db"), "connections", None)
    return connections.all(initialized_only=True) if connections else []


def _drop_dead_connections() -> None:
    for connection in _django_connections():
        if connection.errors_occurred and connection.connection and not connection.in_atomic_block:
            connection.errors_occurred = False
            if not connection.is_usable():
                connection.close()


def is_time_limit(error: BaseException) -> bool:
    """Whether a task queue raised the error to stop its job. It is never retried or taken for a rejection."""
    return False


def on_our_thread(function: Callable[[], Any]) -> Callable[[], Any]:
    """Wrap the user's code for a thread of the library's own, which no framework tidies up after."""
    return function


def around_attempt(function: Callable[[], Any], attempt: Attempt, is_async: bool) -> Callable[[], Any]:
    """Django replaces a dead connection only between requests, so every retry would fail on it."""
    if "django.db" not in sys.modules or (attempt.direction is FORWARD and attempt.attempt == 1):
        return function

    def call() -> Any:
        _drop_dead_connections()
        return function()

    async def call_async() -> Any:
        await sys.modules["asgiref.sync"].sync_to_async(_drop_dead_connections)()  # in the ORM's thread
        return await function()

    return call_async if is_async else call


def refuse_open_database_transaction(what: str) -> None:
    """The database's rollback would undo a step a second time, and take back a compensation unnoticed."""
    for connection in _django_connections():
        if any(not getattr(block, "_from_testcase", False) for block in connection.atomic_blocks):
            raise UsageError(
                f"{what} is inside Django's transaction.atomic (database {connection.alias!r}), whose "
                "rollback could undo a step twice, or take back a compensation. Put atomic inside each "
                "step; with ATOMIC_REQUESTS, mark the view with transaction.non_atomic_requests."
            )


def refuse_transaction_here(independent: bool, *, awaited: bool) -> None:
    """Temporal's history would know nothing of the block's steps."""
    workflow = sys.modules.get("temporalio.workflow")
    if workflow is not None and workflow.in_workflow():
        raise UsageError(
            "A transaction cannot be opened, paused or resumed in a Temporal workflow: workflow code is "
            "replayed, so its steps would run again. Start the saga with sagadsl.temporal.run()."
        )
    if not independent and getattr(inside.get(), "on_temporal", False):
        raise UsageError(
            "A step that runs on Temporal cannot open a `with` block or pause: Temporal would neither record "
            "nor undo the block's steps. Make them steps of the saga, or pass independent=True for a "
            "transaction in a store of your own."
        )
