"""The saga instances of a loaded transaction, which begin as objects rebuilt from its record."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sagadsl.core.definitions import SAGAS
from sagadsl.core.errors import Unloadable
from sagadsl.core.history import Call, History
from sagadsl.engine.instances import held
from sagadsl.engine.instances.members import ROOT, Member
from sagadsl.engine.instances.tracking import Instances
from sagadsl.engine.instances.twins import Twins
from sagadsl.store.records import StoredState
from sagadsl.values import codec, objects, places
from sagadsl.values.resources import Holder


class LoadedInstances(Instances):
    holder: Holder
    _twins: Twins | None = None  # once a flow has repeated a call on a saga that it has made

    def __init__(self, history: History, states: Mapping[int, StoredState], pid: int) -> None:
        super().__init__(history, None, True, pid)
        self._states = states
        self._last_slot = max(states, default=ROOT)
        self._rebuilt: dict[int, Any] = {}  # by slot

    def in_slot(self, slot: int) -> Any:
        """The instance is rebuilt when it is first asked for, with the sagas that it holds."""
        if slot not in self._rebuilt:
            members = [self._rebuild(slot)]
            for member in members:  # The list grows meanwhile. Recursion would limit the length of a chain.
                for held_slot in self._states[member.slot].holds.values():
                    if held_slot not in self._rebuilt:
                        with suppress(Unloadable):  # If one of its calls needs it, loading that says so.
                            members.append(self._rebuild(held_slot))
            for member in reversed(members):
                self._put_back_held(member)
        return self._rebuilt[slot]

    def _rebuild(self, slot: int) -> Member:
        if slot not in self._states:
            raise Unloadable("The record is damaged: a saga's state is missing.")
        stored = self._states[slot]
        instance = objects.rebuild(SAGAS.find(stored.saga).cls, codec.decode(stored.text))
        self._rebuilt[slot] = instance
        if slot == ROOT:
            self.root = instance
        self._members[id(instance)] = member = Member(slot, instance, self.holder)
        member.loaded_from(stored)
        return member

    def _put_back_held(self, member: Member) -> None:
        stored = self._states[member.slot]
        recorded = {place: self._rebuilt.get(slot) for place, slot in stored.holds.items()}
        sagas = places.put_back(member.instance, stored.text, recorded)
        if sagas or recorded:
            member.loaded_holding(sagas, recorded)
            self._get_holdings().note_loaded(member)

    def freeze(self, instance: Any) -> None:
        super().freeze(instance)
        self._members[id(instance)].record_new_defaults(self._history)

    # The top of twins.py says what a twin is, and why it replaces the rebuilt saga.

    def note_repeat(self, call: Call, instance: Any, recorded: str) -> None:
        if instance is None or id(instance) in self._members:
            return
        if self._twins is None:
            of_the_input = set(held.within_reach(self.root, self._members))
            members = [member for member in self._members.values() if member not in of_the_input]
            rebuilt = [member for member in members if member.instance is self._rebuilt.get(member.slot)]
            self._twins = Twins(self._history, self.holder, rebuilt)
        self._twins.note(call, instance, recorded)

    def as_replayed(self, instance: Any) -> Any:
        return self._twins.twin_or_itself(instance) if self._twins else instance

    def forget_repeats(self) -> None:
        self._twins = None

    def replace_rebuilt(self, instance: Any) -> None:
        twins = self._twins
        if twins is None or instance is None or instance is self.root:
            return
        due = twins.due_with(instance)
        members = [twin.rebuilt.successor(twin.instance) for twin in due]
        if not self._enter_unless_shared(members):
            return
        for twin in due:
            twins.hand_over_calls(twin)
            del self._members[id(twin.rebuilt.instance)]
        for member in members:
            self._save(member)
        for twin, member in zip(due, members, strict=True):
            member.note_own_texts(twin.texts)

    def replace_reassigned_rebuilt(self) -> None:
        for instance in self._twins.with_new_values() if self._twins else ():
            self.replace_rebuilt(instance)

    def replace_outdated_rebuilt(self, has_succeeded: bool = False) -> None:
        for instance in self._twins.that_differ(has_succeeded) if self._twins else ():
            self.replace_rebuilt(instance)

    def _enter_unless_shared(self, members: list[Member]) -> bool:
        """Let all of them join, or none."""
        self._members.update({id(member.instance): member for member in members})
        if not any(map(self._users.enter, members)):
            return True
        for member in members:
            self._users.leave(member)
            del self._members[id(member.instance)]
        return False
