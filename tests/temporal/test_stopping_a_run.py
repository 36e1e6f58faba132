"""What stops a `run` without a flow before its end: an operator's undo, and a step that kills workers."""

import asyncio
import functools
from contextlib import suppress
from dataclasses import replace

import pytest
from temporalio import activity, workflow
from temporalio.testing import ActivityEnvironment

from sagadsl import (
    ActionRefused,
    Backoff,
    CompensationExhausted,
    CompletionFailed,
    Rejected,
    configure,
    saga,
    step,
    temporal,
)
from sagadsl.core.definitions import Policy
from sagadsl.core.retries import MOST_DEATHS
from sagadsl.temporal.activities import Activities
from sagadsl.temporal.failures import WORKER_LOST
from sagadsl.temporal.messages import Report
from sagadsl.temporal.records import DOUBTS_PREFIX
from tests.temporal.engines import NO_WAIT, soon
from tests.temporal.test_same_endings import LONG_WAIT, World, accepted, order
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


async def test_the_deaths_in_a_step_do_not_count_against_its_compensation(on_temporal, deaths):
    @saga(backoff=NO_WAIT, max_compensation_attempts=3)
    class Order:
        @step(max_attempts=MOST_DEATHS - 1, backoff=NO_WAIT)
        def deadly(self): ...

        @deadly.compensate(tolerant=True)
        def deadly_refund(self): ...

    async with on_temporal.serving(Order):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
    assert deaths.count("deadly_refund") == 3


@pytest.mark.parametrize(("resume_within", "attempts"), [(0.000001, 1), ("1h", MOST_DEATHS), (None, 3)])
async def test_a_lost_attempt_is_not_repeated_once_its_key_is_old(
    on_temporal, deaths, resume_within, attempts
):
    @saga(resume_within=resume_within)
    class Order:
        @step(max_attempts=3, backoff=NO_WAIT)
        def deadly(self): ...

    async with on_temporal.serving(Order):
        ending = await on_temporal.rolled_back(Order())
    assert (len(deaths), ending.in_doubt) == (attempts, ["deadly"])


async def test_the_undo_of_a_lost_attempt_gets_the_default_that_its_step_got(on_temporal, deaths):
    seen = []

    @saga
    class Order:
        @(lambda function: functools.wraps(function)(lambda self: None))
        @step
        def coupon(self): ...

        @step
        def deadly(self, coupon="no coupon"): ...

        @deadly.compensate(tolerant=True)
        def refund(self, result, coupon):
            seen.append(coupon)

    async with on_temporal.serving(Order):
        await on_temporal.rolled_back(Order())
    assert seen == ["no coupon"]


def order_with_a_deadly_refund(backoff):
    @saga(backoff=backoff)
    class Order:
        @step
        def charge(self): ...

        @charge.compensate
        def deadly_refund(self): ...

        @step
        def ship(self):
            raise Rejected

    return Order


async def test_a_lost_attempt_that_an_operator_skips_stays_in_doubt(on_temporal, deaths):
    Order = order_with_a_deadly_refund(LONG_WAIT)
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: deaths)
        await accepted(on_temporal, "skip", step="charge")
        with pytest.raises(temporal.RolledBack) as caught:
            await caller
        assert caught.value.in_doubt == ["charge"]
        assert (await on_temporal.act("resolve", outcome="undone")).attention == []


async def test_so_it_does_in_a_later_run_of_the_workflow(on_temporal, deaths, monkeypatch):
    """After the loss no worker can load the saga, so the later runs make no attempt of their own."""
    answer = Activities._answer

    async def unloadable_after_a_death(self, request):
        return {"ending": "withdrawn", "unloadable": "It is gone."} if deaths else await answer(self, request)

    async def is_unloadable():
        return (await on_temporal.get()).unloadable

    monkeypatch.setattr(Activities, "_answer", unloadable_after_a_death)
    monkeypatch.setattr(workflow.Info, "is_continue_as_new_suggested", lambda self: True)
    monkeypatch.setattr("sagadsl.temporal.procedure.ANOTHER_WORKER", LONG_WAIT)

    Order = order_with_a_deadly_refund(NO_WAIT)
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(is_unloadable)
        await accepted(on_temporal, "skip", step="charge")
        with pytest.raises(temporal.RolledBack) as caught:
            await caller
    assert caught.value.in_doubt == ["charge"]


