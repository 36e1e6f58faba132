"""Stored values as plain data."""

import json
from collections import OrderedDict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import PurePosixPath
from uuid import UUID
from zoneinfo import ZoneInfo

import pydantic
import pytest

from sagadsl import flow, ops, resource, saga
from sagadsl.values import codec
from sagadsl.values.plain import plain
from tests.engine.flows.kit import Job, deploy, fresh_world, work  # noqa: F401
from tests.ops.shop import Order
from tests.values.kinds import Access, Colour, Point


@dataclass
class Line:
    price: Decimal


class Buyer(pydantic.BaseModel, extra="allow"):
    name: str


CASES = [
    (Decimal("12.50"), "12.50"),
    (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
    (date(2026, 5, 17), "2026-05-17"),
    (datetime(2026, 5, 17, 9, 30, tzinfo=ZoneInfo("Europe/Rome")), "2026-05-17T09:30:00+02:00"),
    (time(9, 30, tzinfo=UTC), "09:30:00+00:00"),
    (timedelta(minutes=1.5), 90),
    (b"\xff", "/w=="),
    ("\ud800", "\ud800"),
    (2**70, 2**70),
    (16**4000, hex(16**4000)),
    (float("inf"), "inf"),
    (PurePosixPath("/a"), "/a"),
    ((1, {2}), [1, [2]]),
    ({1: "a", (2, 3): "b"}, {"1": "a", "[2,3]": "b"}),
    ({1: "a", "1": "b"}, [[1, "a"], ["1", "b"]]),
    (OrderedDict({"$decimal": "mine"}), {"$decimal": "mine"}),
    (Colour.RED, "RED"),
    (Access.READ | Access.WRITE, 3),
    (Point(1, [Line(Decimal(2))]), {"x": 1, "y": [{"price": "2"}]}),
    (Buyer(name="A", vip=True), {"name": "A", "vip": True}),
]


@pytest.mark.parametrize(("value", "expected"), CASES, ids=range(len(CASES)))
def test_every_kind_of_value_becomes_plain_json_without_its_class(value, expected):
    text = codec.encode(value, "It").replace("tests.", "gone.")
    assert json.loads(json.dumps(plain(text), allow_nan=False)) == plain(text) == expected


@pytest.mark.parametrize("text", ["{", '{"$datetime":7}', '{"$a":1,"$b":2}', '{"$object":[]}', "[" * 10**5])
def test_a_damaged_value_is_given_as_its_text(text):
    assert plain(text) == text


def test_a_record_and_its_steps_have_their_values(store):
    order, other = Order(resource("a card", "4242")), Order("card-2")
    with order.transaction("a"):
        order.charge(Decimal("19.99"))
        other.reserve()
    record = ops.get("a")
    assert [step.values for step in record.steps] == [
        {"arguments": {"cents": "19.99"}, "result": "receipt-77"},
        {"arguments": {}, "result": None},
    ]
    assert record.values == {
        "attributes": {"card": "<resource a card>"},
        "others": [{"saga": record.saga, "attributes": {"card": "card-2"}}],
        "result": None,
        "messages": [],
    }


def test_a_flow_has_its_messages_and_its_result():
    deploy(lambda job: (flow.receive("paid", timeout=None), date(2026, 5, 17)))
    Job().submit("job")
    saga.send("job", "paid", Line(Decimal(5)))
    values = work().values
    assert values["messages"] == [{"number": 1, "name": "paid", "value": {"price": "5"}}]
    assert values["result"] == [{"price": "5"}, "2026-05-17"]
