"""The store interface on a SQLite file."""

import os
import sqlite3
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.status import Status
from sagadsl.store.group import RETRY_PAUSE
from sagadsl.store.lifetime import EXIT_PATIENCE
from sagadsl.store.records import Delivery, Envelope, Header, Write
from sagadsl.store.rewriting import Change, Column, RewritingStore
from sagadsl.store.searching import in_sqlite
from sagadsl.store.sql import Life
from sagadsl.store.sqlite import erasing, keys, messages, owners, writes
from sagadsl.store.sqlite.connection import Connection
from sagadsl.store.sqlite.locks import Locks


def _needs_a_lock_file(write: Write) -> bool:
    """That file shows an owner to be alive, and names a change of status in case the store is put back."""
    return write.moves or bool(write.position and write.position.owner)


class SqliteStore(RewritingStore):
    wakes_before_flush = True
    _in_the_way = keys.IN_THE_WAY
    _matches = staticmethod(in_sqlite)

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.name = str(path)
        self._file = Connection(path, self._unavailable, self._check_format)
        self._skipped = 0.0
        self._is_owner = False  # whether this process has ever owned or moved a transaction here
        self._registered_with: Locks | None = None

    def now(self) -> float:
        return time.time() + self._skipped

    def skip(self, seconds: float) -> None:
        """Move the clock on, for this process only. The test kit does that in place of waiting."""
        self._skipped += seconds

    def open(self, *, create: bool = True) -> None:
        if not create and not (os.path.exists(self.path) and os.path.getsize(self.path)):
            raise self._unavailable("there is no store there. Check the path, or SAGADSL_STORE")
        self._file.read(lambda connection: None, self.lease)

    def close(self) -> None:
        if self.inherited:
            self._file.disown()
            return
        self._closed = True
        self.committer.stop()
        self._rest(for_good=True)

    def _rest(self, for_good: bool = False) -> None:
        with self._file.mutex:
            if self._registered_with is not None and self._file.is_in_place():
                # If this fails, the lock file stays behind, like that of a process that was killed.
                with suppress(StoreUnavailable):
                    self._file.write(self._sign_off, True, EXIT_PATIENCE)
            self._registered_with = None
            self._file.close(for_good)

    def _sign_off(self, connection: sqlite3.Connection) -> None:
        owners.forget(connection, self._file.locks, [self.owner])

    # Writing.

    def apply(self, batch: Sequence[Write], flush: bool) -> Collection[str]:
        if self.keys is not self._prepared and any(write.is_sealed for write in batch):
            self.prepare_to_seal()
        self._is_owner = self._is_owner or any(map(_needs_a_lock_file, batch))
        return self._file.write(partial(self._commit, batch, flush), flush, self.lease)

    def _commit(self, batch: Sequence[Write], flush: bool, connection: sqlite3.Connection) -> list[str]:
        locks = self._file.locks  # These are new ones if somebody has deleted the old.
        if self._is_owner and self._registered_with is not locks:
            with self._file.flushing():
                owners.register(connection, locks, self.owner)
            if self._registered_with is not None:  # The store may be a new one too.
                self._forget_announcements()
            self._registered_with = locks
        refused = writes.commit(connection, batch, self.now(), self.committer.wake_callers)
        if flush:
            for write in batch:
                if write.moves and write.writer not in refused:
                    locks.witness(write.uid, write.seq)
                    break
        return refused

    def _accept(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        return self._file.write(
            lambda connection: messages.send(connection, envelope, self.now()), True, self.lease
        )

    def wait_for_senders(self, uid: str) -> None:
        """A sender reads the clock and commits within one turn."""
        self._file.write(lambda connection: None, False, self.lease)

    def _read(self, sql: str, *parameters: Any) -> list[Any]:
        return self._file.read(lambda connection: connection.execute(sql, parameters).fetchall(), self.lease)

    def _change(self, sql: str, *parameters: Any) -> int:
        return self._file.write(
            lambda connection: connection.execute(sql, parameters).rowcount, True, self.lease
        )

    def _delete(self, condition: str, *parameters: Any) -> int:
        def delete(connection: sqlite3.Connection) -> int:
            connection.execute("BEGIN IMMEDIATE")
            sql = f"SELECT uid FROM saga_transactions t WHERE {condition}"
            uids = connection.execute(sql, parameters).fetchall()
            for table in (
                "saga_log",
                "saga_messages",
                "saga_keys",
                "saga_labels",
                "saga_flags",
                "saga_alerts",
                "saga_transactions",
            ):
                connection.executemany(f"DELETE FROM {table} WHERE uid = ?", uids)
            connection.execute("UPDATE saga_identity SET pruned = ?", (time.time(),))
            connection.execute(erasing.NOTE_ERASURE)
            connection.execute("COMMIT")
            return len(uids)

        return self._file.write(delete, True, self.lease)

    def _replace(self, column: Column, changes: Sequence[Change]) -> bool:
        return self._file.write(partial(erasing.replace, column=column, changes=changes), True, self.lease)

    def erase(self, header: Header) -> None:
        super().erase(header)
        self._change(erasing.NOTE_ERASURE)

    def scrub(self) -> None:
        if (erased := self._file.write(partial(erasing.vacuum, self._file), True, self.lease)) is None:
            return
        deadline = time.monotonic() + self.lease
        while not self._file.write(partial(erasing.empty_wal, self._file, erased), True, self.lease):
            if time.monotonic() > deadline:
                raise StoreUnavailable(
                    "Another program is in the middle of reading the store.", transient=True
                )
            time.sleep(RETRY_PAUSE)

    def _make_durable(self, uid: str, seq: int) -> None:
        """SQLite shows a commit only after the flush that it asked for."""

    # Owners.

    def _show_life(self) -> None:
        self._is_owner = True
        self._file.write(partial(self._commit, [], False), False, self.lease)

    def _lives(self, names: list[str]) -> dict[str, Life]:
        return self._file.read(
            lambda connection: owners.lives(connection, self._file.locks, names), self.lease
        )

    def hold_if_copied(self) -> None:
        self._file.read(self._file.hold_if_copied, self.lease)