async def test_a_transaction_that_no_worker_can_load_is_closed_with_force(on_temporal):
    @saga
    class Other:
        @step
        def other(self): ...

    async def force():
        with suppress(ActionRefused):  # It is not listed yet, or a worker is just being asked again.
            return await on_temporal.act("resolve", force=True)

    async with on_temporal.serving(Other):
        caller = await on_temporal.start(order(World())())
        await soon(force)
        with pytest.raises(temporal.Stopped):
            await caller
    assert (await on_temporal.get()).attention == []


async def test_a_completed_workflow_counts_on_a_step_that_was_skipped_in_doubt(on_temporal, deaths):
    @saga(backoff=LONG_WAIT)
    class Order:
        @step(pivot=True)
        def charge(self): ...

        @step
        def deadly(self): ...

    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: deaths)
        await accepted(on_temporal, "skip", step="deadly")
        assert (await caller).in_doubt == ["deadly"]
        with pytest.raises(ActionRefused, match="still counts on deadly"):
            await on_temporal.act("resolve", outcome="undone")
        record = await on_temporal.act("resolve")
    assert (record.in_doubt, record.standing) == ([], ["charge", "deadly"])


async def test_a_resolved_one_counts_on_a_step_whose_confirm_was_cut_off(on_temporal, deaths):
    @saga(backoff=LONG_WAIT)
    class Order:
        @step
        def charge(self): ...

        @charge.confirm
        def deadly_capture(self): ...

    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: deaths)
        await accepted(on_temporal, "resolve", force=True, outcome="stands")
        with pytest.raises(temporal.Stopped):
            await caller
        with pytest.raises(ActionRefused, match="still counts on charge"):
            await on_temporal.act("resolve", step="charge", outcome="no_effect")
        record = await on_temporal.act("resolve", step="charge")
    assert (record.in_doubt, record.standing) == ([], ["charge"])


async def test_a_cancellation_does_not_stop_the_retries_of_a_pivot(on_temporal):
    calls = []

    @saga
    class Order:
        @step(pivot=True, max_attempts=2, backoff=NO_WAIT)
        async def charge(self):
            calls.append("charge")
            if len(calls) == 1:
                await on_temporal.handle.cancel()
                raise OSError

    async with on_temporal.serving(Order):
        assert (await on_temporal.run(Order())).status == "completed"
    assert len(calls) == 2


@pytest.mark.parametrize(("before", "after"), [(3, 5), (None, 2)])
async def test_a_step_past_the_pivot_gets_the_budget_of_a_deploy(on_temporal, before, after):
    calls = []

    @saga(backoff=NO_WAIT, max_compensation_attempts=before)
    class Order:
        @step(pivot=True)
        def charge(self): ...

        @step
        def ship(self):
            calls.append("ship")
            if len(calls) == 2:
                Order.__saga__.policy = Policy(after, NO_WAIT)
            raise OSError

    async with on_temporal.serving(Order):
        with pytest.raises(CompletionFailed):
            await on_temporal.run(Order())
    assert len(calls) == after


def environment_of(engine):
    environment = ActivityEnvironment()
    environment.info = replace(environment.info, workflow_id=engine.id, task_queue=engine.queue)
    return environment


async def report_late(engine, step):
    """Do what a worker does when a step ends that its workflow had given up on."""
    report = Report(saga="shop.Order", name="Order", status="running", alerts=[], doubts=[step])
    await environment_of(engine).run(Activities(engine.client, []).report, report)


