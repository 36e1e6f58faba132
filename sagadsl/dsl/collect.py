"""Collecting a class's steps and their handlers, through its bases and overrides."""

import inspect
from dataclasses import replace
from typing import Any

from sagadsl.core.definitions import (
    FlowDefinition,
    Handler,
    SagaDefinition,
    StepDefinition,
    atomic_mark,
    layers,
)
from sagadsl.core.errors import DefinitionError
from sagadsl.core.events import Direction
from sagadsl.dsl.bodies import Body, Pairing, close_body
from sagadsl.dsl.declarations import (
    FLOW,
    PAIRING,
    WRAPS,
    annotations_of,
    inspect_function,
    is_method,
    passes_through,
)
from sagadsl.dsl.giving_way import defines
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
    if body.steps or body.pairings or body.flows:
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
                f"{cls.__name__}.{attribute} must be a plain method, with @step in the class body. {WRAPS}"
            )
        if not declared_step(value) and _written_in(cls, value):
            raise DefinitionError(
                f"{cls.__name__} defines {attribute} twice, so the step of that name is lost. Rename one."
            )
        found[attribute] = step
    return found


def _written_in(cls: type, value: object) -> bool:
    """Whether this is a method from the class body, rather than the wrapper of an opaque decorator."""
    code = getattr([*layers(value)][-1], "__code__", None)
    return code is not None and code.co_qualname.split(".")[-2:-1] == [cls.__name__]


def _own_pairings(cls: type) -> list[Pairing]:
    marked = [p for value in vars(cls).values() if _is_function(value) for p in getattr(value, PAIRING, ())]
    return marked + [pairing for pairing in _body(cls).pairings if pairing not in marked]


def _step_signature(cls: type, attribute: str, otherwise: StepDefinition) -> inspect.Signature:
    """A step's parameters, as `cls` sees them. An override that passes all on has its base's."""
    for base in cls.__mro__:
        if _is_function(value := vars(base).get(attribute)):
            step = _own_steps(base).get(attribute)
            signature = step.signature if step else inspect_function(value, "An override", None)[0]
            if not passes_through(signature):
                return signature
    return otherwise.signature


def _as_overridden(
    cls: type, owner: type, pairing: Pairing, slots: dict[StepDefinition, str]
) -> tuple[Handler | None, type]:
    """The handler as an instance has it, decorated or overridden, and the class that gave its parameters."""
    handler = pairing.handler
    base = next((b for b in cls.__mro__[: cls.__mro__.index(owner) + 1] if defines(b, handler.name)), None)
    if base is None:
        return handler, owner
    value = vars(base)[handler.name]
    if value is None and base is not owner:  # A subclass has dropped it, as it can a step.
        return None, owner
    if not _is_function(value) or handler.name in _own_steps(base):
        return handler, owner
    if not any(layer is handler.function for layer in layers(value)):
        namesakes = [p for p in _own_pairings(base) if p.handler.name == handler.name]
        if any(
            (slots.get(p.step), p.direction) != (slots[pairing.step], pairing.direction) for p in namesakes
        ) or (base is owner and _written_in(owner, value)):
            return handler, owner  # Its name, such as `_`, has been used again for something else.
        if base is not owner:
            signature, is_async, _ = inspect_function(value, "An override", None)
            handler = replace(handler, attribute=handler.name, is_async=is_async, atomic=atomic_mark(value))
            if passes_through(signature):
                return handler, owner
            return replace(handler, signature=signature), base
    is_async = handler.is_async or inspect.iscoroutinefunction(value)
    return replace(handler, attribute=handler.name, is_async=is_async), owner


def _check_fit(step: StepDefinition, handler: Handler, written_for: inspect.Signature) -> None:
    """Handlers are filled by name, so a renamed parameter would get the result instead of its argument."""
    changed = written_for.parameters.keys() ^ step.signature.parameters.keys()
    if names := sorted(changed & handler.signature.parameters.keys()):
        raise DefinitionError(
            f"{step.title} overrides a step with other parameters, so the inherited {handler.name} would get "
            f"the wrong value for {', '.join(names)}. Keep the base's parameter names, or override "
            f"{handler.name} too."
        )


def _adopt_override(cls: type, attribute: str, value: Any, inherited: StepDefinition) -> StepDefinition:
    """A plain method that overrides a step is that step: it must not run unrecorded."""
    what = f"The override {cls.__name__}.{attribute}"
    if not _is_function(value) or not is_method(value):
        raise DefinitionError(f"{what} replaces a step, so it must be a method, or None to drop it. {WRAPS}")
    signature, is_async, _ = inspect_function(value, what, inherited.timeout)
    declared = replace(inherited, function=value, signature=signature, is_async=is_async)
    setattr(cls, attribute, StepWrapper(declared))
    return declared


