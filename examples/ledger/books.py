"""A double-entry ledger. Postings are only ever added, and those of each entry sum to zero."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from sqlalchemy import create_engine, text
from sqlalchemy.orm import Session, sessionmaker

from sagadsl import Rejected

CAPITAL = "capital"  # the other side of opening balances
IN_TRANSIT = "in transit"  # holds a transfer's money between its two entries

SCHEMA = """
PRAGMA journal_mode = WAL;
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
IS_OPEN = text("SELECT count(*) FROM accounts WHERE name = :name AND NOT frozen")
BALANCE = text("SELECT coalesce(sum(cents), 0) FROM postings WHERE account = :name")
POST = text("INSERT INTO postings VALUES (:entry, :source, -:cents, false), (:entry, :target, :cents, false)")
MIRROR = text("INSERT INTO postings SELECT entry, account, -cents, true FROM postings WHERE entry = :entry")

sessions = sessionmaker()


class Refused(Rejected):
    """The ledger did not post the entry."""


@contextmanager
def opened(path: str) -> Iterator[None]:
    engine = create_engine(f"sqlite:///{path}", connect_args={"timeout": 30})
    with engine.connect() as db:
        db.connection.executescript(SCHEMA)
    sessions.configure(bind=engine)
    yield
    engine.dispose()


def open_account(name: str, balance: Decimal, frozen: bool = False) -> None:
    with sessions.begin() as session:
        session.execute(
            text("INSERT INTO accounts VALUES (:name, :frozen)"), {"name": name, "frozen": frozen}
        )
        session.execute(POST, {"entry": name, "source": CAPITAL, "target": name, "cents": _cents(balance)})


def post(session: Session, entry: str, source: str, target: str, amount: Decimal) -> None:
    cents = _cents(amount)
    if not all(session.scalar(IS_OPEN, {"name": name}) for name in {source, target} - {IN_TRANSIT}):
        raise Refused("frozen or unknown account")
    if source != IN_TRANSIT and session.scalar(BALANCE, {"name": source}) < cents:
        raise Refused("insufficient funds")
    session.execute(POST, {"entry": entry, "source": source, "target": target, "cents": cents})


def reverse(session: Session, entry: str) -> None:
    """Post the mirror image of what was really posted. It is never refused."""
    session.execute(MIRROR, {"entry": entry})


def balances() -> dict[str, Decimal]:
    with sessions() as session:
        rows = session.execute(text("SELECT account, sum(cents) FROM postings GROUP BY account")).all()
    return {account: Decimal(cents).scaleb(-2) for account, cents in [(IN_TRANSIT, 0), *rows]}


def entries(reversal: bool) -> int:
    with sessions() as session:
        return session.scalar(text("SELECT count(*) / 2 FROM postings WHERE reversal = :r"), {"r": reversal})


def _cents(amount: Decimal) -> int:
    """SQLite would sum decimals as floats, so they are stored as whole cents."""
    if not (amount.is_finite() and 0 < amount < 10**12 and amount == round(amount, 2)):
        raise Refused("not a positive amount of whole cents")
    return int(amount * 100)
