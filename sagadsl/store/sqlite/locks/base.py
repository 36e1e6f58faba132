"""The folder of locks, as it is on every system.

Each owner holds a lock on a file of its own there. The kernel drops a lock when its process dies, so death
is seen at once. One more lock, the turn, is held for each write.
"""

import os
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.store.sql import Life

COMMON = "common-"  # Files with this prefix belong to no owner.
# The name of the file with this prefix tells the folder from one that was cleared and made again.
_FOLDER_ID = "mark-"
_LAST = "last-owner"  # The lock file of the latest owner to leave stays under this name.
_LONG_TURN = f"{COMMON}long-turn"  # This file is dated when the latest long turn ended, or must have ended.


class Process(NamedTuple):
    """A pid, with the boot and the namespace within which it means something. Only Linux tells those."""

    boot: str
    namespace: str
    pid: int


def keep_trying(lock: Callable[[], bool], patience: float) -> None:
    """Poll for a lock. A call that blocks could not give up on a holder that is frozen."""
    deadline = time.monotonic() + patience
    while not lock():
        if time.monotonic() > deadline:
            raise TimeoutError("another process holds its write lock") from None
        time.sleep(random.uniform(0.0001, 0.002))


class Locks(ABC):
    """One thread at a time uses these."""

    end_turn: Callable[[], None]  # It may be called without the turn.

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @abstractmethod
    def take_turn(self, patience: float) -> None:
        """Wait until this process alone may write.

        SQLite's own lock is not enough: many releases can corrupt a WAL that two processes write and
        checkpoint at once.
        """

    def _wait_for_turn(self, lock: Callable[[], bool], patience: float) -> None:
        """The time that a long turn takes does not count against `patience`."""
        while True:
            try:
                return keep_trying(lock, patience)
            except TimeoutError as error:
                pass_on(error)
                if time.time() >= self._end_of_long_turn() + patience:
                    raise

    def _end_of_long_turn(self) -> float:
        try:
            return (self._folder / _LONG_TURN).stat().st_mtime
        except FileNotFoundError:
            return 0.0

    @contextmanager
    def long_turn(self, at_most: float) -> Iterator[None]:
        """Within a turn, tell those who wait that this process is busy, and not frozen."""
        notice, end = self._folder / _LONG_TURN, time.time() + at_most
        notice.unlink(missing_ok=True)  # It may be another user's, and only a file's owner can date it.
        notice.touch()
        os.utime(notice, (end, end))
        try:
            yield
        finally:
            os.utime(notice)

    def folder_id(self) -> str | None:
        return min((name for name in os.listdir(self._folder) if name.startswith(_FOLDER_ID)), default=None)

    def owners(self) -> list[str]:
        return [name for name in os.listdir(self._folder) if not name.startswith((_FOLDER_ID, COMMON))]

    def own(self, owner: str) -> str:
        """Show this process as alive, and return the folder's id. Call this during a turn."""
        if (folder_id := self.folder_id()) is None:
            (self._folder / (folder_id := _FOLDER_ID + os.urandom(8).hex())).touch()
        self._hold(owner)
        return folder_id

    @abstractmethod
    def _hold(self, owner: str) -> None:
        """Lock this process's file. After a power cut, it must be there to show that its owner is dead."""

    @abstractmethod
    def witness(self, uid: str, seq: int) -> None:
        """Name a flushed row in this owner's lock file, where putting back a backup cannot erase it."""

    @abstractmethod
    def witnessed(self, owner: str) -> tuple[str, int, float] | None:
        """The uid and the seq that an owner named last, and when."""

    def retire(self, owner: str) -> None:
        """Remove an owner's file, and keep the row that it names."""
        if self.witnessed(owner):
            self._rename(owner, _LAST)
        else:
            self.remove(owner)

    def _rename(self, owner: str, name: str) -> None:
        (self._folder / owner).replace(self._folder / name)

    def remove(self, owner: str) -> None:
        (self._folder / owner).unlink(missing_ok=True)

    @abstractmethod
    def deleted(self) -> bool:
        """Whether someone has cleared away these locks."""

    @abstractmethod
    def life(self, owner: str) -> Life:
        """What an owner's file says of it. If the file is missing, that is UNSURE."""

    @abstractmethod
    def this_process(self) -> Process: ...

    @abstractmethod
    def life_without_file(self, process: Process) -> Life:
        """What else can be told of an owner whose file is missing."""

    @abstractmethod
    def close(self) -> None: ...
