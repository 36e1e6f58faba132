"""How type checkers find out what a flow returns.

They cannot ask which method has `@flow`, so they go by the usual name, `main`. Under another name the flow
works all the same, and its result is `Any`.
"""

from collections.abc import Callable, Coroutine
from typing import Any, Protocol, TypeVar, cast, overload

R = TypeVar("R")
T_co = TypeVar("T_co", covariant=True)


class HasMain(Protocol[T_co]):
    def main(self) -> T_co: ...


class HasAsyncMain(Protocol[T_co]):
    def main(self) -> Coroutine[Any, Any, T_co]: ...


class TransactionOf(Protocol[T_co]):
    @property
    def saga(self) -> T_co: ...


class ResultProperty(Protocol):
    """The type of `Transaction.result`, since a property cannot have overloads."""

    @overload
    def __get__(self, transaction: TransactionOf[HasAsyncMain[R]], owner: Any = None, /) -> R: ...
    @overload
    def __get__(self, transaction: TransactionOf[HasMain[R]], owner: Any = None, /) -> R: ...
    @overload
    def __get__(self, transaction: object, owner: Any = None, /) -> Any: ...


def typed_by_main(getter: Callable[[Any], Any]) -> ResultProperty:
    """Use it in place of `@property`."""
    return cast(ResultProperty, property(getter))
