"""Where a saga holds other sagas of its transaction, so that each is still one object after a pause.

A held saga is stored twice: as itself, and within its holder's attributes. If the two were rebuilt apart, a
step on the holder's copy would be unseen by the undos of the other.

A place is a path of attribute names and positions. A dict's key may be private, so its position is used.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from sagadsl.core.errors import Unloadable
from sagadsl.values import codec, objects, resources

Place = tuple[str | int, ...]


def places_in(holder: object, slots: Mapping[int, int], path: Place = ()) -> Iterator[list[Any]]:
    """The slot and then the place of each saga that it holds. `slots` has the sagas by their id()."""
    for key, part in _parts(holder, path):
        if id(part) in slots:
            yield [slots[id(part)], *path, key]
        elif type(part) not in codec.IMMUTABLE:
            yield from places_in(part, slots, (*path, key))


def put_back(holder: object, places: Iterable[list[Any]], instance_in: Callable[[int], object]) -> None:
    """Replace the rebuilt holder's copies by the sagas themselves. A deploy may have removed a place."""
    slots = {tuple(place): slot for slot, *place in places}

    def with_sagas(value: Any, path: Place) -> Any:
        if path in slots:
            with suppress(Unloadable):  # If one of its calls needs it, loading that says so.
                if type(instance := instance_in(slots[path])) is type(value):
                    return instance
            return value
        for key, part in _parts(value, path):
            if (new := with_sagas(part, (*path, key))) is not part:
                value = _with_part(value, key, new)
        return value

    if slots:
        with_sagas(holder, ())


def _parts(value: Any, path: Place) -> list[tuple[Any, Any]]:
    """What is stored within a value. A resource, and whatever a `load=` returns, may be others' too."""
    cls = type(value)
    parts: Iterable[tuple[Any, Any]]
    if path and codec.is_registered(cls):
        return []
    if not path or objects.kind_of(cls) == "object":
        parts = objects.attributes(value).items()
    elif objects.kind_of(cls) == "namedtuple":  # It is stored by names, since a deploy may move its fields.
        parts = zip(cls._fields, value, strict=True)
    elif issubclass(cls, list | tuple | dict):
        parts = enumerate(value.values() if issubclass(cls, dict) else value)
    else:
        return []
    return [(key, part) for key, part in parts if id(part) not in resources.names]


def _with_part(value: Any, key: Any, part: object) -> Any:
    """The value with one part replaced. Only a tuple is made anew."""
    cls: Any = type(value)
    if isinstance(value, tuple):
        position = cls._fields.index(key) if isinstance(key, str) else key
        return tuple.__new__(cls, (*value[:position], part, *value[position + 1 :]))
    if isinstance(key, str):
        objects.set_attribute(value, key, part)
    else:
        value[list(value)[key] if isinstance(value, dict) else key] = part
    return value