async def test_a_late_outcome_does_not_erase_the_answer_to_an_earlier_doubt(on_temporal):
    Order = order(World(ship=OSError()))
    async with on_temporal.serving(Order):
        await on_temporal.rolled_back(Order())
        await on_temporal.act("resolve", step="ship", outcome="stands")
        await on_temporal.client.get_workflow_handle(DOUBTS_PREFIX + on_temporal.id).result()
        await report_late(on_temporal, "charge")
        record = await on_temporal.get()
        await on_temporal.act("resolve", step="charge#1")
    assert (record.in_doubt, sorted(record.standing)) == (["charge"], ["charge", "ship"])


async def test_a_late_step_that_was_found_to_stand_no_longer_does_once_it_is_undone(on_temporal):
    Order = order(world := World(ship=Rejected(), refund=OSError()))
    async with on_temporal.serving(Order):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
        await report_late(on_temporal, "reserve")
        assert "reserve" in (await on_temporal.act("resolve", step="reserve", outcome="stands")).standing
        del world.broken["refund"]
        await on_temporal.act("retry")
        assert (await on_temporal.settled(), await on_temporal.standing()) == ("compensated", [])


@pytest.mark.parametrize(("outcome", "stands"), [(None, True), ("undone", False)])
async def test_a_forced_resolve_keeps_a_late_effect_on_the_record(on_temporal, outcome, stands):
    Order = order(World(ship=Rejected(), release=OSError()))
    async with on_temporal.serving(Order):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
        await report_late(on_temporal, "charge")
        record = await on_temporal.act("resolve", force=True, outcome=outcome)
    assert (record.in_doubt, "charge" in record.standing) == ([], stands)


async def test_a_late_step_that_is_undone_after_a_forced_resolve_no_longer_stands(on_temporal):
    Order = order(World(charge=Rejected(), release=OSError()))
    async with on_temporal.serving(Order):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
        assert (await on_temporal.act("resolve", force=True)).standing == ["reserve"]
        await report_late(on_temporal, "reserve")
        assert (await on_temporal.act("resolve", step="reserve", outcome="undone")).standing == []


async def test_a_late_outcome_voids_the_answer_that_its_step_was_undone(on_temporal):
    Order = order(world := World(charge=OSError()), pivot=True)
    async with on_temporal.serving(Order):
        with pytest.raises(CompletionFailed):
            await on_temporal.run(Order())
        await on_temporal.act("resolve", step="charge", outcome="undone")
        await report_late(on_temporal, "charge")
        del world.broken["charge"]
        await on_temporal.act("retry")
        assert await on_temporal.settled() == "completed"
    assert world.calls[1:3] == ["charge", "charge"] and world.keys[1] == world.keys[2]


@pytest.mark.parametrize("was_skipped", [True, False])
async def test_a_late_undo_is_listed_if_a_person_may_have_done_its_work(
    on_temporal, monkeypatch, was_skipped
):
    Order = order(World(ship=Rejected(), **({"refund": OSError()} if was_skipped else {})))
    alerts, requests, answer = [], [], Activities._answer

    async def keep_and_answer(activities, request):
        requests.append(request)
        return await answer(activities, request)

    monkeypatch.setattr(Activities, "_answer", keep_and_answer)
    async with on_temporal.serving(Order):
        with pytest.raises(CompensationExhausted if was_skipped else temporal.RolledBack):
            await on_temporal.run(Order())
        if was_skipped:
            await on_temporal.act("skip", step="charge")
        assert await on_temporal.settled() == "compensated"
        configure(on_alert=alerts.append)
        refund = next(request for request in requests if request["direction"] == "compensate")
        report = Activities(on_temporal.client, [])._report_late
        await environment_of(on_temporal).run(report, refund, on_temporal.id, "late_outcome")
        assert (await on_temporal.get()).in_doubt == ["charge"] * was_skipped
    assert [alert.detail.partition(" (")[0] for alert in alerts] == [
        "Look up the undo of: charge"
    ] * was_skipped


async def test_a_key_that_grows_old_during_the_backoff_is_not_used_either(on_temporal, deaths):
    @saga(resume_within=1)
    class Order:
        @step(max_attempts=2, backoff=Backoff(base=1.5, jitter=False))
        def deadly(self): ...

    async with on_temporal.serving(Order):
        await on_temporal.rolled_back(Order())
    assert len(deaths) == 1
