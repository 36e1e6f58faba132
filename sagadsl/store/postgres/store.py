"""The store interface on PostgreSQL.

A process has one connection for commits, one for its lease and a few for everything else.
"""

import itertools
import logging
import re
import struct
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from psycopg.pq.abc import PGresult

from sagadsl.core.attention import KEPT, UNRECEIVED
from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.status import OVER, UNDECIDED, UNFINISHED, Status
from sagadsl.core.text import to_json
from sagadsl.store.postgres.arguments import arguments, locking_argument, to_argument
from sagadsl.store.postgres.lease import NOW, Lease
from sagadsl.store.postgres.line import Line, Trouble
from sagadsl.store.postgres.schema import FINGERPRINT, USUAL, identifier, postgres_schema, schema_name
from sagadsl.store.postgres.url import display_name
from sagadsl.store.records import Delivery, Envelope, Write
from sagadsl.store.rewriting import Change, Column, RewritingStore
from sagadsl.store.searching import in_postgres
from sagadsl.store.sql import COPIED, HOLD, Life, has_status

MAX_CONNECTIONS = 4  # for reads and small changes; commits and the lease have one more each
LEAST_PATIENCE = 5.0  # seconds to wait for an answer, however short the lease
SCHEMA_LOCK = 0x5341474144534C  # "SAGADSL"
# Rows come in binary, by type: as text, a server with extra_float_digits = 0 would round the times.
_READERS: dict[int, Callable[[bytes], Any]] = {
    **dict.fromkeys((20, 21, 23), partial(int.from_bytes, signed=True)),
    701: lambda cell: struct.unpack("!d", cell)[0],
}
_IS_COPY = "identity <> saga_identity(tableoid, xmin::text)"
# A dump creates a table's primary key after it has loaded all its rows.
_HAS_ITS_KEY = """EXISTS (
    SELECT 1 FROM pg_index JOIN pg_class c ON c.oid = indrelid
    WHERE indisprimary AND c.relname = ?
      AND c.relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = s.tableoid))"""
_TRUE = b"\x01"
_HAS_STANDBY = "current_setting('synchronous_standby_names') <> '' AND NOT pg_is_in_recovery()"


@lru_cache(256)
def _translate(sql: str, schema: str) -> bytes:
    numbers = itertools.count(1)
    sql = re.sub(r"\?", lambda _: f"${next(numbers)}", sql)
    return re.sub(r"(?<![.\w])saga_", lambda _: f"{identifier(schema)}.saga_", sql).encode()


def _array(statuses: Collection[Status]) -> str:
    return "{" + ",".join(statuses) + "}"


def _column(result: PGresult, number: int) -> list[Any]:
    read, cell = _READERS.get(result.ftype(number), bytes.decode), result.get_value
    return [None if (value := cell(row, number)) is None else read(value) for row in range(result.ntuples)]


