"""Under `saga_store`, whoever waits does the work, and time jumps when nothing else can happen."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from sagadsl import (
    DeadlineExceeded,
    NoMessage,
    Rejected,
    Saga,
    StillRunning,
    Worker,
    current,
    flow,
    ops,
    resource,
    saga,
    step,
)
from sagadsl.engine.configuration import settings
from sagadsl.testing import inject
from tests.testing.onboarding import AsyncOnboard, Cloud, Onboard, observe

pytestmark = pytest.mark.usefixtures("saga_store")
DAY = 86400
both_kinds = pytest.mark.parametrize("cls", [Onboard, AsyncOnboard])


@pytest.fixture
def cloud(request):
    return resource(request.node.name, Cloud())


@pytest.fixture
def days(saga_store):
    """How many days have passed in the store."""
    store = settings.active().open_store()
    began = store.now()
    return lambda: round((store.now() - began) / DAY)


@saga
@dataclass
class Sleeper(Saga):
    nights: int
    tells: str | None = None

    @step
    def tell(self):
        saga.send(self.tells, "awake", self.nights, key=current().key)

    @flow
    def main(self):
        flow.sleep(self.nights * DAY)
        if self.tells:
            self.tell()
        return self.nights


@saga
@dataclass
class Parent(Saga):
    nights: int
    patience: str | None

    @step
    def start(self):
        Sleeper(self.nights, current().id).submit(id=current().key)

    @flow
    def main(self):
        self.start()
        return flow.receive("awake", timeout=self.patience)


@saga
@dataclass
class Buggy(Saga):
    nights: int

    @flow
    def main(self):
        if self.nights:
            flow.sleep(self.nights * DAY)
        return self.misspelt


STARTS = {"run": lambda job, **options: job.run(**options).result}
STARTS["submit"] = lambda job, **options: job.submit(**options).result()
both_starts = pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)


@both_kinds
def test_result_does_the_work_and_a_message_keeps_the_clock_from_its_timeout(cls, cloud, days):
    handle = cls(cloud).submit()
    saga.send(handle.id, "approval", True)
    assert handle.result() == "live"
    assert days() == 0


@both_kinds
async def test_time_jumps_to_the_end_of_a_wait_for_an_async_caller(cls, cloud, days):
    with pytest.raises(Rejected):
        await (await cls(cloud).submit_async()).result_async()
    with pytest.raises(Rejected):
        await cls(cloud).run_async()
    assert (days(), cloud.things) == (6, {})


def test_a_timeout_of_zero_does_all_that_is_due_and_leaves_the_clock(days):
    assert Parent(0, "1d").submit().result(timeout=0) == 0
    with pytest.raises(StillRunning, match="suspended"):
        Sleeper(1).submit().result(timeout=0)
    assert days() == 0


@both_starts
def test_a_child_flow_messages_its_parent(start, days):
    assert start(Parent(2, "3d")) == 2
    assert days() == 2


@both_starts
def test_a_parent_times_out_before_a_slower_child(start, days):
    with pytest.raises(NoMessage):
        start(Parent(5, "3d"))
    assert days() == 3


@both_starts
def test_a_transactions_timeout_counts_the_time_that_is_skipped(start, days):
    with pytest.raises(DeadlineExceeded):
        start(Sleeper(5), timeout="2d")
    assert days() == 2


@both_starts
def test_a_step_may_wait_for_a_child_that_sleeps(start, days):
    @saga
    class Waits(Saga):
        @step
        def child(self):
            return Sleeper(2).submit().result()

        @flow
        def main(self):
            return self.child()

    assert (start(Waits()), days()) == (2, 2)


def test_a_wait_that_nothing_can_end_raises_and_can_be_asked_about_again():
    @saga
    class Waits(Saga):
        @flow
        def main(self):
            return flow.receive("go", timeout=None)

    handle = Waits().submit()
    with pytest.raises(StillRunning, match="suspended"):
        handle.result()
    saga.send(handle.id, "go", 7)
    assert handle.result() == 7


@pytest.mark.parametrize("nights", [0, 1])
def test_the_result_of_a_flow_with_a_bug_names_the_bug(nights):
    with pytest.raises(StillRunning, match=r"AttributeError.*misspelt"):
        Buggy(nights).submit().result()


def test_a_caller_that_waits_for_a_child_with_a_bug_is_told_of_it():
    @saga
    class Hopeful(Saga):
        @step
        def start(self):
            Buggy(1).submit(id="child")

        @flow
        def main(self):
            self.start()
            flow.receive("done", timeout=None)

    with pytest.raises(StillRunning, match=r"'child' cannot go on.*misspelt"):
        Hopeful().run()


@pytest.mark.parametrize("way", ["threads", "tasks"])
async def test_flows_that_wait_in_their_callers_share_one_clock(way, days):
    line = threading.Barrier(2, timeout=20)

    @saga
    @dataclass
    class Meets(Saga):
        nights: int

        @step(effect=False)
        def meet(self):
            line.wait()

        @step(effect=False)
        def today(self):
            return days()

        @flow
        def main(self):
            self.meet()
            flow.sleep(self.nights * DAY)
            return self.today()

    if way == "tasks":
        ended = await asyncio.gather(Meets(3).run_async(), Meets(1).run_async())
    else:
        with ThreadPoolExecutor(2) as pool:
            ended = list(pool.map(lambda nights: Meets(nights).run(), [3, 1]))
    assert [tx.result for tx in ended] == [3, 1]


def test_a_real_worker_beside_the_test_changes_nothing(days):
    with Worker(poll=0.01):
        for round in range(1, 6):
            assert Parent(2, "3d").submit().result() == 2
            assert days() == 2 * round


async def test_an_async_worker_beside_the_test_changes_nothing(days):
    async with Worker(poll=0.01):
        for round in range(1, 4):
            assert await (await Parent(2, "3d").submit_async()).result_async() == 2
            assert days() == 2 * round


@both_kinds
def test_inject_fails_a_step_of_a_submitted_flow(cls, cloud):
    handle = cls(cloud).submit()
    with inject(cls.is_ready, TimeoutError) as injection, pytest.raises(TimeoutError):
        handle.result()
    assert (injection.count, observe(cloud)["things"]) == (1, {})


def test_inject_strikes_attempts_and_not_their_replays(cloud):
    handle = Onboard(cloud).submit(id="acme")
    saga.send("acme", "approval", True)
    with inject(Onboard.create, times=1) as create, inject(Onboard.mail, times=3) as mail:
        assert handle.result() == "live"
    assert (create.count, mail.count, len(cloud.things)) == (1, 3, 2)
    assert ops.get("acme").status == "completed"


@both_kinds
def test_saga_spans_has_each_step_of_a_flow_once(cls, saga_spans, cloud):
    handle = cls(cloud).submit()
    saga.send(handle.id, "approval", True)
    handle.result()
    steps = [name.split()[1].removesuffix("_async") for name in saga_spans.names if name.startswith("step ")]
    assert steps == ["create", "create", "is_ready", "is_ready", "go_live", "mail"]
