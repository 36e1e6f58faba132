"""What stops a `run` without a flow before its end: an operator's undo, and a step that kills workers."""

import asyncio

import pytest
from temporalio import activity

from sagadsl import ActionRefused, CompensationExhausted, CompletionFailed, Rejected, saga, step, temporal
from sagadsl.core.retries import MOST_DEATHS
from sagadsl.temporal.activities import Activities
from sagadsl.temporal.failures import WORKER_LOST
from tests.temporal.engines import NO_WAIT, soon
from tests.temporal.test_workflows import held_order

pytestmark = pytest.mark.slow


async def test_an_undo_waits_for_the_step_in_flight_and_is_taken_once(on_temporal):
    Order = held_order(calls := [], go_on := asyncio.Event())
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        assert (await on_temporal.act("undo")).status == "running"
        with pytest.raises(ActionRefused, match="asked for already"):
            await on_temporal.act("undo")
        go_on.set()
        with pytest.raises(temporal.RolledBack, match=r"Cancelled: .* on request: looked into"):
            await caller
    assert calls == ["charge", "refund c-1"]


async def test_an_undo_loses_to_a_pivot_in_flight(on_temporal):
    Order = held_order(calls := [], go_on := asyncio.Event(), pivot=True)
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        with pytest.raises(ActionRefused, match="past its pivot"):
            await on_temporal.act("undo")
        go_on.set()
        assert (await caller).status == "completed"
    assert calls == ["charge", "ship"]


@pytest.fixture
def deaths(monkeypatch):
    """Each attempt of a function whose name begins with "deadly" ends as if its worker had died."""
    names, attend = [], Activities._attend

    async def die(self, attempt, heart, time_left):
        if not (name := activity.info().activity_type).startswith("deadly"):
            return await attend(self, attempt, heart, time_left)
        names.append(name)
        return {"ending": "failed", "error": WORKER_LOST, "lost": True, "retryable": True}

    monkeypatch.setattr(Activities, "_attend", die)
    return names


@pytest.mark.parametrize(("resume_within", "max_attempts"), [("1h", 1), (None, None)])
async def test_a_step_that_kills_its_workers_is_given_up(on_temporal, deaths, resume_within, max_attempts):
    @saga(resume_within=resume_within)
    class Order:
        @step(max_attempts=max_attempts, backoff=NO_WAIT)
        def deadly(self): ...

    async with on_temporal.serving(Order):
        ending = await on_temporal.rolled_back(Order())
    assert (len(deaths), ending.in_doubt) == (MOST_DEATHS, ["deadly"])


@pytest.mark.parametrize("pivot", [False, True], ids=["compensation", "step past the pivot"])
async def test_so_is_one_without_a_limit_until_an_operator_retries(on_temporal, deaths, pivot):
    @saga(backoff=NO_WAIT, max_compensation_attempts=None)
    class Order:
        @step(pivot=pivot)
        def charge(self): ...

        @charge.compensate
        def deadly_refund(self): ...

        if pivot:

            @step
            def deadly(self): ...

        @step
        def ship(self):
            raise Rejected

    async with on_temporal.serving(Order):
        with pytest.raises(CompletionFailed if pivot else CompensationExhausted):
            await on_temporal.run(Order())
        assert deaths == ["deadly" if pivot else "deadly_refund"] * MOST_DEATHS
        await on_temporal.act("retry")
        await on_temporal.settled()
    assert (len(deaths), "WorkerLost" in (await on_temporal.get()).error) == (2 * MOST_DEATHS, True)
