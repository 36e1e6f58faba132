import itertools
import re
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from decimal import Decimal
from functools import partial

import pytest

import sagadsl
from examples.ledger import __main__ as demonstration
from examples.ledger import batch, books
from examples.ledger.batch import Transfer, post_batch
from sagadsl import ops
from sagadsl.testing import verify
from tests.examples.kills import killed

CENT = Decimal("0.01")
TRANSFERS = [Transfer("cash", "rent", CENT), Transfer("rent", "frozen", CENT)]


@pytest.fixture
def path(tmp_path):
    with books.opened(tmp_path / "ledger.db"):
        for name in ("cash", "rent", "frozen"):
            books.open_account(name, Decimal("100.00"), frozen=name == "frozen")
    return tmp_path / "ledger.db"


def audit(path):
    """Check the double entry without the example's code, and return the cents in each account."""
    accounts, entries = Counter(), Counter()
    with closing(sqlite3.connect(path)) as db:
        for entry, account, cents, reversal in db.execute("SELECT * FROM postings"):
            accounts[account] += cents
            entries[entry, reversal] += cents
    assert not any(entries.values())
    return accounts


@pytest.mark.slow
def test_2000_transfers_are_reversed_after_a_kill_and_then_posted(demonstrate):
    balances, made = dict.fromkeys(demonstration.ACCOUNTS[:-1], 1000), 0
    for source, target, amount in demonstration.transfers():
        if target in balances and balances.get(source, 0) >= amount:
            balances[source], balances[target], made = (
                balances[source] - amount,
                balances[target] + amount,
                made + 1,
            )

    after_kill, after_recovery, at_the_end = demonstrate("ledger").strip().split("\n\n")

    assert re.search(r"sum 0\.00; .*; 19 accounts changed", after_kill)
    assert "recovered batch-1" in after_recovery
    assert "sum 0.00; in transit 0.00; 0 accounts changed" in after_recovery
    posted, reversals = map(int, re.search(r"(\d+) entries and (\d+)", after_recovery).groups())
    assert reversals == posted - len(demonstration.ACCOUNTS)  # all but the opening balances
    assert f"{made} of 2000 transfers made" in at_the_end
    assert "sum 0.00; in transit 0.00; 19 accounts changed" in at_the_end


@pytest.mark.slow
def test_the_books_balance_after_a_kill_between_any_two_lines(path):
    def post(id):
        with books.opened(path):
            post_batch(id, TRANSFERS)

    def recover():
        with books.opened(path):
            assert sagadsl.recover().failed == []

    for line in itertools.count(1):
        before = audit(path)
        if not killed(partial(post, f"batch-{line}"), line, of=[batch, books]):
            break
        audit(path)
        if line % 5 == 0:  # the recovery dies too, each time at a later line
            killed(recover, line // 5, of=[batch, books])
        recover()
        if [record.id for record in ops.find(status="completed", limit=1)] == [f"batch-{line}"]:
            before.update(cash=-1, rent=1)
        assert audit(path) == before, line

    assert line > 30
    assert {record.status for record in ops.find(limit=1000)} == {"completed", "compensated"}
    assert ops.find(attention=True) == []


def test_a_refused_transfer_is_undone_alone_by_a_reversing_entry(path):
    with books.opened(path):
        refused = post_batch("batch", [*TRANSFERS, Transfer("rent", "cash", Decimal("0.30"))])
        assert refused == [(TRANSFERS[1], "frozen or unknown account")]
        assert (books.balances()["cash"], books.balances()["rent"]) == (Decimal("100.29"), Decimal("99.71"))
        assert books.entries(reversal=True) == 1
        with pytest.raises(sagadsl.DuplicateTransaction):
            post_batch("batch", TRANSFERS)


def test_bad_amounts_are_refused_and_not_rounded(path):
    amounts = ["0", "-1", "0.001", "NaN", "Infinity", "1e30", "100.01"]
    before = audit(path)
    with books.opened(path):
        refused = post_batch("batch", [Transfer("cash", "rent", Decimal(text)) for text in amounts])
    assert len(refused) == len(amounts)
    assert audit(path) == before


@pytest.mark.parametrize("sql", ["DELETE FROM postings", "UPDATE postings SET cents = 0"])
def test_postings_cannot_be_changed(path, sql):
    with closing(sqlite3.connect(path)) as db, pytest.raises(sqlite3.IntegrityError, match="append only"):
        db.execute(sql)


@pytest.mark.slow
def test_verify_passes_a_batch_with_a_refused_transfer(tmp_path):
    paths = (tmp_path / f"{number}.db" for number in itertools.count())

    def setup():
        ledgers.enter_context(books.opened(next(paths)))
        for name in ("cash", "rent", "frozen"):
            books.open_account(name, Decimal("100.00"), frozen=name == "frozen")

    with ExitStack() as ledgers:
        report = verify(
            setup, lambda _: post_batch("batch", TRANSFERS), lambda _: books.balances(), late=True
        )
    assert report.for_a_person == []
    assert sum(case.name.endswith("lands-late") for case in report) == 4
