"""Locks that a signal handler's exception cannot leave held.

Python 3.14 can run a handler after a lock's `__enter__` has returned and before the `with` block has begun,
and then nothing releases the lock. It runs none at that point if `__enter__` is written in Python.
"""

import sys
from typing import Any, TypeVar, cast

L = TypeVar("L")


class _Careful:
    """A lock whose `__enter__` is written in Python."""

    def __init__(self, lock: Any) -> None:
        self._lock = lock
        self.acquire, self.release = lock.acquire, lock.release

    def __enter__(self) -> None:
        taken: list[bool] = []
        try:
            taken.extend(map(self.acquire, [True]))  # No handler can run between taking it and noting that.
        except BaseException:
            if taken:
                self.release()
            raise

    @property
    def __exit__(self) -> Any:
        """The lock's own method, because a handler can raise at the start of any function in Python."""
        return self._lock.__exit__


def guarded(lock: L) -> L:
    """Wrap each lock that the main thread may take in a `with` statement."""
    return cast(L, _Careful(lock)) if sys.version_info >= (3, 14) else lock
