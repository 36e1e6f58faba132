"""Taking an object apart into attributes and putting it together again, without running its code.

`__init__` and validators have already had their say about these values, and must not have it twice.
"""

import dataclasses
import sys
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import cached_property, lru_cache
from types import MemberDescriptorType
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sagadsl.core.errors import Unloadable
from sagadsl.core.naming import SCRIPT_MODULES, module_name

T = TypeVar("T")
_NOT_STATE = {"__dict__", "__weakref__", "__orig_class__", "_attrs_cached_hash"}
known_classes: WeakValueDictionary[str, type] = WeakValueDictionary()


def _per_class(function: Callable[[type], T]) -> Callable[[type], T]:
    return lru_cache(1024)(function)


def is_pydantic(cls: type) -> bool:
    return hasattr(cls, "__pydantic_validator__") and hasattr(cls, "model_construct")


def is_orm_row(cls: type) -> bool:
    django = hasattr(cls, "_meta") and hasattr(cls, "DoesNotExist")
    return django or hasattr(cls, "_sa_class_manager")


@_per_class
def kind_of(cls: type) -> str | None:
    """The tag for a class that can be stored without being registered."""
    if issubclass(cls, Enum):
        return "enum"
    if issubclass(cls, tuple):
        return "namedtuple" if hasattr(cls, "_fields") else None
    secret = any(base.__name__.lstrip("_") in ("Secret", "SecretStr", "SecretBytes") for base in cls.__mro__)
    modelled = dataclasses.is_dataclass(cls) or hasattr(cls, "__attrs_attrs__") or is_pydantic(cls)
    return "object" if modelled and not secret and not is_orm_row(cls) else None


def class_name(cls: type) -> str:
    name = f"{module_name(cls.__module__)}:{cls.__qualname__}"
    known_classes[name] = cls
    return name


def find_class(name: str) -> type:
    """Find a class among the modules that are already imported."""
    if (known := known_classes.get(name)) is not None:
        return known
    module, _, qualname = name.partition(":")
    path, generic, _ = qualname.partition("[")
    for candidate in [script for script in SCRIPT_MODULES if module_name(script) == module] + [module]:
        found: Any = sys.modules.get(candidate)
        for part in path.split("."):
            found = getattr(found, "__dict__", {}).get(part)  # getattr could import lazily
        if generic and isinstance(found, type):  # pydantic makes a subclass for Page[int]
            subclasses: list[type] = found.__subclasses__()
            found = next((sub for sub in subclasses if sub.__qualname__ == qualname), None)
        if isinstance(found, type):
            return found
    raise Unloadable(
        f"Unknown type {name!r}. Import the module that defines it; if it was renamed or moved, call "
        f"register_type(TheClass, aliases=[{name!r}])."
    )


@_per_class
def _layout(cls: type) -> tuple[dict[str, Any], frozenset[str]]:
    """A class's slots, and the names that are not state."""
    members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    skipped = _NOT_STATE | {
        name
        for name, member in members.items()
        if isinstance(member, cached_property) or type(member).__name__ == "cached_property"
    }
    if (
        hasattr(cls, "__attrs_attrs__") and "__getattr__" in members
    ):  # attrs turns cached properties into slots
        fields = {attribute.name for attribute in cls.__attrs_attrs__}
        skipped |= {name for name in getattr(cls, "__slots__", ()) if name not in fields}
    slots = {n: m for n, m in members.items() if isinstance(m, MemberDescriptorType) and n not in skipped}
    return slots, frozenset(skipped)


def attributes(instance: object) -> dict[str, Any]:
    slots, skipped = _layout(type(instance))
    found = dict(getattr(instance, "__dict__", ()))
    for name in skipped.intersection(found):
        del found[name]
    for name, slot in slots.items():
        try:  # noqa: SIM105
            found[name] = slot.__get__(instance)
        except AttributeError:
            pass
    return found


def _added_fields(cls: Any, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Defaults for the fields that the class has gained since the values were stored."""
    missing = []
    if dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            if field.name in values:
                continue
            if field.default_factory is not dataclasses.MISSING:
                yield field.name, field.default_factory()
            elif field.default is not dataclasses.MISSING:
                yield field.name, field.default
            elif field.init:
                missing.append(field.name)
    elif is_pydantic(cls):
        for name, info in cls.model_fields.items():
            if name not in values and info.is_required():
                missing.append(name)
            elif name not in values:
                yield name, info.get_default(call_default_factory=True, validated_data=dict(values))
    else:
        for attribute in getattr(cls, "__attrs_attrs__", ()):
            default = attribute.default
            if attribute.name in values:
                continue
            if default is not sys.modules["attr"].NOTHING and not getattr(default, "takes_self", False):
                yield attribute.name, default.factory() if hasattr(default, "takes_self") else default
            elif attribute.init:
                missing.append(attribute.name)
    if missing := [name for name in missing if name not in _layout(cls)[1]]:
        raise Unloadable(
            f"The stored {cls.__qualname__} has no {missing[0]!r}. Give the new field a default."
        )


def rebuild(cls: type, values: Mapping[str, Any]) -> Any:
    instance: Any = object.__new__(cls)
    slots, _ = _layout(cls)
    for name, value in (*values.items(), *_added_fields(cls, values)):
        if name in slots:
            slots[name].__set__(instance, value)
        elif hasattr(instance, "__dict__"):
            instance.__dict__[name] = value
    return instance
