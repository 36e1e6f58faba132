"""Reading a decorated function and its options."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from types import CellType, UnionType
from typing import Any, TypeVar

from sagadsl.core.backoff import Backoff, WaitFor, checked_backoff
from sagadsl.core.definitions import NO_POLICY, ErrorTest, Policy, layers, scope_of
from sagadsl.core.errors import DefinitionError, UsageError
from sagadsl.core.options import UNSET, Unset, checked_attempts, checked_name
from sagadsl.core.times import Duration, optional_seconds

F = TypeVar("F")
Errors = type[BaseException] | UnionType | Iterable[type[BaseException]] | Callable[[Any], object]
PAIRING = "__saga_pairing__"
FLOW = "__saga_flow__"
WRAPS = "If it has a decorator of your own, that needs functools.wraps."

# From Python 3.14 an annotation is evaluated when it is read, and may name a class that is defined further
# down, or imported only for type checkers. These two leave such a name unresolved.
if sys.version_info >= (3, 14):
    from annotationlib import Format

    signature_of = partial(inspect.signature, annotation_format=Format.FORWARDREF)
    annotations_of = partial(inspect.get_annotations, format=Format.FORWARDREF)
else:
    signature_of = inspect.signature
    annotations_of = inspect.get_annotations


def is_method(function: Any) -> bool:
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    return bool(scope) and not scope.endswith("<locals>") and not inspect.ismethod(function)


@contextmanager
def defining(what: str) -> Iterator[None]:
    """A bad option in a decorator is a mistake in the definition."""
    try:
        yield
    except DefinitionError:
        raise
    except UsageError as error:
        raise DefinitionError(f"{what}: {error}") from None


def is_async_function(function: Any) -> bool:
    """A layer may be an object with an async `__call__`, as asgiref's sync_to_async makes."""
    return any(
        inspect.iscoroutinefunction(layer) or inspect.iscoroutinefunction(type(layer).__call__)
        for layer in layers(function)
    )


def passes_through(signature: inspect.Signature) -> bool:
    """Whether it is `*args, **kwargs`, which says nothing of the real parameters."""
    kinds = {parameter.kind for parameter in signature.parameters.values()}
    return kinds - {inspect.Parameter.VAR_KEYWORD} == {inspect.Parameter.VAR_POSITIONAL}


def refuse_opaque(one: Any, other: Any) -> None:
    """Refuse a step or handler that a decorator from elsewhere has stripped of its parameters' names."""
    if scope_of(one) != scope_of(other) and passes_through(signature_of(one)):
        free = [cell.cell_contents for cell in getattr(one, "__closure__", None) or () if cell != CellType()]
        if hidden := [f for f in free if inspect.isfunction(f) and scope_of(f) == scope_of(other)]:
            raise DefinitionError(
                f"{one.__qualname__} hides the parameters of {hidden[0].__name__}, so they cannot be filled "
                "by name. Use functools.wraps in that decorator."
            )


def plain_function(function: F, option: str) -> F:
    """An async one would never be awaited, and its coroutine would pass for true or for the result."""
    if is_async_function(function):
        raise UsageError(f"{option} takes a plain function, not an async one.")
    return function


def inspect_function(
    function: Any, decorator: str, timeout: Duration | None
) -> tuple[inspect.Signature, bool, float | None]:
    """Return the signature without self, whether the function is async, and its timeout."""
    if any(isinstance(layer, staticmethod | classmethod) for layer in layers(function)):
        raise DefinitionError(
            f"{decorator} takes no static or class method. Make it a method or a module-level function."
        )
    if not callable(function) or not hasattr(function, "__qualname__") or isinstance(function, type):
        raise DefinitionError(f"{decorator} decorates a function, not {function!r}. Options go by keyword.")
    name = function.__qualname__
    # Below a decorator such as contextmanager, too, the call would return before the work is done.
    if any(inspect.isgeneratorfunction(f) or inspect.isasyncgenfunction(f) for f in layers(function)):
        raise DefinitionError(
            f"{name} is a generator, so calling it would do nothing yet. Return a list instead."
        )
    is_async = is_async_function(function)
    if timeout is not None and not is_async:
        raise DefinitionError(
            f"{name} is sync, and a thread cannot be stopped, so it takes no timeout=. "
            "Set a timeout on the client that it calls, or make it async."
        )
    signature = signature_of(function)
    parameters = list(signature.parameters.values())
    if is_method(function):
        if not parameters:
            raise DefinitionError(f"{name} is in a class, so its first parameter must be self.")
        if parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL:
            signature = signature.replace(parameters=parameters[1:])
    return signature, is_async, optional_seconds(timeout, "timeout")


def error_test(errors: Errors | None, option: str) -> ErrorTest | None:
    if errors is None:
        return None
    if callable(errors) and not isinstance(errors, type) and not hasattr(errors, "__args__"):
        return plain_function(errors, option)
    given = getattr(errors, "__args__", errors)  # A | B
    classes = tuple(given) if isinstance(given, list | tuple | set | frozenset) else (given,)
    if not all(isinstance(cls, type) and issubclass(cls, BaseException) for cls in classes):
        raise UsageError(f"{option} takes exception classes or a function of the exception, not {errors!r}.")
    return lambda error: isinstance(error, classes)


def refuse_unknown(options: Iterable[str], known: Iterable[str]) -> None:
    if unknown := sorted(set(options) - set(known)):
        raise UsageError(f"There is no option {unknown[0]!r} here. Choose from: {', '.join(known)}.")


def keywords(function: Callable[..., Any]) -> list[str]:
    return [p.name for p in signature_of(function).parameters.values() if p.kind is p.KEYWORD_ONLY]


def names(aliases: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(
        checked_name(alias, "An alias") for alias in ([aliases] if isinstance(aliases, str) else aliases)
    )


def policy(max_attempts: int | Unset | None, backoff: Backoff | WaitFor | None, option: str) -> Policy:
    if max_attempts is UNSET and backoff is None:
        return NO_POLICY
    return Policy(
        UNSET if max_attempts is UNSET else checked_attempts(max_attempts, option), checked_backoff(backoff)
    )
