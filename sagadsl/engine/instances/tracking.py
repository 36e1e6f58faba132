"""The saga instances that take part in a transaction. `members.py` has the rule on sharing one."""

import copy
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import UnstorableValue, UsageError
from sagadsl.core.history import Call, History
from sagadsl.engine.instances import held
from sagadsl.engine.instances.bystanders import Bystanders
from sagadsl.engine.instances.frozen import Frozen, attribute_texts
from sagadsl.engine.instances.members import ROOT, Member, users_by_process
from sagadsl.telemetry import Observer, log
from sagadsl.values.resources import Holder

_HOW_TO_SHARE = "Make an instance for each transaction, or mark a shared client or cache with resource()."


def save_if_possible(save: Callable[[], object], observer: Observer) -> None:
    """Where failing would stop an undo, state that cannot be stored leaves the last copy in place."""
    try:
        save()
    except UnstorableValue as error:
        log(logging.WARNING, "saga.state.unstored", observer.fields | {"summary": str(error)})


class Instances:
    """The instances of one transaction. Each has a slot, the number under which its state is recorded.

    Whoever saves one holds the transaction's lock.
    """

    _input: Frozen | None = None  # if the transaction has a flow
    _outer: "Instances | None" = None  # those of the transaction within which this one was opened
    _holdings: held.Holdings | None = None  # once a saga holds another

    def __init__(self, history: History, root: Any, durable: bool, pid: int) -> None:
        self.holder = Holder() if durable else None  # of the resources in the transaction's values
        self._history = history
        self.root = root
        self._users = users_by_process[pid]
        self._members: dict[int, Member] = {}
        self._last_slot = ROOT
        self._bystanders = Bystanders(history, self._members)

    def note_opened_within(self, outer: "Instances") -> None:
        self._outer = outer

    # The moments at which sagas are saved. The top of bystanders.py says which are looked at.

    def save_around_step(self, instance: Any, observer: Observer) -> int:
        """Return the slot of the step's own saga. That is None for a module-level step."""
        slot = ROOT if instance is None else self.save(instance)
        if bystanders := self._bystanders.of_a_step(instance, self.root):
            self._save_bystanders(bystanders, observer)
        return slot

    def save_before_a_wait(self, observer: Observer) -> None:
        """A wait may end in a rollback that has no replay, and so nothing but the record."""
        self._save_bystanders(self._bystanders.of_a_wait(self.root), observer)

    def save_before_suspension(self, observer: Observer) -> None:
        self.replace_outdated_rebuilt()
        self.save_at_the_end(observer, has_succeeded=False)

    def save_at_the_end(self, observer: Observer, has_succeeded: bool) -> None:
        try:
            self._save_bystanders(self._bystanders.at_the_end(self.root, has_succeeded), observer)
        except Exception as error:  # Another thread may be changing one, which must not stop the ending.
            pass_on(error)

    def _save_bystanders(self, instances: list[object], observer: Observer) -> None:
        for instance in instances:
            save_if_possible(partial(self.save, instance, is_bystander=True), observer)

    # Saving one.

    def save(self, instance: Any, is_bystander: bool = False) -> int:
        """Record an instance's attributes if they have changed, and return its slot."""
        member = self._members.get(id(instance))
        if member is None:
            return self._join(instance)
        if member.is_shared:
            self._users.note_if_alone(member)
        self._save(member, is_bystander)
        return member.slot

    def _save(self, member: Member, is_bystander: bool = False) -> None:
        try:
            member.save(self._history, is_bystander)
        finally:  # If one attribute cannot be stored, the others have been.
            self._save_holdings(member)

    def _save_holdings(self, member: Member) -> None:
        if self._holdings is not None or member.held:
            self._get_holdings().note_saved(member)

    def _get_holdings(self) -> held.Holdings:
        if self._holdings is None:
            self._holdings = held.Holdings(self._history, self._members, self._users)
        return self._holdings

    def save_all(self) -> None:
        for instance in [self.root, *(member.instance for member in self._members.values())]:
            if instance is not None:
                self.save(instance)

    def _join(self, instance: Any) -> int:
        if instance is not self.root:
            self._last_slot += 1
        member = Member(ROOT if instance is self.root else self._last_slot, instance, self.holder)
        member.save(self._history)
        self._members[id(instance)] = member
        if others := self._users.enter(member):
            self._share_or_refuse(member, others)
        self._save_holdings(member)
        return member.slot

    def _share_or_refuse(self, member: Member, others: tuple[Member, ...]) -> None:
        instance = member.instance
        in_outer = self._outer and self._outer._members.get(id(instance))
        if not any(other.differs(member.first_values, member.first_texts) for other in others):
            for user in (member, *others):
                user.share(for_good=user is not in_outer, with_a_stranger=others != (in_outer,))
            return
        for other in others:
            if other is not in_outer and other.may_hold_input_of(member):
                other.share(for_good=True, with_a_stranger=True)
        self._users.leave(member)
        del self._members[id(instance)]
        raise UsageError(
            f"This {instance.__saga__.name} is in use by another open transaction, and its attributes have "
            "changed since that began, so one transaction's undo could act on the other's values. "
            f"{_HOW_TO_SHARE}"
        )

    # A flow's input.

    def freeze(self, instance: Any) -> None:
        """Make this the input of a flow, which must be the same in every replay."""
        if id(instance) not in self._members:
            self._join(instance)
        self._input = self._members[id(instance)].freeze()

    def require_unchanged(self) -> None:
        assert self._input is not None
        if self._input.has_changed():
            saga = self._input.instance.__saga__.name
            changed = ", ".join(f"{saga}.{name}" for name in self._input.changed_attributes())
            raise UsageError(
                f"{changed or f'An attribute of {saga}'} has changed. The attributes are the flow's input, "
                "and must be the same in every replay. Use local variables and steps' results."
            )

    @property
    def has_saved_a_changed_input(self) -> bool:
        """A step or an undo has changed a flow's input, or has run after that, so no replay is possible."""
        return self._members[id(self.root)].has_recorded_a_change

    def state_of_other(self, instance: Any) -> object:
        """The attributes of an instance that a flow has made for itself, to compare after its step."""
        assert self._input is not None
        if instance is None or instance is self._input.instance or self.holder is None:
            return None
        return attribute_texts(instance, self.holder)

    def require_other_unchanged(self, instance: Any, state: object) -> None:
        """Replay runs no step, so the flow would make the instance again without the change."""
        with suppress(UnstorableValue):
            if state is None or self.state_of_other(instance) == state:
                return
        raise UsageError(
            f"A step has changed an attribute of {instance.__saga__.name} in a flow, and no replay would "
            "have that change. Return the value from the step instead."
        )

    # Instances that other transactions have too.

    def for_handler(self, instance: Any) -> Any:
        """The instance on which a compensation or a confirm may run."""
        private = instance
        for member in self._shared_within_reach(instance):
            self._users.note_if_alone(member)
            if member.instance is instance and member.is_shared:
                # Other transactions go on meanwhile, so the handler gets a copy that they cannot change.
                private = copy.copy(instance)
            self._save(member)
        if (refusal := self.refusal_if_mixed(instance)) is not None:
            raise refusal
        return private

    def save_shared(self, instance: Any) -> None:
        """Find out whether another transaction has changed it, or a saga that it holds."""
        for member in self._shared_within_reach(instance):
            self.save(member.instance)

    def _shared_within_reach(self, instance: Any) -> list[Member]:
        members = held.within_reach(instance, self._members)
        return [member for member in members if member.may_be_changed_by_others]

    def refusal_if_mixed(self, instance: Any) -> UsageError | None:
        """The error for a handler of this instance, if it or a saga that it holds is known to be mixed."""
        mixed = [
            member.instance
            for member in held.within_reach(instance, self._members)
            if (member.is_mixed if member.instance is instance else member.is_mixed_by_a_stranger)
        ]
        if not mixed:
            return None
        return UsageError(
            f"This {mixed[0].__saga__.name} changed while several transactions used it, so its attributes "
            "may belong to another of them. An attempt may have run with those: look up what was done, "
            f"settle the step by hand and skip it. {_HOW_TO_SHARE}"
        )

    def release(self) -> None:
        """The transaction is no longer open in this process."""
        for member in self._members.values():
            self._users.leave(member)
        self._outer = None
        if self.holder is not None:
            self.holder.release()

    def hand_to_a_caller(self) -> None:
        """A resumed block can give its instances to other transactions, as any block can."""
        for member in self._members.values():
            with suppress(UnstorableValue):  # Its next step is refused for that.
                self._save(member)
            self._users.enter(member)

    # Only a loaded transaction has a replay, so these do nothing here.

    def note_repeat(self, call: Call, instance: Any, recorded: str) -> None:
        """A flow has repeated a recorded call, perhaps on a saga that it has made again."""

    def as_replayed(self, instance: Any) -> Any:
        """A rebuilt saga's twin, if it has one. The record may be further on than the replay."""
        return instance

    def forget_repeats(self) -> None:
        """The flow is about to run from its start, and to make its sagas anew."""

    def replace_rebuilt(self, instance: Any) -> None:
        """A flow is about to take or undo a step of this instance, and go on. Call this under the lock."""

    def replace_reassigned_rebuilt(self) -> None:
        """A flow is about to take a step, and no branch is running. Call this under the lock."""

    def replace_outdated_rebuilt(self, has_succeeded: bool = False) -> None:
        """A flow is about to be suspended, or has ended. Call this under the lock."""
