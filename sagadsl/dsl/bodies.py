"""Keeping track of what a class body declares while it runs, before there is a class to hold it."""

import threading
from dataclasses import dataclass, field
from typing import Any

from sagadsl.core.definitions import Handler, StepDefinition, scope_of
from sagadsl.core.events import Direction


@dataclass(eq=False)
class Pairing:
    """A handler, marked on its function until the class that holds it is made."""

    step: StepDefinition
    direction: Direction
    handler: Handler


@dataclass
class Body:
    """The steps, handlers and flows declared in one class body, module or function."""

    steps: list[StepDefinition] = field(default_factory=list)
    pairings: list[Pairing] = field(default_factory=list)
    flows: list[str] = field(default_factory=list)  # by name


class _Bodies(threading.local):
    def __init__(self) -> None:
        self.open: dict[tuple[str, str], Body] = {}


_bodies = _Bodies()


def body_of(function: Any) -> Body:
    return _bodies.open.setdefault(scope_of(function), Body())


def close_body(cls: type) -> Body:
    return _bodies.open.pop((cls.__module__, cls.__qualname__), Body())
