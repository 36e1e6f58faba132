import dataclasses
import enum
import io
import math
from collections import OrderedDict, namedtuple
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cached_property
from importlib import resources
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, TypedDict
from uuid import UUID
from zoneinfo import ZoneInfo

import attrs
import pydantic
import pytest
from dateutil import tz
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.values.kinds import (
    Access,
    Box,
    Colour,
    Crate,
    Currency,
    Hashed,
    Level,
    Model,
    Page,
    Pair,
    Point,
    Slotted,
    anatomy,
    round_trip,
)

BERLIN = ZoneInfo("Europe/Berlin")

texts = st.lists(
    st.sampled_from(["$", "$str", "\0", "\ud83d", "\ude00", "\ufffd", '"', "\\"])
    | st.integers(0, 0x10FFFF).map(chr),
    max_size=5,
).map("".join)
offsets = st.timedeltas(timedelta(hours=-23), timedelta(hours=23))
zones = (
    st.sampled_from([None, UTC, BERLIN, ZoneInfo("Australia/Lord_Howe")])
    | st.builds(timezone, offsets)
    | st.builds(timezone, offsets, st.just("Ship time"))
)
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    texts,
    st.binary(),
    st.decimals(allow_nan=False),
    st.uuids(),
    st.dates(),
    st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=zones),
    st.times(timezones=zones),
    st.timedeltas(),
    texts.map(Path),
    st.sampled_from([*Colour, *Level, *Currency, *Access, Access(0), Access(3)]),
)
keys = st.recursive(
    scalars,
    lambda inner: st.one_of(
        st.tuples(inner, inner),
        st.frozensets(inner, max_size=3),
        st.builds(Box.Sealed, inner),
        st.builds(Hashed, inner),
    ),
    max_leaves=3,
)
values = st.recursive(
    keys,
    lambda inner: st.one_of(
        st.lists(inner, max_size=4),
        st.lists(inner, max_size=4).map(tuple),
        st.sets(keys, max_size=3),
        st.dictionaries(texts, inner, max_size=3),
        st.dictionaries(keys, inner, max_size=3),
        *(st.builds(cls, inner, inner) for cls in (Point, Pair, Crate)),
        *(st.builds(cls, inner) for cls in (Box, Slotted)),
        st.builds(lambda content, extra: Model(content=content, extra=extra), inner, inner),
    ),
    max_leaves=10,
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.too_slow])
@given(values)
def test_any_value_comes_back_with_its_types(value):
    assert anatomy(round_trip(value)) == anatomy(value)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (1, True),
        (0.0, -0.0),
        (Decimal("1.0"), Decimal("1.00")),
        ({1: 0}, {1.0: 0}),
        ({1}, frozenset({1})),
        (Point(1, 2), (1, 2)),
        (Box(Level.HIGH), Box(1)),
        (datetime(2025, 1, 1, tzinfo=BERLIN), datetime(2025, 1, 1, tzinfo=timezone(timedelta(hours=1)))),
    ],
    ids=repr,
)
def test_the_comparison_tells_apart_what_equality_does_not(one, other):
    assert one == other
    assert anatomy(one) != anatomy(other)


@dataclasses.dataclass
class Twin:
    content: Any


@dataclasses.dataclass
class Annotated:
    base: Box = None
    either: Box | Twin = None
    text: str = ""
    number: float | None = None
    late: list = dataclasses.field(init=False, default_factory=list)

    def __post_init__(self):
        self.late.append("once")


class Declared(TypedDict):
    known: int


class Order(pydantic.BaseModel, extra="forbid"):
    cents: int = pydantic.Field(alias="amountInEuros")
    note: str = pydantic.Field("", serialization_alias="Note")
    hidden: str = pydantic.Field("", exclude=True)
    _attempt: int = pydantic.PrivateAttr(0)

    @pydantic.field_validator("cents")
    @classmethod
    def in_cents(cls, euros):
        return euros * 100

    @pydantic.computed_field
    @property
    def doubled(self) -> int:
        return self.cents * 2


class RushOrder(Order):
    by: date


class Basket(pydantic.BaseModel):
    order: Order


@pydantic.dataclasses.dataclass
class Fee:
    cents: int

    @pydantic.field_validator("cents")
    @classmethod
    def in_cents(cls, euros):
        return euros * 100


@attrs.define
class Converted:
    cents: int = attrs.field(converter=lambda euros: euros * 100)


def private_order():
    order = Order(amountInEuros=1, note="n", hidden="h")
    order._attempt = 3
    return order


