"""Passing something on to the children that `multiprocessing` starts afresh, by spawn or forkserver.

Such a child imports the main module and skips its main guard. The environment is no way to reach it: a
fork server keeps the one it began with, and every other program that we start would get it too, password
and all. But each process has a table that is copied to its children and pickled as they start.
"""

import multiprocessing
from collections.abc import Callable
from typing import Any

Invocation = tuple[Callable[..., object], tuple[Any, ...]]


class _Parcel:
    """Each child's start pickles this, and unpickling it in the child makes the call."""

    def __init__(self, pack: Callable[[], Invocation | None]) -> None:
        self._pack = pack

    def __reduce__(self) -> Invocation:
        call = self._pack()
        # With nothing to pass on, a child is spared the import of this library.
        return (str, ()) if call is None else (_unpack, (self._pack, *call))


def _unpack(
    pack: Callable[[], Invocation | None], function: Callable[..., object], arguments: Any
) -> _Parcel:
    function(*arguments)
    return _Parcel(pack)  # for the child's own children


def give_to_each(pack: Callable[[], Invocation | None]) -> None:
    """As each child starts, ask `pack` for a call, which the child makes after importing the main module."""
    vars(multiprocessing.current_process())["_config"]["sagadsl"] = _Parcel(pack)


def is_starting() -> bool:
    """Whether this is such a child, which is still importing what its parent had imported."""
    return hasattr(multiprocessing.current_process(), "_inheriting")
