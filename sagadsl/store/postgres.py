"""The store for many machines.

Every exchange is one unprepared statement with no session state, so it works through PgBouncer in
transaction mode. Statements go through psycopg's libpq layer, which lets each one have a deadline:
a server that accepts bytes and never answers must not hold a caller for ever.
"""

import itertools
import json
import logging
import re
import select
import struct
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import psycopg
from psycopg import pq
from psycopg.pq.abc import PGconn, PGresult

from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.status import FINISHED, Status
from sagadsl.store.base import Write
from sagadsl.store.postgres_schema import USUAL, identifier, postgres_schema, schema_name
from sagadsl.store.postgres_url import display_name
from sagadsl.store.sql import SqlStore, literals

MAX_CONNECTIONS = 4  # for reads and small changes; commits and the lease have one more each
LEAST_PATIENCE = 5.0  # seconds to wait for an answer, however short the lease
_SCHEMA_LOCK = 0x5341474144534C  # "SAGADSL"
_NOW = "date_part('epoch', clock_timestamp())"
# A database in SQL_ASCII, as initdb makes it in the C locale, refuses escapes of anything but ASCII.
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, ensure_ascii=False).encode
# Rows come in binary, by type: as text, a server with extra_float_digits = 0 would round the times.
_READERS: dict[int, Callable[[bytes], Any]] = {
    **dict.fromkeys((20, 21, 23), partial(int.from_bytes, signed=True)),
    701: lambda cell: struct.unpack("!d", cell)[0],
}
# Connection trouble, a deadlock, lack of resources, a shutdown, a standby, and a prune that met a new doubt.
_TRANSIENT = ("08", "40", "53300", "55P03", "57", "25006", "23503")
_HOPELESS = re.compile(
    "authentication failed|does not exist|no such database|pg_hba|no password|invalid \\S+ value"
    "|bad value|does not support SSL|certificate|permission denied|not permitted to log in"
    # The rest are mistakes in `options` or in a list of servers.
    "|configuration parameter|startup parameter|command-line argument|for parameter|requires a value"
    "|cannot be changed|could not match"
)


@lru_cache(256)
def _translate(sql: str, schema: str) -> bytes:
    numbers = itertools.count(1)
    sql = re.sub(r"\?", lambda _: f"${next(numbers)}", sql)
    return re.sub(r"(?<![.\w])saga_", lambda _: f"{identifier(schema)}.saga_", sql).encode()


class _Refusal(Exception):
    def __init__(self, result: PGresult) -> None:
        super().__init__(
            (result.error_field(pq.DiagnosticField.MESSAGE_PRIMARY) or result.error_message).decode(
                errors="replace"
            )
        )
        self.code = (result.error_field(pq.DiagnosticField.SQLSTATE) or b"08").decode()


