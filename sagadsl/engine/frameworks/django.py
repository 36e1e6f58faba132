"""Django's database connections.

Each belongs to one thread. Django replaces dead ones and gives back idle ones only between requests, so
between attempts, and on threads that serve no requests, that falls to us.
"""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sagadsl.core.concurrency.runtime import AWAITING
from sagadsl.core.concurrency.signals import is_from_a_handler, pass_on
from sagadsl.core.errors import UsageError
from sagadsl.engine.frameworks.task_queues import is_time_limit

ANSWER_PATIENCE = 1.0  # seconds


def _connections() -> list[Any]:
    """The connections that this thread has used."""
    connections = getattr(sys.modules.get("django.db"), "connections", None)
    if connections is None or not sys.modules["django.conf"].settings.configured:
        return []
    return connections.all(initialized_only=True)  # type: ignore[no-any-return]


def _is_in_atomic(connection: Any) -> bool:
    """A TestCase's own blocks do not count."""
    return any(not getattr(block, "_from_testcase", False) for block in connection.atomic_blocks)


def on_commit_in_a_test(connection: Any, action: Callable[[], object]) -> None:
    """Like Django's on_commit. But a TestCase never commits, so there the outermost savepoint stands in."""
    if not _is_in_atomic(connection):
        action()
        return

    def watch(execute: Callable[..., Any], sql: Any, *rest: Any) -> Any:
        value = execute(sql, *rest)
        if not _is_in_atomic(connection) and not str(sql).startswith("ROLLBACK TO"):
            connection.execute_wrappers.remove(watch)
            # A rollback has taken the action off this list.
            for hook in [hook for hook in connection.run_on_commit if hook[1] is action]:
                connection.run_on_commit.remove(hook)
                action()
        return value

    connection.on_commit(action)
    if getattr(connection.atomic_blocks[0], "_from_testcase", False):
        connection.execute_wrappers.insert(0, watch)


def refuse_atomic(what: str) -> None:
    for connection in _connections():
        if _is_in_atomic(connection):
            raise UsageError(
                f"{what} is inside Django's transaction.atomic (database {connection.alias!r}), whose "
                "rollback could undo a step twice, or take back a compensation. Put atomic inside each "
                "step; with ATOMIC_REQUESTS, mark the view with transaction.non_atomic_requests."
            )


async def refuse_atomic_around_the_loop(what: str) -> None:
    """Under `async_to_sync`, the ORM uses the connections of the thread that called that. So it is asked.

    It may be busy waiting for this very coroutine, so its answer is not waited for for long.
    """
    asgiref = sys.modules.get("asgiref.sync")
    if asgiref is None or (executor := getattr(asgiref.AsyncToSync.executors, "current", None)) is None:
        return
    try:
        answer = asyncio.wrap_future(executor.submit(refuse_atomic, what))
    except RuntimeError as error:  # It is this thread, or that call has returned.
        pass_on(error)
        return
    try:
        await asyncio.wait([answer], timeout=ANSWER_PATIENCE)
    finally:
        answer.cancel()  # This does nothing to one that has come.
    if not answer.cancelled():
        answer.result()


def _drop_dead_connections() -> None:
    for connection in _connections():
        if connection.errors_occurred and connection.connection and not connection.in_atomic_block:
            connection.errors_occurred = False
            if not connection.is_usable():
                connection.close()


def _is_in_a_transaction(connection: Any) -> bool:
    return bool(connection.in_atomic_block or (connection.connection and not connection.autocommit))


def _return_to_autocommit(connection: Any) -> None:
    """Roll back, whichever of its lines Django's `atomic` has stopped at."""
    connection.in_atomic_block = connection.needs_rollback = False
    connection.atomic_blocks, connection.savepoint_ids, connection.run_on_commit = [], [], []
    if connection.closed_in_transaction:
        connection.connection = None
    elif connection.connection:
        try:
            connection.rollback()
            connection.set_autocommit(True)
        except Exception as error:  # It is dead, or a test has blocked access to it.
            pass_on(error)
            connection.close()


def cleanup_after_failure(*, of_an_attempt: bool) -> Callable[[BaseException], None]:
    """Call this before an attempt or a block. If that fails, call the result with its error.

    A time limit can strike inside Django's own `atomic`, which then neither commits nor rolls back. The
    compensations would write into that transaction, and be lost with it. So it is rolled back first.

    After an attempt, that is done for any error. After a block it is done only for an interruption, since
    the block may be in a generator, and the open transaction may belong to that generator's consumer.
    """
    callers = [connection for connection in _connections() if _is_in_a_transaction(connection)]

    def clean_up(error: BaseException) -> None:
        was_stopped = isinstance(error, KeyboardInterrupt) or is_from_a_handler(error) or is_time_limit(error)
        for connection in _connections():
            # After an interruption, the driver may be in a transaction that Django has not yet noted.
            may_be_left_open = was_stopped or (of_an_attempt and _is_in_a_transaction(connection))
            if may_be_left_open and connection.settings_dict["AUTOCOMMIT"] and connection not in callers:
                _return_to_autocommit(connection)

    return clean_up


def leaving_no_transaction_open(function: Callable[[], Any]) -> Callable[[], Any]:
    def call() -> Any:
        clean_up = cleanup_after_failure(of_an_attempt=True)
        try:
            return function()
        except BaseException as error:
            clean_up(error)
            raise

    return call


def release_connections() -> None:
    """Close this thread's connections, which gives pooled ones back."""
    for connection in _connections():
        if not connection.in_atomic_block:
            with suppress(Exception):  # The call's outcome stands, even if its connection has died since.
                connection.close()


async def _in_orm_thread(chore: Callable[[], None]) -> None:
    # Once the main thread has returned, asgiref's executor takes no work. An attempt that does not use
    # the ORM must still be made.
    with suppress(RuntimeError):
        await sys.modules["asgiref.sync"].sync_to_async(chore)()


def on_live_connections(function: Callable[[], Any], is_async: bool) -> Callable[[], Any]:
    """Replace dead connections first, or every retry and compensation would fail on them."""

    def call() -> Any:
        _drop_dead_connections()
        return function()

    async def call_async() -> Any:
        await _in_orm_thread(_drop_dead_connections)
        return await function()

    return call_async if is_async else call


def releasing_connections_async(function: Callable[[], Any]) -> Callable[[], Any]:
    """Give the call an ORM thread of its own, as Django does for a request, and close its connections."""

    async def call() -> Any:
        asgiref = sys.modules["asgiref.sync"]
        if asgiref.SyncToAsync.thread_sensitive_context.get(None):  # An attempt around this one will do it.
            return await function()
        async with asgiref.ThreadSensitiveContext():
            try:
                return await function()
            finally:
                await AWAITING.shield(_in_orm_thread(release_connections))

    return call
