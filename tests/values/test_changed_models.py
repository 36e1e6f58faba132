"""A class that gains something with a default, between a pause and the undo."""

import sys
from types import ModuleType

import pytest

from sagadsl import ops, recover, register_type, saga, step

IMPORTS = "import attrs, pydantic\nfrom pydantic import BaseModel, Field, PrivateAttr\n"
MODEL = "class Booking(BaseModel):\n id: int\n"
PRIVATE = MODEL + " _seat: str = '1A'\n"
DATACLASS = "@pydantic.dataclasses.dataclass\nclass Booking:\n id: int\n"
ATTRS = "@attrs.define\nclass Booking:\n id: int\n"
cancelled = []


@step
def book():
    return sys.modules["bookings"].Booking(id=7)


@book.compensate
def cancel(booking):
    cancelled.append(booking)


@pytest.fixture
def undo_after_a_deploy(monkeypatch):
    def undo(old, new):
        cancelled.clear()
        monkeypatch.setitem(sys.modules, "bookings", module := ModuleType("bookings"))
        exec(IMPORTS + old, vars(module))
        with saga.transaction("trip"):
            book()
        exec(new, vars(module))
        register_type(module.Booking)
        ops.undo("trip", reason="the trip is off")
        return recover()

    return undo


@pytest.mark.parametrize(
    ("old", "gained", "name", "default"),
    [
        (MODEL, "tags: list = ['new']", "tags", ["new"]),
        (MODEL, "tags: list = Field(default_factory=list)", "tags", []),
        (MODEL, "_tries: int = PrivateAttr(default=3)", "_tries", 3),
        (PRIVATE, "_cache: dict = PrivateAttr(default_factory=dict)", "_cache", {}),
        (MODEL, "model_config = {'extra': 'allow'}", "model_extra", {}),
        (DATACLASS, "seats: int = Field(default=2, gt=0)", "seats", 2),
        (ATTRS, "code: int = attrs.Factory(lambda self: self.id + 1, takes_self=True)", "code", 8),
    ],
)
def test_what_a_class_has_gained_takes_its_default(undo_after_a_deploy, old, gained, name, default):
    undo_after_a_deploy(old, f"{old} {gained}")
    [booking] = cancelled
    assert (booking.id, getattr(booking, name)) == (7, default)
    assert booking == type(booking)(id=7)


def test_a_renamed_private_attribute_never_takes_its_default(undo_after_a_deploy):
    report = undo_after_a_deploy(PRIVATE, MODEL + " _place: str = ''")
    assert "may have been renamed" in report.skipped["trip"]
    assert cancelled == []
