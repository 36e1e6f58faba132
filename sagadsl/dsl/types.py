"""How type checkers see the decorators."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeVar, overload

from sagadsl.core.backoff import Backoff, WaitFor
from sagadsl.core.times import Duration

P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
F = TypeVar("F", bound=Callable[..., Any])


class Compensate(Protocol):
    @overload
    def __call__(self, function: F, /) -> F: ...
    @overload
    def __call__(
        self,
        *,
        tolerant: bool = ...,
        max_attempts: int | None = ...,
        backoff: Backoff | WaitFor | None = ...,
        timeout: Duration | None = ...,
    ) -> Callable[[F], F]: ...


class Confirm(Protocol):
    @overload
    def __call__(self, function: F, /) -> F: ...
    @overload
    def __call__(
        self,
        *,
        max_attempts: int | None = ...,
        backoff: Backoff | WaitFor | None = ...,
        timeout: Duration | None = ...,
    ) -> Callable[[F], F]: ...


class Step(Protocol[P, R_co]):
    """A function decorated with `@step`."""

    __name__: str

    @property
    def compensate(self) -> Compensate: ...
    @property
    def confirm(self) -> Confirm: ...

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R_co: ...

    @overload
    def __get__(self, instance: None, owner: type | None = None, /) -> Self: ...
    @overload
    def __get__(
        self: "Step[Concatenate[Any, Q], R]", instance: object, owner: type | None = None, /
    ) -> Callable[Q, R]: ...


class Method(Protocol[P, R_co]):
    """A function whose first parameter is named `self`. Leaving its type open lets a subclass override it."""

    def __call__(_, self: Any, *args: P.args, **kwargs: P.kwargs) -> R_co: ...  # pyright: ignore


class MakeStep(Protocol):
    @overload
    def __call__(self, function: Method[P, R], /) -> Step[Concatenate[Any, P], R]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Step[P, R]: ...
