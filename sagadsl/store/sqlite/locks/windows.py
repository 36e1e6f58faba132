"""The locks on Windows, which come from `filelock`. Three things differ from POSIX systems:

- An open file cannot be deleted or renamed, nor can a folder above it. So a living owner never loses its
  file, and must close it before it retires it.
- The locks are exclusive. Two processes that looked at a dead owner's file together would take each other
  for that owner, and either would keep a third from removing it. So all of that is done under one more
  lock, the gate, which is held for an instant and is the last to be taken.
- A lock covers a file's first byte, which nobody else can then read. So what an owner writes comes after it.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import FileIO
from pathlib import Path
from typing import TypeVar

from filelock import lock_descriptor, unlock_descriptor

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.store.sql import Life
from sagadsl.store.sqlite.locks.base import COMMON, Locks, Process, keep_trying

T = TypeVar("T")
GATE_PATIENCE = 15.0
_AFTER_THE_LOCK = 1


def _try_lock(file: FileIO) -> bool:
    return lock_descriptor(file.fileno(), blocking=False)


def _unlock(file: FileIO) -> None:
    """Closing a file frees its lock too, but Windows does not promise how soon."""
    try:
        unlock_descriptor(file.fileno())
    except OSError as error:  # It was not locked.
        pass_on(error)


class WindowsLocks(Locks):
    def __init__(self, folder: Path, store: os.stat_result) -> None:
        super().__init__(folder)
        folder.mkdir(exist_ok=True)  # Like the store, it inherits the rights of the folder above.
        self._turn = FileIO(folder / f"{COMMON}turn", "a")
        self._own: tuple[str, FileIO] | None = None
        self.end_turn = partial(_unlock, self._turn)

    def take_turn(self, patience: float) -> None:
        self._wait_for_turn(partial(_try_lock, self._turn), patience)

    def _behind_gate(self, work: Callable[..., T], *arguments: str) -> T:
        with FileIO(self._folder / f"{COMMON}gate", "a") as gate:
            try:
                keep_trying(partial(_try_lock, gate), GATE_PATIENCE)
                return work(*arguments)
            finally:
                _unlock(gate)

    def _hold(self, owner: str) -> None:
        os.fsync(self._behind_gate(self._lock_own, owner))

    def _lock_own(self, owner: str) -> FileIO:
        if self._own is not None:
            return self._own[1]
        file = FileIO(os.open(self._folder / owner, os.O_RDWR | os.O_CREAT), "r+")
        try:
            keep_trying(partial(_try_lock, file), GATE_PATIENCE)
            self._own = owner, file
        except BaseException:
            file.close()
            raise
        return file

    def _close_own(self) -> None:
        own, self._own = self._own, None
        if own is not None:
            with own[1] as file:
                _unlock(file)

    def witness(self, uid: str, seq: int) -> None:
        """The time is written down, because Windows may date a file's change as late as its closing."""
        if self._own is not None:
            file = self._own[1]
            try:
                file.seek(_AFTER_THE_LOCK)
                file.write(f"{uid} {seq:10} {time.time()!r:24}\n".encode())
            except OSError as error:  # The row has landed, so a full disk must not fail its commit.
                pass_on(error)

    def witnessed(self, owner: str) -> tuple[str, int, float] | None:
        return self._behind_gate(self._read, owner)

    def _read(self, owner: str) -> tuple[str, int, float] | None:
        with suppress(FileNotFoundError, PermissionError, ValueError), FileIO(self._folder / owner) as file:
            file.seek(_AFTER_THE_LOCK)
            uid, seq, at = file.readall().decode().split()
            return uid, int(seq), float(at)
        return None

    def retire(self, owner: str) -> None:
        if self._own is not None and self._own[0] == owner:
            self._close_own()
        # A virus scanner or a backup may have the file open. It then stays, for the next owner to retire.
        with suppress(PermissionError):
            super().retire(owner)

    def _rename(self, owner: str, name: str) -> None:
        self._behind_gate(super()._rename, owner, name)

    def remove(self, owner: str) -> None:
        self._behind_gate(super().remove, owner)

    def deleted(self) -> bool:
        return False

    def life(self, owner: str) -> Life:
        return self._behind_gate(self._look, owner)

    def _look(self, owner: str) -> Life:
        path = self._folder / Path(owner).name
        try:
            if not path.is_file():
                return Life.UNSURE
            with FileIO(path) as file:
                if not _try_lock(file):
                    return Life.ALIVE
                _unlock(file)
        except PermissionError:
            return Life.ALIVE
        return Life.DEAD

    def this_process(self) -> Process:
        return Process("", "", os.getpid())

    def life_without_file(self, process: Process) -> Life:
        return Life.DEAD

    def close(self) -> None:
        with self._turn:
            self._close_own()
