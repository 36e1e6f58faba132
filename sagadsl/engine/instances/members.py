"""One saga instance in one transaction, and which other transactions have it too.

One instance can serve many transactions at once only as long as it does not change. If a step sets
`self.charge_id`, nothing can tell afterwards which transaction that value belongs to, and an undo could
refund the wrong customer. So an instance that has changed in one open transaction is refused by a second. If
it changes after both have it, it is *mixed*: no compensation or confirm runs on it, and a person is told.

Any other transaction is a *stranger*, unless one of the two was opened directly within the other. An instance
that a stranger has used may get the next one at any moment, so it counts as shared for good. One that only a
transaction within its own has used is no longer shared once that has ended. A stranger who is refused runs no
step, but may have set its own input on the instance first, and that mixes it too. An instance that a stranger
may have mixed also stops the compensations and confirms of a saga that holds it.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency.mutex import guarded
from sagadsl.core.errors import UnstorableValue
from sagadsl.core.history import History
from sagadsl.core.text import to_json
from sagadsl.engine.instances import tidying
from sagadsl.engine.instances.frozen import Frozen, attribute_texts, replaced_attributes, texts_and_sagas
from sagadsl.engine.instances.recorded_places import RecordedPlaces
from sagadsl.store.records import StoredState
from sagadsl.values import codec, objects, resources
from sagadsl.values.contents import are_unchanged, contents
from sagadsl.values.places import Place
from sagadsl.values.resources import Holder
from sagadsl.values.state import State

ROOT = 0  # the slot of the instance that opened the transaction
SMALL = 2048  # characters of stored attributes


class Member:
    """One instance in one transaction."""

    is_shared = False  # whether another transaction may have it at the same time
    _is_shared_for_good = False
    _was_shared = False  # whether the others have left since it was last saved
    _has_met_a_stranger = False
    is_mixed = False
    is_mixed_by_a_stranger = False
    is_unstorable = False  # whether an attribute was refused when it was last saved
    has_recorded_a_change = False  # since it joined, or was loaded
    stored_text: str | None = None  # what the store had when it was loaded, until it is next saved
    frozen: Frozen | None = None  # if it is the input of a flow
    held: Mapping[Place, object] = {}  # the sagas within its recorded attributes
    first_texts: dict[str, str] | None = None  # its attributes when it joined, if there is a store
    _first_contents: list[object] | None = None  # what they held then, if there is none
    _last_texts: dict[str, str] | None = None  # its attributes when it was last saved
    _last_values: Mapping[str, Any] | None = None  # the objects that they were then
    _own_texts: dict[str, str] | None = None  # those at its own last step, if it has been saved since

    def __init__(self, slot: int, instance: Any, holder: Holder | None) -> None:
        self.slot = slot
        self.instance = instance  # It is held so that its id() is not given to another object.
        self.first_values = objects.attributes(instance)
        self.places = RecordedPlaces(slot, {})
        self._holder = holder
        self._state = None if holder is None else State(instance.__saga__.name, holder)
        if holder is None and self.first_values:
            self._first_contents = contents(self.first_values.values())

    def save(self, history: History, is_bystander: bool = False) -> None:
        """Record the attributes if they have changed. A bystander has no part in the step at hand."""
        state, texts = self._state, None
        if not is_bystander:
            self._own_texts = None
        elif self._own_texts is None:
            self._own_texts = self._last_texts
        if self.frozen is not None and not self.frozen.has_changed():
            return
        if not self.may_be_changed_by_others and (state is None or state.is_surely_unchanged(self.instance)):
            return
        if state is not None:
            self._last_values = objects.attributes(self.instance)
            try:
                texts = state.save(self.instance, partial(self._record, history))
            except UnstorableValue:  # It could be stored when it joined, so it has changed.
                self.is_unstorable = True
                self._note_change(history)
                raise
            finally:
                if state.has_finished_saving:
                    self.held = state.held
            self._last_texts, self.is_unstorable = texts, False
            if self.first_texts is None:
                self.first_texts = texts
        if self.may_be_changed_by_others and self.differs(objects.attributes(self.instance), texts):
            self._note_change(history)
        self._was_shared = False

    @property
    def may_be_changed_by_others(self) -> bool:
        return self.is_shared or self._was_shared

    def _note_change(self, history: History) -> None:
        if not self.may_be_changed_by_others:
            return
        if self._has_met_a_stranger and not self.is_mixed_by_a_stranger:
            history.record(events.STATE_MIXED, facts={"slot": self.slot, "by_stranger": True})
            self.is_mixed = self.is_mixed_by_a_stranger = True
        elif not self.is_mixed:
            history.record(events.STATE_MIXED, facts={"slot": self.slot})
            self.is_mixed = True

    def _record(self, history: History, kind: str, value: str) -> None:
        stored, self.stored_text = self.stored_text, None
        if value == stored:
            return
        self.has_recorded_a_change = stored is not None or self.first_texts is not None
        saga = self.instance.__saga__
        facts = saga.state_facts if self.slot == ROOT else saga.state_facts | {"slot": self.slot}
        facts = facts if kind == events.STATE else {"slot": self.slot}
        assert self._state is not None
        self.held = {}  # If this is interrupted, it is not known which text the record has.
        self.places.record_text(history, kind, facts, value, self._state.held)

    def has_new_values(self) -> bool:
        last = self._last_values
        return last is not None and bool(replaced_attributes(last, objects.attributes(self.instance)))

    def may_have_changed(self) -> bool:
        """This includes changes in place, which only a save can find. A rebuilt saga is not looked at."""
        if self._state is None or self._last_values is None:
            return False
        return not self._state.is_surely_unchanged(self.instance)

    @property
    def is_small(self) -> bool:
        return self._last_texts is not None and sum(map(len, self._last_texts.values())) <= SMALL

    def has_only_gained(self, history: History) -> bool:
        assert self._holder is not None
        try:
            before, now = self._last_texts or {}, attribute_texts(self.instance, self._holder)
        except UnstorableValue:
            return False
        return now != before and not tidying.may_be_tidied_up(history, self._own_texts or before, before, now)

    def sagas_held_now(self) -> Iterable[object]:
        """At any depth. Unlike `held`, this includes those that it has gained since it was saved."""
        assert self._holder is not None
        return texts_and_sagas(self.instance, self._holder)[1].values()

    def may_be_tidied_up(self, history: History) -> bool:
        return self.may_have_changed() and not self.is_as_recorded() and not self.has_only_gained(history)

    def note_own_texts(self, texts: Mapping[str, str]) -> None:
        """These were its attributes at its own last step, which a replay has repeated."""
        self._own_texts = dict(texts)

    def is_in_an_attempt(self, history: History) -> bool:
        """Whether a step or a handler of its own is running, whose changes may be half made."""
        calls = list(history.in_progress)  # Another thread may be ending one.
        return any(call.instance is self.instance for call in calls)

    def is_as_recorded(self) -> bool:
        assert self._holder is not None
        try:
            return attribute_texts(self.instance, self._holder) == self._last_texts
        except UnstorableValue:
            return False

    def parts(self) -> Iterable[object]:
        """Objects that it holds, including its sagas. Resources are meant to be shared, and are left out."""
        if self._state is not None:
            return self.held.values()
        found = contents(objects.attributes(self.instance).values())
        return [part for part in found if id(part) not in resources.names]

    def differs(self, values: Mapping[str, Any], texts: Mapping[str, str] | None) -> bool:
        """Whether these are other attributes than it joined with. There are texts only with a store."""
        if texts is not None and self.first_texts is not None:
            return texts != self.first_texts
        if replaced_attributes(self.first_values, values):
            return True
        before = self._first_contents
        return before is not None and not are_unchanged(before, contents(self.first_values.values()))

    def may_hold_input_of(self, stranger: "Member") -> bool:
        """Whether a change may be the doing of a stranger who is about to be refused.

        Steps usually fill in attributes that were None, or add to a collection, and that is saved at once.
        """
        replaced = replaced_attributes(self.first_values, stranger.first_values)
        if any(self.first_values.get(name) is not None for name in replaced):
            return True
        saved = self._last_texts if self._own_texts is None else self._own_texts
        now = stranger.first_texts
        return saved is not None and now is not None and saved != now

    def freeze(self) -> Frozen:
        self.frozen = Frozen(self.instance, self._holder)
        return self.frozen

    def loaded_from(self, stored: StoredState) -> None:
        self.stored_text = stored.text
        self.is_mixed, self.is_mixed_by_a_stranger = stored.is_mixed, stored.is_mixed_by_a_stranger

    def record_new_defaults(self, history: History) -> None:
        """A deploy may have added a field, whose factory could give each load another id or time.

        Only built-in values are kept, so that the earlier code can still read the record.
        """
        assert self.frozen is not None and self.stored_text is not None
        stored = codec.trees_of_fields(self.stored_text)
        values = objects.attributes(self.instance)
        added = [
            name for name, value in values.items() if name not in stored and type(value) in codec.IMMUTABLE
        ]
        if added:  # A plain default is the same object each time, and a later deploy may mend it.
            again = objects.attributes(objects.rebuild(type(self.instance), codec.decode(self.stored_text)))
            added = [name for name in added if again[name] is not values[name]]
        if added:
            texts = {name: to_json(tree) for name, tree in stored.items()}
            self.stored_text = codec.join(texts | {name: self.frozen.texts[name] for name in added})
            facts = {**self.instance.__saga__.state_facts, "filled_in": True}
            history.record(events.STATE, None, None, facts, self.stored_text)

    def loaded_holding(self, held: Mapping[Place, object], recorded: dict[Place, object | None]) -> None:
        self.held, self.places = held, RecordedPlaces(self.slot, recorded)

    def successor(self, instance: Any) -> "Member":
        """A member with another object, which carries on this one's record."""
        member = Member(self.slot, instance, self._holder)
        member.stored_text, member.places = self.stored_text, self.places
        member.is_mixed, member.is_mixed_by_a_stranger = self.is_mixed, self.is_mixed_by_a_stranger
        return member

    def share(self, for_good: bool, with_a_stranger: bool) -> None:
        self._has_met_a_stranger = self._has_met_a_stranger or with_a_stranger
        self._is_shared_for_good = self._is_shared_for_good or for_good
        self.is_shared = True

    def end_sharing(self) -> None:
        if self.is_shared and not self._is_shared_for_good:
            self._was_shared = True
            self.is_shared = False


class Users:
    """The open transactions' members for each instance, by the instance's id()."""

    def __init__(self) -> None:
        self._by_instance: dict[int, tuple[Member, ...]] = {}
        # No code under this lock waits, so gevent cannot switch there. A forked child makes its own.
        self._lock = guarded(threading.RLock())

    def enter(self, member: Member) -> tuple[Member, ...]:
        """Return the others."""
        key = id(member.instance)
        with self._lock:
            others = self._by_instance.get(key, ())
            self._by_instance[key] = (*others, member)
        return others

    def note_if_alone(self, member: Member) -> None:
        with self._lock:
            if self._by_instance.get(id(member.instance)) == (member,):
                member.end_sharing()

    def leave(self, member: Member) -> None:
        key = id(member.instance)
        with self._lock:
            users = self._by_instance.get(key, ())
            if users == (member,):
                del self._by_instance[key]
            elif member in users:
                self._by_instance[key] = tuple(user for user in users if user is not member)


users_by_process: defaultdict[int, Users] = defaultdict(Users)
