"""The other side of a saga: a provider's own database, guarded by the barrier."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from sagadsl import barrier


class NothingFree(Exception): ...


class AlreadyCancelled(Exception): ...


@dataclass
class Books:
    name: str
    path: str

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
            yield db

    def book(self, key: str, customer: str) -> str:
        with self._transaction() as db:
            if barrier.enter(db, key, "forward"):
                if not db.execute("UPDATE stock SET free = free - 1 WHERE free > 0").rowcount:
                    raise NothingFree  # rolls back, and takes the barrier's row with it
                db.execute("INSERT INTO bookings VALUES (NULL, ?, ?, 'booked')", (key, customer))
            # A repeat finds the first call's booking. A call that comes after its cancellation finds none.
            found = db.execute("SELECT id FROM bookings WHERE key = ? AND state = 'booked'", (key,))
            if (booking := found.fetchone()) is None:
                raise AlreadyCancelled
            return f"{self.name}-{booking[0]}"

    def cancel(self, key: str) -> None:
        with self._transaction() as db:
            if barrier.enter(db, key, "compensate"):
                db.execute("UPDATE stock SET free = free + 1")
                db.execute("UPDATE bookings SET state = 'cancelled' WHERE key = ?", (key,))

    def read(self) -> dict[str, Any]:
        with self._transaction() as db:
            (free,) = db.execute("SELECT free FROM stock").fetchone()
            return {"free": free, "bookings": db.execute("SELECT customer, state FROM bookings").fetchall()}

    def start_afresh(self, free: int) -> None:
        with self._transaction() as db:
            db.execute("BEGIN")
            db.execute("DROP TABLE IF EXISTS stock")
            db.execute("DROP TABLE IF EXISTS bookings")
            db.execute("CREATE TABLE stock (free INTEGER)")
            db.execute("CREATE TABLE bookings (id INTEGER PRIMARY KEY, key TEXT UNIQUE, customer, state)")
            db.execute("INSERT INTO stock VALUES (?)", (free,))
