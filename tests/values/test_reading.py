"""Stored text is data. Whatever is in it, reading gives a value or `Unloadable`."""

import dataclasses
import importlib.util
import json
import sys
import types
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import attrs
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sagadsl import Unloadable, register_type
from sagadsl.values import codec
from tests.values.kinds import Access, Box, Colour, Model, Page, Point

ran = []


class Tripwire:
    def __new__(cls, *args):
        ran.append("__new__")


class LazyProxy:
    def __getattribute__(self, name):
        ran.append(name)
        return object.__getattribute__(self, name)


def trip(*args):
    ran.append("trip")


@pytest.fixture
def shop(monkeypatch):
    """An imported module, for the test to fill."""
    ran.clear()
    monkeypatch.setitem(sys.modules, "shop", module := types.ModuleType("shop"))
    return module


def stored(tag, name, body):
    return json.dumps({f"${tag}": [name, body]})


@pytest.mark.parametrize("tag", ["object", "enum", "namedtuple", "registered", "pickle"])
def test_a_name_in_the_data_builds_and_calls_nothing_else(shop, tag):
    shop.Tripwire, shop.trip, shop.proxy = Tripwire, trip, LazyProxy()
    shop.__getattr__ = trip
    for name in ("Tripwire", "trip", "proxy", "proxy.inner", "trip.__class__", "Tripwire[int]", "absent"):
        for body in ({}, "text", ["text"]):
            with pytest.raises(Unloadable):
                codec.decode(stored(tag, f"shop:{name}", body))
    assert ran == []


@pytest.mark.parametrize("lazily_imported", [False, True])
def test_reading_imports_nothing(tmp_path, monkeypatch, lazily_imported):
    mark = tmp_path / "imported"
    (tmp_path / "plugin.py").write_text(f"open({str(mark)!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    if lazily_imported:
        spec = importlib.util.find_spec("plugin")
        monkeypatch.setitem(sys.modules, "plugin", module := importlib.util.module_from_spec(spec))
        importlib.util.LazyLoader(spec.loader).exec_module(module)
    with pytest.raises(Unloadable, match=r"Unknown type 'plugin:Order'\. Import the module"):
        codec.decode(stored("object", "plugin:Order", {}))
    assert not mark.exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"card": "hunter2',
        '{"$decimal": "hunter2"}',
        '{"$uuid": "hunter2"}',
        '{"$bytes": "hunter2!"}',
        '{"$hunter2": 1}',
        '{"$set": [["hunter2"]]}',
        '{"$tuple": [], "hunter2": 1}',
        '{"$datetime": ["2025-01-01T00:00:00", 0, "../hunter2"]}',
        '{"$enum": ["tests.values.kinds:Colour", "hunter2"]}',
        '"hunter2\ufffd"',
        pytest.param("[" * 100_000, id="bottomless"),
    ],
)
def test_damage_is_reported_without_the_payload(text):
    with pytest.raises(Unloadable, match="A stored value is damaged") as caught:
        codec.decode(text)
    assert "hunter2" not in str(caught.value)


MOMENT = datetime(2025, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo"))
SAMPLE = codec.encode(
    Box([Point(Decimal(1), {1: b"x"}), Model(content={Colour.RED, Access(3)}), MOMENT, 2**70]), "sample"
)


@given(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.sampled_from(["", "0", "x", '"', "[]", "{}", "$"]))
def test_damage_anywhere_raises_nothing_but_unloadable(start, length, patch):
    try:
        value = codec.decode(SAMPLE[:start] + patch + SAMPLE[start + length :])
    except Unloadable as error:
        assert str(error).isprintable()
    else:
        assert type(value) in (Box, dict)


def dataclass_order():
    @dataclasses.dataclass
    class Order:
        id: int
        lines: list = dataclasses.field(default_factory=list)

    return "object", Order


def attrs_order():
    @attrs.define
    class Order:
        id: int
        lines: list = attrs.Factory(list)

    return "object", Order


def pydantic_order():
    class Order(pydantic.BaseModel):
        id: int
        lines: list = []

    return "object", Order


def tuple_order():
    class Order(NamedTuple):
        id: int
        lines: list = []  # noqa: RUF012

    return "namedtuple", Order


@pytest.mark.parametrize("define", [dataclass_order, attrs_order, pydantic_order, tuple_order])
def test_a_field_added_since_needs_a_default(shop, define):
    tag, shop.Order = define()
    order = codec.decode(stored(tag, "shop:Order", {"id": 7}))
    assert (type(order), order.id, order.lines) == (shop.Order, 7, [])
    with pytest.raises(Unloadable, match=r"has no 'id'\. Give the new field a default"):
        codec.decode(stored(tag, "shop:Order", {"lines": []}))


@pytest.mark.parametrize("define", [dataclass_order, attrs_order, pydantic_order, tuple_order])
def test_a_field_may_be_dropped_but_a_renamed_one_never_takes_its_default(shop, define):
    tag, shop.Order = define()
    assert codec.decode(stored(tag, "shop:Order", {"id": 7, "lines": [1], "dropped": 1})).lines == [1]
    with pytest.raises(
        Unloadable, match="has the field 'items' and no 'lines', so one may have been renamed"
    ):
        codec.decode(stored(tag, "shop:Order", {"id": 7, "items": [1]}))


def test_an_attribute_that_was_no_field_is_not_taken_for_a_renamed_one(shop):
    _, shop.Order = dataclass_order()
    old = dataclasses.make_dataclass("Old", ["id"])(7)
    old.receipt = "r-1"
    text = json.dumps({"$object": ["shop:Order", json.loads(codec.encode(old, "old"))["$object"][1]]})
    assert vars(codec.decode(text)) == {"id": 7, "receipt": "r-1", "lines": []}


def test_a_class_that_became_another_kind_is_reported():
    with pytest.raises(Unloadable, match="its class has changed"):
        codec.decode(stored("namedtuple", "tests.values.kinds:Box", {"content": 1}))


def test_a_generic_model_is_read_by_a_process_that_has_not_used_it_yet():
    text = codec.encode(Page(items=[1]), "page").replace(":Page", ":Page[NeverSpelledOut]")
    assert codec.decode(text) == Page(items=[1])


@pytest.mark.parametrize(
    ("alias", "name"),
    [("old.Cart", "old:Cart"), ("older:Cart.V1", "older:Cart.V1"), ("Cart", f"{__name__}:Cart")],
)
def test_an_alias_finds_a_class_that_was_renamed_or_moved(alias, name):
    @dataclasses.dataclass
    class Basket:
        id: int

    text = stored("object", name, {"id": 1})
    with pytest.raises(Unloadable, match=rf"register_type\(TheClass, aliases=\['{name}'\]\)"):
        codec.decode(text)
    register_type(Basket, aliases=[alias])
    assert codec.decode(text) == Basket(1)


def test_a_class_made_by_a_function_of_another_process_must_be_registered():
    @dataclasses.dataclass
    class Local:
        id: int

    text = codec.encode(Local(1), "value").replace("#", "#another-process-")
    with pytest.raises(Unloadable, match=r"made inside a function, so call register_type\(TheClass\)"):
        codec.decode(text)
    register_type(Local)
    assert codec.decode(text) == Local(1)
