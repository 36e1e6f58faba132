"""The file locks beside a SQLite store: who is alive, and whose turn it is to write.

The kernel drops a lock when its process dies, so death is seen at once. These are `flock` locks, which
belong to one open file: unlike POSIX locks, other code that opens the file cannot drop them.
"""

import fcntl
import os
import random
import time
from contextlib import suppress
from pathlib import Path


class Locks:
    def __init__(self, folder: Path, store: os.stat_result) -> None:
        with suppress(FileExistsError):
            folder.mkdir()
            with suppress(PermissionError):  # a command run with sudo must not lock the application out
                os.chown(folder, store.st_uid if os.geteuid() == 0 else -1, store.st_gid)
            writers = store.st_mode & 0o022  # as shared as the store is
            folder.chmod(0o700 | (0o2070 if writers & 0o020 else 0) | (0o007 if writers & 0o002 else 0))
        self._folder = folder
        self._turn = os.open(folder, os.O_RDONLY)
        self._own: tuple[Path, int] | None = None

    def take_turn(self, patience: float) -> None:
        """Many SQLite releases can corrupt a WAL that two processes write and checkpoint at once."""
        deadline = None
        while True:
            try:
                return fcntl.flock(self._turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:  # a blocking flock could not give up on a frozen holder
                deadline = deadline or time.monotonic() + patience
                if time.monotonic() > deadline:
                    raise TimeoutError("another process holds its write lock") from None
                time.sleep(random.uniform(0.0001, 0.002))

    def end_turn(self) -> None:
        fcntl.flock(self._turn, fcntl.LOCK_UN)

    def own(self, owner: str) -> None:
        """Show this process as alive. Call it during a turn, so that no one tidies a file not yet locked."""
        if self._own is not None:
            return
        for path in self._folder.iterdir():
            if not self.is_alive(path.name):
                path.unlink(missing_ok=True)
        descriptor = os.open(self._folder / owner, os.O_RDONLY | os.O_CREAT, 0o644)
        os.fchmod(descriptor, 0o644)  # whatever the umask: an owner that cannot be checked counts as alive
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        self._own = self._folder / owner, descriptor

    def deleted(self) -> bool:
        """Whether someone has cleared away these locks, so that others take this process for dead."""
        return os.fstat(self._turn if self._own is None else self._own[1]).st_nlink == 0

    def is_alive(self, owner: str) -> bool:
        try:
            with open(self._folder / Path(owner).name, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
        except (FileNotFoundError, IsADirectoryError):
            pass
        return False

    def close(self, *, inherited: bool = False) -> None:
        """A forked child closes its copies, which leaves the parent's locks to the parent alone."""
        os.close(self._turn)
        if self._own is not None:
            if not inherited:
                with suppress(OSError):
                    self._own[0].unlink()
            os.close(self._own[1])
