"""`@step`, and the decorators that pair a compensation or a confirm with it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from inspect import Signature
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

import wrapt

from sagadsl.core.backoff import Backoff, WaitFor, checked_backoff
from sagadsl.core.concurrency.runtime import drive, unwrap
from sagadsl.core.context import Attempt, Place, inside
from sagadsl.core.definitions import FUNCTION_STEPS, Handler, StepDefinition, atomic_mark, layers
from sagadsl.core.errors import DefinitionError, NoTransaction, UsageError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.core.options import UNSET, Unset, checked_attempts, checked_name, require_bool
from sagadsl.core.times import Duration
from sagadsl.dsl import declarations
from sagadsl.dsl.bodies import Pairing, body_of
from sagadsl.dsl.declarations import PAIRING, WRAPS, Errors, defining, is_method
from sagadsl.dsl.types import Compensate, Confirm, MakeStep, Method, Step
from sagadsl.engine.requests import once

P = ParamSpec("P")
R = TypeVar("R")


class Host(ABC):
    """Takes a step's call in place of a block, where another engine keeps the record."""

    @abstractmethod
    def call(self, step: StepDefinition, function: Callable[..., Any], args: Any, kwargs: Any) -> Any: ...


class StepWrapper(wrapt.FunctionWrapper):  # type: ignore[type-arg]
    def __init__(self, declared: StepDefinition) -> None:
        super().__init__(declared.function, partial(_call, declared, is_method(declared.function)))
        self._self_declared = declared
        # functools.wraps copies the function's attributes, so a decorator above @step keeps these two.
        getattr(declared.function, "__dict__", {}).update(compensate=self.compensate, confirm=self.confirm)

    @property
    def compensate(self) -> Any:
        return _pairing(COMPENSATE, self._self_declared)

    @property
    def confirm(self) -> Any:
        return _pairing(CONFIRM, self._self_declared)


def declared_step(value: object) -> StepDefinition | None:
    """The step that `value` is, or wraps."""
    for layer in layers(value):
        wrapper = (
            getattr(layer, "_self_parent", layer) if type(layer) is wrapt.BoundFunctionWrapper else layer
        )
        if type(wrapper) is StepWrapper:
            return wrapper._self_declared
    return None


