"""Classes of every storable kind, and a comparison that is stricter than `==`."""

import dataclasses
import enum
from collections import namedtuple
from datetime import datetime, time
from typing import Any, Generic, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

import attrs
import pydantic

from sagadsl.values import codec

T = TypeVar("T")


class Colour(enum.Enum):
    RED = 1
    CRIMSON = 1  # noqa: PIE796
    GREEN = ("any", object())


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 1


class Currency(enum.StrEnum):
    EUR = "eur"
    USD = "EUR"


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: Any
    y: Any = 0


Pair = namedtuple("pair", "left right")


@dataclasses.dataclass
class Box:
    content: Any

    @dataclasses.dataclass(frozen=True, slots=True)
    class Sealed:
        content: Any


@dataclasses.dataclass
class Crate(Box):
    label: Any = None


@attrs.define
class Slotted:
    _content: Any


@attrs.frozen(cache_hash=True)
class Hashed:
    content: Any


class Model(pydantic.BaseModel, extra="allow"):
    content: Any


class Page(pydantic.BaseModel, Generic[T]):
    items: list[T]


def round_trip(value):
    text = codec.encode(value, "The value")
    assert text.isascii() and "\0" not in text  # so every database can hold it
    return codec.decode(text)


def anatomy(value):
    """Equal only for values of the same types all the way down, with the same zones, signs and order."""
    if isinstance(value, enum.Enum):
        parts = id(value)
    elif isinstance(value, list | tuple):
        parts = [anatomy(item) for item in value]
    elif isinstance(value, set | frozenset):
        parts = sorted(repr(anatomy(item)) for item in value)
    elif isinstance(value, dict):
        parts = [anatomy(item) for item in value.items()]
    elif isinstance(value, pydantic.BaseModel):
        parts = anatomy([dict(value), value.model_fields_set, value.__pydantic_private__])
    elif dataclasses.is_dataclass(value):
        parts = anatomy([getattr(value, field.name) for field in dataclasses.fields(value)])
    elif attrs.has(type(value)):
        parts = anatomy(attrs.astuple(value, recurse=False))
    elif isinstance(value, datetime | time):
        zone = value.tzinfo.key if isinstance(value.tzinfo, ZoneInfo) else value.tzname()
        parts = value.isoformat(), value.fold, type(value.tzinfo), zone
    else:
        parts = hex(value) if type(value) is int else repr(value)
    return type(value), parts
