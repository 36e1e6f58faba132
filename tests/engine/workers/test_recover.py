"""One transaction never holds up a call of `recover()` for the others."""

import pytest

import sagadsl
from sagadsl import Backoff, StoreUnavailable, current, ops, saga
from sagadsl.engine.workers import passes
from tests.engine.workers.shop import Order, fail, orphans, status
from tests.support.servers import eventually


@saga(max_compensation_attempts=None, backoff=Backoff(base=0.05, cap=0.05))
class Tireless(Order):
    pass


async def test_others_are_finished_while_one_compensation_hangs(mode, world, monkeypatch):
    monkeypatch.setattr(passes, "STALL", 0.05)
    [slow], others = orphans(1, prefix="slow"), orphans(3)
    world.on["release"] = lambda: (
        current().id == slow and eventually(lambda: {status(id) for id in others} == {"compensated"})
    )
    assert sorted((await mode.recover()).recovered) == [*others, slow]
    assert len(world.calls) == 4


async def test_a_budget_without_end_is_reported_and_left_to_a_worker(mode, world, monkeypatch):
    monkeypatch.setattr(passes, "ENDLESS_PATIENCE", 0.1)
    [endless], [other] = orphans(1, Tireless, "endless"), orphans(1)
    world.on["release"] = lambda: current().id == endless and fail()

    report = await mode.recover()

    assert (report.recovered, report.failed, list(report.skipped)) == ([other], [], [endless])
    assert "worker" in report.skipped[endless]
    assert (status(endless), ops.get(endless).owner) == ("compensating", None)


async def test_a_store_that_stays_down_is_an_error_and_not_an_empty_report(mode, proxy):
    sagadsl.configure(lease=0.1)
    proxy.refusing = True
    with pytest.raises(StoreUnavailable):
        await mode.recover()
