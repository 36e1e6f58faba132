"""Noticing a `with` statement that is over although its `__exit__` never ran.

A signal handler can raise at the very start of `__exit__`, before any `try` there. The block would then stay
open for ever. Its transaction would never be undone, and every later one on that thread would become its
savepoint, and be undone with it.

The statement looks `__exit__` up before it enters, and holds what it finds until it is over, however that
comes about. So each look-up gets an object of its own, and the transaction keeps a weak reference to it. A
proper exit drops that reference. Otherwise its callback runs at once, on the same thread.
"""

from collections.abc import Callable
from functools import partial
from typing import Any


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
