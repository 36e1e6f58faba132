"""`lock=` as the bank's book shows it, and as the store's server does."""

import shutil
from pathlib import Path

import pytest

from benchmarks.bulk import connection
from sagadsl import Rejected, StoreUnavailable, ops, saga, step
from tests.engine.requests.bank import ACCOUNTS, OPENING, Book


def do_business(scripts, how):
    for name in "bank.py", "tellers.py":
        shutil.copy(Path(__file__).with_name(name), scripts.folder)
    scripts.run(arguments=["-c", f"import tellers; tellers.main(locks={how == 'with locks'})"])
    return Book(scripts.folder).catch_up()


@pytest.mark.slow
def test_no_update_is_lost_and_nobody_reads_what_is_later_undone(store, scripts):
    book = do_business(scripts, "with locks")
    assert (book.lost_updates, book.dirty_reads) == ([], [])
    balances = [balance for balance, _ in book.balances.values()]
    assert sum(balances) == OPENING * len(ACCOUNTS)
    assert min(balances) >= 0
    records = ops.find(limit=10_000)
    assert {record.status for record in records} == {"completed", "compensated"}
    standing = [id for key, (id, _) in book.writes.items() if key not in book.undone]
    assert sorted(standing) == sorted([record.id for record in records if record.status == "completed"] * 2)
    assert book.undone & book.writes.keys()


@pytest.mark.slow
def test_without_locks_the_same_business_does_both(store, scripts):
    book = do_business(scripts, "without locks")
    assert book.lost_updates
    assert book.dirty_reads


@step
def book(): ...


@book.compensate
def cancel(): ...


def test_a_transaction_without_a_lock_never_touches_the_table_of_keys(store):
    with saga.transaction():
        book()
    with connection(store) as database:
        database.execute("DROP TABLE saga_keys")
    with saga.transaction() as kept:
        book()
    with pytest.raises(Rejected), saga.transaction() as undone:
        book()
        raise Rejected("no")
    assert (kept.status, undone.status) == ("completed", "compensated")
    with pytest.raises(StoreUnavailable, match="saga_keys"), saga.transaction(lock="key"):
        book()
