"""The saga instances of a loaded transaction, which begin as objects rebuilt from its record."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sagadsl.core.definitions import SAGAS
from sagadsl.core.errors import Unloadable, UnstorableValue
from sagadsl.core.history import Call, History
from sagadsl.engine import held
from sagadsl.engine.instances import Instances
from sagadsl.engine.members import ROOT, Member
from sagadsl.engine.remade import Remade, RemadeSagas
from sagadsl.store.records import StoredState
from sagadsl.values import codec, objects, places
from sagadsl.values.resources import Holder


class LoadedInstances(Instances):
    holder: Holder
    _remade: RemadeSagas | None = None  # once code that runs again has repeated a call on a saga of its own

    def __init__(self, history: History, states: Mapping[int, StoredState], pid: int) -> None:
        super().__init__(history, None, True, pid)
        self._states = states
        self._last_slot = max(states, default=ROOT)
        self._rebuilt: dict[int, Any] = {}  # by slot

    def in_slot(self, slot: int) -> Any:
        """The instance is rebuilt when it is first asked for."""
        if slot in self._rebuilt:
            return self._rebuilt[slot]
        if slot not in self._states:
            raise Unloadable("The record is damaged: a saga's state is missing.")
        stored = self._states[slot]
        instance = objects.rebuild(SAGAS.find(stored.saga).cls, codec.decode(stored.text))
        self._rebuilt[slot] = instance
        if slot == ROOT:
            self.root = instance
        self._members[id(instance)] = member = Member(slot, instance, self.holder)
        member.loaded_from(stored)
        self._put_back_held(member, stored)
        return instance

    def _put_back_held(self, member: Member, stored: StoredState) -> None:
        def saga_at(place: places.Place) -> Any:
            if place in stored.holds:
                with suppress(Unloadable):  # If one of its calls needs it, loading that says so.
                    return self.in_slot(stored.holds[place])
            return None

        sagas = places.put_back(member.instance, stored.text, saga_at)
        if sagas or stored.holds:
            recorded = {place: self._rebuilt.get(slot) for place, slot in stored.holds.items()}
            member.loaded_holding(sagas, recorded)
            self._get_holdings().note_loaded(member)

    # Sagas that code makes again. The top of remade.py says why they replace the rebuilt ones.

    def note_repeat(self, call: Call, instance: Any) -> None:
        if instance is None or id(instance) in self._members:
            return
        if self._remade is None:
            kept = set(held.within_reach(self.root, self._members))
            members = [member for member in self._members.values() if member not in kept]
            rebuilt = [member for member in members if member.instance is self._rebuilt.get(member.slot)]
            self._remade = RemadeSagas(self._history, self.holder, rebuilt)
        self._remade.note(call, instance)

    def forget_repeats(self) -> None:
        self._remade = None

    def replace_rebuilt(self, instance: Any) -> None:
        remade_sagas = self._remade
        if remade_sagas is None or instance is None or instance is self.root:
            return
        successors = [self._succeed(remade_sagas, each) for each in remade_sagas.take_linked_with(instance)]
        for member in filter(None, successors):
            with suppress(UnstorableValue):  # Its next step is refused for that.
                self._save(member)

    def _succeed(self, remade_sagas: RemadeSagas, remade: Remade) -> Member | None:
        """Make it a member in the rebuilt one's stead, unless another transaction may be changing it."""
        member = self._members[id(remade.instance)] = remade.rebuilt.successor(remade.instance)
        if self._users.enter(member):
            self._users.leave(member)
            del self._members[id(remade.instance)]
            return None
        with suppress(UnstorableValue):
            remade_sagas.catch_up(remade)
        remade_sagas.hand_over_calls(remade)
        del self._members[id(remade.rebuilt.instance)]
        return member