def _call(
    declared: StepDefinition,
    method: bool,
    function: Callable[..., Any],
    instance: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    """Every call of a step comes here, and is sent on to the transaction that it was made in."""
    step = declared
    if method:
        if instance is None and args:  # A plain decorator above @step passes self as an argument.
            instance, function, args = args[0], partial(function, args[0]), args[1:]
        step = _in_class(declared, instance)
        if step.function is not declared.function:
            return _call_overridden(step, function, instance, args, kwargs)
    elif instance is not None:
        raise DefinitionError(
            f"{step.name} is a module-level step, so it cannot serve as a method. Call it from one."
        )
    place = inside.get()
    if isinstance(place, Place):
        # An async step is checked now too, since blocking code would never await the error.
        place.check(step)
        if not step.is_async:
            run = place.run_step if step.once_per is None else partial(once.run_step, place)
            return unwrap(drive(run(place.settings.blocking, step, instance, function, args, kwargs)))
    elif isinstance(place, Host):
        return place.call(step, function, args, kwargs)
    elif not step.is_async:
        raise _no_transaction(step)
    return _call_async(step, function, instance, args, kwargs)


async def _call_async(
    step: StepDefinition,
    function: Callable[..., Any],
    instance: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    """An async step joins the transaction in which it is awaited."""
    place = inside.get()
    if not isinstance(place, Place):
        raise _no_transaction(step)
    place.check(step)
    run = place.run_step if step.once_per is None else partial(once.run_step, place)
    return unwrap(await run(place.settings.awaiting, step, instance, function, args, kwargs))


def _in_class(declared: StepDefinition, instance: Any) -> StepDefinition:
    """The step as the instance's class has it, with that class's handlers and overrides."""
    try:
        return instance.__saga__.by_declaration[declared]  # type: ignore[no-any-return]
    except (AttributeError, KeyError):
        raise DefinitionError(
            f"{declared.function.__qualname__} is not a step of {type(instance).__name__}. "
            "Decorate the class with @saga, and define the step in its body."
        ) from None


def _call_overridden(
    step: StepDefinition,
    function: Callable[..., Any],
    instance: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Any:
    """A step reached through super() runs as part of its override."""
    attempt = inside.get()
    within = isinstance(attempt, Attempt) and attempt.direction is FORWARD and attempt.call
    if within and within.definition is step and within.instance is instance:
        return function(*args, **kwargs)
    raise NoTransaction(
        f"{step.title} overrides the step that was called, and would be the one compensated. "
        "Call the base class's step only through super() in the override."
    )


def _no_transaction(step: StepDefinition) -> NoTransaction:
    if isinstance(attempt := inside.get(), Attempt):
        return NoTransaction(
            f"{step.title} was called inside {attempt.step}, where no transaction is open. "
            "Call it from the block, or move the shared code to a plain function."
        )
    return NoTransaction(
        f"{step.title} was called with no transaction open, so nothing would undo it. Call it inside "
        "`with saga.transaction():`; for a thread pool, wrap the function in tx.bind()."
    )


def _pairing(direction: Direction, step: StepDefinition | None) -> Callable[..., Any]:
    decorator = f"@{step.name if step else 'step'}.{direction}"

    def pair(
        function: Any = None,
        /,
        *,
        tolerant: bool = False,
        max_attempts: int | Unset | None = UNSET,
        backoff: Backoff | WaitFor | None = None,
        timeout: Duration | None = None,
        **unknown: object,
    ) -> Any:
        if unknown:
            with defining(decorator):
                declarations.refuse_unknown(unknown, declarations.keywords(pair))
        if function is None:
            return partial(
                pair, tolerant=tolerant, max_attempts=max_attempts, backoff=backoff, timeout=timeout
            )
        with defining(decorator):
            signature, is_async, limit = declarations.inspect_function(function, decorator, timeout)
            if require_bool(tolerant, "tolerant") and direction is CONFIRM:
                raise UsageError("a confirm runs only for steps that returned, so it takes no tolerant=.")
            if declared_step(function):
                raise UsageError(
                    f"{function.__name__} is a step, and cannot also be a compensation or confirm."
                )
            policy = declarations.policy(max_attempts, backoff, "max_attempts")
        handler = Handler(
            function, signature, is_async, tolerant, policy, limit, atomic=atomic_mark(function)
        )
        _pair(step or _step_above(function, decorator), direction, handler)
        return function

    return pair


def _step_above(function: Any, decorator: str) -> StepDefinition:
    def line(function: Any) -> int:
        return getattr(getattr([*layers(function)][-1], "__code__", None), "co_firstlineno", 0)

    steps = body_of(function).steps
    # A step further down is left from an earlier run of the body.
    if not steps or line(steps[-1].function) > line(function):
        raise DefinitionError(
            f"{function.__qualname__} is marked {decorator}, but there is no step above it. "
            "Put it right below its step, or name the step: @the_step.compensate."
        )
    return steps[-1]


def _place(function: Any) -> tuple[str, str]:
    return function.__module__, function.__qualname__


def _pair(step: StepDefinition, direction: Direction, handler: Handler) -> None:
    function = handler.function
    if is_method(function) != is_method(step.function):
        raise DefinitionError(
            f"{function.__qualname__} and its step {step.name} must both be methods, or neither. {WRAPS}"
        )
    if _place(function) == _place(step.function) and function.__name__ != "<lambda>":
        raise DefinitionError(
            f"{function.__qualname__} has the name of its step, so a call of the step would reach it "
            f"instead. Give it a name of its own. {WRAPS}"
        )
    body = body_of(function)
    # Methods are paired when their class is made. To attach one now could change a base class's step.
    rivals = [p.handler for p in body.pairings if p.step is step and p.direction is direction]
    rival = next(iter(rivals), None) if is_method(function) else step.handler(direction)
    if rival:
        role = "compensations" if direction is COMPENSATE else "confirms"
        raise DefinitionError(
            f"The step {step.name} has two {role}: {rival.name} and {handler.name}. Keep one."
        )
    if is_method(function):
        body.pairings.append(Pairing(step, direction, handler))
        setattr(function, PAIRING, [*getattr(function, PAIRING, ()), body.pairings[-1]])
    else:
        declarations.refuse_opaque(step.function, function)
        declarations.refuse_opaque(function, step.function)
        step.attach(direction, handler)


class _StepDecorator:
    """Makes a function or method a step: recorded before it runs, and undone if its transaction fails."""

    @property
    def compensate(self) -> Compensate:
        """Pairs a compensation with the step right above."""
        return _pairing(COMPENSATE, None)

    @property
    def confirm(self) -> Confirm:
        """Pairs a confirm with the step right above."""
        return _pairing(CONFIRM, None)

    @overload
    def __call__(self, function: Method[P, R], /) -> Step[Concatenate[Any, P], R]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Step[P, R]: ...
    @overload
    def __call__(
        self,
        *,
        name: str | None = None,
        aliases: str | Iterable[str] = (),
        rejects: Errors | None = None,
        record: Callable[[Any], Any] | None = None,
        max_attempts: int | None = 1,
        retry_on: Errors | None = None,
        backoff: Backoff | WaitFor | None = None,
        timeout: Duration | None = None,
        pivot: bool = False,
        effect: bool = True,
        ignore: str | Iterable[str] = (),
        once_per: str | None = None,
    ) -> MakeStep: ...
    def __call__(self, function: Any = None, **options: Any) -> Any:
        return partial(_declare, **options) if function is None else _declare(function, **options)


def _refuse_ambiguous(function: Any, name: str | None) -> None:
    """Recovery finds a step by its function's name, so that must lead to one compensation only."""
    if inspect.ismethod(function):
        raise UsageError("recovery could not find a bound method's object. Call it from a function.")
    if name is None and function.__name__ == "<lambda>":
        raise UsageError("a lambda has no name for recovery to find it by. Use def, or give name=.")
    if name is None and hasattr(function, "compensate") and "<locals>" not in function.__qualname__:
        raise UsageError("this function has been made a step before. Give each of its steps a name=.")


def _parameters(signature: Signature, names: str | Iterable[str], option: str) -> list[str]:
    is_several = isinstance(names, Iterable) and not isinstance(names, str)
    given: list[Any] = list(names) if is_several else [names]
    for name in given:
        if not isinstance(name, str) or name not in signature.parameters:
            known = ", ".join(signature.parameters) or "none"
            raise UsageError(f"{option} names the step's parameters ({known}), and {name!r} is not one.")
    return given


def _declare(
    function: Any,
    *,
    name: str | None = None,
    aliases: str | Iterable[str] = (),
    rejects: Errors | None = None,
    record: Callable[[Any], Any] | None = None,
    max_attempts: int | None = 1,
    retry_on: Errors | None = None,
    backoff: Backoff | WaitFor | None = None,
    timeout: Duration | None = None,
    pivot: bool = False,
    effect: bool = True,
    ignore: str | Iterable[str] = (),
    once_per: str | None = None,
    **unknown: object,
) -> StepWrapper:
    with defining(f"@step on {getattr(function, '__qualname__', function)}"):
        signature, is_async, limit = declarations.inspect_function(function, "@step", timeout)
        if unknown:
            declarations.refuse_unknown(unknown, declarations.keywords(_declare))
        if declared_step(function) or hasattr(function, PAIRING):
            raise UsageError("it is a step, a compensation or a confirm already.")
        _refuse_ambiguous(function, name)
        if record is not None and not callable(record):
            raise UsageError(f"record takes a function of the result, not {record!r}.")
        declared = StepDefinition(
            name=function.__name__ if name is None else checked_name(name, "name"),
            function=function,
            signature=signature,
            is_async=is_async,
            aliases=declarations.names(aliases),
            rejects=declarations.error_test(rejects, "rejects"),
            record=declarations.plain_function(record, "record"),
            max_attempts=checked_attempts(max_attempts, "max_attempts"),
            retry_on=declarations.error_test(retry_on, "retry_on"),
            backoff=checked_backoff(backoff),
            timeout=limit,
            pivot=require_bool(pivot, "pivot"),
            effect=require_bool(effect, "effect"),
            ignored=frozenset(_parameters(signature, ignore, "ignore")),
            once_per=None if once_per is None else _parameters(signature, [once_per], "once_per")[0],
        )
        if once_per in declared.ignored:
            raise UsageError(f"once_per goes by the stored value of {once_per!r}, so that cannot be ignored.")
        if pivot and not effect:
            raise UsageError("a step with effect=False only reads, so it cannot be a pivot.")
    body = body_of(function)
    if is_method(function):
        body.steps.append(declared)
    else:
        body.steps[:] = [declared]
        declared.reference = FUNCTION_STEPS.add(declared, *_place(function), name, declared.aliases)
    return StepWrapper(declared)


step = _StepDecorator()
