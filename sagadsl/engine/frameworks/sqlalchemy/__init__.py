"""An attempt must end the SQLAlchemy transactions that it writes in.

Otherwise the record says that a step is done while somebody else's commit or rollback has yet to decide
that. So whatever an attempt leaves uncommitted is discarded, before a later step or a compensation can
commit it. An attempt that raised keeps its own error. One that returned fails, and its outcome is unknown:
its writes are gone, so its undo may not assume them, but it may also have charged a card.
"""

import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sagadsl.core.concurrency.runtime import AWAITING, is_awaitable
from sagadsl.core.context import Attempt
from sagadsl.core.errors import UsageError
from sagadsl.core.events import CONFIRM, FORWARD
from sagadsl.engine.frameworks.sqlalchemy import hooks
from sagadsl.engine.frameworks.sqlalchemy.changes import Change, Changes


class UncommittedWrites(UsageError):
    """A step, compensation or confirm returned without committing what it wrote through SQLAlchemy."""


def committing_its_writes(function: Callable[[], Any], attempt: Attempt) -> Callable[[], Any]:
    hooks.install()

    def call() -> Any:
        changes = Changes()
        token = hooks.watching.set(changes)
        try:
            value = function()
        except BaseException:
            _discard(changes.end(attempt_failed=True))
            raise
        finally:
            hooks.watching.reset(token)
        if is_awaitable(value):
            return _watch_async(value, changes, attempt)
        left = changes.end(attempt_failed=False)
        _discard(left)
        if left or changes.lost:
            raise _refusal(attempt)
        return value

    return call


async def _watch_async(work: Awaitable[Any], changes: Changes, attempt: Attempt) -> Any:
    outer = hooks.watching.get()
    hooks.watching.set(changes)
    try:
        value = await work
    except GeneratorExit:  # The coroutine is being thrown away, and may await nothing more.
        raise
    except BaseException:
        hooks.watching.set(outer)
        await _discard_async(changes.end(attempt_failed=True))
        raise
    hooks.watching.set(outer)
    left = changes.end(attempt_failed=False)
    await _discard_async(left)
    if left or changes.lost:
        raise _refusal(attempt)
    return value


def _discard(left: list[Change]) -> None:
    for change in left:
        change.discard()


async def _discard_async(left: list[Change]) -> None:
    if any(change.is_async for change in left):
        # SQLAlchemy's async classes are its sync ones, run in a greenlet that can await the driver.
        await AWAITING.shield(sys.modules["sqlalchemy.util"].greenlet_spawn(_discard, left))
    else:
        _discard(left)


def _refusal(attempt: Attempt) -> UncommittedWrites:
    what = attempt.call.definition.title
    if attempt.direction is not FORWARD:
        what = f"The {'confirm' if attempt.direction is CONFIRM else 'compensation'} of {what}"
    return UncommittedWrites(
        f"{what} returned with SQLAlchemy writes that it had not committed, so they were rolled back. Call "
        "commit() before it returns, or write inside `with Session.begin() as session:` or "
        "`with engine.begin() as connection:`. To drop writes on purpose, call rollback()."
    )


@contextmanager
def releasing_thread_sessions() -> Iterator[None]:
    """A thread's scoped session keeps its connection even after a read, until its transaction ends."""
    hooks.install()
    thread = threading.get_ident()
    hooks.thread_sessions[thread] = set()
    try:
        yield
    finally:
        for session in hooks.thread_sessions.pop(thread):
            with suppress(Exception):  # The call's outcome stands, even if its connection has died since.
                session.rollback()
