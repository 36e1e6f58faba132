"""Objects that are stored as a name: clients, session factories and secrets.

A resource is known by identity. An undo gets whatever its name stands for at that moment, so the name of a
resource that an open transaction has recorded must keep standing for the same object.
"""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.errors import Unloadable, UsageError
from sagadsl.core.options import checked_name
from sagadsl.core.text import type_name
from sagadsl.values.refusals import Refused

T = TypeVar("T")
_TEMPORARY = "temporary-"

# The name of every object that has been passed to `resource()` or returned by it, by id(), for as long as
# the object lives. It stands for that name only if `_by_name` agrees.
names: dict[int, str] = {}
_by_name: dict[str, object] = {}
_kept_alive: dict[int, object] = {}
_originals: set[int] = set()  # the literals for which `resource()` has returned a copy
_holders: dict[str, "weakref.WeakSet[Holder]"] = {}
_lock = guarded(threading.RLock())


class Holder:
    """Stands for one open transaction, and keeps the resources that it has recorded from being replaced."""

    is_open = True

    def release(self) -> None:
        self.is_open = False


class _Text(str):
    """Python keeps one object for each text of under two characters, so its copy needs another class."""


class _Bytes(bytes):
    """The same for bytes."""


class _Tuple(tuple[Any, ...]):
    """The same for the empty tuple."""


def _copy_of_literal(value: object) -> object | None:
    """Equal literals are one object, so a literal cannot tell a resource from other uses of that value."""
    if type(value) is str:
        return value[:1] + value[1:] if len(value) > 1 else _Text(value)
    if type(value) is bytes:
        return value[:1] + value[1:] if len(value) > 1 else _Bytes(value)
    if type(value) is tuple:
        return tuple(iter(value)) if value else _Tuple()
    return None


def resource(name: str, value: T) -> T:
    """Return `value`, and store only `name` wherever what is returned appears.

    Text, bytes and tuples come back as an equal copy, which is the one to use. The process that recovers
    registers its own object under the same name.
    """
    name = checked_name(name, "A resource's name")
    if value is None or isinstance(value, int | float):
        raise UsageError(
            f"The resource {name!r} is {type_name(value)}, which cannot be told from other values."
        )
    with _lock:
        is_copy = id(value) in names and id(value) not in _originals
        copy = None if is_copy else _copy_of_literal(value)
        current = _by_name.get(name)
        if copy is None:
            chosen: Any = value
        else:
            chosen = current if type(current) is type(copy) and current == copy else copy
        if chosen is not current and any(holder.is_open for holder in _holders.get(name, ())):
            raise UsageError(
                f"The resource {name!r} is in use by an open transaction, whose undo would get the new "
                "object in place of its own. Register a resource once, when its module is imported. For a "
                "database session, register the factory and open a session in each step."
            )
        _by_name[name] = chosen
        _remember(chosen, name)
        if copy is not None and value:  # An empty secret hides nothing, and every empty value is this one.
            _originals.add(id(value))
            _remember(value, name)
    return chosen  # type: ignore[no-any-return]


def _remember(value: object, name: str) -> None:
    if names.get(id(value), _TEMPORARY).startswith(_TEMPORARY):
        try:
            weakref.finalize(value, names.pop, id(value), None).atexit = False
        except TypeError:  # It takes no weak reference, and its id() must not pass to another object.
            _kept_alive[id(value)] = value
    names[id(value)] = name


@contextmanager
def temporary_resource(value: object) -> Iterator[None]:
    """Treat `value` as a resource for a while, unless it is one already."""
    if id(value) in names:
        yield
        return
    name = f"{_TEMPORARY}{id(value)}"
    _by_name[name], names[id(value)] = value, name
    try:
        yield
    finally:
        del _by_name[name]
        _holders.pop(name, None)
        if names.get(id(value)) == name:
            del names[id(value)]


def name_to_store(value: object, holder: Holder | None) -> str:
    """Return the name of an object that is in `names`, and have `holder` keep that name as it is."""
    name = names[id(value)]
    with _lock:
        if id(value) in _originals:
            raise Refused(
                f"the very value that was passed to resource({name!r}, ...)",
                "If that resource is meant, use what resource() returned. If not, the two are equal "
                "literals: give the resource another value.",
            )
        if _by_name.get(name) is not value:
            raise Refused(
                f"an object that the resource {name!r} no longer stands for",
                "An undo would get the object that was registered last. Register a resource once, when its "
                "module is imported, and give each tenant's or region's client a name of its own.",
            )
        if holder is not None:
            _holders.setdefault(name, weakref.WeakSet()).add(holder)
    return name


def find(name: str) -> object:
    if name not in _by_name:
        raise Unloadable(
            f"Unknown resource {name!r}. Call sagadsl.resource({name!r}, ...) before recovering."
        )
    return _by_name[name]
