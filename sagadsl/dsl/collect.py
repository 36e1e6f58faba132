"""Collecting a class's steps and their handlers, through its bases and overrides."""

import inspect
from dataclasses import replace
from typing import Any

from sagadsl.core.definitions import Handler, SagaDefinition, StepDefinition, layers
from sagadsl.core.errors import DefinitionError
from sagadsl.core.events import Direction
from sagadsl.dsl.declarations import PAIRING, Body, Pairing, close_body, inspect_function, is_method
from sagadsl.dsl.steps import StepWrapper, declared_step

RESERVED = ("run", "run_async", "transaction")
_BODY = "__saga_body__"


def _is_function(value: object) -> bool:
    """Only these are looked into: a lazy proxy or a mock among the class's attributes must not be touched."""
    kind = type(value)
    return (
        kind is StepWrapper
        or kind in (staticmethod, classmethod)
        or (callable(value) and hasattr(kind, "__get__"))
    )


def _body(cls: type) -> Body:
    """What the class body declared, including steps and handlers that another decorator has hidden."""
    if _BODY in vars(cls):
        return vars(cls)[_BODY]  # type: ignore[no-any-return]
    body = close_body(cls)
    if body.steps or body.pairings:
        setattr(cls, _BODY, body)
    return body


def _own_steps(cls: type) -> dict[str, StepDefinition]:
    hidden = {step.function.__name__: step for step in _body(cls).steps}
    found: dict[str, StepDefinition] = {}
    for attribute, value in vars(cls).items():
        step = (declared_step(value) or hidden.get(attribute)) if _is_function(value) else None
        if step is None or step in found.values():
            continue
        if isinstance(value, staticmethod | classmethod) or not is_method(step.function):
            raise DefinitionError(
                f"{cls.__name__}.{attribute} must be a plain method, with @step in the class body."
            )
        found[attribute] = step
    return found


def _own_pairings(cls: type) -> list[Pairing]:
    marked = [p for value in vars(cls).values() if _is_function(value) for p in getattr(value, PAIRING, ())]
    return marked + [pairing for pairing in _body(cls).pairings if pairing not in marked]


def _as_overridden(cls: type, owner: type, pairing: Pairing, slots: dict[StepDefinition, str]) -> Handler:
    """The handler as an instance has it: under its decorators, or overridden by a method of its name."""
    handler = pairing.handler
    for base in cls.__mro__[: cls.__mro__.index(owner) + 1]:
        if (value := vars(base).get(handler.name)) is not None:
            break
    if value is None or not _is_function(value) or declared_step(value):
        return handler
    if not any(layer is handler.function for layer in layers(value)):
        marks = getattr(value, PAIRING, ())
        if any(
            slots.get(mark.step) != slots[pairing.step] or mark.direction != pairing.direction
            for mark in marks
        ):
            return handler  # the name, such as `_`, has been used again for something else
        if base is not owner:
            signature, is_async, _ = inspect_function(value, "An override", None)
            return replace(handler, attribute=handler.name, signature=signature, is_async=is_async)
    return replace(
        handler, attribute=handler.name, is_async=handler.is_async or inspect.iscoroutinefunction(value)
    )


def _adopt_override(cls: type, attribute: str, value: Any, inherited: StepDefinition) -> StepDefinition:
    """A plain method that overrides a step is that step: it must not run unrecorded."""
    signature, is_async, _ = inspect_function(
        value, f"The override {cls.__name__}.{attribute}", inherited.timeout
    )
    declared = replace(inherited, function=value, signature=signature, is_async=is_async)
    setattr(cls, attribute, StepWrapper(declared))
    return declared


def collect(saga: SagaDefinition) -> None:
    cls = saga.cls
    latest: dict[str, StepDefinition] = {}
    slots: dict[StepDefinition, str] = {}  # every declaration, overridden or not, and its attribute
    pairings: list[tuple[type, Pairing]] = []
    for base in reversed(cls.__mro__[:-1]):
        own = _own_steps(base)
        latest |= own
        slots |= {declared: attribute for attribute, declared in own.items()}
        pairings += [(base, pairing) for pairing in _own_pairings(base)]

    by_attribute: dict[str, StepDefinition] = {}
    for attribute, declared in latest.items():
        owner = next(base for base in cls.__mro__ if attribute in vars(base))
        value = vars(owner)[attribute]
        if value is None:  # a subclass's way to drop a step
            continue
        if attribute not in _own_steps(owner):
            declared = _adopt_override(cls, attribute, value, declared)
            slots[declared] = attribute
        by_attribute[attribute] = _named(saga, replace(declared, saga=saga, attribute=attribute))

    # A subclass's handler replaces its base's. An override without one keeps the base's.
    handlers: dict[tuple[str, Direction], Handler] = {}
    for owner, pairing in pairings:
        if slots.get(pairing.step) in by_attribute:
            handlers[slots[pairing.step], pairing.direction] = _as_overridden(cls, owner, pairing, slots)
        elif pairing.step not in slots and any(
            pairing in getattr(v, PAIRING, ()) for v in vars(owner).values() if _is_function(v)
        ):
            raise DefinitionError(
                f"{pairing.handler.function.__qualname__} is paired with {pairing.step.name}, "
                f"which is not a step of {saga.name}. Is that step defined twice, or in another class?"
            )
    for (attribute, direction), handler in handlers.items():
        by_attribute[attribute].attach(direction, handler)
    saga.by_declaration = {
        d: by_attribute[attribute] for d, attribute in slots.items() if attribute in by_attribute
    }


def _named(saga: SagaDefinition, step: StepDefinition) -> StepDefinition:
    if step.attribute in RESERVED or step.name in RESERVED:
        raise DefinitionError(
            f"{saga.name} has a step named {step.attribute}, which a saga needs for itself. Rename it."
        )
    for other in saga.steps.values():
        if shared := {step.name, *step.aliases} & {other.name, *other.aliases}:
            raise DefinitionError(
                f"In {saga.name}, {other.attribute} and {step.attribute} both go by {shared.pop()!r}, "
                "so recovery could not tell them apart. Rename one."
            )
    saga.steps[step.name] = step
    return step
