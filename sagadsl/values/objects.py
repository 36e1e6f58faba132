"""Taking an object apart into attributes and putting it together again, without running its code.

Its `__init__` and its validators have run on these values once, and might change them if they ran again.
"""

import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from functools import cached_property, lru_cache
from itertools import chain
from types import MemberDescriptorType, ModuleType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from sagadsl.core.errors import Unloadable
from sagadsl.core.naming import SCRIPT_MODULES, module_name

T = TypeVar("T")
_CACHED_HASH = "_attrs_cached_hash"
# This lists the stored attributes that were not fields. That the class lacks them is no sign of a renaming.
UNDECLARED = "__undeclared__"
_NOT_STATE = {"__dict__", "__weakref__", "__orig_class__", _CACHED_HASH}
_classes: WeakValueDictionary[str, type] = WeakValueDictionary()
_names: WeakKeyDictionary[type, str] = WeakKeyDictionary()


def per_class(function: Callable[[type], T]) -> Callable[[type], T]:
    return lru_cache(1024)(function)


def is_pydantic(cls: type) -> bool:
    return hasattr(cls, "__pydantic_validator__") and hasattr(cls, "model_construct")


def is_secret(cls: type) -> bool:
    return any(base.__name__.lstrip("_") in ("Secret", "SecretStr", "SecretBytes") for base in cls.__mro__)


def is_orm_row(cls: type) -> bool:
    django = hasattr(cls, "_meta") and hasattr(cls, "DoesNotExist")
    return django or hasattr(cls, "_sa_class_manager")


@per_class
def kind_of(cls: type) -> str | None:
    """The tag for a class that can be stored without being registered."""
    if issubclass(cls, Enum):
        return "enum"
    if issubclass(cls, tuple):
        return "namedtuple" if hasattr(cls, "_fields") else None
    modelled = dataclasses.is_dataclass(cls) or hasattr(cls, "__attrs_attrs__") or is_pydantic(cls)
    return "object" if modelled and not is_secret(cls) and not is_orm_row(cls) else None


@per_class
def is_a_saga(cls: type) -> bool:
    return hasattr(cls, "__saga__")


def plain_name(cls: type) -> str:
    return f"{module_name(cls.__module__)}:{cls.__qualname__}"


def class_name(cls: type) -> str:
    """A class that a function made may have namesakes with other fields, so it gets a mark of its own."""
    if (name := _names.get(cls)) is None:
        name = plain_name(cls)
        name = _names.setdefault(cls, name if _look_up(name) is cls else f"{name}#{os.urandom(6).hex()}")
    if _classes.get(name) is not cls:
        _classes[name] = cls
    return name


def add_names(cls: type, aliases: Iterable[str]) -> None:
    """Have the class found by its own name, wherever it was defined, and by its former ones."""
    _classes[plain_name(cls)] = cls
    for alias in aliases:
        _classes[alias if ":" in alias else ":".join(alias.rsplit(".", 1))] = cls
        _classes[f"{module_name(cls.__module__)}:{alias}"] = cls


def _members(holder: object) -> Mapping[str, Any]:
    """Plain getattr or isinstance would wake a lazy module or proxy, which imports and runs things."""
    if issubclass(type(holder), type):
        return type.__getattribute__(holder, "__dict__")  # type: ignore[no-any-return]
    return object.__getattribute__(holder, "__dict__") if issubclass(type(holder), ModuleType) else {}


def _only_one(candidates: Iterable[Any], module: str, qualname: str) -> type | None:
    classes = {found for found in candidates if issubclass(type(found), type)}
    named = [cls for cls in classes if cls.__qualname__ == qualname and cls.__module__ == module]
    return named[0] if len(named) == 1 else None


