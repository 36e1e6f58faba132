from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import attrs
import pydantic
import pytest

from sagadsl.values.copying import Copier


class Pair(NamedTuple):
    first: object


@dataclass(frozen=True, slots=True)
class Frozen:
    first: object


@attrs.frozen
class FrozenByAttrs:
    first: object


class FrozenModel(pydantic.BaseModel, frozen=True):
    first: object


class Model(pydantic.BaseModel):
    first: object


@dataclass(eq=False)
class Item:
    first: object

    @cached_property
    def client(self):
        return object()

    def __getattr__(self, name):
        return getattr(self.first, name)


@pytest.mark.parametrize("cls", [Pair, Frozen, FrozenByAttrs, FrozenModel])
def test_what_cannot_change_is_not_copied(cls):
    constant = cls(first=("free", frozenset({1})))
    assert Copier().copy(constant) is constant


@pytest.mark.parametrize("cls", [Pair, Frozen, FrozenByAttrs, FrozenModel, Model, Item])
def test_a_copy_shares_nothing_that_can(cls):
    original = cls(first={"lines": [{1}, bytearray(b"a")]})
    copy = Copier().copy(original)
    assert (type(copy), copy.first) == (cls, original.first)
    for part in copy.first["lines"]:
        part.clear()
    assert original.first == {"lines": [{1}, b"a"]}


def test_an_object_has_one_copy_wherever_it_is_and_keeps_what_it_has_cached():
    item = Item([])
    client = item.client
    [copy], counts = Copier().copy(([item], {item: 3}))
    assert (copy is item, counts[copy], copy.client) == (False, 3, client)
