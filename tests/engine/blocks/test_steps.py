"""Calling steps: where they may run, what `current()` says, and what their handlers are given."""

import asyncio
import functools
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from sagadsl import (
    DefinitionError,
    DuplicateTransaction,
    NoTransaction,
    Status,
    UnstorableValue,
    UsageError,
    configure,
    current,
    ops,
    recover,
    recover_async,
    saga,
    step,
)
from tests.support.trips import PATIENCE, TOLERANT, Boom, Crashed, SoldOut, crash


@step
def credit(books: str, amount: int):
    with open(books, "a") as file:
        print(amount, file=file)
    return amount - 1


@step.compensate
def debit(credited: int, books: str):
    with open(books, "a") as file:
        print(-credited, file=file)


def test_a_module_level_step_is_undone_by_recovery(tmp_path):
    books = tmp_path / "books"
    with pytest.raises(Crashed), saga.transaction(id="t", name="payroll"):
        assert credit(str(books), amount=5) == 4
        crash()
    assert recover().recovered == ["t"]
    assert (books.read_text().split(), ops.get("t").saga) == (["5", "-4"], "payroll")


async def test_any_step_joins_the_open_transaction(mode, new_trip, ledger, book):
    @step
    @mode.function
    def insure():
        ledger.do("insure")

    @insure.compensate
    def cancel():
        ledger.do("undo insure")

    ours, theirs = new_trip(), new_trip()
    async with mode.block(ours.transaction()) as tx:
        await book(ours.flight, insure, theirs.hotel)
        tx.abort("no")
    assert (ledger.undos, ledger.standing) == (["hotel", "insure", "flight"], [])


async def test_a_step_never_runs_outside_a_transaction(mode, new_trip, ledger, book):
    trip = new_trip()
    with pytest.raises(NoTransaction, match=r"Trip\.flight.*with saga\.transaction\(\)"):
        await book(trip.flight)
    async with mode.block(trip.transaction()):
        pass
    with pytest.raises(NoTransaction):
        await book(trip.flight)
    assert ledger.calls == []


@pytest.mark.parametrize("call", ["flight", "undo flight"])
async def test_no_transaction_is_open_inside_a_step_or_compensation(mode, new_trip, ledger, book, call):
    trip = new_trip(flight={"undo": TOLERANT})
    ledger.before(call, trip.car)
    with pytest.raises((NoTransaction, Boom)):
        async with mode.block(trip.transaction(id="t")):
            await book(trip.flight)
            raise Boom
    assert "car" not in ledger.calls
    [error] = [entry.details["error"] for entry in ops.get("t").history if entry.kind == "failed"]
    assert "Trip.car was called inside flight" in error


async def test_a_transaction_opened_inside_a_step_is_its_own(mode, new_trip, ledger):
    inner = ledger.trip(is_async=False)
    ledger.after("car", lambda: inner.run("inner"))
    async with mode.block(saga.transaction()) as tx:
        await mode.result(new_trip().car())
        tx.abort("no")
    assert (ops.get("inner").status, ledger.undos) == (Status.COMPLETED, ["car"])


def test_one_instance_serves_many_threads(ledger):
    trip, together = ledger.trip(is_async=False), threading.Barrier(6, timeout=PATIENCE)

    def travel(n):
        with trip.transaction(id=f"t{n}") as tx:
            trip.flight()
            together.wait()
            trip.hotel()
            if n % 2:
                tx.abort("odd")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(travel, range(6)))
    assert sorted(seen.id for seen in ledger.seen["undo flight"]) == ["t1", "t3", "t5"]
    assert sorted(ledger.standing) == ["flight"] * 3 + ["hotel"] * 3


async def test_one_instance_serves_many_tasks(async_trip, ledger):
    trip, together = async_trip(), asyncio.Barrier(6)

    async def travel(n):
        async with trip.transaction(id=f"t{n}") as tx:
            await trip.flight()
            await together.wait()
            if n % 2:
                tx.abort("odd")

    await asyncio.gather(*map(travel, range(6)))
    assert sorted(seen.id for seen in ledger.seen["undo flight"]) == ["t1", "t3", "t5"]
    assert ledger.standing == ["flight"] * 3


@pytest.mark.parametrize("durable", [True, False])
async def test_keys_differ_by_transaction_call_and_direction_only(mode, new_trip, ledger, book, durable):
    trip = new_trip(flight={"max_attempts": 2, "confirm": {}})
    ledger.before("flight", Boom())
    ledger.before("undo flight", Boom())
    async with mode.block(trip.transaction(id="a", durable=durable)) as tx:
        await book(trip.flight, trip.flight)
        tx.abort("no")
    await mode.run(trip, "b", durable=durable)

    first, retry, second, other = ledger.seen["flight"]
    undo_second, undo_retry, undo_first = ledger.seen["undo flight"]
    [confirm] = ledger.seen["confirm flight"]
    assert (first.key, undo_second.key) == (retry.key, undo_retry.key)
    distinct = [first, second, other, undo_first, undo_second, confirm]
    assert len({str(uuid.UUID(seen.key)) for seen in distinct} & {seen.key for seen in distinct}) == 6
    assert [seen.step_key for seen in distinct] == [first.key, second.key, other.key] * 2
    assert [(s.id, s.step, s.attempt, s.reason) for s in (retry, undo_retry, confirm)] == [
        ("a", "flight", 2, None),
        ("a", "flight", 2, "no"),
        ("b", "flight", 1, None),
    ]