def _look_up(name: str) -> type | None:
    module, _, qualname = name.partition(":")
    path, generic, _ = qualname.partition("[")
    for candidate in [script for script in SCRIPT_MODULES if module_name(script) == module] + [module]:
        found: Any = sys.modules.get(candidate)
        for part in path.split("."):
            found = _members(found).get(part)
        if not issubclass(type(found), type):
            # It may go by another name, as after `Point = namedtuple("P", ...)`.
            found = _only_one(list(_members(sys.modules.get(candidate)).values()), candidate, qualname)
        elif generic and is_pydantic(found):  # `Page[int]` is a subclass, which is made on first use.
            found = next((sub for sub in found.__subclasses__() if sub.__qualname__ == qualname), found)
        if found is not None:
            return found  # type: ignore[no-any-return]
    return None


def find_class(name: str) -> type:
    """Find a class among the modules that are already imported."""
    plain = name.partition("#")[0]
    for found in (_classes.get(name), _classes.get(plain)):
        if found is not None:
            return found
    if (found := _look_up(plain)) is not None:
        return found
    fix = "Import the module that defines it"
    if plain != name:
        fix = "It was made inside a function, so call register_type(TheClass) before recovering"
    raise Unloadable(
        f"Unknown type {plain!r}. {fix}; if it was renamed or moved, call "
        f"register_type(TheClass, aliases=[{plain!r}])."
    )


@per_class
def _layout(cls: type) -> tuple[dict[str, Any], frozenset[str], frozenset[str] | None]:
    """A class's slots, the names that are not state, and the names it declares, if it declares fields."""
    members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
    skipped = _NOT_STATE | {
        name
        for name, member in members.items()
        if isinstance(member, cached_property) or type(member).__name__ == "cached_property"
    }
    for base in map(vars, cls.__mro__):
        if "__attrs_attrs__" in base and "__getattr__" in base:  # attrs turns cached properties into slots.
            skipped |= set(base.get("__slots__", ())) - {field.name for field in base["__attrs_attrs__"]}
    slots = {n: m for n, m in members.items() if isinstance(m, MemberDescriptorType) and n not in skipped}
    fields = _field_names(cls)
    return slots, frozenset(skipped), None if fields is None else frozenset([*fields, *slots])


def _field_names(cls: Any) -> Iterable[str] | None:
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    if is_pydantic(cls):
        return list(cls.model_fields)
    return [field.name for field in cls.__attrs_attrs__] if hasattr(cls, "__attrs_attrs__") else None


@per_class
def keeps_all_in_its_dict(cls: type) -> bool:
    return not _layout(cls)[0] and any("__dict__" in vars(base) for base in cls.__mro__)


def attributes(instance: object) -> dict[str, Any]:
    slots, skipped, declared = _layout(type(instance))
    found = dict(getattr(instance, "__dict__", ()))
    for name in skipped.intersection(found):
        del found[name]
    for name, slot in slots.items():
        try:  # noqa: SIM105
            found[name] = slot.__get__(instance)
        except AttributeError:
            pass
    if declared is not None and not declared.issuperset(found):
        found[UNDECLARED] = sys.intern(" ".join(sorted(found.keys() - declared)))
    return found


