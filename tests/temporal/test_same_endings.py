"""Pivots, confirms and operators. Every test runs on SQLite, PostgreSQL and Temporal."""

import asyncio
import functools

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import sagadsl
from sagadsl import (
    ActionRefused,
    Backoff,
    CompensationExhausted,
    CompensationPending,
    CompletionFailed,
    Rejected,
    current,
    flow,
    saga,
    step,
    temporal,
)
from sagadsl.core.definitions import Policy
from tests.temporal.engines import NO_WAIT, InTurns, OwnEngine, soon

LONG_WAIT = Backoff(base=600, cap=600, jitter=False)


class World:
    """Notes every call, and raises what is planned for it."""

    def __init__(self, **broken):
        self.calls, self.keys, self.broken = [], [], broken

    def __call__(self, name):
        self.calls.append(name)
        self.keys.append(current().key)
        if name in self.broken:
            raise self.broken[name]
        return name


def order(world, pivot=False, **options):
    @saga(**{"backoff": NO_WAIT, "max_compensation_attempts": 2} | options)
    class Order:
        @step
        def reserve(self):
            return world("reserve")

        @reserve.compensate
        def release(self):
            world("release")

        @reserve.confirm
        async def take(self, result):
            world(f"take {result}")

        @step(pivot=pivot)
        def charge(self):
            return world("charge")

        @charge.compensate
        def refund(self):
            world("refund")

        @step
        def ship(self):
            return world("ship")

        @ship.confirm
        def announce(self):
            world("announce")

    return Order


async def test_confirms_run_in_forward_order_after_the_last_step(engine):
    Order = order(world := World(), pivot=True)
    async with engine.serving(Order):
        assert (await engine.run(Order())).status == "completed"
    assert world.calls == ["reserve", "charge", "ship", "take reserve", "announce"]


async def test_a_rejected_pivot_rolls_back(engine):
    Order = order(world := World(charge=Rejected()), pivot=True)
    async with engine.serving(Order):
        await engine.rolled_back(Order())
    assert world.calls == ["reserve", "charge", "release"]


async def test_a_pivot_of_unknown_outcome_undoes_nothing_and_a_retry_answers_the_doubt(engine):
    Order = order(world := World(charge=OSError()), pivot=True)
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed) as caught:
            await engine.run(Order())
        assert (caught.value.step_name, (await engine.get()).in_doubt) == ("charge", ["charge"])
        world.broken.clear()
        await engine.act("retry")
        assert (await engine.settled(), (await engine.get()).in_doubt) == ("completed", [])
    assert world.calls == ["reserve", "charge", "charge", "ship", "take reserve", "announce"]
    assert world.keys[1] == world.keys[2]


async def test_state_is_kept_even_if_the_result_cannot_be(engine):
    @saga
    class Order:
        tries = 0

        @step(pivot=True)
        def charge(self):
            self.tries += 1
            seen.append(self.tries)
            return object() if len(seen) == 1 else "c-1"

    seen = []
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        await engine.act("retry")
        assert (await engine.settled(), seen) == ("completed", [1, 2])


async def test_past_a_pivot_steps_and_confirms_are_retried_and_then_wait_for_an_operator(engine):
    Order = order(world := World(ship=OSError(), **{"take reserve": OSError()}), pivot=True)
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed, match="ship did not succeed"):
            await engine.run(Order())
        await engine.act("skip", step="ship")
        assert (await engine.settled(), (await engine.get()).in_doubt) == ("completion_failed", [])
        await engine.act("skip", step="reserve")
        assert await engine.settled() == "completed"
    assert world.calls == ["reserve", "charge", "ship", "ship", "take reserve", "take reserve"]


async def test_an_exhausted_compensation_stops_the_walk_until_a_retry(engine):
    alerts = []
    sagadsl.configure(on_alert=alerts.append, alert_after_attempts=3)
    world = World(ship=Rejected("no stock"), refund=OSError("bank is down"))
    Order = order(world, max_compensation_attempts=5)
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted) as caught:
            await engine.run(Order())
        error = caught.value
        assert (error.saga_id, error.saga_name) == (engine.id, "Order")
        assert (error.step_name, error.attempts) == ("charge", 5)
        assert "no stock" in str(error.trigger) and "bank is down" in str(error.__cause__)
        assert world.calls == ["reserve", "charge", "ship", *["refund"] * 5]
        assert (await engine.get()).attention == ["failed"]
        assert [(alert.cause, alert.step) for alert in alerts] == [
            ("retrying", "charge"),
            ("failed", "charge"),
        ]

        world.broken.clear()
        await engine.act("retry", new_key=True)
        assert await engine.settled() == "compensated"
        with pytest.raises(ActionRefused, match="it is compensated"):
            await engine.act("retry")
    assert world.calls[8:] == ["refund", "release"]
    assert len(set(world.keys[3:8])) == 1 and world.keys[8] != world.keys[7]


