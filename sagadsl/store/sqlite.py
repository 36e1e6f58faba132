"""The default store: one SQLite file, shared by the processes of one host."""

import errno
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

from sagadsl.store.base import SCHEMA_VERSION, Write
from sagadsl.store.locks import Locks
from sagadsl.store.sql import SqlStore

T = TypeVar("T")
APPLICATION_ID = 0x53414741  # "SAGA"
OLDEST_SQLITE = (3, 24)  # the first with ON CONFLICT

_CREATE = "INSERT INTO saga_transactions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
_ADVANCE = "UPDATE saga_transactions SET version = ?, updated = ? WHERE uid = ? AND token = ? AND version = ?"
# No numbered placeholders: early releases of Python 3.12 warn about them.
_UPDATE = """UPDATE saga_transactions
             SET status = ?, owner = ?, token = ?, version = ?, due = ?, updated = ?,
                 since = CASE WHEN status = ? THEN since ELSE ? END
             WHERE uid = ? AND ((token = ? AND version <= ?) OR (token = ? AND version = ?))"""
_EVENT = "INSERT OR IGNORE INTO saga_events VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_STATE = "INSERT OR REPLACE INTO saga_states VALUES (?, ?, ?, ?)"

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


def _commit(connection: sqlite3.Connection, writes: Sequence[Write]) -> list[int]:
    """Commit the writes that pass the fence, and return the positions of the others."""
    execute, now, refused = connection.cursor().execute, time.time(), []
    execute("BEGIN IMMEDIATE")
    for position, w in enumerate(writes):
        uid, held = w.uid, w.landed
        if not (held and execute(_ADVANCE, (w.version, now, uid, w.token, held)).rowcount):
            held, due = 0, None if w.due_in is None else now + w.due_in
            header = (w.status, w.owner, w.token, w.version, due, now)
            fence = (uid, w.token, w.version, w.expected, w.base)
            created = w.create and execute(_CREATE, (uid, w.id, w.saga, *header, now, now)).rowcount
            if not (created or execute(_UPDATE, (*header, w.status, now, *fence)).rowcount):
                refused.append(position)
                continue
        for event in w.events:
            if event[0] > held:
                execute(_EVENT, (uid, *event, now))
        for state in w.states:
            execute(_STATE, (uid, *state))
    execute("COMMIT")
    return refused


