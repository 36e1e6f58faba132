"""Noticing a `with` statement that is over although its `__exit__` never ran.

A signal handler can raise at the very start of `__exit__`, before any `try` there. The block would then stay
open for ever. Its transaction would never be undone, and every later one on that thread would become its
savepoint, and be undone with it.

The statement looks `__exit__` up before it enters, and holds what it finds until it is over, however that
comes about. So each look-up gets an object of its own, and the transaction keeps a weak reference to it. A
proper exit drops that reference. Otherwise its callback runs at once, on the same thread.
"""

import threading
import weakref
from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack
from functools import partial
from types import FrameType
from typing import Any

from sagadsl.core.concurrency.signals import in_handler_above

_ENTERS_FOR_A_STACK = (ExitStack.enter_context.__code__, AsyncExitStack.enter_async_context.__code__)


class Watched:
    """Stands in for an exit method of a class that has `_watch_exit`."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, instance: Any, owner: type | None = None) -> Callable[..., Any]:
        if instance is None:
            return self._method
        # Python would let go of a bound method as the call begins. It holds a partial until the call ends.
        exit = partial(self._method, instance)
        instance._watch_exit(exit)
        return exit


class StackEntry:
    """A transaction's place in an exit stack, which looks `__exit__` up on the class and so evades `Watched`.

    Waiting for the transaction to be freed would not do: the exception that kept it from ending forms a
    cycle with the stack's frame, and holds it until the next garbage collection.
    """

    def __init__(self, stack: Any) -> None:
        self._callbacks = weakref.ref(stack._exit_callbacks)  # `pop_all()` moves this very object.
        self._thread = threading.get_ident()

    @classmethod
    def made_by(cls, caller: FrameType) -> "StackEntry | None":
        return cls(caller.f_locals["self"]) if caller.f_code in _ENTERS_FOR_A_STACK else None

    def has_dropped(self, transaction: object) -> bool:
        callbacks = self._callbacks()
        if callbacks is None or any(
            getattr(exit, "__self__", None) is transaction for _, exit in [*callbacks]
        ):
            return False
        # Another thread or a signal handler may have come between the stack's taking the exit and calling it.
        return threading.get_ident() == self._thread and not in_handler_above(0)
