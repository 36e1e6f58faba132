"""An operator's undo of a transaction that a process is at work on."""

import threading
from contextlib import suppress

import pytest

from sagadsl import ActionRefused, Backoff, Cancelled, Saga, Worker, flow, ops, saga, step
from tests.engine.flows.kit import Job, deploy, world
from tests.support.servers import end_leases


def undo(id="job"):
    """As another process would, outside the step or the block that calls this."""
    operator = threading.Thread(target=ops.undo, args=(id,), kwargs={"reason": "not wanted"})
    operator.start()
    operator.join()


def assert_undone(*ledger):
    record = ops.get("job")
    assert (record.status, list(record.attention), world.ledger) == ("compensated", [], list(ledger))


@pytest.mark.parametrize("then", ["step", "pivot", "end", "pause", "swallow", "savepoint"])
async def test_a_block_stops_before_whatever_comes_next(store, mode, then):
    job = Job()
    with pytest.raises(Cancelled, match="not wanted"):
        async with mode.block(job.transaction("job")) as tx:
            job.do("a")
            undo()
            if then == "pause":
                tx.pause("1h")
            elif then == "savepoint":
                with job.transaction():
                    job.do("b")
            elif then == "swallow":
                with pytest.raises(Cancelled):
                    job.do("b")
            elif then != "end":
                job.ship() if then == "pivot" else job.do("b")
    assert_undone("a", "-a")


def test_a_step_in_flight_is_waited_for_and_undone(store):
    world.gates["a"] = undo
    deploy(lambda job: (job.do("a"), job.do("b")))
    with pytest.raises(Cancelled):
        Job().run("job")
    assert_undone("a", "-a")


def test_the_blocks_own_failure_is_what_its_caller_gets(store):
    with pytest.raises(KeyError), (job := Job()).transaction("job"):
        job.do("a")
        undo()
        raise KeyError
    assert_undone("a", "-a")


def test_a_pivot_that_has_started_wins(store):
    def too_late():
        with pytest.raises(ActionRefused, match="pivot"):
            ops.undo("job", reason="not wanted")

    world.gates["ship"] = too_late
    deploy(lambda job: (job.do("a"), job.ship()))
    assert (Job().run("job").status, world.ledger) == ("completed", ["a", "ship"])


@saga
class Hold(Saga):
    @step(max_attempts=2, backoff=Backoff("1h", "1h", jitter=False))
    def reserve(self):
        world.act("reserve")

    @reserve.compensate(tolerant=True)
    def release(self):
        world.act("release")

    @reserve.confirm
    def capture(self):
        world.act("capture")


def test_no_confirm_runs_after_the_request(store):
    with pytest.raises(Cancelled), (hold := Hold()).transaction("job"):
        hold.reserve()
        undo()
    assert_undone("reserve", "release")


async def test_a_backoff_is_cut_short(store, mode):
    world.faults["reserve"] = [OSError()]
    world.gates["reserve"] = threading.Timer(0.1, undo).start
    with pytest.raises(Cancelled):
        await mode.run(Hold(), "job")
    assert_undone("release")


@pytest.mark.parametrize("wait", [lambda: flow.sleep("1h"), lambda: flow.receive("go", timeout=None)])
def test_a_flow_that_waits_in_its_caller_cannot_swallow_it(store, wait):
    @deploy
    def body(job):
        job.do("a")
        try:
            wait()
        except Exception:
            return "ignored"

    world.gates["a"] = threading.Timer(0.1, undo).start
    with pytest.raises(Cancelled):
        Job().run("job")
    assert_undone("a", "-a")


def test_a_flow_is_not_suspended_after_the_request(store):
    deploy(lambda job: (job.do("a"), undo(), flow.sleep("1h")))
    with Worker(poll=0.05), pytest.raises(Cancelled):
        Job().submit("job").result(timeout=30)
    assert_undone("a", "-a")


def test_a_request_outlives_its_owner(store, scripts):
    scripts.write(
        "shop",
        """
        from kit import *

        @saga
        class Order:
            @step
            def book(self, n):
                note("book", n)

            @book.compensate
            def cancel(self, n):
                note("cancel", n)

            @flow
            def main(self):
                self.book(1)
                if os.path.exists("first"):
                    os.remove("first")
                    (operator := threading.Thread(target=undo)).start()
                    operator.join()
                    die()
                self.book(2)

        def undo():
            ops.undo("job", reason="not wanted")
        """,
    )
    scripts.signal("first")
    scripts.crash("from shop import *; Order().run('job')")
    end_leases(store)
    scripts.run("""
        import shop
        with Worker(poll=0.05):
            try:
                saga.handle("job").result(timeout=30)
            except Cancelled:
                note("cancelled")
    """)
    assert scripts.ledger == ["book 1", "cancel 1", "cancelled"]


def test_exactly_one_of_the_undo_and_the_pivot_wins(store):
    deploy(lambda job: ([job.do("a") for _ in range(job.size)], job.ship()))
    for size in range(1, 25):
        world.ledger, accepted = [], []

        def try_to_undo(id=f"job-{size}", accepted=accepted):
            with suppress(ActionRefused):
                accepted.append(ops.undo(id, reason="not wanted"))

        operator = threading.Thread(target=try_to_undo)
        world.gates["a"] = lambda operator=operator: operator.ident or operator.start()
        with suppress(Cancelled):
            Job(size).run(f"job-{size}")
        operator.join()
        assert ("ship" in world.ledger) != bool(accepted)
        assert world.ledger.count("-a") == (world.ledger.count("a") if accepted else 0)
