"""One transaction's store in memory, which changes only by commands.

A command is plain JSON. Histories hold commands and records, so their form never changes.
"""

import base64
import json
import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import Any

from sagadsl.core.attention import Changes, Flag
from sagadsl.core.status import Status
from sagadsl.core.text import to_json
from sagadsl.store.journal import new_token
from sagadsl.store.records import FORMAT, Beginning, Delivery, Envelope, Header, Position, Write
from sagadsl.store.sql import Life, SqlStore, marks
from sagadsl.store.sqlite import messages, writes
from sagadsl.store.sqlite.connection import SCHEMA
from sagadsl.store.sqlite.store import SqliteStore

Command = dict[str, Any]  # with its verb, and a token by which a repeat of it is known
WRITE, SEND, FLAG, CLAIM, SENT, LOOK = "write", "send", "flag", "claim", "sent", "look"
# A claim on an alert lapses with its turn and not by a clock, about which two readers could disagree.
_FOR_EVER = 1e10
_EMPTY = to_json([FORMAT, {}])


def command(verb: str, **fields: Any) -> Command:
    return {"verb": verb, "token": new_token(), **fields}


def _write_command(write: Write) -> Command:
    fields = {name: getattr(write, name) for name in ("uid", "seq", "writer", "follows", "text", "moves")}
    return command(
        WRITE,
        **fields,
        position=write.position and list(write.position),
        begins=write.begins and [write.begins.id, write.begins.saga, write.begins.messages],
        changes=write.changes
        and [write.changes.lowered, write.changes.raised, sorted(write.changes.alerts_to_repeat)],
    )


def _write_in(fields: Command) -> Write:
    position, begins, changes = fields["position"], fields["begins"], fields["changes"]
    return Write(
        **{name: fields[name] for name in ("uid", "seq", "writer", "follows", "text", "moves")},
        flush=True,
        position=position and Position(Status(position[0]), *position[1:]),
        begins=begins and Beginning(*begins),
        changes=changes and Changes(changes[0], [Flag(*flag) for flag in changes[1]], set(changes[2])),
    )


def _connect() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


def _deliver(connection: sqlite3.Connection, envelope: Envelope, at: float) -> tuple[Delivery, Status | None]:
    if connection.execute("SELECT 1 FROM saga_messages WHERE token = ?", [envelope.token]).fetchall():
        return Delivery.ACCEPTED, None  # The answer to its first sending was lost.
    try:
        return messages.send(connection, envelope, at)
    finally:
        connection.rollback()  # A refusal leaves its database transaction open.


class Replica(SqliteStore):
    """By itself it performs each command at once. That makes the first command of a new workflow."""

    name = "Temporal"
    is_remote = True
    wakes_before_flush = False
    last_command: Command | None = None

    def __init__(self) -> None:
        SqlStore.__init__(self)  # It has no file.
        self._lock = threading.RLock()
        self._connection = _connect()
        self._connection.executescript(SCHEMA)
        # An operator's record reads its steps when they are first used, so this outlasts `close`.
        weakref.finalize(self, self._connection.close)

    # From the store's methods to commands.

    def _ask(self, command: Command) -> Any:
        self.last_command = command
        return self.perform(command, self.now())

    def apply(self, writes: Sequence[Write], flush: bool) -> Collection[str]:
        return [write.writer for write in writes if not self._ask(_write_command(write))]

    def send(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        fields = {name: getattr(envelope, name) for name in ("id", "name", "key", "value", "token")}
        return self._ask(command(SEND, envelope=fields))  # type: ignore[no-any-return]

    def wait_for_senders(self, uid: str) -> None:
        """Whatever was sent before this command is read before it."""
        self._ask(command(LOOK))

    def flag_unloadable(self, header: Header, why: str) -> None:
        self._ask(command(FLAG, id=header.id, version=header.version, why=why))

    def claim_alert(self, uid: str, cause: str, hold: float | None = None) -> bool:
        return bool(self._ask(command(CLAIM, uid=uid, cause=cause)))

    def alert_sent(self, uid: str, cause: str) -> None:
        self._ask(command(SENT, uid=uid, cause=cause))

    # From commands to tables.

    def perform(self, command: Command, at: float) -> Any:
        """Return the command's answer, which depends only on the commands before it."""
        verb = command["verb"]
        with self._lock:
            if verb == WRITE:
                return not writes.commit(self._connection, [_write_in(command)], at)
            if verb == SEND:
                return _deliver(self._connection, Envelope(**command["envelope"]), at)
            if verb == CLAIM:
                return super().claim_alert(command["uid"], command["cause"], _FOR_EVER)
            if verb == SENT:
                super().alert_sent(command["uid"], command["cause"])
            elif verb == FLAG and (header := self.header(command["id"])):
                super().flag_unloadable(header._replace(version=command["version"]), command["why"])
            return None

    def drop_claims(self) -> None:
        self._change("DELETE FROM saga_alerts WHERE expires IS NOT NULL")

    def try_out(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        """What would become of a message that arrived now."""
        with closing(_connect()) as copy, self._lock:
            self._connection.backup(copy)
            return _deliver(copy, envelope, self.now())

    # From one run to the next.

    def _tables(self) -> list[str]:
        return [name for (name,) in self._read("SELECT name FROM sqlite_master WHERE type = 'table'")]

    def record(self) -> str:
        """The tables as text. They go column by column, which compresses best."""
        tables = {}
        with self._lock:
            for table in self._tables():
                cursor = self._connection.execute(f"SELECT * FROM {table}")
                if rows := cursor.fetchall():
                    names = [column[0] for column in cursor.description]
                    tables[table] = dict(zip(names, zip(*rows, strict=True), strict=True))
        return base64.b64encode(zlib.compress(to_json([FORMAT, tables]).encode())).decode()

    def start_from(self, record: str | None) -> None:
        format, tables = json.loads(zlib.decompress(base64.b64decode(record)) if record else _EMPTY)
        self._check_format(format)
        with self._lock:
            for table in self._tables():
                self._change(f"DELETE FROM {table}")
                if columns := tables.get(table):
                    known = [row[1] for row in self._read(f"PRAGMA table_info({table})") if row[1] in columns]
                    sql = f"INSERT INTO {table} ({', '.join(known)}) VALUES {marks(known)}"
                    self._connection.executemany(sql, zip(*(columns[name] for name in known), strict=True))

    # The rest of what a store has.

    def now(self) -> float:
        return time.time()

    def open(self, *, create: bool = True) -> None:
        """It is always open."""

    def close(self) -> None:
        self._closed = True
        self.committer.stop()

    def _read(self, sql: str, *parameters: Any) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def _change(self, sql: str, *parameters: Any) -> int:
        with self._lock:
            return self._connection.execute(sql, parameters).rowcount

    def _lives(self, owners: list[str]) -> dict[str, Life]:
        return dict.fromkeys(owners, Life.ALIVE)

    def hold_if_copied(self) -> None:
        """Nothing runs on a replica but by way of its workflow."""
