"""A double-entry ledger. Postings are only ever added, and those of each entry sum to zero."""

import sqlite3
import threading
from decimal import Decimal

from sagadsl import Rejected, barrier

CAPITAL = "capital"  # the other side of opening balances
IN_TRANSIT = "in transit"  # holds a transfer's money between its two entries

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS accounts (name TEXT PRIMARY KEY, frozen INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS postings (
    entry TEXT NOT NULL, account TEXT NOT NULL, cents INTEGER NOT NULL, reversal INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS by_entry ON postings (entry);
CREATE INDEX IF NOT EXISTS by_account ON postings (account, cents);
CREATE TRIGGER IF NOT EXISTS no_update BEFORE UPDATE ON postings
    BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER IF NOT EXISTS no_delete BEFORE DELETE ON postings
    BEGIN SELECT RAISE(ABORT, 'append only'); END;
COMMIT;
"""


class Refused(Rejected):
    """The ledger did not post the entry."""


class Ledger:
    def __init__(self, path: str) -> None:
        self._lock = threading.Lock()  # recovery may call from other threads
        self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
        self._db.executescript(SCHEMA)

    def open_account(self, name: str, balance: Decimal, frozen: bool = False) -> None:
        with self._lock, self._db:
            self._db.execute("INSERT INTO accounts VALUES (?, ?)", (name, frozen))
            self._add(f"opening of {name}", CAPITAL, name, _cents(balance))

    def post(self, key: str, source: str, target: str, amount: Decimal) -> None:
        """Post an entry, once for each key."""
        with self._lock, self._db:  # a refusal rolls back, and takes the barrier's row with it
            if not barrier.enter(self._db, key, "forward"):
                return
            cents = _cents(amount)
            for account in {source, target} - {IN_TRANSIT}:
                if not self._one("SELECT count(*) FROM accounts WHERE name = ? AND NOT frozen", account):
                    raise Refused("frozen or unknown account")
            balance = "SELECT coalesce(sum(cents), 0) FROM postings WHERE account = ?"
            if source != IN_TRANSIT and self._one(balance, source) < cents:
                raise Refused("insufficient funds")
            self._add(key, source, target, cents)

    def reverse(self, key: str) -> None:
        """Post the mirror image of what this key really posted, if anything. It is never refused."""
        with self._lock, self._db:
            if barrier.enter(self._db, key, "compensate"):
                mirror = "SELECT entry, account, -cents, true FROM postings WHERE entry = ?"
                self._db.execute(f"INSERT INTO postings {mirror}", (key,))

    def balances(self) -> dict[str, Decimal]:
        with self._lock:
            rows = self._db.execute("SELECT account, sum(cents) FROM postings GROUP BY account").fetchall()
        return {account: Decimal(cents).scaleb(-2) for account, cents in [(IN_TRANSIT, 0), *rows]}

    def entries(self, reversal: bool) -> int:
        with self._lock:
            return self._one("SELECT count(*) / 2 FROM postings WHERE reversal = ?", reversal)

    def close(self) -> None:
        self._db.close()

    def _add(self, entry: str, source: str, target: str, cents: int) -> None:
        postings = [(entry, source, -cents), (entry, target, cents)]
        self._db.executemany("INSERT INTO postings VALUES (?, ?, ?, false)", postings)

    def _one(self, sql: str, *values: object) -> int:
        return self._db.execute(sql, values).fetchone()[0]


def _cents(amount: Decimal) -> int:
    """SQLite would sum decimals as floats, so they are stored as whole cents."""
    if not (amount.is_finite() and 0 < amount < 10**12 and amount == round(amount, 2)):
        raise Refused("not a positive amount of whole cents")
    return int(amount * 100)
