"""What the engine must know about the frameworks around it, none of which it imports.

The engine calls the functions here. Each framework has a module here, which is asked only if the
application has imported that framework.
"""

import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import require_asyncio
from sagadsl.core.context import Attempt
from sagadsl.core.events import FORWARD
from sagadsl.engine.frameworks import django, sqlalchemy, task_queues, temporal, uvicorn

_busy_threads: set[int] = set()  # those of ours that are inside the user's code


def refuse_transaction_here(independent: bool, *, awaited: bool) -> None:
    """Raise if no transaction can begin where this code runs."""
    temporal.refuse_transaction(independent)
    if awaited:
        require_asyncio()


def keep_block_to_its_request() -> None:
    """Call this before a block begins, so that a web server cannot pass it on to another request."""
    if "uvicorn" in sys.modules:
        uvicorn.start_requests_outside_any_block()


def refuse_open_database_transaction(what: str) -> None:
    """The database's rollback would undo a step a second time, and take back a compensation unnoticed."""
    if "django.db" in sys.modules:
        django.refuse_atomic(what)


async def refuse_database_transaction_around_the_loop(what: str) -> None:
    """The same for async code, which blocking code may have called from inside one."""
    if "django.db" in sys.modules:
        await django.refuse_atomic_around_the_loop(what)


def database_cleanup() -> Callable[[BaseException], None] | None:
    """Call this as a blocking block begins, and give the result the block's error before its rollback."""
    return django.cleanup_after_failure(of_an_attempt=False) if "django.db" in sys.modules else None


def around_attempt(function: Callable[[], Any], attempt: Attempt, is_async: bool) -> Callable[[], Any]:
    """Wrap one attempt of a step, compensation or confirm. Call this on the thread that drives it."""
    if "sqlalchemy" in sys.modules:
        function = sqlalchemy.committing_its_writes(function, attempt)
    if "django.db" in sys.modules:
        if not is_async:
            function = django.leaving_no_transaction_open(function)
        if attempt.direction is not FORWARD or attempt.attempt > 1:
            function = django.on_live_connections(function, is_async)
        if is_async and threads.is_ours():
            function = django.releasing_connections_async(function)
    if not is_async and _has_orm() and threads.is_ours():  # such as a worker's, or one that helps recovery
        function = on_our_thread(function)
    return function


def on_our_thread(function: Callable[[], Any]) -> Callable[[], Any]:
    """Wrap the user's code for a thread of the library's own, which no framework tidies up after."""
    return partial(_call_and_release_connections, function) if _has_orm() else function


def is_time_limit(error: BaseException) -> bool:
    """Whether a task queue raised the error to stop its job."""
    return task_queues.is_time_limit(error)


def was_cut_short(error: BaseException) -> bool:
    """Whether something other than the step ended its attempt, which is then no rejection and not retried."""
    return isinstance(error, sqlalchemy.UncommittedWrites) or is_time_limit(error)


def _has_orm() -> bool:
    return "django.db" in sys.modules or "sqlalchemy.orm" in sys.modules


def _call_and_release_connections(function: Callable[[], Any]) -> Any:
    thread = threading.get_ident()
    if thread in _busy_threads:  # The call around this one will do it, and may still need its connection.
        return function()
    _busy_threads.add(thread)
    try:
        with sqlalchemy.releasing_thread_sessions():
            return function()
    finally:
        _busy_threads.discard(thread)
        django.release_connections()
