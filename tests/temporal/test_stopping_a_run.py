"""What stops a `run` without a flow before its end: an operator's undo, and a step that kills workers."""

import asyncio

import pytest

from sagadsl import ActionRefused, saga, step, temporal
from sagadsl.core.retries import MOST_DEATHS
from sagadsl.temporal.failures import WORKER_LOST
from tests.temporal.engines import soon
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


async def test_resume_within_gives_up_a_step_that_keeps_ending_its_worker(on_temporal, monkeypatch):
    attempts = []

    async def lose(self, attempt, heart, time_left):
        attempts.append(attempt)
        return {"ending": "failed", "error": WORKER_LOST, "lost": True, "retryable": True}

    @saga(resume_within="1h")
    class Order:
        @step
        def charge(self): ...

    monkeypatch.setattr("sagadsl.temporal.activities.Activities._attend", lose)
    async with on_temporal.serving(Order):
        ending = await on_temporal.rolled_back(Order())
    assert (len(attempts), ending.in_doubt) == (MOST_DEATHS, ["charge"])
