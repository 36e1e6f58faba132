"""The file locks beside a SQLite store: who is alive, and whose turn it is to write.

The kernel drops a lock when its process dies, so death is seen at once. These are `flock` locks, which
belong to one open file: unlike POSIX locks, other code that opens the file cannot drop them.
"""

import fcntl
import os
import random
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from sagadsl.core.signals import pass_on
from sagadsl.store.sql import Life

_MARK = "mark-"  # The file with this prefix tells the folder from one that was cleared and made again.
_LAST = "last-owner"  # The lock file of the latest owner to leave stays under this name.


class Locks:
    def __init__(self, folder: Path, store: os.stat_result) -> None:
        with suppress(FileExistsError):
            folder.mkdir()
            with suppress(PermissionError):  # A command run with sudo must not lock the application out.
                os.chown(folder, store.st_uid if os.geteuid() == 0 else -1, store.st_gid)
            writers = store.st_mode & 0o022  # The folder is as shared as the store is.
            folder.chmod(0o700 | (0o2070 if writers & 0o020 else 0) | (0o007 if writers & 0o002 else 0))
        self._folder = folder
        self._turn = os.open(folder, os.O_RDONLY)
        self._own: int | None = None
        # It is no method, because a signal handler can raise at a method's start and so strand the turn.
        self.end_turn = partial(fcntl.flock, self._turn, fcntl.LOCK_UN)

    def take_turn(self, patience: float) -> None:
        """Many SQLite releases can corrupt a WAL that two processes write and checkpoint at once."""
        deadline = None
        while True:
            try:
                return fcntl.flock(self._turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:  # A blocking flock could not give up on a frozen holder.
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() > deadline:
                    raise TimeoutError("another process holds its write lock") from None
                time.sleep(random.uniform(0.0001, 0.002))

    def mark(self) -> str | None:
        return min((name for name in os.listdir(self._folder) if name.startswith(_MARK)), default=None)

    def owners(self) -> list[str]:
        return [name for name in os.listdir(self._folder) if not name.startswith(_MARK)]

    def own(self, owner: str) -> str:
        """Show this process as alive, and return the folder's mark. Call this during a turn."""
        if (mark := self.mark()) is None:
            (self._folder / (mark := _MARK + os.urandom(8).hex())).touch()
        if self._own is None:
            self._own = os.open(self._folder / owner, os.O_RDWR | os.O_CREAT, 0o644)
        os.fchmod(self._own, 0o644)  # Whatever the umask, others must be able to check it.
        fcntl.flock(self._own, fcntl.LOCK_EX)
        os.fsync(self._turn)  # After a power cut, the file must be there to show that its owner is dead.
        return mark

    def witness(self, uid: str, seq: int) -> None:
        """Name a flushed row in this owner's lock file, where putting back a backup cannot erase it."""
        if self._own is not None:
            try:
                os.pwrite(self._own, f"{uid} {seq:10}\n".encode(), 0)
            except OSError as error:  # The row has landed, so a full disk must not fail its commit.
                pass_on(error)

    def witnessed(self, owner: str) -> tuple[str, int, float] | None:
        """The uid and the seq that an owner named last, and when."""
        with suppress(FileNotFoundError, ValueError), open(self._folder / owner, "rb") as file:
            uid, seq = file.readline().decode().split()
            return uid, int(seq), os.fstat(file.fileno()).st_mtime
        return None

    def retire(self, owner: str) -> None:
        """Remove an owner's file, and keep the row that it names."""
        if self.witnessed(owner):
            (self._folder / owner).replace(self._folder / _LAST)
        else:
            self.remove(owner)

    def remove(self, owner: str) -> None:
        (self._folder / owner).unlink(missing_ok=True)

    def deleted(self) -> bool:
        """Whether someone has cleared away these locks."""
        return os.fstat(self._turn if self._own is None else self._own).st_nlink == 0

    def life(self, owner: str) -> Life:
        try:
            with open(self._folder / Path(owner).name, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return Life.ALIVE
        except (FileNotFoundError, IsADirectoryError):
            return Life.UNSURE
        return Life.DEAD

    def close(self) -> None:
        """A forked child closes its copies, which leaves the parent's locks to the parent alone."""
        os.close(self._turn)
        if self._own is not None:
            os.close(self._own)
