"""Where a saga holds other sagas of its transaction, so that each is still one object when it is loaded.

A held saga is stored twice: as itself, and within its holder's attributes. If the two were rebuilt apart, the
undos of each would miss what the steps and undos of the other have changed. So the holder's record says in
which places its copies stand for members, and loading puts those there (`values/places.py`).
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from sagadsl.core.errors import UnstorableValue
from sagadsl.core.history import History
from sagadsl.engine.instances.members import Member, Users
from sagadsl.engine.instances.recorded_places import SlotAndSaga
from sagadsl.values.places import Place


class Holdings:
    """Records the places of one transaction's held sagas. `members` has its sagas by their id().

    A held saga replaces its holder's copy when they are loaded, so its record must not be the older one. It
    is saved with its holder. A step or a handler that is running may have half changed it, though, and after
    a crash an undo must not see that. Then its places wait until it is next saved, as they do if it has taken
    no step yet.
    """

    def __init__(self, history: History, members: Mapping[int, Member], users: Users) -> None:
        self._history = history
        self._members = members
        self._users = users
        self._waiting: dict[int, set[tuple[Member, Place]]] = defaultdict(set)  # by the held saga's id()

    def note_loaded(self, holder: Member) -> None:
        for place, instance in holder.held.items():
            if id(instance) not in self._members:
                self._waiting[id(instance)].add((holder, place))

    def note_saved(self, member: Member) -> None:
        """Save the sagas that it holds, and theirs. Then record each place that this has changed."""
        saved, current = self._save_held(member)
        for holder in saved:
            holder.places.replace(self._history, self._current_places(holder, current))
        for key, held in current.items():
            for holder, place in self._waiting.get(key, ()):
                if holder.held.get(place) is held.instance:
                    holder.places.add(self._history, {place: (held.slot, held.instance)})
            self._waiting.pop(key, None)

    def _save_held(self, member: Member) -> tuple[list[Member], dict[int, Member]]:
        """Return the members that are saved, and by their instances' id() all whose records are current."""
        saved, current = [member], {id(member.instance): member}
        in_use = in_use_beside(member.instance, self._history, self._members) if member.held else set()
        for holder in saved:  # The list grows meanwhile.
            for key in map(id, holder.held.values()):
                held = self._members.get(key)
                if held is None or key in current:
                    continue
                if held not in in_use:
                    if held.is_shared:
                        self._users.note_if_alone(held)
                    with suppress(UnstorableValue):  # Its next step is refused for that.
                        held.save(self._history)
                    saved.append(held)
                elif not held.is_as_recorded():
                    continue
                current[key] = held
        return saved, current

    def _current_places(self, holder: Member, current: Mapping[int, Member]) -> dict[Place, SlotAndSaga]:
        """The holder's places that have one of these members. Its other places are left to wait."""
        places: dict[Place, SlotAndSaga] = {}
        for place, instance in holder.held.items():
            if id(instance) in current:
                places[place] = current[id(instance)].slot, instance
            else:
                self._waiting[id(instance)].add((holder, place))
        return places


def in_use_beside(instance: object, history: History, members: Mapping[int, Member]) -> set[Member]:
    """The other sagas that have a step or a handler running, and all that those hold."""
    calls = list(history.in_progress)  # Another thread may be ending one.
    running = {id(call.instance): call.instance for call in calls if call.instance is not instance}
    return {member for saga in running.values() for member in within_reach(saga, members)}


def within_reach(instance: object, members: Mapping[int, Member]) -> list[Member]:
    """The members that its code can read: its own, those that it holds, theirs, and so on."""
    found = [members[id(instance)]] if id(instance) in members else []
    seen = {id(instance)}
    for holder in found:  # The list grows meanwhile.
        if len(found) == len(members):
            break
        for key in map(id, holder.parts()):
            if key in members and key not in seen:
                seen.add(key)
                found.append(members[key])
    return found