def test_current_is_refused_in_the_block():
    with pytest.raises(NoTransaction, match="only inside a step"), saga.transaction():
        current()


async def test_an_id_that_the_store_holds_is_refused_before_anything_runs(mode, new_trip, ledger):
    trip = new_trip()
    await mode.run(trip, "t")
    with pytest.raises(DuplicateTransaction, match="'t'") as raised:
        async with mode.block(trip.transaction("t")):
            pytest.fail("the block ran")
    assert raised.value.status is Status.COMPLETED
    with pytest.raises(DuplicateTransaction):
        await mode.run(trip, "t")
    assert ledger.calls == ["flight", "hotel", "car"]
    assert (await mode.run(trip)).status is Status.COMPLETED


@pytest.mark.parametrize("id", [7, uuid.UUID(int=7), "é" * 255])
def test_numbers_and_uuids_serve_as_ids(id):
    with saga.transaction(id=id, actor="on-call") as tx:
        pass
    assert (tx.id, ops.get(str(id)).actor) == (str(id), "on-call")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": ""}, "1 to 255"),
        ({"id": "x" * 256}, "1 to 255"),
        ({"id": "a\0"}, "NUL"),
        ({"id": "\ud800"}, "surrogate"),
        ({"timeout": 0}, "timeout must be a time"),
        ({"durable": "false"}, "True or False"),
        ({"independent": "no"}, "True or False"),
        ({"durable": False, "store": "x.db"}, "uses no store"),
        ({"hand_off_after": 5}, "no option 'hand_off_after'"),
    ],
)
def test_a_bad_option_is_refused_before_anything_runs(ledger, options, message):
    with pytest.raises(UsageError, match=message):
        ledger.trip(is_async=False).run(**options)
    assert ledger.calls == []


def test_a_transaction_is_used_once():
    with saga.transaction() as tx:
        pass
    with pytest.raises(UsageError, match="used once"), tx:
        pass


async def test_a_call_with_wrong_arguments_starts_nothing(mode, new_trip, ledger):
    with pytest.raises(TypeError, match=r"Trip\.flight"):
        async with mode.block(saga.transaction()) as tx:
            await mode.result(new_trip().flight(seat="1A"))
    assert (ledger.calls, tx.in_doubt) == ([], [])


@pytest.mark.parametrize(
    ("undo", "expected"),
    [
        (lambda: (), ()),
        (lambda receipt: receipt, "paid"),
        (lambda note, amount: (note, amount), ("", 5)),
        (lambda amount, receipt, /, *, account: (amount, receipt, account), (5, "paid", "a")),
        (lambda receipt, dry_run=False: (receipt, dry_run), ("paid", False)),
        (lambda *tags, **extra: (tags, extra), (("x", "y"), {"urgent": True})),
    ],
)
async def test_a_compensations_parameters_are_filled_by_name(mode, undo, expected):
    got = []

    @step
    @mode.function
    def pay(account, /, amount, *tags, note="", **extra):
        return "paid"

    @pay.compensate
    @functools.wraps(undo)
    def refund(*args, **kwargs):
        got.append(undo(*args, **kwargs))

    async with mode.block(saga.transaction()) as tx:
        await mode.result(pay("a", 5, "x", "y", urgent=True))
        tx.abort("no")
    assert got == [expected]


async def test_a_compensation_gets_values_as_recorded_on_every_attempt(mode):
    got = []

    @step
    @mode.function
    def reserve(items):
        items.append("added by the step")
        return {"held": 2}

    @reserve.compensate
    def release(items, hold):
        got.append((items[:], hold.pop("held")))
        items.clear()
        assert len(got) > 1

    async with mode.block(saga.transaction()) as tx:
        (await mode.result(reserve(["book"])))["held"] = 99
        tx.abort("no")
    assert got == [(["book"], 2)] * 2


@pytest.mark.parametrize("durable", [True, False])
async def test_record_gives_the_block_the_result_and_the_compensation_its_projection(mode, durable):
    intent, got = threading.Thread(name="pi_1"), []

    @step(record=lambda intent: intent.name)
    @mode.function
    def charge():
        return intent

    @charge.compensate
    def refund(intent_id):
        got.append(intent_id)

    async with mode.block(saga.transaction(durable=durable)) as tx:
        assert await mode.result(charge()) is intent
        tx.abort("no")
    assert got == ["pi_1"]


