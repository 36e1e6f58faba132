"""One connection to the server.

Every exchange is one statement that needs no session state, so it works through PgBouncer in transaction
mode. Only where the session is this connection's own are the most frequent statements prepared.

Statements go through psycopg's libpq layer, which lets each one have a deadline: a server that accepts bytes
and never answers must not hold a caller for ever.
"""

import os
import re
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import pq
from psycopg.pq.abc import PGconn, PGresult

from sagadsl import system
from sagadsl.core.concurrency.mutex import guarded

CANCEL_PATIENCE = 1.0
_NO_ANSWER = "the server did not answer in time"
_NOT_PREPARED = "26000"
# These SQLSTATEs are worth another try: connection trouble, a deadlock, lack of resources, a shutdown, a
# standby, a prune that met a new doubt, and a prepared statement that is gone.
_TRANSIENT = ("08", "40", "53300", "55P03", "57", "25006", "23503", _NOT_PREPARED)
_FATAL_ERROR = pq.ExecStatus.FATAL_ERROR
_HOPELESS = re.compile(
    "authentication failed|does not exist|no such database|pg_hba|no password|invalid \\S+ value"
    "|bad value|does not support SSL|certificate|permission denied|not permitted to log in"
    # The rest are mistakes in `options` or in a list of servers.
    "|configuration parameter|startup parameter|command-line argument|for parameter|requires a value"
    "|cannot be changed|could not match"
)


class Trouble(Exception):
    """A failed statement. The store turns it into a StoreUnavailable that holds no password."""

    def __init__(self, cause: str, transient: bool) -> None:
        super().__init__(" ".join(cause.split()))
        self.transient = transient


def _sqlstate(result: PGresult) -> str:
    return (result.error_field(pq.DiagnosticField.SQLSTATE) or b"08").decode()


def _refusal(result: PGresult) -> Trouble:
    message = result.error_field(pq.DiagnosticField.MESSAGE_PRIMARY) or result.error_message
    cause, code = message.decode(errors="replace"), _sqlstate(result)
    if code == "42501":
        cause += ". `sagadsl schema` prints the SQL for an administrator, with the rights to grant"
    return Trouble(cause, code.startswith(_TRANSIENT))


