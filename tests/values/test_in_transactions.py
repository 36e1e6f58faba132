"""What steps and compensations get, and what happens to a value that cannot be stored."""

import dataclasses
import threading
from datetime import datetime
from decimal import Decimal
from functools import cached_property

import attrs
import pytest
from dateutil import tz

from sagadsl import (
    CompensationExhausted,
    Rejected,
    Saga,
    UnstorableValue,
    UsageError,
    current,
    ops,
    resource,
    saga,
    step,
)
from tests.values.kinds import Box, anatomy
from tests.values.test_refusals import Invoice


def pair(mode, calls, result=None, **options):
    """A step and its compensation, which note in `calls` what they were given."""

    @step(**options)
    @mode.function
    def do(argument=None):
        calls.append("do")
        return result

    @do.compensate
    @mode.function
    def undo(outcome, argument):
        calls.append((argument, outcome))

    return do


async def test_a_compensation_gets_values_as_recorded(mode):
    calls, cart, receipt = [], Box([Decimal("1.50")]), {"lines": [1]}
    do = pair(mode, calls, receipt)
    async with mode.block(saga.transaction()) as tx:
        assert await mode.result(do(cart)) is receipt
        cart.content.clear()
        receipt["lines"].append(2)
        tx.abort()
    assert calls == ["do", (Box([Decimal("1.50")]), {"lines": [1]})]


def test_neither_the_step_nor_a_failed_attempt_changes_what_the_next_attempt_gets():
    seen = []

    @step
    def drain(queue):
        return [queue.pop()]

    @drain.compensate
    def refill(taken, queue):
        seen.append((queue.pop(), taken.pop()))
        if current().attempt == 1:
            raise ConnectionError

    with saga.transaction() as tx:
        drain(["parcel"])
        tx.abort()
    assert seen == [("parcel", "parcel")] * 2


async def test_an_unstorable_argument_stops_the_step_before_it_runs(mode):
    calls = []
    do = pair(mode, calls, "first")
    with pytest.raises(UnstorableValue, match=r"do's argument argument holds a value of type _thread\.lock"):
        async with mode.block(saga.transaction()) as tx:
            await mode.result(do(1))
            await mode.result(do(threading.Lock()))
    assert calls == ["do", (1, "first")]
    assert (tx.status, tx.in_doubt) == ("compensated", [])


async def test_an_unstorable_attribute_stops_the_step_before_it_runs(mode):
    calls = []

    @saga
    class Checkout(Saga):
        def __init__(self):
            self.payments = object()

        @step
        @mode.function
        def charge(self):
            calls.append("charge")

    with pytest.raises(UnstorableValue, match=r"Checkout\.payments holds a value of type object.*resource\("):
        await mode.run(Checkout())
    assert calls == []


async def test_an_unstorable_result_is_undone_with_the_live_value_even_if_the_error_is_caught(mode):
    calls, live = [], object()
    do = pair(mode, calls, live)
    with pytest.raises(UnstorableValue, match=r"The result of do holds .*record="):
        async with mode.block(saga.transaction(id="t")):
            with pytest.raises(UnstorableValue):
                await mode.result(do())
    assert calls == ["do", (None, live)]
    assert (ops.get("t").status, ops.get("t").in_doubt) == ("compensated", [])


async def test_a_step_that_leaves_unstorable_state_is_undone(mode):
    undone = []

    @saga
    class Checkout(Saga):
        @step
        @mode.function
        def connect(self):
            self.session = object()
            return "session-1"

        @connect.compensate
        @mode.function
        def disconnect(self, name):
            undone.append((name, self.session))

        @step
        def never(self):
            undone.append("the next step ran")

    checkout = Checkout()
    with pytest.raises(UnstorableValue, match=r"Checkout\.session holds"):
        await mode.run(checkout, "t")
    assert undone == [("session-1", checkout.session)]
    assert ops.get("t").status == "compensated"


@pytest.mark.parametrize("model", [lambda cls: cls, dataclasses.dataclass(frozen=True), attrs.define])
def test_a_cached_property_is_not_state(model):
    @saga
    @model
    class Checkout:
        @cached_property
        def payments(self):
            return threading.Lock()

        @step
        def charge(self):
            return self.payments.locked()

    assert Checkout().run().results == {"charge": False}


def test_a_cached_property_may_be_assigned_as_tests_do_with_a_fake():
    @saga
    class Checkout(Saga):
        @cached_property
        def payments(self):
            raise AssertionError("the real client was built")

        @step
        def charge(self):
            return self.payments()

    checkout = Checkout()
    checkout.payments = lambda: "paid"
    assert checkout.run().results == {"charge": "paid"}


async def test_a_resource_reaches_the_compensation_as_itself(mode):
    calls, client = [], resource("airline", threading.Lock())
    do = pair(mode, calls, Box(client))
    async with mode.block(saga.transaction(id="t")) as tx:
        await mode.result(do(client))
        tx.abort()
    assert calls == ["do", (client, Box(client))]
    assert ops.get("t").steps[0].arguments == '{"argument":{"$resource":"airline"}}'


def test_any_name_of_an_attribute_or_keyword_is_kept():
    seen = []

    @saga
    class Import(Saga):
        @step
        def load(self, **fields):
            pass

        @load.compensate
        def unload(self, **fields):
            seen.append(fields)

    job = Import()
    vars(job).update({"$ref": 1})
    with job.transaction(id="t") as tx:
        job.load(**{"$type": "row"})
        tx.pause(60)
    with saga.resume("t") as tx:
        assert vars(tx.saga) == {"$ref": 1}
        tx.abort()
    assert seen == [{"$type": "row"}]


