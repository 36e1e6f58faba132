"""Leases, clocks and fork on PostgreSQL, directly and through PgBouncer, with real processes."""

import os
import signal
import time
from contextlib import ExitStack

import pytest

import sagadsl
from sagadsl import Worker, ops
from tests.engine.workers.shop import PATIENT
from tests.support.servers import eventually

pytestmark = pytest.mark.parametrize("every_store", ["postgres", "pgbouncer"], indirect=True)
LEASE = 0.4  # for an owner that is meant to lose it
STURDY_LEASE = 3.0  # for one that must keep it on a busy machine

APP = """
from kit import *

@saga(name="leased-order")
class Order(Saga):
    @step
    def reserve(self):
        note("reserve", current().id)

    @reserve.compensate
    def release(self):
        note("release", current().id)

    @step
    def charge(self):
        note("charging", current().id)
        wait_for("answer")
        note("charge", current().id)
        return "receipt-1"

    @charge.compensate(tolerant=True)
    def refund(self):
        note("refund", current().id)

    @step
    def ship(self):
        note("ship", current().id)
"""
BEFORE_THE_CRASH = ["reserve a", "charging a"]
UNDONE = ["refund a", "release a"]


@pytest.fixture
def shop(scripts, every_store, monkeypatch):
    """Scripts that may import Order from `app`. Workers in this process know it too."""
    scripts.write("app", APP)
    monkeypatch.chdir(scripts.folder)
    monkeypatch.syspath_prepend(scripts.folder)
    exec(APP, {"__name__": "app"})
    return scripts


def start_owner(shop, lease, code="Order().run(id='a')"):
    owner = shop.start(PATIENT, f"from app import *\nconfigure(lease={lease})", code)
    eventually(lambda: "charging a" in shop.ledger)
    return owner


@pytest.mark.slow
def test_eight_workers_leave_a_long_step_alone_and_after_a_kill_exactly_one_takes_it(
    shop, every_store, connect
):
    # The step is called inline in an async block, so it also blocks its process's event loop.
    code = """
        async def main():
            async with (order := Order()).transaction(id="a"):
                order.reserve()
                order.charge()
        asyncio.run(main())
    """
    owner = start_owner(shop, STURDY_LEASE, code)
    first = ops.get("a").owner
    with ExitStack() as stack:
        for _ in range(8):
            stack.enter_context(Worker(store=connect(every_store), concurrency=1, poll=0.2))
        time.sleep(1.5 * STURDY_LEASE)
        assert (ops.get("a").owner, shop.ledger) == (first, BEFORE_THE_CRASH)
        owner.kill()
        eventually(lambda: ops.get("a").status == "compensated")

    assert shop.ledger == BEFORE_THE_CRASH + UNDONE
    assert [entry.kind for entry in ops.get("a").history].count("claimed") == 1


@pytest.mark.slow
def test_a_woken_owner_is_refused_and_its_late_outcome_is_listed_with_the_result(shop):
    code = """
        configure(on_alert=lambda alert: print(alert.cause, alert.step))
        try:
            Order().run(id="a")
        except OwnershipLost:
            configure(lease=60)
            print(Order().run(id="b").status)
    """
    owner = start_owner(shop, LEASE, code)
    owner.send_signal(signal.SIGSTOP)
    eventually(lambda: sagadsl.recover().recovered)
    shop.signal("answer")
    owner.send_signal(signal.SIGCONT)

    assert shop.finish(owner).splitlines() == ["late_outcome charge", "completed"]
    assert [line for line in shop.ledger if line.endswith("a")] == [*BEFORE_THE_CRASH, *UNDONE, "charge a"]
    record = ops.get("a")
    assert (record.status, record.in_doubt, record.attention) == ("compensated", ["charge"], ["late_outcome"])
    assert (record.history[-1].kind, record.history[-1].value) == ("late_outcome", '"receipt-1"')


