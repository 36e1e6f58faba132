"""A process's one connection to a SQLite store, and everything that can go wrong with the file.

Two locks guard it. `mutex` lets one thread of this process use the connection. A write also takes the turn,
a file lock that lets one process write.
"""

import errno
import os
import re
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib import resources
from pathlib import Path
from typing import TypeVar

from sagadsl import system
from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import StoreUnavailable
from sagadsl.store.records import FORMAT
from sagadsl.store.sqlite import owners
from sagadsl.store.sqlite.locks import Locks, SystemLocks

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]
APPLICATION_ID = 0x53414741  # "SAGA"
OLDEST_SQLITE = (3, 24)  # the first with ON CONFLICT
WAL_LIMIT = 8 * 1024 * 1024  # bytes to which the WAL shrinks after a long reader or a large write
SCHEMA = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")

_NOT_A_STORE = "the file is not a sagadsl store. Choose another path; the file was not changed"
_FULL = "the disk is full. Free some space"
_READ_ONLY = (
    "the file or its folder is read-only or closed to this user. "
    "Allow writing, or name another store in SAGADSL_STORE or configure(store=)"
)
_FORKED_IN_USE = (
    "this process was forked, without Python's fork hooks, while a thread was using the store. "
    "Start threads and workers after the fork (in uWSGI, set lazy-apps)"
)
_CAUSES: dict[int | None, str] = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _READ_ONLY),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), _FULL),
    **dict.fromkeys((errno.ENOTDIR, errno.EEXIST), "a part of its path is a file, not a folder"),
}


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return 0


def _is_a_restored_dump(connection: sqlite3.Connection) -> bool:
    """A dump as SQL has a store's tables, but not the marks in its file's header."""
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'saga%'")
    return {name for (name,) in tables.fetchall()} == set(re.findall(r"CREATE TABLE (\w+)", SCHEMA))