class PostgresStore(RewritingStore):
    is_remote = True
    _uid_among = "uid = ANY (ARRAY({}))"
    _unchanged_meanwhile = "FOR SHARE"
    _in_the_way = "saga_in_the_way({key}, {uid}, {due})"
    _matches = staticmethod(in_postgres)

    def __init__(self, parameters: dict[str, str]) -> None:
        super().__init__()
        self.name = display_name(parameters)
        parameters = dict(parameters)
        self.schema = schema_name(parameters.pop("schema", None))
        self._usual_name = display_name(parameters)
        self._write_sql = _translate("SELECT saga_write(?, ?, ?, ?, ?, ?, ?)", self.schema)
        self._write_locking_sql = _translate("SELECT saga_write_locking(?, ?, ?, ?, ?, ?, ?, ?)", self.schema)
        self._write_row_sql = _translate("SELECT saga_write_row(?, ?, ?, ?, ?, ?)", self.schema)
        self._password = parameters.get("password")
        self._commits = Line(parameters, frequent={self._write_sql, self._write_row_sql})
        self._heartbeat = Line(parameters)
        self._lines = [Line(parameters) for _ in range(MAX_CONNECTIONS)]
        self._in_rotation = itertools.cycle(self._lines)
        self._checked = False
        self._lease = Lease(
            self.owner,
            self._heartbeat,
            partial(self._run, self._heartbeat),
            lambda: self.lease,
            after_a_lapse=self._announce_again,
        )

    def open(self, *, create: bool = True) -> None:
        if self._checked:
            return
        exists = self._has_schema()
        if self.schema != USUAL:
            self._mind_earlier_work(exists)
        if not exists:
            if not create:
                raise self._unavailable(
                    "the database holds no sagadsl store. Check the URL, or SAGADSL_STORE"
                )
            self._create_schema()
        version = self._run(self._commits, "SELECT max(version)::text FROM saga_schema").get_value(0, 0)
        self._check_format(int(version or 0))
        self._hold_if_copied_on(self._commits)
        self._checked = True

    def _has_schema(self) -> bool:
        sql = b"SELECT 1 FROM pg_tables WHERE schemaname = $1 AND tablename = 'saga_schema'"
        return self._send(self._commits, sql, [self.schema.encode()]).ntuples > 0

    def _mind_earlier_work(self, exists: bool) -> None:
        """Release 0.1.0 ignored `?schema=`, so this URL's unfinished work may be in the usual store."""
        readable = f"""SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                       WHERE nspname = '{USUAL}' AND relname = 'saga_schema'
                         AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')"""
        if not self._send(self._commits, readable.encode()).ntuples:
            return
        version = self._send(self._commits, _translate("SELECT max(version) FROM saga_schema", USUAL))
        left = f"""SELECT 1 FROM saga_transactions
                   WHERE ({has_status(UNFINISHED)} OR uid IN (SELECT uid FROM saga_flags))"""
        if version.get_value(0, 0) != b"1":
            left += " AND created < (SELECT max(migrated) FROM saga_schema)"
        if not self._send(self._commits, _translate(f"{left} LIMIT 1", USUAL)).ntuples:
            return
        problem = (
            f"sagadsl 0.1.0 ignored the URL's schema and used the store {self._usual_name}, which holds "
            "unfinished transactions. If they are this application's, take the schema out of the URL, "
            "for good or until they are finished"
        )
        if not exists:
            raise self._unavailable(
                f"{problem}. If they are not, create this store with the SQL "
                "that `sagadsl schema` prints for its URL"
            )
        logging.getLogger("sagadsl").warning("%s.", problem)

    def _create_schema(self) -> None:
        # Even IF NOT EXISTS needs the right to create schemas, which the owner of a ready one may lack.
        sql = b"SELECT 1 FROM pg_namespace WHERE nspname = $1"
        script = postgres_schema(self.schema)
        if self._send(self._commits, sql, [self.schema.encode()]).ntuples:
            script = script.partition(";")[2]
        try:
            self._send(self._commits, f"SELECT pg_advisory_xact_lock({SCHEMA_LOCK}); {script}".encode())
        except StoreUnavailable as error:
            if error.transient:
                raise
            if not self._has_schema():  # If it has, another process has just created it.
                raise StoreUnavailable(f"{error} Its tables could not be created.") from None

    def close(self) -> None:
        if self.inherited:  # The connections and the lease are the parent's.
            return
        self.committer.stop()
        self._rest(for_good=True)

    def _rest(self, for_good: bool = False) -> None:
        with self._heartbeat.lock:
            self._lease.give_up()
            self._closed = self._closed or for_good
        for line in (self._commits, self._heartbeat, *self._lines):
            line.close()

    # Statements.

    def _send(
        self, line: Line, sql: bytes, values: list[bytes | None] | None = None, binary: bool = False
    ) -> PGresult:
        if self.closed:
            raise self._unavailable("it is closed")
        # A renewal that hangs must fail while there is still time to try another connection.
        patience = max(self.lease / 3, 1.0) if line is self._heartbeat else max(self.lease, LEAST_PATIENCE)
        began = time.monotonic()
        try:
            result = line.execute(sql, values, binary, patience)
        except Trouble as trouble:
            cause, transient = str(trouble), trouble.transient
        else:
            self._lease.note_answer(began)
            return result
        # This is outside the clause, so that the error with the password in it is not chained.
        if transient:
            self._lease.note_failure(began)
        if transient and line is self._heartbeat:  # The others may lead to a server that hangs.
            for other in (self._commits, *self._lines):
                other.distrust()
        if self._password and self._password not in self.name:
            cause = cause.replace(self._password, "***")
        raise self._unavailable(cause, transient)

    def _run(self, line: Line, sql: str, *parameters: Any) -> PGresult:
        values = [None if parameter is None else str(parameter).encode() for parameter in parameters]
        return self._send(line, _translate(sql, self.schema), values, binary=True)

    def _pooled(self, sql: str, *parameters: Any) -> PGresult:
        self.open()
        return self._run(self._least_busy_line(), sql, *parameters)

    def _least_busy_line(self) -> Line:
        """No line is taken out of a pool, since a signal handler could raise before it is put back."""
        idle = [line for line in self._lines if not line.is_in_use]
        return idle[0] if idle else next(self._in_rotation)

    def _read(self, sql: str, *parameters: Any) -> list[Any]:
        result = self._pooled(sql, *parameters)
        return list(zip(*(_column(result, number) for number in range(result.nfields)), strict=True))

    def _change(self, sql: str, *parameters: Any) -> int:
        return self._pooled(sql, *parameters).command_tuples or 0

    def now(self) -> float:
        return float(self._read(f"SELECT {NOW}")[0][0])

    def apply(self, writes: Sequence[Write], flush: bool) -> Collection[str]:
        self.open()
        if self.keys is not self._prepared and any(write.is_sealed for write in writes):
            self.prepare_to_seal()
        if self._lease.needs_renewal() and any(write.position and write.position.owner for write in writes):
            self._lease.keep()
        if len(writes) == 1 and (write := writes[0]).only_appends:
            row = write.uid, str(write.seq), write.writer, write.follows, write.text
            return self._write(self._write_row_sql, flush, map(str.encode, row))
        plain = [write for write in writes if write.locking is None]
        refused = self._write(self._write_sql, flush, arguments(plain)) if plain else []
        # Each of these is a commit of its own, so that it holds its keys' locks only for a moment.
        for write in writes if len(plain) < len(writes) else ():
            if write.locking is not None:
                values = *arguments([write]), locking_argument(write)
                refused += self._write(self._write_locking_sql, True, values)
        return refused

    def _write(self, sql: bytes, flush: bool, values: Iterable[bytes | None]) -> list[str]:
        result = self._send(self._commits, sql, [b"t" if flush else b"f", *values])
        return (result.get_value(0, 0) or b"").decode().split()

    def fingerprint(self) -> str:
        return str(self._read(FINGERPRINT.format(schema=identifier(self.schema)))[0][0])

    def _log_if_over(self, id: str) -> list[Any]:
        rows = self._read(f"SELECT *, ({_HAS_STANDBY})::integer FROM saga_log_if(?, ?)", id, _array(OVER))
        if rows and rows[-1][-1]:
            uid, *_, seq, _writer, _updated, _events, _at, _has_standby = rows[-1]
            self._make_durable(uid, seq)
        return [row[:-1] for row in rows]

    def wait_for_standby(self, uid: str, seq: int) -> None:
        if self._read(f"SELECT 1 WHERE {_HAS_STANDBY}"):
            self._make_durable(uid, seq)

    def _accept(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        # The function's lock on the header is a write, so a repeat too waits for a standby.
        [(delivery, status)] = self._read(
            "SELECT * FROM saga_send(?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *envelope,
            _array(UNDECIDED),
            UNRECEIVED,
            to_json(envelope.name),
        )
        return Delivery(delivery), status and Status(status)

    def wait_for_senders(self, uid: str) -> None:
        self._read("SELECT 1 FROM saga_transactions WHERE uid = ? FOR SHARE", uid)

    def _delete(self, condition: str, *parameters: Any) -> int:
        [(count,)] = self._read(
            f"""WITH gone AS (DELETE FROM saga_transactions t WHERE {condition} RETURNING uid),
                     logs AS (DELETE FROM saga_log WHERE uid = ANY (ARRAY(SELECT uid FROM gone))),
                     messages AS (DELETE FROM saga_messages WHERE uid = ANY (ARRAY(SELECT uid FROM gone))),
                     keys AS (DELETE FROM saga_keys WHERE uid = ANY (ARRAY(SELECT uid FROM gone))),
                     labels AS (DELETE FROM saga_labels WHERE uid = ANY (ARRAY(SELECT uid FROM gone))),
                     kept AS (DELETE FROM saga_flags
                              WHERE cause = '{KEPT}' AND uid = ANY (ARRAY(SELECT uid FROM gone))),
                     alerts AS (DELETE FROM saga_alerts WHERE uid = ANY (ARRAY(SELECT uid FROM gone)))
                SELECT count(*) FROM gone""",
            *parameters,
        )
        return int(count)

    def _replace(self, column: Column, changes: Sequence[Change]) -> bool:
        is_as_read = f"""t.uid = c.uid AND t.{column.numbered_by} = c.number AND t.{column.name} = c.old
                         AND {column.condition} AND t.uid = ANY (ARRAY(SELECT uid FROM changes))"""
        changed = self._change(
            f"""WITH changes AS (
                    SELECT * FROM json_to_recordset(CAST(? AS json))
                    AS (uid text, number integer, old text, new text))
                UPDATE {column.table} t SET {column.name} = c.new FROM changes c
                WHERE {is_as_read} AND (SELECT saga_set_durability(true))
                  AND (SELECT count(*) FROM {column.table} t, changes c WHERE {is_as_read}) = ?""",
            to_argument([change._asdict() for change in changes]),
            len(changes),
        )
        return changed == len(changes)

    def scrub(self) -> None:
        """Only a VACUUM FULL would, and that locks the tables and is for their owner to run."""

    def _announce_again(self) -> None:
        """Whoever took this process for dead has dropped its row in `saga_writers`."""
        self._forget_announcements()

    def _show_life(self) -> None:
        self.open()
        self._lease.keep()

    def _make_durable(self, uid: str, seq: int) -> None:
        """A row whose wait for a standby was cancelled can be read. Writing it again waits once more."""
        sql = "UPDATE saga_log SET at = at WHERE uid = ? AND seq = ? AND saga_set_durability(true)"
        self._change(sql, uid, seq)

    def release_orphans(self) -> None:
        self._lease.prepare_to_judge(self._change)
        super().release_orphans()

    def _lives(self, owners: list[str]) -> dict[str, Life]:
        alive = self._lease.holders(self._read)
        return {owner: Life.ALIVE if owner in alive else Life.DEAD for owner in owners}

    def hold_if_copied(self) -> None:
        self.open()
        self._hold_if_copied_on(self._least_busy_line())

    def _hold_if_copied_on(self, line: Line) -> None:
        found = self._run(line, f"SELECT {_IS_COPY}, {_HAS_ITS_KEY} FROM saga_schema s", "saga_transactions")
        if not found.ntuples or found.get_value(0, 1) != _TRUE:
            raise self._unavailable("it is still being restored. Wait until that has finished", True)
        if found.get_value(0, 0) == _TRUE:
            self._run(
                line,
                f"""WITH adopted AS (
                        UPDATE saga_schema SET identity = saga_identity(tableoid, NULL)
                        WHERE {_IS_COPY} RETURNING 1)
                    {HOLD} AND EXISTS (SELECT 1 FROM adopted)""",
                COPIED,
            )
