"""`resume_within`: a crashed run() goes on instead of rolling back."""

import time

import pytest

from sagadsl import Status, ops, saga, step
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash

RESUMES = {"resume_within": 3600}


@pytest.fixture
def crash_and_recover(mode):
    async def crash_and_recover(instance, after=0.0, **options):
        with pytest.raises(Crashed):
            await mode.run(instance, "t", **options)
        time.sleep(after)
        await mode.recover()
        return ops.get("t")

    return crash_and_recover


@pytest.mark.parametrize("when", ["before", "after"])
async def test_it_goes_on_from_the_interrupted_step_with_the_same_key(
    mode, new_trip, ledger, crash_and_recover, when
):
    getattr(ledger, when)("hotel", crash)
    record = await crash_and_recover(new_trip(RESUMES, flight={"confirm": {}}))
    assert ledger.calls == ["flight", "hotel", "hotel", "car", "confirm flight"]
    assert (record.status, record.in_doubt) == (Status.COMPLETED, [])
    assert ledger.standing == ["flight", "hotel", "car"]
    assert [seen.attempt for seen in ledger.seen["hotel"]] == [1, 2]


async def test_resumed_steps_get_the_state_and_earlier_results(mode, ledger, crash_and_recover):
    @saga(**RESUMES)
    class Order:
        @step
        def reserve(self):
            self.warehouse = "Leeds"
            return (1, 2)

        @step
        @mode.function
        def ship(self, reserve):
            ledger.do("ship", (self.warehouse, reserve))

    ledger.before("ship", crash)
    await crash_and_recover(Order())
    assert [seen.result for seen in ledger.seen["ship"]] == [("Leeds", (1, 2))] * 2


async def test_later_than_that_it_rolls_back(mode, new_trip, ledger, crash_and_recover):
    ledger.after("hotel", crash)
    record = await crash_and_recover(new_trip({"resume_within": 0.01}, hotel={"undo": TOLERANT}), after=0.03)
    assert (record.status, ledger.undos, ledger.standing) == (Status.COMPENSATED, ["hotel", "flight"], [])


async def test_a_block_always_rolls_back(mode, new_trip, ledger, book):
    trip = new_trip(RESUMES)
    with pytest.raises(Crashed):
        async with mode.block(trip.transaction()):
            await book(trip.flight)
            crash()
    await mode.recover()
    assert ledger.calls == ["flight", "undo flight"]


async def test_a_crashed_rollback_never_goes_forward(mode, new_trip, ledger, crash_and_recover):
    ledger.before("car", Boom())
    ledger.after("undo hotel", crash)
    record = await crash_and_recover(new_trip(RESUMES))
    assert (record.status, ledger.calls.count("car"), ledger.standing) == (Status.COMPENSATED, 1, [])


async def test_a_rejection_on_resuming_leaves_the_outcome_unknown(mode, new_trip, ledger, crash_and_recover):
    ledger.after("hotel", crash)
    ledger.before("hotel", None, SoldOut())
    record = await crash_and_recover(new_trip(RESUMES))
    assert (record.status, record.in_doubt, ledger.standing) == (Status.COMPENSATED, ["hotel"], ["hotel"])


async def test_an_interrupted_pivot_is_tried_again(mode, new_trip, ledger, crash_and_recover):
    ledger.after("hotel", crash)
    record = await crash_and_recover(new_trip(RESUMES, hotel={"pivot": True}))
    assert (record.status, ledger.standing) == (Status.COMPLETED, ["flight", "hotel", "car"])