class SqliteStore(SqlStore):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.name = str(path)
        self._mutex = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._locks: Locks | None = None
        self._wal = f"{path}-wal"
        self._shm = f"{path}-shm"
        self._inode = self._shm_inode = 0
        self._flushing = True
        self._patience = 0.0
        self._calls = 0  # how many uses of the connection are in progress
        with _forking():
            # These are the files on which a connection of the parent's stays open in this process.
            self._unsafe_paths = {
                store.path for store in list(_stores) if store.inherited and not store._disown()
            }
            _stores.add(self)

    def now(self) -> float:
        return time.time()

    def open(self, *, create: bool = True) -> None:
        if not create and not (os.path.exists(self.path) and os.path.getsize(self.path)):
            raise self._unavailable("there is no store there. Check the path, or SAGADSL_STORE")
        self._use(lambda connection: None)

    def close(self) -> None:
        if self.inherited:
            with _forking():
                self._disown()
            return
        with self._mutex:
            self._closed = True
            self.committer.stop()
            self._rest()

    def _rest(self) -> None:
        with self._mutex:
            self._disconnect()
            self._unlock()

    # Connecting.

    def _use(self, work: Callable[[sqlite3.Connection], T], flush: bool | None = None) -> T:
        """Do `work` on the process's one connection. `flush` is None for a read."""
        if self.closed:
            raise self._unavailable("it is closed")
        with self._mutex:
            try:
                self._calls += 1
                self._drop_deleted_files(thorough=flush is not False)
                connection = self._connection or self._connect()
                if self._patience != self.lease:
                    self._patience = self.lease
                    connection.execute(f"PRAGMA busy_timeout = {min(self.lease, 86400) * 1000:.0f}")
                return work(connection) if flush is None else self._in_turn(connection, work, flush)
            except sqlite3.Error as error:
                busy = getattr(error, "sqlite_errorcode", 0) & 0xFF in (
                    sqlite3.SQLITE_BUSY,
                    sqlite3.SQLITE_LOCKED,
                )
                raise self._unavailable(self._diagnose(error), busy) from error
            except OSError as error:
                cause = _CAUSES.get(error.errno) or error.strerror or str(error)
                raise self._unavailable(cause, isinstance(error, TimeoutError)) from error
            finally:
                self._calls -= 1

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

    def _drop_deleted_files(self, thorough: bool) -> None:
        """SQLite goes on committing to a deleted file, where no recovery would ever look."""
        if thorough and self._locks and (_inode(self.name) != self._inode or self._locks.deleted()):
            self._disconnect()
            self._unlock()
        # Once the application has opened the store's file (to copy it, say), the kernel has dropped
        # SQLite's locks, and the next process to close the store deletes the WAL as if it were the last.
        # The -shm file goes with it. A stat of the WAL itself would make Linux journal its every write.
        elif self._connection and (_inode(self._shm) != self._shm_inode or not os.access(self._wal, os.F_OK)):
            self._disconnect()

    def _in_turn(
        self, connection: sqlite3.Connection, work: Callable[[sqlite3.Connection], T], flush: bool
    ) -> T:
        assert self._locks is not None
        try:
            self._locks.take_turn(self.lease)
            if flush is not self._flushing:
                self._flushing = None  # type: ignore[assignment]  # unknown, should the next line be interrupted
                connection.execute("PRAGMA synchronous = FULL" if flush else "PRAGMA synchronous = NORMAL")
                self._flushing = flush
            return work(connection)
        finally:
            try:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
            finally:
                self._locks.end_turn()

    def _connect(self) -> sqlite3.Connection:
        if self.closed:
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
        if not self.path.is_file() or facts.st_size == 1:  # SQLite takes a file of one byte for empty
            raise self._unavailable(_NOT_A_STORE)
        connection = sqlite3.connect(
            self.path, timeout=self.lease, isolation_level=None, check_same_thread=False
        )
        self._patience = self.lease
        # Else one damaged row would fail the query that meets it, with an error that quotes the row.
        connection.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            empty = self._is_empty(connection)  # refuses a stranger's file before anything is put beside it
            connection.executescript(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY"
            )
            self._flushing = True
            self._locks = self._locks or Locks(Path(f"{self.path}-locks"), facts)
            # An operator can still read while a frozen process holds the turn.
            if empty or connection.execute("PRAGMA journal_mode").fetchall() != [("wal",)]:
                self._in_turn(connection, self._prepare, True)
        except BaseException:
            connection.close()
            raise
        self._connection, self._inode, self._shm_inode = connection, facts.st_ino, _inode(self._shm)
        return connection

    def _create_file(self) -> None:
        folder = self.path.parent
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if folder.name == ".sagadsl":
            (folder / ".gitignore").write_text("*\n")
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)

    def _is_empty(self, connection: sqlite3.Connection) -> bool:
        [(application, version, objects)] = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchall()
        if application == APPLICATION_ID:
            self._check_version(version)
        elif application or version or objects:
            raise self._unavailable(
                "the file is not a sagadsl store but another SQLite database. "
                "Give the store a file of its own; this one was not changed"
            )
        return not application

    def _prepare(self, connection: sqlite3.Connection) -> None:
        empty = self._is_empty(connection)
        deadline = time.monotonic() + self.lease
        while True:
            try:
                [(mode,)] = connection.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except sqlite3.OperationalError as error:  # this switch does not wait for readers by itself
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        if mode != "wal":
            raise self._unavailable("its file system does not support SQLite's WAL mode. Use a local disk")
        if empty:
            connection.executescript(
                f"""BEGIN IMMEDIATE; {resources.files(__package__).joinpath("sqlite.sql").read_text()}
                PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"""
            )

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def _unlock(self, *, inherited: bool = False) -> None:
        locks, self._locks, self._inode = self._locks, None, 0
        if locks is not None:
            locks.close(inherited=inherited)

    def _disown(self) -> bool:
        """In a forked child, drop the parent's connection and locks. Return False if that is not safe."""
        if self._calls:  # To close it now would roll back a write that the parent is still making.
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
        self._unlock(inherited=True)
        return True

    # Statements.

    def _read(self, sql: str, *parameters: Any) -> list[Any]:
        return self._use(lambda connection: connection.execute(sql, parameters).fetchall())

    def _change(self, sql: str, *parameters: Any) -> int:
        return self._use(lambda connection: connection.execute(sql, parameters).rowcount, True)

    def _write(self, writes: Sequence[Write], flush: bool) -> Collection[int]:
        def work(connection: sqlite3.Connection) -> list[int]:
            assert self._locks is not None
            self._locks.own(self.owner)
            return _commit(connection, writes)

        return self._use(work, flush)

    def _alive(self, owners: list[str]) -> Collection[str]:
        return self._use(lambda _: [owner for owner in owners if self._locks and self._locks.is_alive(owner)])


# A child that inherits an open SQLite connection loses commits silently, even on a new connection of
# its own: SQLite believes that the process holds file locks which stayed with the parent. So every
# connection is closed before a fork, and the parent reconnects when it next needs to. Where a server forks
# without running these hooks, the child disowns what it inherited before it opens a store of its own.

_stores: weakref.WeakSet[SqliteStore] = weakref.WeakSet()
_fork_locks: dict[int, "threading.RLock"] = {}


def _forking() -> "threading.RLock":
    """The lock on `_stores`. Each process has its own, since one that is inherited may be held for ever."""
    return _fork_locks.setdefault(os.getpid(), threading.RLock())


_held: list[SqliteStore] = []


def _before_fork() -> None:
    _forking().acquire()
    for store in list(_stores):
        if not store.inherited:
            store._mutex.acquire()
            _held.append(store)
            store._disconnect()


def _after_fork_in_parent() -> None:
    while _held:
        _held.pop()._mutex.release()
    _forking().release()


def _after_fork_in_child() -> None:
    while _held:
        _held.pop()._unlock(inherited=True)


os.register_at_fork(
    before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child
)
