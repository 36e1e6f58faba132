"""A process's sign of life on PostgreSQL: one row for all its transactions, renewed by a thread."""

import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sagadsl.core.errors import StoreUnavailable
from sagadsl.store.postgres.line import Line

NOW = "date_part('epoch', clock_timestamp())"
# A grace is the time after an outage in which others may still renew. Each late answer begins one.
MOST_GRACES = 256
# A standby that stalls must not make every living process look dead, so a renewal does not wait for it.
_LOCALLY = "set_config('synchronous_commit', 'local', true) <> ''"
_STARTED = "date_part('epoch', pg_postmaster_start_time())"
# A standby can thus lack any number of renewals. So a lease that another server renewed while this one was
# running cannot be judged here, even after a promotion. The first recovery to look then starts it again.
_MAY_BE_STALE = f"server <> {_STARTED} AND renewed > {_STARTED}"
_RESTART_AFTER_A_PROMOTION = f"""UPDATE saga_leases SET renewed = {NOW}, server = {_STARTED}
                                 WHERE {_MAY_BE_STALE} AND {_LOCALLY}"""


class Lease:
    def __init__(
        self,
        owner: str,
        line: Line,
        run: Callable[..., object],
        length: Callable[[], float],
        after_a_lapse: Callable[[], None],
    ) -> None:
        """`run` sends a statement on `line`, whose lock also guards this object."""
        self._owner = owner
        self._line = line
        self._run = run
        self._length = length
        self._after_a_lapse = after_a_lapse
        self._pid = os.getpid()
        self._renew_by = self._pause = 0.0
        self._ended: threading.Event | None = None  # stops the thread, while there is one
        self._answered_at = -math.inf  # when the server last answered this process
        self._failing: tuple[float, float] | None = None  # since when, and when last seen
        self._writable_at = -math.inf  # when this process last saw that leases can be written
        self._was_unwritable = False  # whether it has since seen that they cannot
        self._graces: list[tuple[float, float]] = []  # when an outage began, and when its grace ends

    def needs_renewal(self) -> bool:
        return self._ended is None or time.monotonic() > self._renew_by

    def keep(self) -> None:
        """Renew the lease now, and from now on."""
        with self._line.lock:
            self._renew()
            if self._ended is None:
                self._run(f"DELETE FROM saga_leases WHERE renewed + seconds < {NOW} - 86400 AND {_LOCALLY}")
                ended = threading.Event()
                thread = threading.Thread(
                    target=self._keep_renewing, args=(ended,), name="sagadsl-lease", daemon=True
                )
                try:
                    thread.start()
                    self._ended = ended
                except BaseException:  # The thread may have started, and nothing else could stop it.
                    ended.set()
                    raise

    def give_up(self) -> None:
        with self._line.lock:
            if self._ended is not None:
                self._ended.set()
            if self._renew_by:
                with suppress(StoreUnavailable):
                    self._run(f"DELETE FROM saga_leases WHERE owner = ? AND {_LOCALLY}", self._owner)
            self._ended, self._renew_by = None, 0.0

    def _renew(self) -> None:
        length, started = self._length(), time.monotonic()
        self._run(
            f"""INSERT INTO saga_leases (owner, renewed, seconds, server)
                SELECT ?, {NOW}, ?, {_STARTED} WHERE {_LOCALLY}
                ON CONFLICT (owner) DO UPDATE
                SET renewed = excluded.renewed, seconds = excluded.seconds, server = excluded.server""",
            self._owner,
            length,
        )
        if self._renew_by and time.monotonic() > self._renew_by:  # Others may have seen the lease run out.
            self._after_a_lapse()
        self._renew_by, self._pause = started + length * 0.75, length / 4

    def _keep_renewing(self, ended: threading.Event) -> None:
        pause = self._pause
        while not ended.wait(pause):
            try:
                with self._line.lock:
                    if not ended.is_set():
                        self._renew()
                pause = self._pause
            except StoreUnavailable:
                if self._pid != os.getpid():  # Under gevent this is a greenlet, which survives a fork.
                    return
                pause = min(0.25, self._length() / 4)

    # The leases of others.

    def note_failure(self, began: float) -> None:
        """The outage may have begun right after the last answer, or before this process did."""
        self._failing = (self._failing or (min(began, self._answered_at),))[0], time.monotonic()

    def note_answer(self, began: float) -> None:
        """An answer may end an outage or a stall, after which the others need time to renew."""
        self._answered_at = time.monotonic()
        self._excuse(began, self._answered_at)
        if (failing := self._failing) is not None:
            self._failing = None
            self._excuse(*failing)

    def prepare_to_judge(self, change: Callable[[str], object]) -> None:
        """Restart the leases that a promotion has left stale.

        That write also shows whether the others can renew. A read-only server still answers reads, so
        nothing else would reveal the outage.
        """
        try:
            change(_RESTART_AFTER_A_PROMOTION)
        except StoreUnavailable:
            self._was_unwritable = True
            raise
        if self._was_unwritable:  # That may have begun long before this process saw it.
            self._excuse(self._writable_at, time.monotonic())
        self._writable_at, self._was_unwritable = time.monotonic(), False

    def _excuse(self, began: float, ended: float) -> None:
        length = self._length()
        if ended - began > length / 4:  # A shorter outage cannot have cost anyone a lease.
            self._graces.append((began, ended + length))
            del self._graces[:-MOST_GRACES]

    def holders(self, read: Callable[[str], list[Any]]) -> set[str]:
        """The owners whose leases have not run out."""
        # Nobody can renew while the server is down or out of reach. So every lease starts again with the
        # server, and for a while after an outage, leases are judged as of its beginning.
        rows = read(
            f"""SELECT owner, CASE WHEN {_MAY_BE_STALE} THEN seconds
                                   ELSE greatest(renewed, {_STARTED}) + seconds - {NOW} END
                FROM saga_leases"""
        )
        now = time.monotonic()
        excused = max((now - began for began, until in self._graces.copy() if now < until), default=0.0)
        return {owner for owner, left in rows if left + excused > 0}
