"""Letting a saga use the name `submit` for a step, a field or anything else of its own."""

from typing import Any

import wrapt

from sagadsl.dsl.declarations import annotations_of


class GivesWay(wrapt.ObjectProxy):  # type: ignore[type-arg]
    """A method of `Saga` that yields even to a base which comes after `Saga`, such as a mixin."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._self_owner, self._self_name = owner, name

    def __get__(self, instance: object, cls: type) -> Any:
        owner, name = self._self_owner, self._self_name
        later_bases = cls.__mro__[cls.__mro__.index(owner) + 1 :]
        if any(name in vars(base) for base in later_bases):
            return getattr(super(owner, cls if instance is None else instance), name)
        if instance is None and name in annotations_of(cls):
            raise AttributeError(name)  # A dataclass would take the method for the field's default.
        return self.__wrapped__.__get__(instance, cls)


def defines(cls: type, name: str) -> bool:
    """Whether the class itself has an attribute of this name that does not give way."""
    return name in vars(cls) and type(vars(cls)[name]) is not GivesWay
