import dataclasses
import subprocess
import sys
import threading
from collections import deque
from decimal import Decimal

import httpx
import pydantic
import pytest
from sqlalchemy import orm

from sagadsl import UnstorableValue
from sagadsl.values import codec
from tests.values.kinds import Box, Model, Point, anatomy, round_trip

MIB = 1024 * 1024


def refusal(value):
    with pytest.raises(UnstorableValue) as caught:
        codec.encode(value, "Checkout.cart")
    assert str(caught.value).startswith("Checkout.cart")
    return str(caught.value)


class Login(pydantic.BaseModel):
    password: pydantic.SecretStr


class Token(pydantic.SecretStr):
    pass


@pytest.mark.parametrize(
    "value",
    [
        pydantic.SecretStr("hunter2"),
        pydantic.SecretBytes(b"hunter2"),
        pydantic.Secret[str]("hunter2"),
        Token("hunter2"),
        [Login(password="hunter2")],
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_secret_is_refused_not_masked(value):
    message = refusal(value)
    assert "holds a secret" in message
    assert "sagadsl.resource(" in message
    assert "hunter2" not in message


class Table(orm.DeclarativeBase):
    pass


class Customer(Table):
    __tablename__ = "customers"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)


class Invoice(orm.MappedAsDataclass, Table):
    __tablename__ = "invoices"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)


@pytest.mark.parametrize("row", [Customer(id=1), Invoice(id=1)], ids=["declarative", "dataclass"])
def test_a_sqlalchemy_row_is_refused_with_the_fix(row):
    message = refusal({"rows": [row]})
    assert f"an ORM row ({__name__}.{type(row).__name__})" in message
    assert "pass its primary key" in message


DJANGO = """
import django, django.conf, sagadsl
django.conf.settings.configure(INSTALLED_APPS=["django.contrib.contenttypes"])
django.setup()
from django.contrib.contenttypes.models import ContentType

@sagadsl.step
def reserve(row):
    print("ran")

try:
    with sagadsl.saga.transaction():
        reserve(ContentType(id=1))
except sagadsl.UnstorableValue as error:
    print(error)
"""


@pytest.mark.slow
def test_a_django_row_is_refused_with_the_fix():
    # In a process of its own, because Django can be set up only once.
    printed = subprocess.check_output([sys.executable, "-c", DJANGO], text=True)
    assert printed.startswith("reserve's argument row holds an ORM row (django.contrib.contenttypes")
    assert "pass its primary key" in printed


def test_a_client_is_refused_by_its_place_and_type():
    with httpx.Client(verify=False) as client:
        message = refusal(Box(Point(client)))
    assert message.startswith("Checkout.cart.content.x holds a value of type httpx.Client")
    for fix in ("resource(", "cached_property", "register_type("):
        assert fix in message


def test_an_iterator_is_refused_and_not_consumed():
    numbers = (n for n in range(3))
    assert "generator" in refusal(Model(content=numbers))
    assert list(numbers) == [0, 1, 2]


class Name(str):
    pass


class Payload(dict):
    pass


@dataclasses.dataclass
class Lines(list):
    currency: str


@pytest.mark.parametrize(
    "value",
    [
        object(),
        print,
        Box,
        threading.Lock(),
        ValueError(),
        range(3),
        deque(),
        Name(),
        Payload(),
        Lines("EUR"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_would_not_come_back_as_itself_is_refused(value):
    assert type(value).__name__ in refusal(value)


def test_a_refusal_never_shows_the_payload():
    assert "hunter2" not in refusal({"hunter2": ["hunter2", Name("hunter2")]})


@pytest.mark.parametrize("wrap", [lambda v: [v], lambda v: {"k": v}, lambda v: {1: v}, Point, Box])
def test_a_value_may_have_100_levels(wrap):
    value = Decimal(1)
    for _ in range(100):
        value = wrap(value)
    assert round_trip(value) == value
    assert "more than 100 levels" in refusal(wrap(value))


def test_a_part_that_fits_in_one_place_may_be_too_deep_in_another():
    part = []
    for _ in range(98):
        part = [part]
    assert round_trip(["x" * 10_000, part, part]) == ["x" * 10_000, part, part]
    assert "more than 100 levels" in refusal(["x" * 10_000, part, [part]])


def test_a_value_that_contains_itself_is_refused():
    box = Box([])
    box.content += [box, box]
    assert "contains itself" in refusal(box)


@pytest.mark.slow
def test_a_value_may_take_4_mib_as_stored():
    assert len(round_trip("x" * (4 * MIB - 2))) == 4 * MIB - 2
    for value in ("x" * (4 * MIB - 1), "é" * MIB, b"x" * 3 * MIB, [0] * 2 * MIB):
        assert "more than 4 MiB" in refusal(value)


def test_shared_parts_come_back_as_copies():
    row = {"price": Decimal("1.50"), "tags": ("a", "b")}
    back = round_trip([row] * 1000)
    assert anatomy(back) == anatomy([row] * 1000)
    assert back[-1] is not back[-2]


def doubled(wrap):
    value = None
    for _ in range(45):
        value = wrap(value, value)
    return value


HUGE = {
    "lists that share": lambda: doubled(lambda a, b: [a, b]),
    "dicts that share": lambda: doubled(lambda a, b: {"a": a, "b": b}),
    "objects that share": lambda: doubled(lambda a, b: Box(Point(a, b))),
    "one text many times": lambda: ["x" * MIB] * 100_000,
    "one buffer many times": lambda: [bytearray(MIB)] * 100_000,
    "one number many times": lambda: [1 << MIB] * 100_000,
    "a long list": lambda: [0] * 5_000_000,
}


@pytest.mark.parametrize("make", HUGE.values(), ids=HUGE)
def test_a_huge_value_is_refused_with_little_work(make):
    value, calls = make(), []
    sys.setprofile(lambda frame, event, argument: event == "call" and calls.append(None))
    try:
        message = refusal(value)
    finally:
        sys.setprofile(None)
    assert "more than 4 MiB" in message
    assert len(calls) < 20_000
