"""Sagas that put a secret in every kind of stored value, and a look at the store from outside."""

import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psycopg

from sagadsl import Backoff, Rejected, Saga, SagaError, flow, recover, saga, step
from sagadsl.values.encryption import new_key
from tests.formats.dumps import pg_dump

OLD, NEW = new_key(), new_key()
SECRET = "alice@example.org"
undone = []
faults = set()


class Declined(Rejected):
    def __init__(self, card):
        super().__init__(f"declined for {card}")
        self.card = card


class Steps(Saga):
    @step
    def charge(self, card):
        return f"receipt of {card}"

    @charge.compensate
    def refund(self, card, result):
        if "refund" in faults:
            raise ConnectionError(f"no refund for {card}")
        undone.append((card, result))

    @step
    def decline(self, card):
        raise Declined(card)

    @step
    def time_out(self, card):
        raise TimeoutError(card)


@saga(max_compensation_attempts=2, backoff=Backoff(base=0, cap=0, jitter=False))
@dataclass
class Order(Steps):
    customer: str = SECRET
    notes: list = field(default_factory=lambda: ["long enough to be edited " * 20])

    @step
    def remark(self):
        self.notes.append(self.customer)


@saga
@dataclass
class Approval(Steps):
    customer: str = SECRET

    @flow
    def main(self):
        receipt = self.charge(self.customer)
        with suppress(Declined):
            self.decline(self.customer)
        answer = flow.receive("answer", timeout=None)
        if "bug" in faults:
            raise KeyError(answer)
        if answer.startswith("no"):
            raise Declined(answer)
        return [receipt, answer]


@saga
@dataclass
class Purchase(Saga):
    customer: str = SECRET

    @step
    def pay(self):
        return f"paid by {self.customer}"


def pause(id, customer=SECRET, **options):
    order = Order(customer)
    with order.transaction(id=id, **options) as tx:
        order.charge(customer)
        tx.pause(timeout="1h")


def complete(id, customer=SECRET, **options):
    order = Order(customer)
    with order.transaction(id=id, **options):
        order.charge(customer)
        order.remark()
        with suppress(Declined), order.transaction():
            order.charge(customer)
            order.decline(customer)


def fail(id):
    order = Order()
    with suppress(Declined, SagaError), order.transaction(id=id):
        order.charge(SECRET)
        order.decline(SECRET)


def approve(id, answer, **options):
    Approval().submit(id, **options)
    recover()
    saga.send(id, "answer", f"{answer}, {SECRET}", key="event-1")
    recover()


def fill():
    """Leave transactions in which the secret is in every place where it can be."""
    complete("completed")
    fail("compensated")
    pause("paused")
    approve("approved", "yes")
    approve("refused", "no")
    faults.update({"refund", "bug"})
    fail("parked")
    approve("stranded", "yes")
    faults.clear()
    undone.clear()
    return ["completed", "compensated", "paused", "approved", "refused", "parked", "stranded"]


_CAT = "import sys\nfor name in sys.argv[1:]: sys.stdout.buffer.write(open(name, 'rb').read())"


def everything_in(store):
    """A PostgreSQL store's dump, or the bytes of a SQLite store's files."""
    if store.startswith("postgresql:"):
        return pg_dump(store)
    path = Path(store)
    # Another process reads them, since closing a file drops the locks that SQLite has on it in this one.
    files = [file for file in path.parent.glob(f"{path.name}*") if file.is_file()]
    return subprocess.check_output([sys.executable, "-I", "-S", "-c", _CAT, *files]).decode("latin-1")


def execute(store, sql, *parameters):
    if store.startswith("postgresql:"):
        with psycopg.connect(store, autocommit=True, options="-c search_path=sagadsl") as connection:
            cursor = connection.execute(sql.replace("?", "%s"), parameters)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(store)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def rows(store, id):
    sql = "SELECT seq, events FROM saga_log JOIN saga_transactions USING (uid) WHERE id = ?"
    return dict(execute(store, sql, id))


def put_row(store, id, seq, text):
    sql = """UPDATE saga_log SET events = ?
             WHERE seq = ? AND uid = (SELECT uid FROM saga_transactions WHERE id = ?)"""
    execute(store, sql, text, seq, id)