def test_an_owner_that_wakes_before_anyone_has_taken_over_carries_on(shop):
    owner = start_owner(shop, LEASE)
    owner.send_signal(signal.SIGSTOP)
    eventually(lambda: ops.stats().waiting == 1)
    shop.signal("answer")
    owner.send_signal(signal.SIGCONT)
    shop.finish(owner)
    assert (ops.get("a").status, ops.get("a").attention) == ("completed", [])


@pytest.mark.slow
def test_a_wrong_clock_steals_nothing_and_loses_nothing(shop):
    clock = """
        true_time, true_ns = time.time, time.time_ns
        time.time, time.time_ns = lambda: true_time() + {0}, lambda: true_ns() + {0} * 10**9
        sys.modules["sagadsl.store.journal"].time_ns = time.time_ns
    """
    slow = """
        with (order := Order()).transaction(id="paused") as tx:
            order.reserve()
            tx.pause(timeout=600)
        Order().run(id="a")
    """
    owner = start_owner(shop, 60, clock.format(-3600).rstrip() + slow)
    fast = shop.run("from app import *", clock.format(3600), "print(recover(), ops.stats().attention)")
    assert fast == "RecoveryReport(recovered=[], failed=[], skipped={}) 0\n"
    shop.signal("answer")
    shop.finish(owner)
    assert [ops.get(id).status for id in ("a", "paused")] == ["completed", "paused"]


def test_a_process_that_exits_gives_up_its_lease_at_once(shop):
    code = """
        def linger():
            with (order := Order()).transaction(id="a"):
                order.reserve()
                order.charge()
                open("between steps", "w").close()
                threading.Event().wait()

        threading.Thread(target=linger, daemon=True).start()
        wait_for("between steps")
    """
    owner = start_owner(shop, 600, code)
    shop.signal("answer")
    shop.finish(owner)
    assert sagadsl.recover().recovered == ["a"]


@pytest.mark.slow
def test_of_twenty_processes_that_start_one_id_one_runs(shop):
    shop.signal("answer")
    code = """
        import psycopg
        from app import *
        def place(number):
            try:
                Order().run(id="a")
            except DuplicateTransaction:
                note("duplicate")
        at_once(20, place)
    """
    shop.run(code)
    assert sorted(shop.ledger) == sorted([*BEFORE_THE_CRASH, "charge a", "ship a", *["duplicate"] * 19])


@pytest.mark.parametrize(("ending", "status"), [("sys.exit()", 0), ("die()", -signal.SIGKILL)])
def test_forked_children_have_their_own_connections_and_outlive_their_parent(shop, ending, status):
    shop.signal("answer")
    code = f"""
        import warnings
        from app import *
        warnings.filterwarnings("ignore", ".*multi-threaded, use of fork")  # Python's own, from 3.12
        def place(id):
            with (order := Order()).transaction(id=id):
                order.reserve()
                note("owner", ops.get(id).owner)
        place("before")
        parent = os.getpid()
        if not (brief := os.fork()):
            place("brief")
            sys.exit()  # which closes its stores, and must leave the parent's open
        os.waitpid(brief, 0)
        if not os.fork():
            place("during")
            while os.getppid() == parent:
                time.sleep(0.01)
            place("after")
            sys.exit()
        place("between")
        {ending}
    """
    shop.finish(shop.start(code), status)
    assert shop.stderr == ""
    assert [record.status for record in ops.find()] == ["completed"] * 5
    assert len({line for line in shop.ledger if line.startswith("owner")}) == 3


def test_a_child_does_not_keep_its_dead_parent_looking_alive(shop):
    code = """
        with (order := Order()).transaction(id="a"):
            order.reserve()
            if not os.fork():
                configure(lease=60)
                Order().run(id="child")
                os._exit(0)
            order.charge()
    """
    parent = start_owner(shop, LEASE, code)
    eventually(lambda: "charging child" in shop.ledger)
    os.kill(parent.pid, signal.SIGKILL)
    try:
        assert eventually(lambda: sagadsl.recover().recovered) == ["a"]
    finally:
        shop.signal("answer")
    shop.finish(parent, -signal.SIGKILL)
    assert ops.get("child").status == "completed"
