"""The file locks beside a SQLite store: who is alive, and whose turn it is to write."""

import sys

from sagadsl.store.sqlite.locks.base import Locks, Process

if sys.platform == "win32":
    from sagadsl.store.sqlite.locks.windows import WindowsLocks as SystemLocks
else:
    from sagadsl.store.sqlite.locks.posix import PosixLocks as SystemLocks

__all__ = ["Locks", "Process", "SystemLocks"]
