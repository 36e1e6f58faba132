"""Faults that users of saga systems meet, and features in combination."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import wraps
from zoneinfo import ZoneInfo

import pytest
from dateutil import tz
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column

from sagadsl import (
    Backoff,
    CompletionFailed,
    Status,
    StoreUnavailable,
    UnstorableValue,
    ops,
    recover,
    saga,
    step,
)
from sagadsl.engine.configuration import settings
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash


class Base(MappedAsDataclass, DeclarativeBase):
    pass


class Row(Base):
    __tablename__ = "row"
    id: Mapped[int] = mapped_column(primary_key=True)


class PaymentIntent(dict):
    """Like a payment SDK's objects: a dict that also holds its client."""

    def __init__(self):
        super().__init__(id="pi_1")
        self.client = object()


@pytest.fixture
def returning(mode, ledger):
    def returning(value, **options):
        @step(**options)
        @mode.function
        def charge():
            ledger.do("charge")
            return value

        @charge.compensate
        def refund(result):
            ledger.do("undo charge", result)

        return charge

    return returning


@pytest.mark.parametrize("ending", ["live", "recovered"])
async def test_undo_data_keeps_its_values_and_types(mode, returning, ledger, book, ending):
    value = {
        7: (Decimal("9.90"), datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris"))),
        "text": "a\0b\ud800",
    }
    foreign = {"LastModified": datetime(2026, 1, 1, tzinfo=tz.tzoffset(None, 3600))}
    steps = returning(value), returning(foreign), returning(PaymentIntent(), record=lambda i: i["id"])
    with pytest.raises((Boom, Crashed)):
        async with mode.block(saga.transaction()):
            await book(*steps)
            raise Boom if ending == "live" else crash()
    await mode.recover()
    projected, with_foreign_zone, plain = (seen.result for seen in ledger.seen["undo charge"])
    assert (repr(plain), with_foreign_zone, projected) == (repr(value), foreign, "pi_1")


@pytest.mark.parametrize(("value", "fix"), [(Row(1), "primary key"), (PaymentIntent(), "record=")])
async def test_a_result_that_cannot_be_stored_is_undone_with_the_live_value(
    mode, returning, ledger, book, value, fix
):
    with pytest.raises(UnstorableValue, match=fix):
        async with mode.block(saga.transaction()):
            with pytest.raises(UnstorableValue):
                await book(returning(value))
    assert ledger.seen["undo charge"][0].result is value


async def test_a_lost_reply_to_the_commit_of_completed_undoes_nothing(mode, new_trip, ledger, monkeypatch):
    store = settings.active().open_store()
    apply = store.apply

    def lose_the_reply(writes, flush):
        refusals = apply(writes, flush)
        if writes[0].position.status == "completed":
            raise StoreUnavailable("The connection broke.")
        return refusals

    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable, match="unknown"):
        patch.setattr(store, "apply", lose_the_reply)
        await mode.run(new_trip(), "t")
    await mode.recover()
    assert (ops.get("t").status, ledger.undos) == (Status.COMPLETED, [])


async def test_recovery_leaves_a_live_rollback_alone(mode, new_trip, ledger):
    reports = []

    def sweep_and_fail():
        reports.append(recover())
        raise Boom

    ledger.before("hotel", SoldOut())
    ledger.before("undo flight", sweep_and_fail, times=2)
    with pytest.raises(SoldOut):
        await mode.run(new_trip({"backoff": Backoff(0)}))
    assert [(report.recovered, report.failed) for report in reports] == [([], [])] * 2
    assert ledger.undos == ["flight"] * 3


@pytest.mark.parametrize("ending", ["shipped", "unpaid", "crash", "not shipped", "shipping unknown"])
async def test_savepoints_pause_pivot_and_confirm_work_together(mode, new_trip, ledger, book, ending):
    trip = new_trip(flight={"confirm": {}}, hotel={"confirm": {}, "undo": TOLERANT}, car={"pivot": True})
    ledger.after("hotel", Boom())
    ledger.before("car", {"not shipped": SoldOut(), "shipping unknown": Boom()}.get(ending))
    async with mode.block(trip.transaction(id="t")) as tx:
        with pytest.raises(Boom):
            async with mode.block(saga.transaction()):
                await book(trip.flight, trip.hotel)
        async with mode.block(saga.transaction()):
            await book(trip.flight, trip.hotel)
        tx.pause(timeout="1h")
    assert ledger.calls == ["flight", "hotel", "undo hotel", "undo flight", "flight", "hotel"]

    with suppress(Crashed, SoldOut, CompletionFailed):
        async with mode.block(saga.resume("t")) as tx:
            if ending == "unpaid":
                tx.abort("unpaid")
            if ending == "crash":
                crash()
            await book(tx.saga.car)
    await mode.recover()
    undone = ["undo hotel", "undo flight"]
    assert (ops.get("t").status, ledger.calls[6:]) == {
        "shipped": (Status.COMPLETED, ["car", "confirm flight", "confirm hotel"]),
        "not shipped": (Status.COMPENSATED, ["car", *undone]),
        "shipping unknown": (Status.COMPLETION_FAILED, ["car"]),
    }.get(ending, (Status.COMPENSATED, undone))


async def test_a_retrying_decorator_above_a_step_makes_a_new_call_after_the_undo(mode, ledger):
    def once_more(function):
        @wraps(function)
        def wrapper(self):
            with suppress(Boom):
                return function(self)
            return function(self)

        return wrapper

    @saga
    class Order:
        @once_more
        @step
        def charge(self):
            return ledger.do("charge")

        @charge.compensate(tolerant=True)
        def refund(self):
            ledger.do("undo charge", tolerant=True)

        @step(pivot=True)
        def ship(self, charge):
            ledger.do("ship", charge)

    ledger.after("charge", Boom())
    await mode.run(Order())
    assert (ledger.calls, ledger.standing) == (
        ["charge", "undo charge", "charge", "ship"],
        ["charge", "ship"],
    )
    assert ledger.seen["ship"][0].result == "charge booking"


async def test_a_decorator_above_a_step_may_call_a_step_of_its_own_in_run(mode, ledger):
    @step
    def audit():
        ledger.do("audit")

    def audited(function):
        return wraps(function)(lambda self: (function(self), audit())[0])

    @saga
    class Order:
        @audited
        @step(pivot=True)
        def ship(self):
            ledger.do("ship")

        @step
        def notify(self):
            ledger.do("notify")

    tx = await mode.run(Order())
    assert (tx.status, ledger.calls) == (Status.COMPLETED, ["ship", "audit", "notify"])
