"""Which sagas to save although the step at hand is not theirs.

An undo reads what was set on its saga after its step, as in `hotel.ref = hotel.book()`, so recovery needs
that too. To compare every saga at every step would take quadratic time, so these are looked at:

| When | For an assignment | For a change in place too |
|---|---|---|
| Around a step or an undo | The root, and `MOST_WATCHED` others | The last call's saga, and a small root |
| At a flow's wait | The same | Also those used since the last wait |
| At a suspension or the decision | All | All |

To save a holder is to save all that it holds. So one with many or nested sagas is not searched for changes in
place, unless it is the root at the end. One that running code may have half changed is left for later.
"""

from collections.abc import Iterable, Mapping

from sagadsl.core.history import Call, History
from sagadsl.engine.instances import held
from sagadsl.engine.instances.members import ROOT, Member

MOST_WATCHED = 32


class Bystanders:
    """Each method is given `root`, the instance that opened the transaction, and returns those to save."""

    def __init__(self, history: History, members: Mapping[int, Member]) -> None:
        """`members` has the transaction's sagas by their id(), and grows."""
        self._history = history
        self._members = members
        self._calls_at_last_wait = len(history.calls)

    def of_a_step(self, instance: object, root: object) -> list[object]:
        """Those to save along with this instance, which is None for a module-level step."""
        if len(self._members) == 1 and id(instance) in self._members:
            return []
        opener = self._members.get(id(root))
        sagas = [root] if opener and root is not instance and self._is_behind(opener) else []
        likely = self._members_of(self._history.calls[-1:])
        if opener and opener.frozen is None and opener.is_small:
            likely.append(opener)
        behind = [
            member for member in likely if member.instance is not instance and self._is_searched(member)
        ]
        behind += [member for member in self._watched_beside(instance) if member.has_new_values()]
        if behind:
            in_use = held.in_use_beside(instance, self._history, self._members)
            sagas += self._only_ours([each for each in dict.fromkeys(behind) if each not in in_use], root)
        return sagas

    def of_a_wait(self, root: object) -> list[object]:
        """Call this once for each wait."""
        calls = self._history.calls[self._calls_at_last_wait :]
        self._calls_at_last_wait += len(calls)
        used = filter(self._is_searched, self._members_of(calls))
        return self._only_ours(used, root) + self.of_a_step(None, root)

    def at_the_end(self, root: object, has_succeeded: bool) -> list[object]:
        """`tidying.py` says why success saves less."""
        members = [
            member
            for member in self._members.values()
            if member.may_have_changed()
            and (member.slot == ROOT or member.has_new_values() or self._is_searched(member))
            and (not has_succeeded or self._has_only_gained(member))
        ]
        return self._only_ours(members, root) if members else []

    def _has_only_gained(self, member: Member) -> bool:
        """To save a holder is to save all that it holds, so none of those may have been tidied up."""
        if not member.has_only_gained(self._history):
            return False
        inner = self._members_among(member.sagas_held_now())
        return not any(each.may_be_tidied_up(self._history) for each in inner)

    def _is_searched(self, member: Member) -> bool:
        """Whether to look for a change in place. An unstorable saga is left out, or each look would warn."""
        if not member.may_have_changed() or member.is_unstorable or len(member.held) > MOST_WATCHED:
            return False
        return not any(each.held for each in self._members_among(member.held.values()))

    def _watched_beside(self, instance: object) -> list[Member]:
        """All but the root, or if they are many, those of the latest calls."""
        members: Iterable[Member] = self._members.values()
        if len(self._members) > MOST_WATCHED:
            members = self._members_of(self._history.calls[-MOST_WATCHED:])
        return [member for member in members if member.slot != ROOT and member.instance is not instance]

    def _members_of(self, calls: list[Call]) -> list[Member]:
        return self._members_among(call.instance for call in calls)

    def _members_among(self, sagas: Iterable[object]) -> list[Member]:
        keys = dict.fromkeys(map(id, sagas))
        return [self._members[key] for key in keys if key in self._members]

    def _only_ours(self, members: Iterable[Member], root: object) -> list[object]:
        """A flow's input has its own rule, and a shared saga may be in the middle of a stranger's step."""
        opener = self._members.get(id(root))
        of_the_input = set(held.within_reach(root, self._members)) if opener and opener.frozen else set()
        others = (member for member in members if member not in of_the_input)
        return [member.instance for member in others if not self._reaches_a_shared_saga(member)]

    def _reaches_a_shared_saga(self, member: Member) -> bool:
        within_reach = held.within_reach(member.instance, self._members)
        return any(each.may_be_changed_by_others for each in within_reach)

    def _is_behind(self, root: Member) -> bool:
        if root.frozen is None:
            is_behind = root.has_new_values()
        else:  # A load would put a held saga's change into the input, and no replay may begin from that.
            is_behind = (
                not root.places.is_empty and root.frozen.has_changed() and self._reaches_a_change(root)
            )
        return is_behind and not root.is_in_an_attempt(self._history)

    def _reaches_a_change(self, member: Member) -> bool:
        return any(each.has_recorded_a_change for each in held.within_reach(member.instance, self._members))