def _added_fields(instance: object, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Defaults for the fields that the class has gained since the values were stored.

    A default may be computed from the instance, so the caller sets each before it takes the next.
    """
    cls: Any = type(instance)
    missing = []
    if is_pydantic(cls):
        for name, info in cls.model_fields.items():
            if name not in values and info.is_required():
                missing.append(name)
            elif name not in values:
                yield name, _pydantic_default(info, instance)
    elif dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            if field.name in values:
                continue
            # In a pydantic dataclass, the field's default may be a `Field(...)` that holds the real one.
            info = getattr(cls, "__pydantic_fields__", {}).get(field.name)
            if info is not None and not info.is_required():
                yield field.name, _pydantic_default(info, instance)
            elif field.default_factory is not dataclasses.MISSING:
                yield field.name, field.default_factory()
            elif field.default is not dataclasses.MISSING and info is None:
                yield field.name, field.default
            elif field.init:
                missing.append(field.name)
    else:
        for attribute in getattr(cls, "__attrs_attrs__", ()):
            default = attribute.default
            if attribute.name in values:
                continue
            if isinstance(default, sys.modules["attr"].Factory):
                yield attribute.name, default.factory(instance) if default.takes_self else default.factory()
            elif default is not sys.modules["attr"].NOTHING:
                yield attribute.name, default
            elif attribute.init:
                missing.append(attribute.name)
    if missing := [name for name in missing if name not in _layout(cls)[1]]:
        raise _lacks(cls, missing[0])


def _pydantic_default(info: Any, instance: object) -> Any:
    """Of a field or a private attribute. How `get_default` treats a factory differs between versions."""
    if info.default_factory is None:
        return info.get_default()
    if getattr(info, "default_factory_takes_validated_data", False):
        return info.default_factory(attributes(instance))
    return info.default_factory()


def _complete_model(model: Any) -> None:
    """pydantic keeps private attributes and extra fields in two dicts, each None if the class has none."""
    cls = type(model)
    if cls.model_config.get("extra") == "allow" and getattr(model, "__pydantic_extra__", None) is None:
        object.__setattr__(model, "__pydantic_extra__", {})
    if declared := cls.__private_attributes__:
        private = dict(getattr(model, "__pydantic_private__", None) or {})
        undefined = sys.modules["pydantic_core"].PydanticUndefined
        gained = {
            name: info
            for name, info in declared.items()
            if name not in private and (info.default_factory or info.default is not undefined)
        }
        _refuse_renaming(cls, private.keys() - declared.keys(), declared.keys() - private.keys())
        private |= {name: _pydantic_default(info, model) for name, info in gained.items()}
        object.__setattr__(model, "__pydantic_private__", private)


def _lacks(cls: type, field: str) -> Unloadable:
    return Unloadable(f"The stored {cls.__qualname__} has no {field!r}. Give the new field a default.")


def _refuse_renaming(cls: type, lost: Iterable[str], gained: Iterable[str]) -> None:
    """A renamed field would take its default, and an undo that sees `booking=None` undoes nothing."""
    old, new = min(lost, default=None), min(gained, default=None)
    if old is not None and new is not None:
        raise Unloadable(
            f"The stored {cls.__qualname__} has the field {old!r} and no {new!r}, so one may have been "
            f"renamed. Keep {old!r} until this transaction has finished."
        )


def rebuild_tuple(cls: Any, values: Mapping[str, Any]) -> Any:
    _refuse_renaming(cls, values.keys() - cls._fields, set(cls._fields) - values.keys())
    values = {**cls._field_defaults, **values}
    if missing := [field for field in cls._fields if field not in values]:
        raise _lacks(cls, missing[0])
    return tuple.__new__(cls, [values[field] for field in cls._fields])


@per_class
def _caches_hash(cls: type) -> bool:
    code = getattr(cls.__hash__, "__code__", None)
    return code is not None and _CACHED_HASH in code.co_names


def set_attribute(instance: object, name: str, value: Any) -> None:
    """Set it past any `__setattr__` or property. One that the class no longer has room for is dropped."""
    if slot := _layout(type(instance))[0].get(name):
        slot.__set__(instance, value)
    elif hasattr(instance, "__dict__"):
        instance.__dict__[name] = value


def rebuild(cls: type, values: Mapping[str, Any]) -> Any:
    instance: Any = object.__new__(cls)
    _, skipped, declared = _layout(cls)
    values = dict(values)
    undeclared = values.pop(UNDECLARED, "")
    if declared is not None and (lost := values.keys() - declared):
        lost = {name for name in lost if f" {name} " not in f" {undeclared} "}
        _refuse_renaming(cls, lost, set(_field_names(cls) or ()) - skipped - values.keys())
    for name, value in chain(values.items(), _added_fields(instance, values)):
        set_attribute(instance, name, value)
    if is_pydantic(cls):
        _complete_model(instance)
    if _caches_hash(cls):
        object.__setattr__(instance, _CACHED_HASH, None)
    return instance
