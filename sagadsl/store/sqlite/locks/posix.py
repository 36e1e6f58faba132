"""The locks on Linux and macOS.

These are `flock` locks, which belong to one open file: unlike POSIX locks, other code that opens the file
cannot drop them. Each is one call of the standard library's. The library that Windows uses has no shared
lock, and on Python 3.11 its import adds an audit hook that slows the whole process.
"""

import fcntl
import os
import sys
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.store.sql import Life
from sagadsl.store.sqlite.locks.base import Locks, Process

assert sys.platform != "win32"  # This tells a type checker that works for Windows to skip the rest.

_AT_ONCE = fcntl.LOCK_EX | fcntl.LOCK_NB


def _is_past(stamp: float) -> bool:
    """Whether a change of a file would now get a later time than this. A file system's clock moves in ticks.

    They are two seconds long at most where times are whole seconds, and hundredths of one elsewhere.
    """
    return time.time() > stamp + (2.0 if stamp.is_integer() else 0.05)


@cache
def _process(pid: int) -> Process:
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return Process(boot, os.readlink("/proc/self/ns/pid"), pid)
    except (FileNotFoundError, PermissionError):
        return Process("", "", pid)


class PosixLocks(Locks):
    def __init__(self, folder: Path, store: os.stat_result) -> None:
        super().__init__(folder)
        with suppress(FileExistsError):
            folder.mkdir()
            with suppress(PermissionError):  # A command run with sudo must not lock the application out.
                os.chown(folder, store.st_uid if os.geteuid() == 0 else -1, store.st_gid)
            writers = store.st_mode & 0o022  # The folder is as shared as the store is.
            folder.chmod(0o700 | (0o2070 if writers & 0o020 else 0) | (0o007 if writers & 0o002 else 0))
        self._turn = os.open(folder, os.O_RDONLY)
        self._own: int | None = None
        self._own_path = folder
        self._intact_at: float | None = None  # a time of the folder's change at which `_own` was still there
        # It is no method, because a signal handler can raise at a method's start and so strand the turn.
        self.end_turn = partial(fcntl.flock, self._turn, fcntl.LOCK_UN)

    def take_turn(self, patience: float) -> None:
        try:
            return fcntl.flock(self._turn, _AT_ONCE)
        except BlockingIOError:
            pass
        self._wait_for_turn(self._try_turn, patience)

    def _try_turn(self) -> bool:
        try:
            fcntl.flock(self._turn, _AT_ONCE)
        except BlockingIOError:
            return False
        return True

    def _hold(self, owner: str) -> None:
        if self._own is None:
            self._own_path = self._folder / owner
            self._own = os.open(self._own_path, os.O_RDWR | os.O_CREAT, 0o644)
        os.fchmod(self._own, 0o644)  # Whatever the umask, others must be able to check it.
        fcntl.flock(self._own, fcntl.LOCK_EX)
        os.fsync(self._turn)

    def witness(self, uid: str, seq: int) -> None:
        if self._own is not None:
            try:
                os.pwrite(self._own, f"{uid} {seq:10}\n".encode(), 0)
            except OSError as error:  # The row has landed, so a full disk must not fail its commit.
                pass_on(error)

    def witnessed(self, owner: str) -> tuple[str, int, float] | None:
        unreadable = (FileNotFoundError, PermissionError, IsADirectoryError, ValueError)
        with suppress(*unreadable), open(self._folder / owner, "rb") as file:
            uid, seq = file.readline().decode().split()
            return uid, int(seq), os.fstat(file.fileno()).st_mtime
        return None

    def deleted(self) -> bool:
        """A stat of the owner's file makes Linux journal the next `witness`, which slows the next flush.

        That file cannot leave the folder without changing it, so it is looked at only after one.
        """
        folder = os.fstat(self._turn)
        if folder.st_nlink == 0:
            return True
        if self._own is None or folder.st_ctime == self._intact_at:
            return False
        is_settled = _is_past(folder.st_ctime)
        try:
            is_in_place = os.path.samestat(os.fstat(self._own), self._own_path.stat())
        except FileNotFoundError:
            is_in_place = False
        if is_in_place and is_settled:
            self._intact_at = folder.st_ctime
        return not is_in_place

    def life(self, owner: str) -> Life:
        try:
            with open(self._folder / Path(owner).name, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return Life.ALIVE
        except (FileNotFoundError, IsADirectoryError):
            return Life.UNSURE
        return Life.DEAD

    def this_process(self) -> Process:
        return _process(os.getpid())

    def life_without_file(self, process: Process) -> Life:
        here = self.this_process()
        if process.boot != here.boot:
            return Life.DEAD
        if process.namespace != here.namespace:
            return Life.UNSURE
        try:
            with suppress(PermissionError):  # It exists, and belongs to another user.
                os.kill(process.pid, 0)
        except ProcessLookupError:
            return Life.DEAD
        return Life.ALIVE

    def close(self) -> None:
        """A forked child closes its copies, which leaves the parent's locks to the parent alone."""
        os.close(self._turn)
        if self._own is not None:
            os.close(self._own)
