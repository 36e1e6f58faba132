"""How often the store flushes, and how transactions share that."""

import asyncio
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sagadsl import DuplicateTransaction, Saga, StoreUnavailable, configure, current, ops, saga, step
from sagadsl.store import group
from sagadsl.store.location import new_store
from sagadsl.store.sqlite.store import SqliteStore
from tests.support.servers import eventually


def spoiled(write):
    return write._replace(position=write.position._replace(status="bad"))


class Watched(SqliteStore):
    def __init__(self, path):
        super().__init__(path)
        self.flushes = []  # the uids in each
        self.size = 0
        self.gate = threading.Event()
        self.gate.set()
        self.at_gate = threading.Event()

    def apply(self, writes, flush):
        self.at_gate.set()
        assert self.gate.wait(60)
        # The schema refuses this status, so that SQLite itself fails in the middle of the commit.
        writes = [spoiled(write) if write.begins and write.begins[0] == "bad" else write for write in writes]
        refusals = super().apply(writes, flush)
        self.size += len(repr(writes))
        if flush:
            self.flushes.append([write.uid for write in writes])
        return refusals


@pytest.fixture
def watched(sqlite_store):
    store = Watched(Path(sqlite_store))
    configure(store=store)
    yield store
    store.gate.set()
    store.close()


@saga
class Three(Saga):
    @step
    def one(self):
        return 1

    @step
    def two(self):
        return 2

    @step
    def three(self):
        return 3


@pytest.mark.parametrize("id", [None, "given"])
@pytest.mark.parametrize("way", ["run", "block"])
async def test_a_clean_transaction_of_three_steps_flushes_four_times(mode, watched, way, id):
    three = Three()
    if way == "run":
        await mode.run(three, id)
    else:
        async with mode.block(three.transaction(id=id)):
            assert [three.one(), three.two(), three.three()] == [1, 2, 3]
    assert len(watched.flushes) == 4


async def test_the_intent_is_synced_before_an_attempt_and_the_status_before_the_caller_hears(
    mode, connections
):
    ops.find()
    [connection] = connections
    story, level = [], "FULL"
    assert connection.execute("PRAGMA synchronous").fetchall() == [(2,)]
    assert connection.execute("PRAGMA fullfsync").fetchall() == [(1,)]

    def trace(sql):
        nonlocal level
        if sql.startswith("PRAGMA synchronous"):
            level = sql.split()[-1]
        elif sql == "COMMIT" or ("INTO saga_log" in sql and not connection.in_transaction):
            story.append(level)

    connection.set_trace_callback(trace)

    @step
    @mode.function
    def book():
        story.append("attempt")

    @book.compensate
    @mode.function
    def cancel():
        story.append("attempt")

    async with mode.block(saga.transaction()) as tx:
        await mode.result(book())
        await mode.result(book())
        tx.abort()
    assert [story[n - 1] for n, word in enumerate(story) if word == "attempt"] == ["FULL"] * 4
    assert story[-1] == "FULL"


async def test_another_process_sees_the_intent_in_the_step_and_the_result_after_it(mode, sqlite_store):
    other = new_store(sqlite_store)

    @step
    @mode.function
    def book(seat):
        [seen] = ops.get("t", store=other).steps
        assert (seen.name, seen.arguments, seen.key) == ("book", '{"seat":"4A"}', current().key)
        return "ticket"

    async with mode.block(saga.transaction(id="t")):
        await mode.result(book("4A"))
        assert ops.get("t", store=other).steps[0].result == '"ticket"'
    other.close()


async def crowd(watched, ids):
    """Run transactions whose first writes queue up behind a slow commit. Return how each ended."""

    @step
    async def work():
        pass

    async def one(id):
        async with saga.transaction(id=id) as tx:
            await work()
        return tx.status

    await one("warm-up")
    watched.flushes.clear()
    watched.gate.clear()
    watched.at_gate.clear()
    first = asyncio.create_task(one("first"))
    assert await asyncio.to_thread(watched.at_gate.wait, 60)
    others = asyncio.gather(*map(one, ids), return_exceptions=True)
    await asyncio.sleep(0)
    watched.gate.set()
    await first
    return await others


async def test_concurrent_tasks_share_flushes(watched):
    ids = [f"t{n}" for n in range(100)]
    assert await crowd(watched, ids) == ["completed"] * 100
    assert len(watched.flushes) <= 100  # alone, they would need 200


async def test_a_bad_write_in_a_shared_commit_fails_only_its_own_transaction(watched):
    before, bad, duplicate, after = await crowd(watched, ["before", "bad", "warm-up", "after"])
    assert (before, after) == ("completed", "completed")
    assert (type(bad), bad.saga_id) == (StoreUnavailable, "bad")
    assert (type(duplicate), duplicate.status) == (DuplicateTransaction, "completed")
    assert {record.id for record in ops.find(status="completed")} == {"warm-up", "first", "before", "after"}


