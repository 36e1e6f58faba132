"""A flow that makes sagas of its own, and runs them."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

import pytest

from sagadsl import Rejected, Saga, StoreUnavailable, flow, saga, step
from tests.engine.flows.kit import AsyncJob, Job, deploy, refuse, work, world
from tests.engine.flows.test_replay import suspend, wait
from tests.support.trips import crash


@saga
@dataclass
class Payout(Saga):
    who: str
    was_taken_back: bool = False

    @step
    def pay(self):
        return world.act(self.who)

    @pay.compensate
    def take_back(self):
        self.was_taken_back = True


def payroll(*names):
    def body(job):
        for name in names:
            Payout(name).run()
            wait()

    return body


def test_one_with_other_attributes_does_not_pass_for_the_recorded_one(store):
    suspend(payroll("ann", "bob"))
    deploy(payroll("bob", "ann"))
    assert "on an instance with another 'who'" in work().unloadable
    deploy(payroll("ann", "bob"))
    assert (work().unloadable, world.ledger) == (None, ["ann", "bob"])


def test_the_flow_may_change_one_between_its_steps_and_so_may_a_compensation():
    def body(job):
        (payout := Payout("ann")).pay()
        payout.who = "bob"
        with suppress(Rejected), job.transaction():
            payout.pay()
            refuse()
        payout.pay()
        wait()

    suspend(body)
    assert (work().status, world.ledger) == ("completed", ["ann", "bob", "bob"])


def test_its_own_resume_within_limits_the_repeat_of_its_interrupted_step():
    @saga(resume_within=0.001)
    class Card(Saga):
        @step(max_attempts=2)
        def charge(self):
            world.act("charge")
            crash()

    deploy(lambda job: Card().run().id)
    with pytest.raises(StoreUnavailable):
        Job().run("job")
    time.sleep(0.002)  # Its window has now passed.
    assert (work().in_doubt, world.ledger) == (["charge"], ["charge"])


async def test_runs_that_overlap_each_have_their_own_results():
    both = asyncio.Barrier(2)

    @saga
    class SlowPayout(Payout):
        @step
        async def tell(self):
            await both.wait()

    async def pay(who):
        return (await SlowPayout(who).run_async()).results["pay"]

    deploy(lambda job: flow.parallel_async(lambda: pay("ann"), lambda: pay("bob")))
    assert (await AsyncJob().run_async()).result == ("ANN", "BOB")