async def test_a_record_function_that_raises_makes_the_outcome_unknown(mode, new_trip, ledger):
    with pytest.raises(UnstorableValue, match="record="):
        await mode.run(new_trip(hotel={"record": lambda booking: booking.id, "undo": TOLERANT}))
    assert (ledger.undos, ledger.standing) == (["hotel", "flight"], [])
    assert ledger.seen["undo hotel"][0].result is None


@pytest.mark.parametrize("where", ["transaction", "saga", "configure"])
async def test_without_durability_values_stay_live_and_no_store_is_touched(mode, sqlite_store, where):
    lock, got = threading.Lock(), []
    off = {
        place: {"durable": False} if place == where else {} for place in ("transaction", "saga", "configure")
    }
    configure(**off["configure"])

    @saga(**off["saga"])
    @dataclass
    class Job:
        client: object

        @step
        @mode.function
        def take(self, what):
            return [what]

        @take.compensate
        def give_back(self, what, taken):
            got.append((self.client, what, *taken))

    job = Job(lock)
    for _ in range(2):
        async with mode.block(job.transaction(id="again", **off["transaction"])) as tx:
            await mode.result(job.take(lock))
            tx.abort("no")
    assert got == [(lock, lock, lock)] * 2
    assert not Path(sqlite_store).exists()
    assert ops.find() == []


async def test_a_transaction_can_ask_for_a_store_against_the_default(mode, new_trip, tmp_path):
    configure(durable=False)
    await mode.run(new_trip(), "here", durable=True)
    await mode.run(new_trip(), "there", store=tmp_path / "other.db")
    assert [record.id for record in ops.find()] == ["here"]
    assert [record.id for record in ops.find(store=tmp_path / "other.db")] == ["there"]


async def test_run_takes_every_step_and_passes_results_on_by_name(mode):
    @saga
    class Order:
        @step(name="hold")
        @mode.function
        def reserve(self):
            return 3

        @step
        def price(self, reserve, each=10):
            return reserve * each

        @step
        @mode.function
        def charge(self, *, price, hold):
            return f"{price} for {hold}"

    tx = await mode.run(Order(), "t")
    assert (tx.id, tx.status) == ("t", Status.COMPLETED)
    assert list(tx.results.items()) == [("hold", 3), ("price", 30), ("charge", "30 for 3")]


async def test_run_starts_nothing_if_it_cannot_fill_a_parameter(mode, ledger):
    @saga
    class Order:
        @step
        def reserve(self):
            ledger.do("reserve")

        @step
        def charge(self, amount): ...

    with pytest.raises(DefinitionError, match=r"'amount' of Order\.charge"):
        await mode.run(Order(), "t")
    assert (ledger.calls, ops.find()) == ([], [])


def test_blocking_run_starts_nothing_if_any_step_is_async(ledger):
    with pytest.raises(UsageError, match="run_async"):
        ledger.trip(is_async=False, car={"is_async": True}).run()
    assert ledger.calls == []


@pytest.mark.parametrize("part", ["step", "compensate", "confirm"])
def test_async_code_in_a_blocking_transaction_is_refused_before_the_step_starts(ledger, part):
    async def awaits(): ...

    def blocks():
        ledger.do("pay")

    pay = step(awaits if part == "step" else blocks)
    if part != "step":
        getattr(pay, part)(awaits)
    with pytest.raises(UsageError, match="async with"), saga.transaction():
        pay()
    assert ledger.calls == []


async def test_a_sync_step_in_an_async_block_runs_inline(ledger):
    trip = ledger.trip(is_async=False)
    async with trip.transaction() as tx:
        assert trip.flight() == "flight booking"
        tx.abort("no")
    assert {ledger.seen[call][0].thread for call in ("flight", "undo flight")} == {threading.current_thread()}


async def test_a_sync_step_is_refused_while_an_async_compensation_is_owed(async_trip, ledger):
    trip = async_trip(hotel={"undo": TOLERANT}, car={"is_async": False})
    ledger.after("hotel", Boom())
    async with trip.transaction():
        with pytest.raises(Boom):
            await trip.hotel()
        with pytest.raises(UsageError, match="Make the step async"):
            trip.car()
        await trip.flight()
        trip.car()
    assert ledger.calls == ["hotel", "undo hotel", "flight", "car"]


@pytest.mark.parametrize("ending", [SoldOut(), crash], ids=["live", "recovered"])
async def test_run_async_and_recover_async_send_sync_functions_to_a_thread(async_trip, ledger, ending):
    ledger.before("car", ending)
    with pytest.raises((SoldOut, Crashed)):
        await async_trip(flight={"is_async": False}).run_async()
    await recover_async()
    on_loop = {call: seen.thread is threading.current_thread() for call, [seen] in ledger.seen.items()}
    assert on_loop == {"flight": False, "hotel": True, "car": True, "undo hotel": True, "undo flight": False}