EXAMPLES = {
    "JSON's own": {"a": [1, 2.5, None, True, "text"], "": {}},
    "floats that look whole": [1e16, 1e23, 1.0, -0.0, 5e-324],
    "NaN and infinities": Annotated(number=math.nan, text=[math.inf, -math.inf]),
    "integers past every limit": [2**63, -(2**63) - 1, 10**5000],
    "decimals": [Decimal(text) for text in ("1.10", "-0", "1E+400", "NaN", "sNaN", "-Infinity")],
    "NUL and lone surrogates": {"\0": "a\0b", "\udc80": "\ud83d\ude00", "emoji": "\U0001f600"},
    "bytes that are no text": [b"\xff\x00", b"", bytearray(b"\x80")],
    "the repeated hour": [datetime(2025, 10, 26, 2, 30, fold=fold, tzinfo=BERLIN) for fold in (0, 1)],
    "the ends of time": [datetime.min, datetime.max, date.max, time.max, timedelta.min, timedelta.max],
    "a time with a zone": [time(9, tzinfo=BERLIN), time(9, fold=1, tzinfo=UTC)],
    "UUID": UUID(int=7),
    "paths": [Path("a/\udcff"), PurePosixPath("/a"), PureWindowsPath("C:/a")],
    "collections": [(), (1, [2]), set(), {1}, frozenset({(1, 2)}), OrderedDict(b=1, a=2)],
    "keys that would collide as text": {1: "int", "1": "str", None: "none", (1, 2): "tuple"},
    "keys that look like tags": {"$decimal": "1", "other": {"$resource": "airline"}},
    "enums": [Colour.CRIMSON, Colour.GREEN, Level.LOW, Currency.USD, Access.READ | Access.WRITE, Access(0)],
    "named tuples": [Point(Decimal(1)), Pair(1, 2)],
    "a subclass under its base": Annotated(base=Crate(1, "label")),
    "a union of classes of one shape": [Annotated(either=Box(1)), Annotated(either=Twin(1))],
    "a value against its annotation": Annotated(text=None, number="7"),
    "a field that __init__ does not take": Annotated(),
    "undeclared keys of a TypedDict": Declared(known=1, surprise=2),
    "a nested, frozen, slotted dataclass": Box.Sealed((1,)),
    "attrs": [Slotted(Decimal(1)), {Hashed(1)}, Converted(1)],
    "aliased, excluded, private, validated and computed fields": private_order(),
    "a model's subclass under its base": Basket(order=RushOrder(amountInEuros=1, by="2025-01-01")),
    "a model's extra fields": Model(content=(1,), surprise=Decimal(2)),
    "generic and root models": [Page[int](items=[1]), pydantic.RootModel[set[int]]({1})],
    "a pydantic dataclass": Fee(1),
}


@pytest.mark.parametrize("value", EXAMPLES.values(), ids=EXAMPLES)
def test_this_comes_back_as_it_was(value):
    assert anatomy(round_trip(value)) == anatomy(value)


def test_a_model_that_came_back_still_works():
    order = round_trip(private_order())
    assert order == private_order()
    assert order.model_dump(by_alias=True) == {"amountInEuros": 100, "Note": "n", "doubled": 200}
    assert order.model_copy(update={"note": "m"})._attempt == 3


def zone_from_a_file():
    pytest.importorskip("tzdata")
    data = resources.files("tzdata").joinpath("zoneinfo/Europe/Berlin").read_bytes()
    return ZoneInfo.from_file(io.BytesIO(data), key="The office")


@pytest.mark.parametrize("zone", [tz.tzutc, lambda: tz.gettz("Europe/Berlin"), zone_from_a_file])
@pytest.mark.parametrize("fold", [0, 1])
def test_a_foreign_zone_comes_back_as_its_offset(zone, fold):
    moment = datetime(2025, 10, 26, 2, 30, fold=fold, tzinfo=zone())
    back = round_trip(moment)
    assert (back.isoformat(), type(back.tzinfo)) == (moment.isoformat(), timezone)


def test_an_enum_that_invents_members_keeps_their_values():
    class Carrier(enum.Enum):
        OTHER = "other"

        @classmethod
        def _missing_(cls, value):
            member = object.__new__(cls)
            member._name_, member._value_ = "OTHER", value
            return member

    assert round_trip(Carrier("pigeon")).value == "pigeon"


def test_classes_that_a_function_makes_under_one_name_are_kept_apart():
    rows = [namedtuple("Row", "id amount")(1, 2), namedtuple("Row", "amount id")(3, 4)]
    assert anatomy(round_trip(rows)) == anatomy(rows)


@pytest.mark.parametrize("model", [dataclasses.dataclass, attrs.define, attrs.define(slots=False)])
def test_a_cached_property_of_a_value_is_built_again(model):
    @model
    class Account:
        number: int

        @cached_property
        def client(self):
            return object()

    account = Account(1)
    client = account.client
    back = round_trip(account)
    assert back == account
    assert back.client is not client
