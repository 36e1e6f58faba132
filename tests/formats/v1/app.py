"""The application whose transactions are in version 1's stores. They name this module and its classes."""

import enum
import os
import signal
from collections import OrderedDict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import attrs
import pydantic

from sagadsl import Backoff, Rejected, Saga, current, register_type, resource, saga, step

AT_ONCE = Backoff(base=0, cap=0, jitter=False)
FOR_EVER = timedelta(days=500 * 365)

faults = {}  # by service: down, refuses or kills
requests = []  # id, service, attempt, idempotency key, what it was given


def call(service, *given):
    requests.append((current().id, service, current().attempt, current().key, given))
    if faults.get(service) == "kills":
        os.kill(os.getpid(), signal.SIGKILL)
    if service in faults:
        raise (Rejected if faults[service] == "refuses" else ConnectionError)(f"{service} says no")


class Colour(enum.Enum):
    RED = 1


class Rights(enum.Flag):
    READ = 1
    WRITE = 2


class Seat(NamedTuple):
    row: int
    letter: str


@dataclass(frozen=True)
class Address:
    street: str


@attrs.define
class Parcel:
    grams: int


class Invoice(pydantic.BaseModel):
    total: Decimal


class Bank: ...


register_type(Fraction, dump=Fraction.as_integer_ratio, load=lambda pair: Fraction(*pair))

VALUES = {
    "json": [None, True, -7, 0.1, "Zoë \0 \N{GRINNING FACE}", {"a": []}],
    "int": -(2**70),
    "float": [float("nan"), float("-inf")],
    "str": "\ud800",
    "bytes": b"\0\xff",
    "bytearray": bytearray(b"ab"),
    "decimal": Decimal("19.90"),
    "uuid": UUID(int=42),
    "date": date(2020, 2, 29),
    "datetime": [
        datetime(2020, 1, 2, 3, 4, 5, 6),
        datetime(2020, 1, 2, tzinfo=UTC),
        datetime(2020, 1, 2, tzinfo=timezone(timedelta(hours=-5), "EST")),
        datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin")),
    ],
    "time": time(23, 59, 1),
    "timedelta": timedelta(days=-1, microseconds=5),
    "path": Path("labels/1.pdf"),
    "posixpath": PurePosixPath("labels/2.pdf"),
    "windowspath": PureWindowsPath("labels/3.pdf"),
    "tuple": (1, (2,)),
    "set": {3},
    "frozenset": frozenset({4}),
    "dict": {(1, 2): "pair", "$set": "no tag"},
    "ordereddict": OrderedDict(b=1, a=2),
    "enum": [Colour.RED, Rights.READ | Rights.WRITE],
    "namedtuple": Seat(12, "C"),
    "object": [Address("1 High Street"), Parcel(250), Invoice(total=Decimal("5.00"))],
    "registered": Fraction(1, 3),
    "resource": resource("formats-bank", Bank()),
}


@saga(max_compensation_attempts=2, backoff=AT_ONCE)
@dataclass
class Order(Saga):
    customer: object = "c-1"

    @step
    def reserve(self):
        call("reserve")
        return "stock-1"

    @step.compensate
    def release(self, stock):
        call("release", self.customer, stock)

    @step
    def charge(self, cents=1999):
        call("charge")
        return "receipt-1"

    @step.compensate
    def refund(self, cents, receipt):
        call("refund", cents, receipt)

    @step
    def ship(self, charge):
        call("ship", charge)

    @step.compensate(tolerant=True)
    def recall(self, result):
        call("recall", result)


@saga(max_compensation_attempts=None, backoff=Backoff(base=3600, cap=3600, jitter=False), hand_off_after=2)
class PatientOrder(Order): ...


@saga(resume_within=FOR_EVER)
class ResumableOrder(Order): ...


@saga(max_compensation_attempts=2, backoff=AT_ONCE)
class Ticket(Saga):
    @step
    def hold(self):
        call("hold")
        return "seat-1"

    @hold.compensate
    def free(self, seat):
        call("free", seat)

    @hold.confirm
    def take(self, seat):
        call("take", seat)

    @step(pivot=True)
    def issue(self):
        call("issue")
        return "ticket-1"

    @step
    def mail(self, issue):
        call("mail", issue)


@step
def keep(values):
    call("keep")
    return values


@keep.compensate
def drop(values, result):
    call("drop", values, result)