def collect(saga: SagaDefinition) -> None:
    """Fill in a saga's steps, their handlers and its flow, from its class and all the bases."""
    cls = saga.cls
    latest: dict[str, StepDefinition] = {}
    slots: dict[StepDefinition, str] = {}  # every declaration, overridden or not, and its attribute
    pairings: list[tuple[type, Pairing]] = []
    for base in reversed(cls.__mro__[:-1]):
        own = _own_steps(base)
        latest |= own
        slots |= {declared: attribute for attribute, declared in own.items()}
        pairings += [(base, pairing) for pairing in _own_pairings(base)]
        if fields := [name for name in RESERVED if name in annotations_of(base)]:
            raise DefinitionError(
                f"{saga.name} has a field named {fields[0]}, which would hide {fields[0]}(). Rename it."
            )

    by_attribute: dict[str, StepDefinition] = {}
    for attribute, declared in latest.items():
        owner = next(base for base in cls.__mro__ if defines(base, attribute))
        value = vars(owner)[attribute]
        if value is None:  # This is how a subclass drops a step.
            continue
        if attribute not in _own_steps(owner):
            declared = _adopt_override(cls, attribute, value, declared)
            slots[declared] = attribute
        saga.has_decorated_steps |= type(inspect.getattr_static(cls, attribute)) is not StepWrapper
        signature = _step_signature(cls, attribute, declared)
        step = replace(declared, saga=saga, attribute=attribute, signature=signature)
        by_attribute[attribute] = _named(saga, step)
    saga.by_declaration = {
        d: by_attribute[attribute] for d, attribute in slots.items() if attribute in by_attribute
    }
    _attach_handlers(saga, pairings, slots)
    saga.flow = _flow_of(saga)


def _is_marked_flow(value: object) -> bool:
    return _is_function(value) and getattr(value, FLOW, False) is True


def _own_flows(cls: type) -> set[str]:
    """A flow must not get lost unnoticed, since run() would then take every step in order."""
    for name in _body(cls).flows:
        if name in vars(cls) and not _is_marked_flow(value := vars(cls)[name]):
            if inspect.isfunction(value) and _written_in(cls, value):
                raise DefinitionError(
                    f"{cls.__name__} defines {name} twice, so the flow of that name is lost. Rename one."
                )
            raise DefinitionError(f"The flow {cls.__name__}.{name} must be a plain method. {WRAPS}")
    return {name for name, value in vars(cls).items() if _is_marked_flow(value)}


def check_flow(method: Any, title: str) -> bool:
    """Refuse a method that cannot be a flow, and return whether it is async."""
    if not _is_function(method) or isinstance(method, staticmethod | classmethod):
        raise DefinitionError(f"The flow {title} must be a plain method. {WRAPS}")
    if declared_step(method) or hasattr(method, PAIRING):
        raise DefinitionError(f"{title} is a step, a compensation or a confirm, and cannot also be a flow.")
    signature, is_async, _ = inspect_function(method, "@flow", None)
    if signature.parameters and not passes_through(signature):
        raise DefinitionError(
            f"The flow {title} takes no parameter but self. Its input is the instance's attributes."
        )
    return is_async


def _flow_of(saga: SagaDefinition) -> FlowDefinition | None:
    """Like a step, a flow may be overridden by a plain method, and dropped by setting its name to None."""
    bases = saga.cls.__mro__[:-1]
    marked = {name for base in bases for name in _own_flows(base)}
    latest = {name: vars(base)[name] for base in reversed(bases) for name in marked if name in vars(base)}
    flows = sorted(name for name, value in latest.items() if value is not None)
    if not flows:
        return None
    name = flows[0]
    if len(flows) > 1:
        raise DefinitionError(
            f"{saga.name} has two flows, {name} and {flows[1]}. Keep one, and call the other from it."
        )
    if name in (*RESERVED, "submit", "submit_async"):
        raise DefinitionError(f"The flow {saga.name}.{name} would hide {name}(). Name it main.")
    return FlowDefinition(name, check_flow(latest[name], f"{saga.name}.{name}"))


def _attach_handlers(
    saga: SagaDefinition, pairings: list[tuple[type, Pairing]], slots: dict[StepDefinition, str]
) -> None:
    """A subclass's handler replaces its base's. An override without one keeps the base's."""
    latest: dict[tuple[StepDefinition, Direction], tuple[type, Pairing]] = {}
    for owner, pairing in pairings:
        if pairing.step in saga.by_declaration:
            latest[saga.by_declaration[pairing.step], pairing.direction] = owner, pairing
        elif pairing.step not in slots and any(
            pairing in getattr(v, PAIRING, ()) for v in vars(owner).values() if _is_function(v)
        ):
            raise DefinitionError(
                f"{pairing.handler.function.__qualname__} is paired with {pairing.step.name}, "
                f"which is not a step of {saga.name}. Is that step defined twice, or in another class?"
            )
    for (step, direction), (owner, pairing) in latest.items():
        handler, author = _as_overridden(saga.cls, owner, pairing, slots)
        if handler is not None:
            _check_fit(step, handler, _step_signature(author, step.attribute, pairing.step))
            step.attach(direction, handler)


def _named(saga: SagaDefinition, step: StepDefinition) -> StepDefinition:
    """Add a step to its saga, unless one of its names is taken."""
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
