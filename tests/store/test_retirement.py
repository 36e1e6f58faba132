"""A store that `configure` has replaced closes when its last user has ended, and not before."""

import os
import threading

import pytest

from sagadsl import Worker, configure, ops, recover, saga, step
from tests.support.servers import eventually


@step
def charge():
    return "charged"


@charge.compensate
def refund():
    pass


def transact():
    with saga.transaction() as tx:
        charge()
    return tx


@pytest.fixture
def rotate(postgres, database):
    """Gives a role a new password, so that the old one no longer works, and configures the new URL."""
    postgres.execute("CREATE ROLE rotating LOGIN SUPERUSER")
    passwords = iter(range(100))

    def rotate():
        password = f"password-{next(passwords)}"
        postgres.execute(f"ALTER ROLE rotating PASSWORD '{password}'")
        place = f"127.0.0.1:{postgres.port}/{database}"
        configure(store=f"postgresql://rotating:{password}@{place}?application_name={password}")

    rotate()
    yield rotate
    postgres.execute("DROP OWNED BY rotating CASCADE; DROP ROLE rotating", database)


def passwords_in_use(postgres):
    rows = postgres.execute("SELECT application_name FROM pg_stat_activity WHERE usename = 'rotating'")
    return {name for (name,) in rows}


def lease_threads():
    return {thread for thread in threading.enumerate() if thread.name == "sagadsl-lease"}


def test_ten_rotations_leave_one_store_open_though_the_transactions_are_kept(postgres, rotate):
    others, kept = lease_threads(), [transact()]
    for _ in range(10):
        rotate()
        kept.append(transact())
    eventually(lambda: passwords_in_use(postgres) == {"password-10"}, 5)
    eventually(lambda: len(lease_threads() - others) == 1, 5)
    assert {ops.get(tx.id).status for tx in kept} == {"completed"}


@pytest.mark.parametrize("steps_before", [0, 1])
async def test_an_open_transaction_keeps_the_old_store_and_is_not_taken_for_dead(
    postgres, rotate, mode, steps_before
):
    transact()
    async with mode.block(saga.transaction()) as tx:
        for _ in range(steps_before):
            charge()
        rotate()
        reports = []
        recovery = threading.Thread(target=lambda: reports.append(recover()))
        recovery.start()
        recovery.join()
        assert reports[0].recovered == []
        charge()
    assert tx.status == "completed"
    eventually(lambda: "password-0" not in passwords_in_use(postgres), 5)


def test_a_worker_keeps_the_old_store_until_it_stops(postgres, rotate):
    with Worker():
        rotate()
        assert "password-0" in passwords_in_use(postgres)
    eventually(lambda: "password-0" not in passwords_in_use(postgres), 5)


def test_a_store_that_is_configured_again_shows_its_transactions_as_alive(store, tmp_path, connect):
    first = transact()
    configure(store=tmp_path / "other.db")
    assert ops.get(first.id, store=store).status == "completed"
    configure(store=store)
    with saga.transaction() as tx:
        charge()
        assert connect(store).waiting() == 0
    assert tx.status == "completed"


def test_a_replaced_sqlite_store_lets_go_of_its_files(tmp_path):
    configure(store=tmp_path / "store.db")
    with saga.transaction():
        charge()
        configure(store=tmp_path / "other.db")
        assert list(tmp_path.glob(f"store.db-locks/*-{os.getpid()}-*"))
    eventually(lambda: not (tmp_path / "store.db-wal").exists(), 5)
    eventually(lambda: not list(tmp_path.glob(f"store.db-locks/*-{os.getpid()}-*")), 5)


@pytest.mark.parametrize("use", [transact, ops.find], ids=["transaction", "query"])
def test_a_replaced_store_that_the_variable_named_lets_go_too(tmp_path, monkeypatch, use):
    configure(store=tmp_path / "named.db")
    transact()
    configure(store=None)
    monkeypatch.setenv("SAGADSL_STORE", str(tmp_path / "named.db"))
    use()
    assert (tmp_path / "named.db-wal").exists()
    configure(store=tmp_path / "other.db")
    eventually(lambda: not (tmp_path / "named.db-wal").exists(), 5)