class StripeObject(dict):
    """As in Stripe's SDK: a dict with attribute access that holds its client."""

    def __init__(self, **fields):
        super().__init__(fields)
        vars(self).update(fields, _requestor=object())


async def test_record_serves_an_object_of_an_sdk(mode):
    calls, intent = [], StripeObject(id="pi_1", client_secret="hunter2")
    charge = pair(mode, calls, intent, record=lambda intent: intent.id)
    async with mode.block(saga.transaction(id="t")) as tx:
        assert await mode.result(charge()) is intent
        tx.abort()
    assert calls == ["do", (None, "pi_1")]
    assert ops.get("t").steps[0].result == '"pi_1"'


async def test_a_raw_boto3_response_is_stored(mode):
    calls = []
    response = {
        "Volume": {"Id": "vol-1", "Created": datetime(2025, 5, 1, tzinfo=tz.tzutc())},
        "Expires": datetime(2025, 6, 1, tzinfo=tz.tzlocal()),
        "ResponseMetadata": {"HTTPStatusCode": 200, "HTTPHeaders": {"date": "Thu"}},
    }
    async with mode.block(saga.transaction()) as tx:
        await mode.result(pair(mode, calls, response)())
        tx.abort()
    assert calls == ["do", (None, response)]


async def test_a_returned_orm_row_is_refused_with_the_fix_and_undone(mode):
    calls, row = [], Invoice(id=1)
    with pytest.raises(UnstorableValue, match="pass its primary key"):
        async with mode.block(saga.transaction()):
            await mode.result(pair(mode, calls, row)())
    assert calls[1][1] is row


ODD_TEXT = "a\0b \udc80 \ud83d\ude00 \x1b[2J '; --"


async def test_nul_and_lone_surrogates_are_stored_in_values_and_errors(mode, store):
    calls = []
    with pytest.raises(Rejected):
        async with mode.block(saga.transaction(id="t")):
            await mode.result(pair(mode, calls, {ODD_TEXT: 1})(ODD_TEXT))
            raise Rejected(ODD_TEXT)
    assert anatomy(calls) == anatomy(["do", (ODD_TEXT, {ODD_TEXT: 1})])
    record = ops.get("t")
    assert record.status == "compensated"
    assert record.trigger.endswith(r"a\x00b \udc80 \ud83d\ude00 \x1b[2J '; --")


def test_the_reason_of_an_abort_may_be_any_text(store):
    with saga.transaction(id="t") as tx:
        tx.abort(ODD_TEXT * 1000)
    trigger = ops.get("t").trigger
    assert trigger.isprintable()
    assert len(trigger) < 2100


@pytest.mark.parametrize("id", ["a\0b", "a\udc80", "", "x" * 256, b"bytes"], ids=lambda id: ascii(id)[:12])
def test_an_id_that_no_store_can_hold_is_refused_up_front(id):
    with pytest.raises(UsageError, match="A transaction's id"):
        saga.transaction(id=id)


def test_any_other_id_is_kept_as_it_is(store):
    ids = ["\U0001f600" * 255, "'; DROP TABLE saga_events; --", "1.0", "1", " 1", "%s ?", "a\nb", "A", "a"]
    for id in ids:
        with saga.transaction(id=id):
            pass
    assert [ops.get(id).id for id in ids] == ids


class NeedsKeywords(Exception):
    def __init__(self, *, code):
        super().__init__(f"code {code}")


class BrokenStr(Exception):
    def __str__(self):
        raise RuntimeError

    __repr__ = __str__


@dataclasses.dataclass(frozen=True)
class Frozen(Exception):
    code: int


class Falsy(Exception):
    def __len__(self):
        return 0


@dataclasses.dataclass
class Unhashable(Exception):
    code: int


ODD_ERRORS = {
    "NeedsKeywords": lambda: NeedsKeywords(code=1),
    "BrokenStr": BrokenStr,
    "Frozen": lambda: Frozen(1),
    "Falsy": Falsy,
    "Unhashable": lambda: Unhashable(1),
    "ValueError": lambda: ValueError(ODD_TEXT * 100_000),
    "ExceptionGroup": lambda: ExceptionGroup("both", [BrokenStr(), KeyError(ODD_TEXT)]),
}


@pytest.mark.parametrize("name", ODD_ERRORS)
async def test_an_odd_exception_is_rolled_back_listed_and_shown(mode, name):
    calls, error = [], ODD_ERRORS[name]()

    @step
    @mode.function
    def fail():
        raise error

    with pytest.raises(type(error)) as caught:
        async with mode.block(saga.transaction(id="t")):
            await mode.result(pair(mode, calls, "first")())
            await mode.result(fail())
    assert caught.value is error
    assert calls == ["do", (None, "first")]
    [record] = ops.find()
    assert (record.status, record.in_doubt) == ("compensated", ["fail"])
    for text in (record.trigger, record.steps[1].error):
        assert name in text
        assert text.isprintable()
        assert len(text) < 2100


@pytest.mark.parametrize("name", ODD_ERRORS)
async def test_an_odd_exception_from_a_compensation_counts_as_its_failure(mode, name):
    error = ODD_ERRORS[name]()

    @step
    def do():
        pass

    @do.compensate(max_attempts=1)
    @mode.function
    def undo():
        raise error

    with pytest.raises(CompensationExhausted) as caught:
        async with mode.block(saga.transaction(id="t")) as tx:
            do()
            tx.abort()
    assert caught.value.__cause__ is error
    assert ops.get("t").status == "compensation_failed"
    assert name in ops.get("t").failed_step.error
