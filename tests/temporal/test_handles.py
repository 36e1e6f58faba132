"""A handle on Temporal answers as a store's does."""

import errno
import pickle

import pytest

import sagadsl
from sagadsl import Rejected, StillRunning, flow, saga, temporal
from sagadsl.temporal.flows.store import following
from tests.temporal.engines import soon
from tests.temporal.test_same_flows import Shop, waits_for_payment

pytestmark = pytest.mark.slow


class Declined(Rejected):
    def __init__(self, status):
        super().__init__(f"declined with {status}")
        self.status = status


class Final(Declined):
    def __init_subclass__(cls):
        raise TypeError("final")


async def submitted(engine, instance):
    return await temporal.submit(await engine.connect(), instance, engine.id, task_queue=engine.queue)


async def test_it_has_a_status_and_a_result(in_turns):
    shop = Shop(waits_for_payment)
    handle = await submitted(in_turns, shop.Order())
    assert handle.status == "queued"
    with pytest.raises(StillRunning, match="still queued"):
        await handle.result(timeout=0.01)
    async with in_turns.serving(shop.Order):
        await in_turns.send("paid", 5)
        assert (await handle.result_async(), handle.status) == (5, "completed")
    with pytest.raises(sagadsl.UnknownTransaction):
        temporal.Handle(in_turns.client, "no such id").status  # noqa: B018


@pytest.mark.parametrize(
    ("error", "cls", "facts"),
    [
        (Declined(402), Declined, {"status": 402, "in_doubt": []}),
        (Final(402), Declined, {"status": 402}),
        (
            TimeoutError(errno.ETIMEDOUT, "slow"),
            TimeoutError,
            {"errno": errno.ETIMEDOUT, "in_doubt": ["take"]},
        ),
        (Exception("plain"), Exception, {"status": "compensated"}),
    ],
    ids=["own", "final", "built in", "plain"],
)
async def test_its_error_is_the_flows_own_and_also_rolled_back(in_turns, error, cls, facts):
    shop = Shop(lambda order: order.take("a"))
    shop.broken["a"] = error
    async with in_turns.serving(shop.Order):
        handle = await submitted(in_turns, shop.Order())
        for timeout in (60, 0):
            with pytest.raises(temporal.RolledBack) as caught:
                await handle.result(timeout)
            assert isinstance(caught.value, cls) and str(caught.value) == str(error)
            assert {name: getattr(caught.value, name) for name in facts} == facts
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), cls)


async def test_the_timeout_holds_when_no_worker_is_there_to_close_the_workflow(in_turns, monkeypatch):
    monkeypatch.setattr("sagadsl.temporal.waiting.LAST_WORDS", 3600)
    shop = Shop(waits_for_payment)
    handle = await submitted(in_turns, shop.Order())
    await in_turns.act("undo")
    async with following(in_turns.client, in_turns.id) as store:  # as a worker would that then died
        await sagadsl.recover_async(store=store)
    with pytest.raises(sagadsl.Cancelled):
        await handle.result(timeout=0.05)


async def test_a_flows_own_code_may_not_wait_for_another(in_turns):
    sagadsl.configure(on_alert=(alerts := []).append)

    @saga
    class Order:
        @flow
        async def main(self):
            await temporal.wait(in_turns.client, in_turns.id)

    async with in_turns.serving(Order):
        await submitted(in_turns, Order())
        await soon(lambda: alerts)
    assert "UsageError" in alerts[0].detail
