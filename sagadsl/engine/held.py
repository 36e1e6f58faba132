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
from sagadsl.engine.members import Member, Users, sagas_among
from sagadsl.values import codec, objects, resources

Place = tuple[str | int, ...]


class Holdings:
    """Records the places of one transaction's held sagas. `members` has its sagas by their id().

    A held saga replaces its holder's copy when they are loaded, so its record must not be the older one. It
    is saved with its holder. Where it cannot be, its place is left out until it has been saved.
    """

    def __init__(self, history: History, members: Mapping[int, Member], users: Users) -> None:
        self._history = history
        self._members = members
        self._users = users
        self._ahead: dict[int, set[Member]] = defaultdict(set)  # by a saga's id(), holders with a newer copy

    def note_saved(self, member: Member) -> None:
        """Save the sagas that it holds, and theirs. Then record each place that this has changed."""
        saved = [member]
        for holder in saved:
            for instance in holder.held_sagas.values():
                held = self._members.get(id(instance))
                if held in saved:
                    continue
                if held is None or held.is_in_an_attempt(self._history):
                    self._ahead[id(instance)].add(holder)
                    continue
                self._users.note_if_alone(held)
                with suppress(UnstorableValue):  # Its next step is refused for that.
                    held.save(self._history)
                saved.append(held)
        caught_up = [holder for held in saved for holder in self._ahead.pop(id(held.instance), ())]
        for holder in saved + caught_up:
            self._save_attribute_places(holder)

    def _save_attribute_places(self, holder: Member) -> None:
        places = [
            [self._members[id(instance)].slot, name]
            for name, instance in holder.held_sagas.items()
            if id(instance) in self._members and holder not in self._ahead.get(id(instance), ())
        ]
        holder.save_places(self._history, places)


def save_every_place(history: History, members: Mapping[int, Member]) -> None:
    """Call this when all of them have just been saved."""
    slots = {key: member.slot for key, member in members.items()}
    for member in members.values():
        member.save_places(history, list(_places_in(member.instance, slots)))


def within_reach(instance: object, members: Mapping[int, Member]) -> list[Member]:
    """The members that its code can read: its own, those that are its attributes, theirs, and so on."""
    found = [members[id(instance)]] if id(instance) in members else []
    for holder in found:
        for value in sagas_among(objects.attributes(holder.instance)).values():
            if (held := members.get(id(value))) is not None and held not in found:
                found.append(held)
    return found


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
    """What is stored within a value, by name or position.

    A resource and the inside of a registered type are left out, since other transactions may have them too.
    """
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
