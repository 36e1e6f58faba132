"""Budgets and waits, forward and in reverse, and what follows when a compensation gives up."""

import pickle
import time

import pytest

from sagadsl import (
    Backoff,
    CompensationExhausted,
    CompensationPending,
    Status,
    StoreUnavailable,
    ops,
    saga,
)
from sagadsl.engine.configuration import settings
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash


def steady(base):
    return Backoff(base=base, jitter=False)


async def test_a_step_is_tried_once_by_default(mode, new_trip, ledger):
    ledger.before("flight", Boom())
    with pytest.raises(Boom):
        await mode.run(new_trip())
    assert ledger.calls == ["flight"]


async def test_a_step_is_retried_with_one_key_until_it_returns(mode, new_trip, ledger, waits):
    ledger.after("hotel", Boom(), Boom())
    tx = await mode.run(new_trip(hotel={"max_attempts": 3, "backoff": steady(1)}))
    assert [seen.attempt for seen in ledger.seen["hotel"]] == [1, 2, 3]
    assert ledger.standing == ["flight", "hotel", "car"]
    assert (tx.status, tx.in_doubt, tx.results["hotel"]) == (Status.COMPLETED, [], "hotel booking")
    assert waits == [1, 2]


async def test_the_caller_gets_the_last_attempts_error(mode, new_trip, ledger):
    ledger.before("flight", Boom(1), Boom(2), Boom(3))
    with pytest.raises(Boom, match="2"):
        await mode.run(new_trip(flight={"max_attempts": 2}))
    assert ledger.calls == ["flight"] * 2


async def test_a_rejection_is_never_retried(mode, new_trip, ledger):
    ledger.before("flight", SoldOut())
    with pytest.raises(SoldOut):
        await mode.run(new_trip(flight={"max_attempts": None, "retry_on": Exception}))
    assert ledger.calls == ["flight"]


@pytest.mark.parametrize("retry_on", [OSError, (OSError, KeyError), lambda error: error.errno == 11])
async def test_only_errors_in_retry_on_are_retried(mode, new_trip, ledger, retry_on):
    ledger.before("flight", OSError(11, "again"), Boom())
    with pytest.raises(Boom):
        await mode.run(new_trip(flight={"max_attempts": None, "retry_on": retry_on}))
    assert ledger.calls == ["flight"] * 2


async def test_a_compensation_is_retried_before_the_walk_goes_on(mode, new_trip, ledger, book, waits):
    trip = new_trip()
    ledger.before("undo hotel", Boom(), SoldOut())
    with pytest.raises(KeyError):
        async with mode.block(trip.transaction()) as tx:
            await book(trip.flight, trip.hotel)
            raise KeyError
    assert (ledger.undos, ledger.standing) == (["hotel", "hotel", "hotel", "flight"], [])
    assert [(r.step_name, r.attempts) for r in tx.compensation.per_step] == [("hotel", 3), ("flight", 1)]
    assert len(waits) == 2 and waits[0] <= 0.2 and waits[1] <= 0.4


async def test_an_exhausted_compensation_stops_the_walk_until_an_operator_acts(mode, new_trip, ledger):
    trigger, last = SoldOut(), Boom("fifth")
    ledger.before("car", trigger)
    ledger.before("undo hotel", *[Boom()] * 4, last)
    with pytest.raises(CompensationExhausted, match=r"Trip 't'.*hotel.*5 attempt.*retry") as raised:
        await mode.run(new_trip(), "t")
    error = raised.value
    assert (error.saga_id, error.saga_name, error.step_name, error.attempts) == ("t", "Trip", "hotel", 5)
    assert error.trigger is trigger and error.__cause__ is last
    assert pickle.loads(pickle.dumps(error)).step_name == "hotel"
    assert ops.get("t").status is Status.COMPENSATION_FAILED

    await mode.recover()
    assert (ledger.undos, ledger.standing) == (["hotel"] * 5, ["flight", "hotel"])
    ops.retry("t", reason="the hotel is back")
    assert (await mode.recover()).recovered == ["t"]
    assert (ledger.undos[5:], ledger.standing) == (["hotel", "flight"], [])


async def test_every_compensation_has_its_own_budget_whatever_the_step_used(mode, new_trip, ledger):
    ledger.before("car", Boom(), times=3)
    for name in ("car", "hotel", "flight"):
        ledger.before(f"undo {name}", KeyError(), times=4)
    with pytest.raises(Boom):
        await mode.run(new_trip(car={"max_attempts": 3, "undo": TOLERANT}))
    assert ledger.undos == ["car"] * 5 + ["hotel"] * 5 + ["flight"] * 5
    assert ledger.standing == []