class Connection:
    def __init__(
        self,
        path: Path,
        unavailable: Callable[[str, bool], StoreUnavailable],
        check_format: Callable[[int], None],
    ) -> None:
        self.path = path
        self.mutex = guarded(threading.RLock())
        self._error = unavailable
        self._check_format = check_format
        self._pid = os.getpid()
        self._closed = False
        self._connection: sqlite3.Connection | None = None
        self._locks: Locks | None = None
        self._name, self._wal, self._shm = str(path), f"{path}-wal", f"{path}-shm"
        self._inode = self._shm_inode = 0
        self._flushing: bool | None = True  # None while it is being changed
        self._patience = 0.0
        self._uses = 0  # how many are in progress
        with _forking():
            # These are the files on which a connection of the parent's stays open in this process.
            self._unsafe_paths = {
                other.path for other in list(_all) if other.inherited and not other.disown()
            }
            _all.add(self)

    @property
    def inherited(self) -> bool:
        return self._pid != os.getpid()

    @property
    def locks(self) -> Locks:
        assert self._locks is not None
        return self._locks

    def read(self, work: Work[T], patience: float) -> T:
        return self._use(work, None, patience)

    def write(self, work: Work[T], flush: bool, patience: float) -> T:
        return self._use(work, flush, patience)

    def close(self, for_good: bool) -> None:
        """Give up the connection and the locks. Unless that is for good, the next use takes them again."""
        with self.mutex:
            self._closed = self._closed or for_good
            self._disconnect()
            self._unlock()

    def is_in_place(self) -> bool:
        return self._locks is not None and _inode(self._name) == self._inode

    @contextmanager
    def flushing(self) -> Iterator[None]:
        """Within a write that need not be flushed, commit something that must."""
        earlier = bool(self._flushing)
        self._set_flushing(True)
        yield
        self._set_flushing(earlier)

    def hold_if_copied(self, connection: sqlite3.Connection) -> None:
        if not owners.is_in_order(connection, self.locks, self._inode):
            self._in_turn(connection, partial(owners.put_in_order, locks=self.locks, inode=self._inode), True)

    def _unavailable(self, cause: str, transient: bool = False) -> StoreUnavailable:
        return self._error(cause, transient)

    def _use(self, work: Work[T], flush: bool | None, patience: float) -> T:
        """`flush` is None for a read."""
        if self._pid != os.getpid():
            raise self._unavailable("it is closed")
        with self.mutex:
            try:
                self._uses += 1
                # If an unflushed write goes to a deleted file, the next flushed one finds it missing.
                if flush is not False:
                    self._drop_deleted_files()
                connection = self._connection or self._connect(patience)
                if self._patience != patience:
                    connection.execute(f"PRAGMA busy_timeout = {min(patience, 86400) * 1000:.0f}")
                    self._patience = patience
                return work(connection) if flush is None else self._in_turn(connection, work, flush)
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                is_busy = code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
                raise self._unavailable(self._diagnose(error), is_busy) from error
            except OSError as error:
                pass_on(error)
                cause = _CAUSES.get(error.errno) or error.strerror or str(error)
                raise self._unavailable(cause, isinstance(error, TimeoutError)) from error
            finally:
                self._uses -= 1

    def _diagnose(self, error: sqlite3.Error) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return _NOT_A_STORE
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            if not (os.access(self.path, os.R_OK | os.W_OK) and os.access(self.path.parent, os.W_OK)):
                return _READ_ONLY
            return f"{error}. Are its -wal and -shm files read-only, or are too many files open?"
        if code == sqlite3.SQLITE_FULL:
            return _FULL
        if code == sqlite3.SQLITE_CORRUPT:
            return f"the file is damaged ({error}). Restore it from a backup"
        if code == sqlite3.SQLITE_IOERR:
            return f"{error}. The disk may be full or failing"
        return str(error)

    def _drop_deleted_files(self) -> None:
        """SQLite goes on committing to a deleted file, where no recovery would ever look."""
        if self._locks and (_inode(self._name) != self._inode or self._locks.deleted()):
            self._disconnect()
            self._unlock()
        # Once the application has opened the store's file (to copy it, say), the kernel has dropped
        # SQLite's locks, and the next process to close the store deletes the WAL as if it were the last.
        # The -shm file goes with it. A stat of the WAL itself would make Linux journal its every write.
        elif self._connection and (_inode(self._shm) != self._shm_inode or not os.access(self._wal, os.F_OK)):
            self._disconnect()

    def _set_flushing(self, flush: bool) -> None:
        assert self._connection is not None
        self._flushing = None
        self._connection.execute("PRAGMA synchronous = FULL" if flush else "PRAGMA synchronous = NORMAL")
        self._flushing = flush

    def _in_turn(self, connection: sqlite3.Connection, work: Work[T], flush: bool) -> T:
        locks = self.locks
        try:
            locks.take_turn(self._patience)
            if flush is not self._flushing:
                self._set_flushing(flush)
            return work(connection)
        finally:
            try:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
            finally:
                try:
                    locks.end_turn()
                except BaseException:  # On Windows that is Python code, which Ctrl-C can interrupt.
                    locks.end_turn()
                    raise

    # Connecting.

    def _connect(self, patience: float) -> sqlite3.Connection:
        if self._closed:
            raise self._unavailable("it is closed")
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise self._unavailable(
                f"this Python has SQLite {sqlite3.sqlite_version}, and the store needs 3.24 or later. "
                "Use a Python with a newer SQLite, or a PostgreSQL store"
            )
        if self.path in self._unsafe_paths:
            raise self._unavailable(_FORKED_IN_USE)
        if not self.path.exists():
            self._create_file()
        facts = self.path.stat()
        if self.path.is_dir():
            raise self._unavailable("it is a folder. Name a file in it")
        if not self.path.is_file() or facts.st_size == 1:  # SQLite takes a file of one byte for an empty one.
            raise self._unavailable(_NOT_A_STORE)
        connection = sqlite3.connect(
            self.path, timeout=patience, isolation_level=None, check_same_thread=False, cached_statements=512
        )
        self._patience = patience
        # By default, one damaged row would fail the query that meets it, with an error that quotes the row.
        connection.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            # This refuses another program's file before anything is put beside it.
            is_unmarked = self._is_unmarked(connection)
            connection.executescript(
                f"""PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
                    PRAGMA journal_size_limit = {WAL_LIMIT}"""
            )
            self._flushing, self._inode = True, facts.st_ino
            self._locks = self._locks or SystemLocks(Path(f"{self.path}-locks"), facts)
            # An operator can still read while a frozen process holds the turn.
            if is_unmarked or connection.execute("PRAGMA journal_mode").fetchall() != [("wal",)]:
                self._in_turn(connection, self._prepare, True)
            self.hold_if_copied(connection)
        except BaseException:
            connection.close()
            raise
        self._connection, self._shm_inode = connection, _inode(self._shm)
        return connection

    def _create_file(self) -> None:
        folder = self.path.parent
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if folder.name == ".sagadsl":
            (folder / ".gitignore").write_text("*\n")
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)

    def _is_unmarked(self, connection: sqlite3.Connection) -> bool:
        """Whether the file has yet to be marked as a store. This raises if it cannot be one."""
        [(application, version, objects)] = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchall()
        if application == APPLICATION_ID:
            self._check_format(version)
        elif application or version or (objects and not _is_a_restored_dump(connection)):
            raise self._unavailable(
                "the file is not a sagadsl store but another SQLite database. "
                "Give the store a file of its own; this one was not changed"
            )
        return not application

    def _prepare(self, connection: sqlite3.Connection) -> None:
        is_unmarked = self._is_unmarked(connection)
        deadline = time.monotonic() + self._patience
        while True:
            try:
                [(mode,)] = connection.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except sqlite3.OperationalError as error:
                # This change of mode does not wait for readers by itself.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        if mode != "wal":
            raise self._unavailable("its file system does not support SQLite's WAL mode. Use a local disk")
        if is_unmarked:
            contents = f"{SCHEMA} INSERT INTO saga_identity (inode) VALUES ('{self._inode}')"
            if _is_a_restored_dump(connection):  # It is a copy, even if it has got its original's number.
                contents = "UPDATE saga_identity SET inode = ''"
            connection.executescript(
                f"""BEGIN IMMEDIATE; {contents};
                    PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"""
            )

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def _unlock(self) -> None:
        locks, self._locks, self._inode = self._locks, None, 0
        if locks is not None:
            locks.close()

    def disown(self) -> bool:
        """In a forked child, drop the parent's connection and locks. Return False if that is not safe."""
        with _forking():
            return self._disown()

    def _disown(self) -> bool:
        if self._uses:  # To close it now would roll back a write that the parent is still making.
            return False
        if self._connection is not None:
            # The last connection to close deletes the WAL, which by now may be another one, with other
            # processes' commits in it. A read-only connection cannot do that, so one is made the last.
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as last,
            ):
                last.execute("PRAGMA user_version").fetchall()
                self._disconnect()
        if self._connection is not None and self.path.exists():
            return False
        self._unlock()
        return True


# A child that inherits an open SQLite connection loses commits silently, even on a new connection of
# its own: SQLite believes that the process holds file locks which stayed with the parent. So every
# connection is closed before a fork, and the parent reconnects when it next needs to. Where a server forks
# without running these hooks, the child disowns what it inherited before it opens a store of its own.

_all: weakref.WeakSet[Connection] = weakref.WeakSet()
_fork_locks: dict[int, "threading.RLock"] = {}


def _forking() -> "threading.RLock":
    """The lock on `_all`. Each process has its own, since one that is inherited may be held for ever."""
    return _fork_locks.setdefault(os.getpid(), guarded(threading.RLock()))


_held: list[Connection] = []


def _before_fork() -> None:
    _forking().acquire()
    for connection in list(_all):
        if not connection.inherited:
            connection.mutex.acquire()
            _held.append(connection)
            connection._disconnect()


def _after_fork_in_parent() -> None:
    while _held:
        _held.pop().mutex.release()
    _forking().release()


def _after_fork_in_child() -> None:
    while _held:
        _held.pop()._unlock()


system.register_at_fork(
    before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child
)
