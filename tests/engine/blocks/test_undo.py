"""Which steps are undone, in which order, and what the caller hears."""

import asyncio
import logging
import traceback
from contextlib import nullcontext
from dataclasses import dataclass

import pytest

from sagadsl import Status, UsageError, ops, saga, step
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash


async def test_a_clean_block_completes_and_undoes_nothing(mode, new_trip, ledger, book):
    trip = new_trip()
    async with mode.block(trip.transaction(id="t")) as tx:
        assert await mode.result(trip.flight()) == "flight booking"
        await book(trip.car)
        assert tx.status is Status.RUNNING
    assert ledger.calls == ledger.standing == ["flight", "car"]
    assert tx.status is ops.get("t").status is Status.COMPLETED
    assert tx.results == {"flight": "flight booking", "car": "car booking"}
    assert (tx.id, tx.saga, tx.in_doubt, tx.not_undone, tx.compensation) == ("t", trip, [], [], None)


@pytest.mark.parametrize("durable", [True, False])
async def test_steps_are_undone_in_reverse_order_of_calling(mode, new_trip, ledger, book, durable):
    trip = new_trip()
    with pytest.raises(Boom):
        async with mode.block(trip.transaction(durable=durable)) as tx:
            await book(trip.car, trip.flight, trip.car, trip.hotel)
            raise Boom
    assert ledger.undos == ["hotel", "car", "flight", "car"]
    assert ledger.standing == []
    assert [seen.result for seen in ledger.seen["undo car"]] == ["car booking"] * 2
    assert tx.status is Status.COMPENSATED
    assert [result.step_index for result in tx.compensation.per_step] == [3, 2, 1, 0]


@pytest.mark.parametrize(
    ("error", "rejects"),
    [
        (SoldOut(), None),
        (SoldOut(), KeyError),
        (KeyError(), LookupError),
        (KeyError(), (OSError, KeyError)),
        (KeyError(), [OSError, KeyError]),
        (KeyError(), OSError | KeyError),
        (Boom(409), lambda error: error.args == (409,)),
    ],
)
async def test_a_rejected_step_has_nothing_to_undo(mode, new_trip, ledger, error, rejects):
    trip = new_trip(hotel={"rejects": rejects, "undo": TOLERANT})
    ledger.before("hotel", error)
    with pytest.raises(type(error)):
        await mode.run(trip, "t")
    assert ledger.calls == ["flight", "hotel", "undo flight"]
    assert ops.get("t").in_doubt == []


def forgets_to_await(error):
    answer = asyncio.sleep(0, False)
    answer.close()
    return answer


@pytest.mark.parametrize(
    "rejects", [None, KeyError, lambda error: False, lambda error: error.status == 409, forgets_to_await]
)
async def test_any_other_error_calls_a_tolerant_compensation_with_no_result(mode, new_trip, ledger, rejects):
    trip = new_trip(hotel={"rejects": rejects, "undo": TOLERANT})
    ledger.after("hotel", Boom())
    with pytest.raises(Boom):
        await mode.run(trip, "t")
    assert (ledger.undos, ledger.standing) == (["hotel", "flight"], [])
    [hotel], [flight] = ledger.seen["undo hotel"], ledger.seen["undo flight"]
    assert (hotel.result, hotel.outcome_known) == (None, False)
    assert (flight.result, flight.outcome_known) == ("flight booking", True)
    assert ops.get("t").in_doubt == []


@pytest.mark.parametrize("undo", [{}, None], ids=["strict compensation", "no compensation"])
async def test_otherwise_the_step_is_in_doubt_and_the_walk_goes_on(mode, new_trip, ledger, book, undo):
    trip = new_trip(hotel={"undo": undo})
    ledger.after("hotel", Boom())
    with pytest.raises(Boom) as raised:
        async with mode.block(trip.transaction(id="t")) as tx:
            await book(trip.flight, trip.hotel)
    assert (ledger.undos, ledger.standing) == (["flight"], ["hotel"])
    assert (tx.status, tx.in_doubt, tx.not_undone) == (Status.COMPENSATED, ["hotel"], [])
    assert "in doubt: hotel" in repr(tx)
    assert "in doubt: hotel" in raised.value.__notes__[0]
    assert [(record.id, record.in_doubt) for record in ops.find(attention=True)] == [("t", ["hotel"])]
    ops.resolve("t", "hotel", reason="cancelled by phone")
    assert ops.find(attention=True) == []