@pytest.mark.parametrize("narrowest", ["saga", "transaction", "compensation"])
async def test_the_narrowest_retry_options_win(mode, new_trip, ledger, book, waits, narrowest):
    undo = {"max_attempts": 4, "backoff": steady(4)} if narrowest == "compensation" else {}
    block = {"max_compensation_attempts": 3, "backoff": steady(3)} if narrowest != "saga" else {}
    trip = new_trip({"max_compensation_attempts": 2, "backoff": steady(2)}, flight={"undo": undo})
    ledger.before("undo flight", Boom(), times=9)
    with pytest.raises(CompensationExhausted):
        async with mode.block(saga.transaction(**block)) as tx:
            await book(trip.flight)
            tx.abort("no")
    assert len(ledger.undos) == waits[0] == {"saga": 2, "transaction": 3, "compensation": 4}[narrowest]


async def test_a_budget_of_none_retries_until_success(mode, new_trip, ledger, waits):
    ledger.before("hotel", SoldOut())
    ledger.before("undo flight", Boom(), times=20)
    with pytest.raises(SoldOut):
        await mode.run(new_trip({"max_compensation_attempts": None, "backoff": steady(1)}))
    assert (len(ledger.undos), ledger.standing) == (21, [])
    assert waits == [1, 2, 4, 8, 16] + [30] * 15


async def test_the_waits_are_really_waited(mode, new_trip, ledger, real_waits):
    ledger.before("hotel", Boom(), SoldOut())
    ledger.before("undo flight", Boom())
    began = time.monotonic()
    with pytest.raises(SoldOut):
        await mode.run(new_trip({"backoff": steady(0.1)}, hotel={"max_attempts": 2}), durable=False)
    assert time.monotonic() - began >= 0.19


async def test_attempts_are_counted_across_a_crash(mode, new_trip, ledger):
    ledger.before("hotel", SoldOut())
    ledger.before("undo flight", Boom(), crash, *[Boom()] * 9)
    with pytest.raises(Crashed):
        await mode.run(new_trip(), "t")
    assert (await mode.recover()).failed == ["t"]
    assert [seen.attempt for seen in ledger.seen["undo flight"]] == [1, 2, 3, 4, 5]
    assert len({seen.key for seen in ledger.seen["undo flight"]}) == 1


async def test_hand_off_after_leaves_a_long_rollback_to_recovery(mode, new_trip, ledger, real_waits):
    trigger = SoldOut()
    ledger.before("car", trigger)
    ledger.before("undo hotel", Boom(), times=10_000)
    options = {"max_compensation_attempts": None, "hand_off_after": 0.05, "backoff": Backoff(0.01, cap=0.01)}
    with pytest.raises(CompensationPending, match="worker") as raised:
        await mode.run(new_trip(options), "t")
    assert (raised.value.saga_id, raised.value.trigger) == ("t", trigger)
    assert (ops.get("t").status, ledger.standing) == (Status.COMPENSATING, ["flight", "hotel"])
    ledger.mend()
    while not (await mode.recover()).recovered:
        time.sleep(0.01)
    assert ledger.standing == []


@pytest.mark.parametrize("ending", ["clean", "error", "abort", "pause"])
async def test_compensation_exhausted_is_sticky(mode, new_trip, ledger, book, ending):
    trip = new_trip(hotel={"undo": TOLERANT})
    ledger.after("hotel", Boom())
    ledger.before("undo hotel", KeyError(), times=99)
    with pytest.raises(CompensationExhausted) as at_the_end:
        async with mode.block(trip.transaction()) as tx:
            with pytest.raises(Boom):
                await book(trip.flight, trip.hotel)
            for _ in range(2):
                with pytest.raises(CompensationExhausted):
                    await book(trip.car)
            if ending == "error":
                raise ValueError
            if ending == "abort":
                tx.abort("no")
            if ending == "pause":
                tx.pause(timeout=60)
    assert ledger.calls == ["flight", "hotel", *["undo hotel"] * 5]
    assert tx.status is Status.COMPENSATION_FAILED
    assert (type(at_the_end.value.trigger), type(at_the_end.value.__cause__)) == (Boom, KeyError)


async def test_store_unavailable_is_sticky_even_when_the_store_is_back(mode, new_trip, ledger, book):
    def refuse(writes, flush):
        raise StoreUnavailable("The disk is full.")

    trip = new_trip()
    with pytest.raises(StoreUnavailable, match="unknown"):
        async with mode.block(trip.transaction(id="t")):
            await book(trip.flight)
            with pytest.MonkeyPatch.context() as patch, pytest.raises(StoreUnavailable):
                patch.setattr(settings.active().open_store(), "apply", refuse)
                await book(trip.hotel)
            with pytest.raises(StoreUnavailable):
                await book(trip.car)
    assert ledger.calls == ["flight"]
    assert (await mode.recover()).recovered == ["t"]
    assert (ledger.standing, ops.get("t").in_doubt) == ([], [])