class Line:
    """One connection, which is made when it is needed and dropped whenever its state is unknown."""

    def __init__(self, parameters: dict[str, str], frequent: Collection[bytes] = ()) -> None:
        """The `frequent` statements are worth preparing."""
        self.lock = guarded(threading.RLock())
        self.is_in_use = False
        self._parameters = parameters
        self._connection: psycopg.Connection[Any] | None = None
        self._poller = system.poller()
        self._is_unreplicated = False
        self._is_trusted = False  # whether the connection may be used again
        self._frequent = frequent
        self._names: dict[bytes, bytes | None] = {}  # of frequent statements, or None if one is not prepared

    def execute(
        self, sql: bytes, values: list[bytes | None] | None, binary: bool, patience: float
    ) -> PGresult:
        asked = time.monotonic()
        with self.lock:
            if time.monotonic() > asked + patience:  # The statements before it have used up its time.
                raise Trouble(_NO_ANSWER, transient=True)
            try:
                self.is_in_use, self._is_unreplicated = True, False
                # Connecting has its own timeout, which a silent first host uses up.
                wire = self._ready(patience)
                result = self._exchange(wire, sql, values, binary, time.monotonic() + patience)
            except psycopg.Error as error:
                self.close()
                raise Trouble(str(error), not _HOPELESS.search(str(error))) from None
            except BaseException:
                self.close()
                raise
            finally:
                self.is_in_use = False
            if result.status == _FATAL_ERROR:
                if _sqlstate(result) == _NOT_PREPARED:  # There is a pooler in between after all.
                    self._frequent = ()
                trouble = _refusal(result)
                if trouble.transient:
                    self.close()  # After a failover, the same address leads to another server.
                raise trouble
            if self._is_unreplicated:
                raise Trouble("the wait for its synchronous standby was cancelled", transient=True)
            return result

    def distrust(self) -> None:
        """Have the next statement connect anew. Any thread may call this."""
        self._is_trusted = False

    def _ready(self, patience: float) -> PGconn:
        # An idle connection is readable only if it was hung up.
        if self._connection is not None and (not self._is_trusted or self._poller.poll(0)):
            self.close()
        if self._connection is None:
            connection = psycopg.connect(psycopg.conninfo.make_conninfo(**self._parameters), autocommit=True)
            connection.add_notice_handler(self._notice)
            self._poller = system.poller()
            self._poller.register(connection.pgconn.socket, system.READABLE)
            self._names = {}
            self._connection = connection
            # During a switchover the address can lead to a standby, whose answers may be out of date.
            self._is_trusted = not self._is_on_a_standby(connection.pgconn, time.monotonic() + patience)
        return self._connection.pgconn

    def _is_on_a_standby(self, wire: PGconn, deadline: float) -> bool:
        if wire.parameter_status(b"in_hot_standby") != b"on":
            return False
        wire.send_query(b"SELECT pg_is_in_recovery()")  # PgBouncer repeats that greeting after a promotion.
        answer = self._answer(wire, deadline)
        return answer.status == _FATAL_ERROR or answer.get_value(0, 0) == b"t"

    def _notice(self, notice: psycopg.errors.Diagnostic) -> None:
        """If its wait for a standby is cancelled, the server only warns, and reports the commit as done."""
        self._is_unreplicated |= notice.source_function == "SyncRepWaitForLSN"

    def _exchange(
        self, wire: PGconn, sql: bytes, values: list[bytes | None] | None, binary: bool, deadline: float
    ) -> PGresult:
        if sql in self._frequent and sql not in self._names:
            self._names[sql] = self._prepare(wire, sql, deadline)
        if name := self._names.get(sql):
            wire.send_query_prepared(name, values, result_format=binary)
        elif values is None:
            wire.send_query(sql)
        else:
            wire.send_query_params(sql, values, result_format=binary)
        return self._answer(wire, deadline)

    def _prepare(self, wire: PGconn, sql: bytes, deadline: float) -> bytes | None:
        """Prepare the statement and return its name, unless a pooler shares out the server's sessions.

        A pooler greets its clients with process ids of its own making, so that it gets their cancellations.
        """
        wire.send_query(b"SELECT pg_backend_pid()")
        session = self._answer(wire, deadline)
        if session.status == _FATAL_ERROR or session.get_value(0, 0) != b"%d" % wire.backend_pid:
            return None
        name = f"sagadsl_{os.urandom(8).hex()}".encode()  # In no session can it stand for another statement.
        wire.send_prepare(name, sql)
        return None if self._answer(wire, deadline).status == _FATAL_ERROR else name

    def _answer(self, wire: PGconn, deadline: float) -> PGresult:
        """Finish sending a statement, and wait for its result."""
        while wire.flush():
            self._poller.modify(wire.socket, system.READABLE | system.WRITABLE)
            self._wait(wire, deadline)
            self._poller.modify(wire.socket, system.READABLE)
        last = None
        while True:  # Read to the very end, since the commit itself can fail after the rows have come.
            while wire.is_busy():
                self._wait(wire, deadline)
            result = wire.get_result()
            if result is None:
                assert last is not None
                return last
            last = result

    def _wait(self, wire: PGconn, deadline: float) -> None:
        if not self._poller.poll(max(0.0, deadline - time.monotonic()) * 1000):
            self._cancel()
            raise psycopg.OperationalError(_NO_ANSWER)
        wire.consume_input()

    def _cancel(self) -> None:
        """A backend that waits for a standby does not notice that its client has gone, and would stay."""
        assert self._connection is not None
        if not psycopg.capabilities.has_cancel_safe():  # Before libpq 17, the request can hang for ever.
            return
        with suppress(psycopg.Error):
            self._connection.cancel_safe(timeout=CANCEL_PATIENCE)
            self._poller.poll(CANCEL_PATIENCE * 1000)

    def close(self) -> None:
        with self.lock:
            connection, self._connection = self._connection, None
            if connection is not None:
                connection.close()