async def test_a_skip_names_the_failed_step_and_a_resolve_those_that_stand(engine):
    Order = order(world := World(ship=Rejected(), refund=OSError(), release=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        for wrong in ({}, {"step": "reserve"}):
            with pytest.raises(ActionRefused, match="charge"):
                await engine.act("skip", **wrong)
        await engine.act("skip", step=" Charge")
        assert await engine.settled() == "compensation_failed"
        with pytest.raises(ActionRefused, match="may stand: reserve"):
            await engine.act("resolve")
        assert (await engine.act("resolve", force=True)).status == "resolved"
        assert await engine.settled() == "resolved"
    assert world.calls[3:] == ["refund", "refund", "release", "release"]


async def test_a_doubt_outlasts_the_rollback_until_it_is_resolved(engine):
    alerts = []
    sagadsl.configure(on_alert=alerts.append)
    Order = order(world := World(charge=OSError()))
    async with engine.serving(Order):
        await engine.rolled_back(Order())
        record = await engine.get()
        assert (record.status, record.in_doubt, record.attention) == ("compensated", ["charge"], ["in_doubt"])
        with pytest.raises(ActionRefused, match="charge"):
            await engine.act("resolve", step="reserve")
        record = await engine.act("resolve", step="charge")
        assert (record.status, record.in_doubt, record.attention) == ("compensated", [], [])
    assert [(alert.id, alert.cause, alert.step) for alert in alerts] == [(engine.id, "in_doubt", "charge")]
    assert world.calls == ["reserve", "charge", "release"]


async def test_a_doubt_can_be_resolved_while_the_transaction_is_failed(engine):
    Order = order(world := World(charge=OSError(), release=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        record = await engine.act("resolve", step="CHARGE")
        assert (record.status, record.in_doubt) == ("compensation_failed", [])
        world.broken.clear()
        await engine.act("retry")
        assert (await engine.settled(), (await engine.get()).attention) == ("compensated", [])


@pytest.mark.parametrize("broken", [{}, {"release": OSError()}], ids=["finished", "failed"])
@pytest.mark.parametrize(
    ("outcome", "stands"), [("stands", True), ("No effect", False), ("undone", False), (None, False)]
)
async def test_the_answer_to_a_doubt_says_whether_its_step_stands(engine, broken, outcome, stands):
    Order = order(World(charge=OSError(), **broken))
    async with engine.serving(Order):
        with pytest.raises((OSError, temporal.RolledBack, CompensationExhausted)):
            await engine.run(Order())
        assert (await engine.act("resolve", step="charge", outcome=outcome)).in_doubt == []
        assert ("charge" in await engine.standing()) is stands


async def test_a_step_that_was_undone_by_hand_is_retried_only_under_a_new_key(engine):
    Order = order(world := World(charge=OSError()), pivot=True)
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        world.broken.clear()
        await engine.act("resolve", step="charge", outcome="undone")
        with pytest.raises(ActionRefused, match="new key"):
            await engine.act("retry")
        await engine.act("retry", new_key=True)
        assert await engine.settled() == "completed"


@pytest.mark.slow
async def test_the_span_of_an_unknown_outcome_past_the_pivot_says_that_it_is_in_doubt(engine):
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    sagadsl.configure(tracer_provider=provider)

    class Order(order(World(), pivot=True)):
        @step
        def ship(self):
            raise OSError

        @ship.compensate(tolerant=True)
        def recall(self): ...

    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
    assert {s.attributes["saga.in_doubt"] for s in spans.get_finished_spans() if s.name == "step ship"} == {
        True
    }


async def test_each_failure_after_an_action_alerts_again(engine):
    alerts = []
    sagadsl.configure(on_alert=alerts.append)
    Order = order(World(ship=Rejected(), refund=OSError(), release=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        for verb, options in (("retry", {}), ("skip", {"step": "charge"})):
            await engine.act(verb, **options)
            assert await engine.settled() == "compensation_failed"
    assert [(alert.cause, alert.step) for alert in alerts] == [
        ("failed", "charge"),
        ("failed", "charge"),
        ("failed", "reserve"),
    ]
    assert {alert.saga for alert in alerts} == {f"{__name__}.{Order.__qualname__}"}


async def test_a_forced_resolve_closes_the_doubts_too(engine):
    Order = order(World(charge=OSError(), release=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        await engine.act("resolve", force=True)
        assert await engine.settled() == "resolved"
        record = await engine.get()
    assert (record.in_doubt, record.attention) == ([], [])


@pytest.mark.parametrize("name", ["refund", "charge#1", 1])
async def test_a_step_is_named_by_its_compensation_or_its_index(engine, name):
    Order = order(world := World(ship=Rejected(), refund=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        with pytest.raises(ActionRefused, match="charge#1"):
            await engine.act("skip", step="release")
        await engine.act("skip", step=name)
        assert await engine.settled() == "compensated"
    assert world.calls[-1] == "release"


async def test_the_doubt_of_a_finished_transaction_is_named_by_its_compensation(engine):
    Order = order(World(charge=OSError()))
    async with engine.serving(Order):
        await engine.rolled_back(Order())
        assert (await engine.act("resolve", step="refund")).in_doubt == []


async def test_a_step_whose_doubt_was_closed_is_in_doubt_again_after_a_retry_that_ends_the_same_way(engine):
    Order = order(World(charge=OSError()), pivot=True)
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        await engine.act("resolve", step="charge", outcome="no_effect")
        await engine.act("retry")
        assert (await engine.settled(), (await engine.get()).in_doubt) == ("completion_failed", ["charge"])
        await engine.act("resolve", step="charge", outcome="undone")
        with pytest.raises(ActionRefused, match="new key"):
            await engine.act("retry")


async def test_an_answer_that_is_sent_twice_closes_no_other_steps_doubt(engine):
    Order = order(World(charge=OSError(), ship=OSError()), pivot=True)
    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        await engine.act("resolve", outcome="stands")
        await engine.act("skip", step="charge")
        await engine.settled()
        with pytest.raises(ActionRefused, match="name this one as ship#2"):
            await engine.act("resolve", outcome="stands")
        assert (await engine.get()).in_doubt == ["ship"]


async def test_a_refusal_keeps_what_stands_apart_from_what_may(engine):
    Order = order(World(ship=Rejected(), refund=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        with pytest.raises(ActionRefused, match="still stand: reserve; these steps may stand: charge"):
            await engine.act("resolve")


async def accepted(engine, verb, **options):
    """An action is refused for as long as an attempt is in progress."""

    async def attempt():
        try:
            return await engine.act(verb, **options)
        except ActionRefused as refusal:
            assert "in progress" in str(refusal) or "has changed" in str(refusal)

    return await soon(attempt)


@pytest.mark.parametrize(
    ("verb", "options", "status", "then"),
    [("skip", {"step": "refund"}, "compensated", ["release"]), ("resolve", {"force": True}, "resolved", [])],
)
async def test_an_operator_ends_an_endless_struggle_between_two_attempts(engine, verb, options, status, then):
    world = World(ship=Rejected(), refund=OSError())
    Order = order(world, max_compensation_attempts=None, backoff=LONG_WAIT, hand_off_after=1)
    async with engine.serving(Order):
        caller = asyncio.create_task(engine.run(Order()))
        await soon(lambda: "refund" in world.calls)
        await accepted(engine, verb, **options)
        assert (await engine.settled(), (await engine.get()).attention) == (status, [])
        await asyncio.gather(caller, return_exceptions=True)
    assert world.calls == ["reserve", "charge", "ship", "refund", *then]


@pytest.mark.parametrize("hangs", [False, True], ids=["a long backoff", "a compensation that hangs"])
async def test_a_rollback_is_overdue_on_time(engine, hangs):
    alerts, calls, go_on = [], [], asyncio.Event()
    sagadsl.configure(on_alert=alerts.append, alert_after=0.2)

    @saga(backoff=LONG_WAIT, hand_off_after=1)
    class Order:
        @step
        def charge(self): ...

        @charge.compensate
        async def refund(self):
            calls.append("refund")
            if not hangs:
                raise OSError
            await go_on.wait()

        @step
        def ship(self):
            raise Rejected

    async def is_listed():
        if isinstance(engine, OwnEngine):
            await sagadsl.recover_async()
        return alerts and (await engine.get()).attention == ["overdue"]

    async with engine.serving(Order):
        caller = asyncio.create_task(engine.run(Order()))
        await soon(lambda: calls)
        await soon(is_listed)
        assert [alert.cause for alert in alerts] == ["overdue"]
        go_on.set()
        if not hangs:
            await accepted(engine, "skip", step="charge")
        assert await engine.settled() == "compensated"
        await asyncio.gather(caller, return_exceptions=True)


@pytest.mark.parametrize("whose", ["the compensation's", "the saga's"])
async def test_a_retry_has_the_budget_that_the_code_has_now(engine, whose):
    Order = order(world := World(ship=Rejected(), refund=OSError()))
    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
        changed = Order.__saga__ if whose == "the saga's" else Order.steps["charge"].compensation
        changed.policy = Policy(5, NO_WAIT)
        await engine.act("retry")
        assert await engine.settled() == "compensation_failed"
    assert world.calls.count("refund") == 2 + 5


async def test_a_step_cannot_be_called_undone_or_without_effect_while_it_is_tried_again(engine):
    calls, go_on = [], asyncio.Event()

    @saga
    class Order:
        @step(pivot=True)
        async def charge(self):
            calls.append("charge")
            if len(calls) == 1:
                raise OSError
            await go_on.wait()

    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        await engine.act("retry")
        settled = asyncio.create_task(engine.settled())
        await soon(lambda: len(calls) == 2)
        for outcome in ("undone", "no_effect", None):
            with pytest.raises(ActionRefused, match="being tried again"):
                await engine.act("resolve", step="charge", outcome=outcome)
        go_on.set()
        assert await settled == "completed"


async def test_retry_on_is_asked_only_about_its_steps_own_errors(engine):
    asked = []

    @saga(backoff=NO_WAIT, max_compensation_attempts=1)
    class Order:
        @step(max_attempts=2, retry_on=lambda error: asked.append(error))
        def charge(self): ...

        @charge.compensate
        def refund(self):
            raise OSError

        @step
        def ship(self):
            raise Rejected

    async with engine.serving(Order):
        with pytest.raises(CompensationExhausted):
            await engine.run(Order())
    assert asked == []


async def test_a_parameter_keeps_its_default_if_a_decorator_leaves_its_step_out(engine):
    seen = []

    @saga
    class Order:
        @(lambda function: functools.wraps(function)(lambda self: None))
        @step
        def coupon(self): ...

        @step
        def charge(self, coupon="no coupon"):
            seen.append(coupon)

        @charge.compensate
        def refund(self, result, coupon):
            seen.append(coupon)

        @step
        def ship(self, coupon):
            seen.append(coupon)
            raise Rejected

    async with engine.serving(Order):
        await engine.rolled_back(Order())
    assert seen == ["no coupon", None, "no coupon"]


async def test_a_caller_is_let_go_after_hand_off_after(engine):
    world = World(ship=Rejected(), refund=OSError())
    backoff = Backoff(base=0.05, factor=1, jitter=False)
    Order = order(world, max_compensation_attempts=None, hand_off_after=0.1, backoff=backoff)
    if isinstance(engine, InTurns):  # What is submitted has no caller to let go, but a flow that is run does.

        class Order(Order):
            @flow
            def main(self):
                self.reserve(), self.charge(), self.ship()

    async with engine.serving(Order):
        with pytest.raises(CompensationPending):
            await engine.run(Order())
        world.broken.clear()
        assert await engine.settled() == "compensated"
    assert world.calls[-2:] == ["refund", "release"]


async def test_a_pivot_that_a_decorator_leaves_out_binds_nothing(engine):
    world = World(ship=Rejected())

    class Order(order(world)):
        @(lambda function: functools.wraps(function)(lambda self: None))
        @step(pivot=True)
        def charge(self):
            world("charge")

    async with engine.serving(Order):
        await engine.rolled_back(Order())
    assert (world.calls, await engine.standing()) == (["reserve", "ship", "release"], [])