class _Line:
    """A connection that is made when it is needed, and dropped at the first doubt."""

    def __init__(self, parameters: dict[str, str]) -> None:
        self._parameters = parameters
        self._connection: psycopg.Connection[Any] | None = None
        self._lock = threading.RLock()
        self._poller = select.poll()

    def execute(
        self, sql: bytes, values: list[bytes | None] | None, binary: bool, patience: float
    ) -> PGresult:
        with self._lock:
            try:
                result = self._exchange(self._ready(), sql, values, binary, time.monotonic() + patience)
            except BaseException:
                self.close()
                raise
        if result.status == pq.ExecStatus.FATAL_ERROR:
            raise _Refusal(result)
        return result

    def _ready(self) -> PGconn:
        if self._connection is not None and self._poller.poll(0):  # an idle server speaks only to hang up
            self.close()
        if self._connection is None:
            conninfo = psycopg.conninfo.make_conninfo(**self._parameters)
            self._connection = psycopg.connect(conninfo, autocommit=True)
            self._poller = select.poll()
            self._poller.register(self._connection.pgconn.socket, select.POLLIN)
        return self._connection.pgconn

    def _exchange(
        self, wire: PGconn, sql: bytes, values: list[bytes | None] | None, binary: bool, deadline: float
    ) -> PGresult:
        def wait() -> None:
            if not self._poller.poll(max(0.0, deadline - time.monotonic()) * 1000):
                raise psycopg.OperationalError("the server did not answer in time")
            wire.consume_input()

        if values is None:
            wire.send_query(sql)
        else:
            wire.send_query_params(sql, values, result_format=binary)
        while wire.flush():
            self._poller.modify(wire.socket, select.POLLIN | select.POLLOUT)
            wait()
            self._poller.modify(wire.socket, select.POLLIN)
        last = None
        while True:  # to the very end: the commit itself can fail after the rows have come
            while wire.is_busy():
                wait()
            result = wire.get_result()
            if result is None:
                assert last is not None
                return last
            last = result

    def close(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
            if connection is not None:
                connection.close()


class PostgresStore(SqlStore):
    _like = "ILIKE"
    _uid_among = "uid = ANY (ARRAY({}))"
    _still_dead = f"""AND NOT EXISTS (SELECT 1 FROM saga_leases l
                      WHERE l.owner = t.owner AND renewed + seconds > {_NOW})"""

    def __init__(self, parameters: dict[str, str]) -> None:
        super().__init__()
        self.name = display_name(parameters)
        parameters = dict(parameters)
        self.schema = schema_name(parameters.pop("schema", None))
        self._usual_name = display_name(parameters)
        self._write_sql = _translate("SELECT saga_write(?, ?)", self.schema)
        self._password = parameters.get("password")
        self._commits, self._heartbeat = _Line(parameters), _Line(parameters)
        self._lines = [_Line(parameters) for _ in range(MAX_CONNECTIONS)]
        self._idle = self._lines[:]
        self._free = threading.Semaphore(MAX_CONNECTIONS)
        self._checked = False
        self._renew_by = 0.0
        self._keeper: threading.Thread | None = None
        self._lease_ended = threading.Event()
        self._failing: tuple[float, float] | None = None  # since when, and when last seen
        self._truce = (0.0, 0.0)  # when the latest outage began, and until when it excuses other owners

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
        self._check_version(int(version or 0))
        self._checked = True

    def _has_schema(self) -> bool:
        sql = b"SELECT 1 FROM pg_tables WHERE schemaname = $1 AND tablename = 'saga_schema'"
        return self._send(self._commits, sql, [self.schema.encode()]).ntuples > 0

    def _mind_earlier_work(self, exists: bool) -> None:
        """Release 0.1.0 ignored `?schema=`, so this URL's unfinished work may be in the usual store."""
        readable = f"""SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                          WHERE nspname = '{USUAL}' AND relname = 'saga_schema'
                            AND has_schema_privilege(n.oid, 'USAGE')
                            AND has_table_privilege(c.oid, 'SELECT')"""
        unfinished = f"""SELECT 1 FROM saga_transactions WHERE status IN {literals(set(Status) - FINISHED)}
                         UNION ALL SELECT 1 FROM saga_flags LIMIT 1"""
        if not (
            self._send(self._commits, readable.encode()).ntuples
            and self._send(self._commits, _translate(unfinished, USUAL)).ntuples
        ):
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
            self._send(self._commits, f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK}); {script}".encode())
        except StoreUnavailable as error:
            if error.transient:
                raise
            if not self._has_schema():  # else another process won the race
                raise StoreUnavailable(f"{error} Its tables could not be created.") from None

    def close(self) -> None:
        if self.inherited:  # the connections and the lease are the parent's
            return
        self.committer.stop()
        self._rest(for_good=True)

    def _rest(self, for_good: bool = False) -> None:
        with self._heartbeat._lock:
            self._lease_ended.set()
            if self._renew_by and not self.closed:
                with suppress(StoreUnavailable):
                    self._run(self._heartbeat, "DELETE FROM saga_leases WHERE owner = ?", self.owner)
            self._keeper, self._renew_by = None, 0.0
            self._closed = self._closed or for_good
        for line in (self._commits, self._heartbeat, *self._lines):
            line.close()

    # Statements.

    def _send(
        self, line: _Line, sql: bytes, values: list[bytes | None] | None = None, binary: bool = False
    ) -> PGresult:
        if self.closed:
            raise self._unavailable("it is closed")
        # A renewal that hangs must fail while there is still time to try another connection.
        patience = max(self.lease / 3, 1.0) if line is self._heartbeat else max(self.lease, LEAST_PATIENCE)
        began = time.monotonic()
        try:
            result = line.execute(sql, values, binary, patience)
        except _Refusal as refusal:
            cause, transient = str(refusal), refusal.code.startswith(_TRANSIENT)
            if transient:
                line.close()  # after a failover, the same address leads to another server
            elif refusal.code == "42501":
                cause += ". `sagadsl schema` prints the SQL for an administrator, with the rights to grant"
        except psycopg.Error as error:
            cause = str(error)
            transient = not _HOPELESS.search(cause)
        else:
            self._reached(began)
            return result
        if transient:
            self._failing = (self._failing or (began,))[0], time.monotonic()
        if self._password and self._password not in self.name:
            cause = cause.replace(self._password, "***")
        raise self._unavailable(" ".join(cause.split()), transient)

    def _run(self, line: _Line, sql: str, *parameters: Any) -> PGresult:
        values = [None if parameter is None else str(parameter).encode() for parameter in parameters]
        return self._send(line, _translate(sql, self.schema), values, binary=True)

    def _pooled(self, sql: str, *parameters: Any) -> PGresult:
        self.open()
        if not self._free.acquire(timeout=max(self.lease, LEAST_PATIENCE)):
            raise self._unavailable("the server did not answer in time", transient=True)
        line = self._idle.pop()
        try:
            return self._run(line, sql, *parameters)
        finally:
            self._idle.append(line)
            self._free.release()

    def _read(self, sql: str, *parameters: Any) -> list[Any]:
        result = self._pooled(sql, *parameters)
        readers = list(enumerate(_READERS.get(result.ftype(i), bytes.decode) for i in range(result.nfields)))
        return [
            tuple(None if (cell := result.get_value(row, i)) is None else read(cell) for i, read in readers)
            for row in range(result.ntuples)
        ]

    def _change(self, sql: str, *parameters: Any) -> int:
        return self._pooled(sql, *parameters).command_tuples or 0

    def now(self) -> float:
        return float(self._read(f"SELECT {_NOW}")[0][0])

    def _write(self, writes: Sequence[Write], flush: bool) -> Collection[int]:
        self.open()
        if (self._keeper is None or time.monotonic() > self._renew_by) and any(w.owner for w in writes):
            self._start_lease()
        values: list[bytes | None] = [_to_json(writes).encode(), b"t" if flush else b"f"]
        refused = self._send(self._commits, self._write_sql, values).get_value(0, 0)
        return [int(position) - 1 for position in re.findall(rb"\d+", refused or b"")]

    # The lease.

    def _start_lease(self) -> None:
        lease = self._renew()
        if self._keeper is None:
            self._change(f"DELETE FROM saga_leases WHERE renewed + seconds < {_NOW} - 86400")
            self._lease_ended = ended = threading.Event()
            keeper = threading.Thread(
                target=self._keep_lease, args=(lease, ended), name="sagadsl-lease", daemon=True
            )
            keeper.start()
            self._keeper = keeper

    def _renew(self) -> float:
        lease, started = self.lease, time.monotonic()
        self._run(
            self._heartbeat,
            f"""INSERT INTO saga_leases VALUES (?, {_NOW}, ?)
                ON CONFLICT (owner) DO UPDATE SET renewed = excluded.renewed, seconds = excluded.seconds""",
            self.owner,
            lease,
        )
        self._renew_by = started + lease * 0.75
        return lease

    def _keep_lease(self, lease: float, ended: threading.Event) -> None:
        pause = lease / 4
        while not (ended.wait(pause) or self.closed):
            try:
                with self._heartbeat._lock:
                    if not ended.is_set():
                        pause = self._renew() / 4
            except StoreUnavailable:
                pause = min(0.25, self.lease / 4)

    def _reached(self, began: float) -> None:
        """Note the end of an outage or a stall, after which the others need time to renew."""
        failing, self._failing = self._failing, None
        for start, end in filter(None, [(began, time.monotonic()), failing]):
            if end - start > self.lease / 4:  # a shorter one cannot have cost anyone a lease
                self._truce = start, end + self.lease

    def _alive(self, owners: list[str]) -> Collection[str]:
        # Nobody can renew while the server is down or out of reach. So every lease starts again with the
        # server, and for a while after an outage, leases are judged as of its beginning.
        rows = self._read(
            f"""SELECT owner, greatest(renewed, date_part('epoch', pg_postmaster_start_time()))
                              + seconds - {_NOW}
                FROM saga_leases"""
        )
        now, (outage, until) = time.monotonic(), self._truce
        excused = now - outage if now < until else 0.0
        return {owner for owner, left in rows if left + excused > 0}