def test_concurrent_threads_share_flushes(watched):
    Three().run()
    watched.flushes.clear()
    with ThreadPoolExecutor(32) as pool:
        watched.gate.clear()
        ends = pool.map(lambda _: Three().run().status, range(32))
        eventually(lambda: watched.committer._queue.qsize() >= 30)  # One is at the gate, and one is next.
        watched.gate.set()
    assert list(ends) == ["completed"] * 32
    assert sum(map(len, watched.flushes)) == 32 * 4
    assert len(watched.flushes) < 32 * 4
    assert max(map(len, watched.flushes)) > 1


def test_a_thread_that_is_interrupted_while_it_waits_for_a_commit_holds_up_no_other(watched):
    watched.gate.clear()
    with ThreadPoolExecutor(5) as pool:
        runs = [pool.submit(Three().run, "first")]
        assert watched.at_gate.wait(60)
        heard = []

        def interrupt(*_):
            if heard:
                return
            heard.append(True)
            runs.extend(pool.submit(Three().run, f"later-{number}") for number in range(4))
            eventually(lambda: watched.committer._queue.qsize() >= 4)
            watched.gate.set()
            raise KeyboardInterrupt

        def ring_once_it_waits():
            eventually(lambda: watched.committer._writer)
            # A signal that comes just before a thread blocks on a lock does not wake it.
            eventually(lambda: heard or signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1))

        earlier = signal.signal(signal.SIGUSR1, interrupt)
        (ringing := threading.Thread(target=ring_once_it_waits)).start()
        try:
            with pytest.raises(KeyboardInterrupt):
                Three().run("interrupted")
        finally:
            ringing.join()
            signal.signal(signal.SIGUSR1, earlier)
        assert [run.result(60).status for run in runs] == ["completed"] * 5
    assert ops.get("interrupted").status == "compensated"


async def test_a_blocked_event_loop_holds_up_no_commit_not_even_its_own(watched):
    await Three().run_async()
    watched.gate.clear()
    watched.at_gate.clear()
    stalled = asyncio.create_task(Three().run_async("stalled"))
    assert await asyncio.to_thread(watched.at_gate.wait, 60)
    watched.gate.set()
    # From here to the last line, this loop does not turn.
    with ThreadPoolExecutor(2) as pool:
        assert pool.submit(Three().run).result(60).status == "completed"
        assert pool.submit(asyncio.run, Three().run_async()).result(60).status == "completed"
    assert Three().run().status == "completed"
    assert ops.get("stalled").status == "running"
    assert (await stalled).status == "completed"


@step
def post(n):
    return n


@post.compensate
def reverse(n):
    pass


@pytest.mark.slow
def test_the_work_of_a_transaction_and_its_rollback_grows_in_step_with_its_length(watched):
    def work(length):
        lines, watched.size, watched.flushes = 0, 0, []

        def count(frame, event, argument):  # lines, so that a loop that calls nothing counts too
            nonlocal lines
            lines += 1
            return count

        tracing = sys.gettrace()
        sys.settrace(count)
        try:
            with saga.transaction() as tx:
                for n in range(length):
                    post(n)
                tx.abort()
        finally:
            sys.settrace(tracing)
        assert len(tx.compensation.per_step) == length
        return lines, watched.size, len(watched.flushes)

    work(1)
    for short, long in zip(work(40), work(400), strict=True):
        assert long <= 10.5 * short


def test_every_thread_of_a_crowd_is_woken_and_need_not_look_for_its_answer(watched, monkeypatch):
    monkeypatch.setattr(group, "WAKE_CHECK_INTERVAL", 3600)
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda _: Three().run().status, range(100))) == ["completed"] * 100


def test_a_thread_whose_row_has_landed_does_not_wait_for_a_later_commit_that_is_stuck(watched, monkeypatch):
    Three().run()
    committer, apply = watched.committer, watched.apply
    has_begun, may_go_on = threading.Event(), threading.Event()

    def apply_with_a_crowd_behind(writes, flush):
        if has_begun.is_set():
            assert may_go_on.wait(60)
        else:
            has_begun.set()
            eventually(lambda: committer._queue.qsize() == 2)
        return apply(writes, flush)

    monkeypatch.setattr(watched, "apply", apply_with_a_crowd_behind)
    with ThreadPoolExecutor(3) as pool:
        with committer.turn:  # so that the writer thread serves it
            first = pool.submit(Three().submit, "first")
            eventually(lambda: committer._writer is not None)
        assert has_begun.wait(60)
        others = [pool.submit(Three().submit, id) for id in ("second", "third")]
        try:
            assert first.result(30).id == "first"
            assert not any(other.done() for other in others)
        finally:
            may_go_on.set()
    assert [other.result().status for other in others] == ["queued", "queued"]