@pytest.mark.parametrize("durable", [True, False])
async def test_a_doubt_is_logged_once_with_its_fixes(mode, new_trip, ledger, caplog, durable):
    ledger.after("hotel", Boom())
    ledger.before("undo flight", Boom(), times=2)
    with pytest.raises(Boom):
        await mode.run(new_trip(), durable=durable)
    await mode.recover()
    [record] = [record for record in caplog.records if "saga.step.in_doubt" in record.getMessage()]
    assert record.levelno >= logging.WARNING
    assert all(word in record.getMessage() for word in ("hotel", "rejects=", "tolerant=True", "step_key"))


@pytest.mark.parametrize(("undo", "standing"), [(TOLERANT, []), ({}, ["hotel"])])
async def test_a_crash_is_an_unknown_outcome(mode, new_trip, ledger, undo, standing):
    trip = new_trip(hotel={"undo": undo})
    ledger.after("hotel", crash)
    with pytest.raises(Crashed):
        await mode.run(trip, "t")
    assert ledger.standing == ["flight", "hotel"]
    assert (await mode.recover()).recovered == ["t"]
    assert ledger.standing == ops.get("t").in_doubt == standing


async def test_a_step_without_a_compensation_is_passed_over_and_listed(mode, new_trip, ledger, book):
    trip = new_trip(hotel={"undo": None})
    with pytest.raises(Boom):
        async with mode.block(trip.transaction()) as tx:
            await book(trip.flight, trip.hotel, trip.car)
            raise Boom
    assert ledger.undos == ["car", "flight"]
    assert (tx.status, tx.not_undone, tx.in_doubt) == (Status.COMPENSATED, ["hotel"], [])


async def test_a_rejection_after_an_unknown_outcome_leaves_it_unknown(mode, new_trip, ledger):
    ledger.after("hotel", Boom())
    ledger.before("hotel", None, SoldOut())
    with pytest.raises(SoldOut):
        await mode.run(new_trip(hotel={"max_attempts": 5, "undo": TOLERANT}))
    assert ledger.calls == ["flight", "hotel", "hotel", "undo hotel", "undo flight"]
    assert ledger.standing == []


async def test_a_caught_failure_is_undone_before_the_next_step_starts(mode, new_trip, ledger, book):
    trip = new_trip(hotel={"undo": TOLERANT})
    ledger.after("hotel", Boom("first try"))
    async with mode.block(trip.transaction()) as tx:
        await book(trip.flight)
        with pytest.raises(Boom):
            await book(trip.hotel)
        await book(trip.hotel)
    assert ledger.calls == ["flight", "hotel", "undo hotel", "hotel"]
    assert ledger.standing == ["flight", "hotel"]
    assert "first try" in ledger.seen["undo hotel"][0].reason
    assert (tx.status, tx.compensation) == (Status.COMPLETED, None)


@pytest.mark.parametrize(("undo", "doubts"), [(TOLERANT, []), ({}, ["hotel"])])
async def test_a_caught_failure_is_settled_before_the_block_ends(mode, new_trip, ledger, book, undo, doubts):
    trip = new_trip(hotel={"undo": undo})
    ledger.after("hotel", Boom())
    async with mode.block(trip.transaction(id="t")) as tx:
        await book(trip.flight)
        with pytest.raises(Boom):
            await book(trip.hotel)
    assert tx.status is Status.COMPLETED
    assert ledger.standing == ["flight", *doubts]
    assert tx.in_doubt == ops.get("t").in_doubt == doubts


async def test_a_caught_failure_is_not_undone_again_by_the_rollback(mode, new_trip, ledger, book):
    trip = new_trip(hotel={"undo": TOLERANT})
    ledger.after("hotel", Boom())
    with pytest.raises(KeyError):
        async with mode.block(trip.transaction()):
            with pytest.raises(Boom):
                await book(trip.flight, trip.hotel)
            await book(trip.car)
            raise KeyError
    assert ledger.undos == ["hotel", "car", "flight"]


async def test_the_caller_gets_its_own_exception_with_its_traceback_and_a_note(mode, new_trip, ledger):
    error = Boom()

    def deep_in_the_client():
        raise error

    ledger.before("hotel", deep_in_the_client)
    ledger.before("undo flight", KeyError())
    with pytest.raises(Boom) as raised:
        await mode.run(new_trip(hotel={"undo": TOLERANT}), "trip-42")
    assert raised.value is error
    assert traceback.extract_tb(error.__traceback__)[-1].name == "deep_in_the_client"
    assert error.__notes__ == ["sagadsl: Trip 'trip-42' is compensated"]
    assert error.__cause__ is error.__context__ is None


