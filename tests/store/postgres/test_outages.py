"""A database that restarts, hangs, loses a reply or forgets."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

import sagadsl
from sagadsl import Busy, OwnershipLost, StoreUnavailable, flow, ops, saga, step
from sagadsl.engine.configuration import settings
from sagadsl.store.location import close_stores
from sagadsl.store.postgres.line import Line
from tests.engine.workers.shop import Order, orphans
from tests.store.test_conformance import begin
from tests.support.servers import eventually


def shorten_the_lease():
    """Call this as an outage begins. Any earlier, a server that is only slow would pass for one."""
    sagadsl.configure(lease=0.3)
    settings.active().open_store()


@pytest.mark.parametrize("commit", [b"began", b"reserve", b"ship", b"completed"])
async def test_a_commit_that_lands_without_a_reply_undoes_and_repeats_nothing(mode, proxy, world, commit):
    proxy.drop_reply(commit)
    tx = await mode.run(Order(), id="a")

    assert (proxy.dropped, tx.status, world.calls) == (1, "completed", ["reserve a", "ship a"])
    assert (await mode.recover()).recovered == []
    assert [entry.kind for entry in ops.get("a").history].count("started") == 2


@pytest.mark.slow
async def test_a_completion_that_is_never_acknowledged_stands(mode, proxy, world):
    def cut_off_at_the_last_commit():
        for _ in range(1000):
            proxy.drop_reply(b"completed")
        shorten_the_lease()

    world.on["ship"] = cut_off_at_the_last_commit
    with pytest.raises(StoreUnavailable, match="unknown"):
        await mode.run(Order(), id="a")
    await mode.recover()

    assert (ops.get("a").status, world.calls) == ("completed", ["reserve a", "ship a"])


@pytest.mark.slow
async def test_no_step_starts_during_an_outage_and_a_living_caller_lets_go_afterwards(mode, proxy, world):
    def cut_off():
        proxy.refusing = True
        shorten_the_lease()

    world.on["reserve"] = cut_off
    with pytest.raises(StoreUnavailable):
        await mode.run(Order(), id="a")
    assert world.calls == ["reserve a"]

    sagadsl.configure(lease=15)
    proxy.refusing = False
    eventually(lambda: ops.get("a").owner is None)
    assert (await mode.recover()).recovered == ["a"]
    assert (world.calls, ops.get("a").in_doubt) == (["reserve a", "release a"], [])


@pytest.mark.slow
def test_a_server_that_never_answers_does_not_hold_a_caller_for_ever(proxy, world, monkeypatch):
    def go_silent():
        proxy.silent = True
        monkeypatch.setattr("sagadsl.store.postgres.store.LEAST_PATIENCE", 0.3)
        shorten_the_lease()

    world.on["reserve"] = go_silent
    with pytest.raises(StoreUnavailable, match="did not answer"):
        Order().run()
    proxy.refusing = True


@pytest.mark.slow
def test_a_restart_that_loses_an_unflushed_result_is_mended_by_the_next_write(postgres, database, world):
    order = Order()
    with order.transaction(id="a"):
        order.reserve()
        postgres.control("restart", "-m", "immediate")
        order.ship()
    record = ops.get("a")
    assert (record.status, [step.state for step in record.steps]) == ("completed", ["done", "done"])


@pytest.mark.slow
async def test_recovery_rides_out_a_restart_and_reports_a_damaged_record(mode, postgres, database, world):
    sagadsl.configure(lease=100)  # The more databases the server has by now, the longer its restart takes.
    ids = orphans(50)
    uid = ops.get(ids[7]).cursor
    postgres.execute(f"DELETE FROM sagadsl.saga_log WHERE uid = '{uid}' AND seq = 1", database)
    once = [("restart", "-m", "immediate")]
    world.on["release"] = lambda: sagadsl.current().id == ids[20] and once and postgres.control(*once.pop())

    report = await mode.recover()

    sound = sorted(set(ids) - {ids[7]})
    assert (once, sorted(report.recovered), list(report.skipped)) == ([], sound, [ids[7]])
    assert sorted(world.calls) == [f"release {id}" for id in sound]
    assert "damaged" in report.skipped[ids[7]]


@pytest.mark.slow
def test_a_write_does_not_wait_behind_a_lock_to_land_after_its_sender_gave_up(postgres, database, world):
    Order().run()
    shorten_the_lease()
    with psycopg.connect(postgres.url(database)) as maintenance:
        maintenance.execute("LOCK sagadsl.saga_transactions IN EXCLUSIVE MODE")
        with pytest.raises(StoreUnavailable, match="lock timeout"):
            Order().run(id="a")
    assert len(ops.find()) == 1


@saga
class OrderWithFlow(Order):
    @flow
    def main(self):
        self.reserve()


@pytest.mark.slow
@pytest.mark.parametrize("order", [Order, OrderWithFlow])
def test_a_first_write_that_the_network_delivers_late_runs_nothing_and_frees_its_key(proxy, world, order):
    order().run(id="earlier")
    shorten_the_lease()
    proxy.delay_commit()
    with pytest.raises(StoreUnavailable):
        order().run(id="a", lock="key")
    sagadsl.configure(lease=15)
    proxy.refusing = False
    assert sagadsl.recover().recovered == []  # By now this process has looked for the write, in vain.

    proxy.deliver_late()
    eventually(lambda: ops.get("a").owner is None)
    assert sagadsl.recover().recovered == ["a"]
    assert (ops.get("a").status, ops.get("a").attention) == ("compensated", [])
    assert Order().run(id="b", lock="key", lock_wait=0).status == "completed"
    assert not [call for call in world.calls if call.endswith(" a")]


def delay_a_commit_briefly(proxy):
    """Return a context in which the next commit is held back, and its repeat gets through."""

    def heal():
        eventually(lambda: proxy.refusing)
        proxy.refusing = False

    proxy.delay_commit()
    pool = ThreadPoolExecutor(1)
    pool.submit(heal)
    return pool


@pytest.mark.slow
@pytest.mark.parametrize("order", [Order, OrderWithFlow])
def test_so_does_one_whose_repeat_found_the_key_taken(proxy, world, order):
    with Order().transaction(id="holder", lock="key") as tx:
        tx.pause(timeout="1h")
    with delay_a_commit_briefly(proxy), pytest.raises(Busy):
        order().run(id="a", lock="key", lock_wait=0)
    with saga.resume("holder"):
        pass

    proxy.deliver_late()
    eventually(lambda: ops.get("a").owner is None)
    assert sagadsl.recover().recovered == ["a"]
    assert (ops.get("a").status, world.calls) == ("compensated", [])
    assert Order().run(id="b", lock="key", lock_wait=0).status == "completed"


@pytest.mark.slow
def test_an_outage_is_not_held_against_owners_that_could_not_renew(postgres, database, proxy, connect):
    owner, observer = connect(postgres.url(database)), connect(proxy.url(database))
    owner.lease, observer.lease = 1000, 4
    begin(owner, "a")
    proxy.refusing = True
    for pause in (0, 1.2):  # An outage lasts from the first failure to the last.
        time.sleep(pause)
        with pytest.raises(StoreUnavailable):
            observer.now()
    lapsed = "UPDATE sagadsl.saga_leases SET seconds = 0.1, renewed = date_part('epoch', now()) - 0.6"
    postgres.execute(lapsed, database)  # in the middle of the outage
    proxy.refusing = False

    observer.release_orphans()
    assert observer.header("a").owner == owner.owner


def test_nor_is_one_that_began_before_the_observer_did(postgres, database, proxy, connect):
    owner, observer = connect(postgres.url(database)), connect(proxy.url(database))
    owner.lease = 1000
    begin(owner, "a")
    lapsed = "UPDATE sagadsl.saga_leases SET seconds = 0.1, renewed = date_part('epoch', now()) - 0.6"
    postgres.execute(lapsed, database)
    proxy.refusing = True
    with pytest.raises(StoreUnavailable):
        observer.now()
    proxy.refusing = False

    observer.release_orphans()
    assert observer.header("a").owner == owner.owner


@pytest.mark.slow
def test_nor_is_a_spell_in_which_the_server_only_reads(postgres, connect):
    owner = connect(postgres.url(database := postgres.new_database()))
    owner.lease = 1000
    begin(owner, "a")
    postgres.execute(f"ALTER DATABASE {database} SET default_transaction_read_only = on")
    observer = connect(postgres.url(database))
    with pytest.raises(StoreUnavailable, match="read-only"):
        observer.release_orphans()
    postgres.execute(f"ALTER DATABASE {database} RESET default_transaction_read_only")
    lapsed = "UPDATE sagadsl.saga_leases SET seconds = 0.1, renewed = date_part('epoch', now()) - 0.6"
    postgres.execute(lapsed, database)

    observer.release_orphans()
    assert observer.header("a").owner == owner.owner


@pytest.mark.slow
def test_every_lease_starts_again_with_the_server(postgres, database, connect):
    owner = connect(postgres.url(database))
    owner.lease = 1e6
    begin(owner, "a")
    postgres.execute("UPDATE sagadsl.saga_leases SET renewed = 0", database)
    assert sagadsl.recover() == sagadsl.RecoveryReport()
    assert ops.get("a").owner == owner.owner


@pytest.mark.slow
def test_a_failover_that_forgets_the_transaction_stops_it_and_alerts(postgres, database, world):
    alerts, forget = [], "DELETE FROM sagadsl.saga_transactions; DELETE FROM sagadsl.saga_log"
    sagadsl.configure(on_alert=alerts.append)
    world.on["reserve"] = lambda: postgres.execute(forget, database)
    with pytest.raises(OwnershipLost):
        Order().run(id="a")
    assert (world.calls, [(alert.id, alert.cause) for alert in alerts]) == (
        ["reserve a"],
        [("a", "late_outcome")],
    )


@pytest.mark.slow
def test_the_steps_that_a_failover_forgets_are_written_again_by_their_owner(postgres, database, world):
    order = Order()
    with order.transaction(id="a") as tx:
        order.reserve()
        order.ship()
        postgres.execute("DELETE FROM sagadsl.saga_log WHERE seq > 1", database)
        tx.pause(0.001)
    assert [(step.name, step.state) for step in ops.get("a").steps] == [("reserve", "done"), ("ship", "done")]
    assert eventually(lambda: sagadsl.recover().recovered) == ["a"]
    assert (world.calls, ops.get("a").attention) == (["reserve a", "ship a", "release a"], [])


@pytest.mark.slow
def test_a_process_needs_few_connections_and_returns_them(postgres, database):
    @step
    def ping():
        pass

    def work(number):
        with saga.transaction() as tx:
            ping()
        return ops.get(tx.id).status

    count = f"SELECT count(*) FROM pg_stat_activity WHERE datname = '{database}' AND application_name = 'few'"
    sagadsl.configure(store=f"{postgres.url(database)}?application_name=few")
    with ThreadPoolExecutor(20) as threads:
        assert set(threads.map(work, range(60))) == {"completed"}
    assert 2 <= postgres.execute(count)[0][0] <= 6
    close_stores()
    eventually(lambda: postgres.execute(count) == [(0,)])


@pytest.mark.slow
def test_the_time_lost_on_a_silent_first_host_does_not_count_against_a_statement(postgres, database):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = {"host": "127.0.0.1,127.0.0.1", "port": f"{silent.getsockname()[1]},{postgres.port}"}
        line = Line(conninfo_to_dict(postgres.url(database)) | hosts | {"connect_timeout": "4"})
        with closing(line):
            result = line.execute(b"SELECT 'the second', pg_sleep(0.05)", None, False, patience=3)
    assert result.get_value(0, 0) == b"the second"


@pytest.mark.slow
def test_a_renewal_that_fails_has_the_other_connections_made_anew(postgres, database, connect):
    """A frozen server keeps them open, and a commit would wait there for its whole lease."""
    store, backend = connect(postgres.url(database)), "SELECT pg_backend_pid()"
    store.lease = 1000
    begin(store, "a")
    before = store._run(store._commits, backend).get_value(0, 0)
    with pytest.raises(StoreUnavailable):
        store._run(store._heartbeat, "SELECT pg_terminate_backend(pg_backend_pid())")
    assert store._run(store._commits, backend).get_value(0, 0) != before
