"""A synchronous standby that stalls, and one that takes over."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

import sagadsl
from sagadsl import Saga, StoreUnavailable, ops, saga, step
from tests.store.test_conformance import begin
from tests.support.proxy import Proxy
from tests.support.servers import PgBouncer, eventually

pytestmark = pytest.mark.slow
WAITING = "SELECT pid, query_start FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
calls = []


@saga
class Payment(Saga):
    @step
    def charge(self):
        calls.append(f"charge {sagadsl.current().id}")

    @charge.compensate(tolerant=True)
    def refund(self):
        calls.append(f"refund {sagadsl.current().id}")


def use(primary, lease, options=""):
    sagadsl.configure(store=primary.url("postgres") + options, lease=lease)
    Payment().run()
    calls.clear()


@pytest.mark.parametrize("stall", ["stopped", "frozen"])
def test_commits_that_are_given_up_leave_no_backends_behind(replicated, monkeypatch, stall):
    primary, standby = replicated
    use(primary, lease=15)
    monkeypatch.setattr("sagadsl.store.postgres.store.LEAST_PATIENCE", 0.3)
    sagadsl.configure(lease=0.3)
    backends = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'sagadsl'"
    with getattr(standby, stall)():
        for number in range(10):
            with pytest.raises(StoreUnavailable):
                Payment().run(id=f"stalled-{number}")
        eventually(lambda: primary.execute(backends)[0][0] <= 6)
        assert calls == []

    sagadsl.configure(lease=15)
    eventually(lambda: (sagadsl.recover(), not ops.find(status="running"))[1])
    assert Payment().run(id="later").status == "completed"
    assert [call for call in calls if call.startswith("charge")] == ["charge later"]


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        ("pg_cancel_backend", ""),
        ("pg_cancel_backend", "?options=-cclient_min_messages=error"),
        ("pg_terminate_backend", ""),
    ],
    ids=["cancelled", "cancelled without warnings", "terminated"],
)
def test_a_wait_for_the_standby_that_is_cut_short_starts_no_step(replicated, ending, options):
    primary, standby = replicated
    use(primary, 60, options)
    with ThreadPoolExecutor(1) as thread:
        with standby.frozen():
            run = thread.submit(Payment().run, "a")
            cut_short = []
            for _ in range(5):  # It tries again each time, and so waits again.
                found = eventually(lambda: calls or set(primary.execute(WAITING)) - set(cut_short))
                assert calls == []
                cut_short.extend(found)
                primary.execute(f"SELECT {ending}({cut_short[-1][0]})")
        assert (run.result().status, calls) == ("completed", ["charge a"])
    # A commit waits until the standby has it on disk, and not until it can be read there.
    [(position,)] = primary.execute("SELECT flush_lsn FROM pg_stat_replication")
    eventually(lambda: standby.execute(f"SELECT 1 WHERE pg_last_wal_replay_lsn() >= '{position}'"))
    assert standby.execute("SELECT count(*) FROM sagadsl.saga_transactions") == [(2,)]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("sagadsl.store.postgres.store.LEAST_PATIENCE", 0.3)
    return lambda: sagadsl.configure(lease=0.3)


@pytest.mark.parametrize("on_duplicate", ["join", "raise"])
def test_a_repeat_is_not_told_of_work_that_the_standby_lacks(replicated, impatient, on_duplicate):
    primary, standby = replicated
    use(primary, lease=15)
    impatient()
    with standby.stopped():
        for _ in range(2):
            with pytest.raises(StoreUnavailable):
                Payment().submit(id="a", on_duplicate=on_duplicate)
            eventually(lambda: primary.execute("SELECT 1 FROM sagadsl.saga_transactions WHERE id = 'a'"))
    sagadsl.configure(lease=15)
    assert Payment().submit(id="a", on_duplicate="join").status == "queued"


def test_nor_is_a_repeat_on_the_applications_connection(replicated, impatient):
    primary, standby = replicated
    use(primary, lease=15)
    Payment().submit(id="a")
    impatient()
    with standby.stopped(), pytest.raises(StoreUnavailable), psycopg.connect(primary.url("postgres")) as own:
        Payment().submit(id="a", on_duplicate="join", connection=own)


def test_a_result_waits_for_the_standby(replicated, impatient):
    primary, standby = replicated
    use(primary, lease=15)
    Payment().run(id="a")
    impatient()
    with standby.stopped(), pytest.raises(StoreUnavailable):
        saga.handle("a").result()
    sagadsl.configure(lease=15)
    assert saga.handle("a").result() == {"charge": None}


def replayed(primary, standby):
    [(position,)] = primary.execute("SELECT pg_current_wal_flush_lsn()")
    eventually(lambda: standby.execute(f"SELECT 1 WHERE pg_last_wal_replay_lsn() >= '{position}'"))


def test_a_promoted_standby_gives_one_more_lease_to_owners_whose_renewals_it_missed(replicated, connect):
    primary, standby = replicated
    owner = connect(primary.url("postgres"))
    owner.lease = 1000
    begin(owner, "a")
    replayed(primary, standby)
    primary.control("stop", "-m", "immediate")
    standby.control("promote")
    run_out = "UPDATE sagadsl.saga_leases SET seconds = date_part('epoch', now()) - renewed"
    is_old = "SELECT 1 FROM sagadsl.saga_leases WHERE renewed < date_part('epoch', now()) - 3"
    eventually(lambda: standby.execute(is_old))
    standby.execute(run_out)

    newcomer = connect(standby.url("postgres"))
    assert not newcomer.is_dead(owner.owner)
    newcomer.release_orphans()
    assert newcomer.header("a").owner == owner.owner
    standby.execute(run_out)
    newcomer.release_orphans()
    assert newcomer.header("a").owner is None


def test_a_connection_that_has_reached_a_standby_is_not_kept(replicated, connect):
    primary, standby = replicated
    use(primary, lease=15)
    replayed(primary, standby)
    with closing(Proxy(standby)) as proxy:
        reader = connect(proxy.url("postgres"))
        assert reader.header("a") is None
        standby.execute("SELECT pg_wal_replay_pause()")
        eventually(lambda: standby.execute("SELECT 1 WHERE pg_get_wal_replay_pause_state() = 'paused'"))
        proxy.lead_to(primary)
        Payment().run(id="a")
        assert reader.header("a").status == "completed"


def test_a_connection_through_pgbouncer_is_kept_once_its_standby_is_promoted(replicated, connect):
    primary, standby = replicated
    use(primary, lease=15)
    replayed(primary, standby)
    bouncer = PgBouncer(standby)
    try:
        reader = connect(bouncer.url("postgres"))

        def connection_of_a_read():
            reader.header("a")
            return reader._lines[0]._connection

        assert connection_of_a_read() is not connection_of_a_read()
        standby.control("promote")
        assert connection_of_a_read() is connection_of_a_read()
    finally:
        bouncer.stop()