class NeedsKeywords(Exception):
    def __init__(self, *, code):
        self.code = code


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


class Falsy(Exception):
    def __len__(self):
        return 0


@dataclass(frozen=True)
class Frozen(Exception):
    code: int


@pytest.mark.parametrize(
    "error",
    [NeedsKeywords(code=1), Unprintable(), Falsy(), Frozen(1), Boom("a\0b\ud800\x1b[2J"), Boom("x" * 10**6)],
    ids=["keywords", "broken str", "falsy", "frozen", "NUL and surrogate", "huge"],
)
async def test_an_odd_exception_is_rolled_back_and_recorded(mode, new_trip, ledger, error):
    ledger.after("hotel", error)
    ledger.before("undo flight", error)
    with pytest.raises(type(error)):
        await mode.run(new_trip(hotel={"undo": TOLERANT}), "t")
    assert (ledger.undos, ledger.standing) == (["hotel", "flight", "flight"], [])
    [record] = ops.find()
    assert record.status is Status.COMPENSATED
    assert type(error).__name__ in record.trigger
    assert record.trigger.isprintable() and len(record.trigger) < 3000


@pytest.mark.parametrize("is_nested", [False, True], ids=["block", "savepoint"])
def test_a_block_that_raises_a_false_exception_is_undone_and_raises_it(is_nested):
    undone = []

    @saga
    class Order:
        @step
        def charge(self): ...

        @charge.compensate
        def refund(self):
            undone.append("charge")

    with pytest.raises(Falsy), saga.transaction() as tx, saga.transaction() if is_nested else nullcontext():
        Order().charge()
        raise Falsy
    assert (tx.status, undone) == ("compensated", ["charge"])


@pytest.mark.parametrize("form", ["block", "savepoint", "run"])
def test_stop_iteration_comes_out_as_itself(ledger, form):
    error = StopIteration("empty")

    @saga
    class Batch:
        @step(max_attempts=2)
        def take(self):
            ledger.do("take")
            raise error

        @take.compensate(tolerant=True)
        def put_back(self):
            if ledger.do("undo take", tolerant=True) and len(ledger.undos) == 1:
                next(iter(()))

    with pytest.raises(StopIteration) as raised:
        if form == "run":
            Batch().run()
        with saga.transaction():
            if form == "block":
                Batch().take()
            with saga.transaction():
                Batch().take()
    assert raised.value is error
    assert ledger.calls == ["take", "take", "undo take", "undo take"]


async def test_stop_iteration_from_a_sync_step_comes_out_of_an_async_block():
    @step
    def take():
        return next(iter(()))

    with pytest.raises(StopIteration):
        async with saga.transaction() as tx:
            take()
    assert tx.in_doubt == ["take"]


async def test_abort_leaves_the_block_undoes_it_and_raises_nothing(mode, new_trip, ledger, book):
    trip = new_trip()
    async with mode.block(trip.transaction(id="t")) as tx:
        await book(trip.flight, trip.hotel)
        try:
            tx.abort("too dear")
        except Exception:
            pytest.fail("an ordinary handler caught the abort")
        await book(trip.car)
    assert ledger.calls == ["flight", "hotel", "undo hotel", "undo flight"]
    assert tx.status is Status.COMPENSATED
    assert ledger.seen["undo flight"][0].reason == ops.get("t").trigger == "too dear"


@pytest.mark.parametrize("goes_on", [True, False])
async def test_a_swallowed_abort_still_undoes_the_transaction(mode, new_trip, ledger, book, goes_on):
    trip = new_trip()
    async with mode.block(trip.transaction()) as tx:
        await book(trip.flight)
        with pytest.raises(BaseException, match="too dear"):
            tx.abort("too dear")
        if goes_on:
            await book(trip.hotel)
    assert ledger.calls == ["flight", "undo flight"]
    assert tx.status is Status.COMPENSATED


async def test_abort_is_refused_after_the_block(mode, new_trip, ledger):
    tx = await mode.run(new_trip())
    with pytest.raises(UsageError, match="too late to abort"):
        tx.abort("changed my mind")
    assert (tx.status, ledger.undos) == (Status.COMPLETED, [])


async def test_an_async_compensation_that_lacks_an_await_is_still_run_to_its_end():
    async def send_refund():
        refunds.append("sent")

    @step
    async def charge(): ...

    @charge.compensate
    async def refund():
        return send_refund()

    refunds = []
    async with saga.transaction() as tx:
        await charge()
        tx.abort()
    assert refunds == ["sent"]
