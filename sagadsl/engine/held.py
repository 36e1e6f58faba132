"""Where a saga holds other sagas of its transaction, so that each is still one object when it is loaded.

A held saga is stored twice: as itself, and within its holder's attributes. If the two were rebuilt apart, the
undos of each would miss what the steps and undos of the other have changed.

A place is a path of attribute names and positions. A dict's key may be private, so its position is used. Only
a pause looks for deep places, since that costs the holder's whole size. They last until it is next saved.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from sagadsl.core.errors import Unloadable, UnstorableValue
from sagadsl.core.history import History
from sagadsl.engine.members import Member
from sagadsl.values import codec, objects, resources

Place = tuple[str | int, ...]


class Holdings:
    """Records the places of one transaction's held sagas. `members` has its sagas by their id()."""

    def __init__(self, history: History, members: Mapping[int, Member]) -> None:
        self._history = history
        self._members = members
        self._holders: dict[int, set[Member]] = defaultdict(set)  # by the id() of a saga that may yet join

    def note_joined(self, member: Member) -> None:
        for holder in self._holders.pop(id(member.instance), ()):
            self._save_attribute_places(holder)

    def note_saved(self, member: Member) -> None:
        """Save the sagas that are its attributes too. They will replace its copies, so may not be older."""
        saved = [member]
        for holder in saved:
            for held in self._save_attribute_places(holder):
                if held not in saved and not held.is_in_an_attempt(self._history):
                    saved.append(held)
                    with suppress(UnstorableValue):  # Its next step is refused for that.
                        held.save(self._history)

    def save_every_place(self) -> None:
        slots = {key: member.slot for key, member in self._members.items()}
        for member in self._members.values():
            member.save_places(self._history, list(_places_in(member.instance, slots)))

    def _save_attribute_places(self, holder: Member) -> Iterable[Member]:
        """Return the sagas in them. One that another transaction may change stays a copy."""
        found = {}
        for name, instance in holder.held_sagas.items():
            if (held := self._members.get(id(instance))) is None:
                self._holders[id(instance)].add(holder)
            elif not held.may_be_changed_by_others:
                found[name] = held
        holder.save_places(self._history, [[held.slot, name] for name, held in found.items()])
        return found.values()


def _places_in(holder: object, slots: Mapping[int, int], path: Place = ()) -> Iterator[list[Any]]:
    """The slot and then the place of each saga that it holds. `slots` has the sagas by their id()."""
    for key, part in _parts(holder, path):
        if id(part) in slots:
            yield [slots[id(part)], *path, key]
        elif type(part) not in codec.IMMUTABLE:
            yield from _places_in(part, slots, (*path, key))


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
