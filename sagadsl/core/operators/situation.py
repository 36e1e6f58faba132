"""A transaction as an operator finds it, and the questions that the rules of actions ask about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sagadsl.core import trail
from sagadsl.core.errors import ActionRefused
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, IN_DOUBT, Event
from sagadsl.core.history import Call, History
from sagadsl.core.operators import progress
from sagadsl.core.script import is_on_the_way_to_a_step
from sagadsl.core.standing import Account, Answer, Standing
from sagadsl.core.status import FAILED, UNDECIDED, Status


@dataclass(frozen=True)
class Situation:
    """A transaction's history, and what is flagged beside it."""

    id: str
    status: Status
    history: History  # empty if it is damaged
    doubts: Mapping[int, str]  # the name of each call that is flagged, by its index
    closed_doubts: Collection[int] = ()  # the calls whose doubt an operator has closed
    is_damaged: bool = False
    is_forgotten: bool = False
    is_held: bool = False
    has_owner: bool = True
    can_fence: bool = False  # whether an action can stop whoever is making its attempts
    was_cut_off: bool = False  # whether its latest attempt lost its worker, which Temporal records as failed
    is_stranded: bool = False  # whether it has no owner, and recovery cannot load it
    unreceived: Mapping[int, str] = field(default_factory=dict)  # the name of each such message, by number
    message_keys: Mapping[int, str | None] = field(default_factory=dict)  # of all, if any is unreceived
    notes: Sequence[Event] = ()
    why_held: str = ""

    @cached_property
    def account(self) -> Account:
        return Account(self.history, self.doubts, self.notes, is_held=self.is_held)

    @cached_property
    def struggle(self) -> progress.Struggle | None:
        return progress.struggle(self.history, self.was_cut_off) if self.can_fence else None

    @property
    def is_mid_attempt(self) -> bool:
        return self.struggle is not None and self.has_owner and bool(self.history.in_progress)

    @property
    def is_between_attempts(self) -> bool:
        """Whether an operator may give up in its stead, rather than wait for a budget that may be endless."""
        return self.struggle is not None and not self.is_mid_attempt

    def is_being_retried(self, call: Call) -> bool:
        """Whether an operator's retry has set this step going, and it has neither returned nor given up."""
        # Another branch's failure can come first in the replay, and then the retry waits for the next one.
        is_waiting = call.is_retry_requested and self.may_still_receive
        is_going_on = is_waiting or self.status in (Status.RUNNING, Status.COMPLETING)
        return is_going_on and call.is_in_operators_retry and not call.has_succeeded

    def is_being_retried_under_a_new_key(self, call: Call) -> bool:
        return self.is_being_retried(call) and call.key_generation[FORWARD] > 0

    def is_being_undone(self, call: Call) -> bool:
        """Whether its undo has begun and not ended. A late effect may have come after that had looked."""
        return call.attempts[COMPENSATE] > 0 and call.stands and self.account.counts_on(call)

    def may_be_repeated(self, call: Call) -> bool:
        """Whether a step in doubt may yet run under the same key, which acts only once.

        `once_per` does that, and so does a decorator that has not come to its step. That leaves out a step
        that gave up, since its retry can be given a new key.
        """
        if call.settled != IN_DOUBT or self.account.counts_on(call):
            return False
        if self.status is Status.COMPLETING and is_on_the_way_to_a_step(call, self.history):
            return True
        if "once_per" not in call.intent:
            return False
        return (self.status is Status.PAUSED or self.may_still_receive) and call is not self.failed_call

    @property
    def failed_call(self) -> Call | None:
        """The call that gave up going forward."""
        stuck = self.history.stuck
        return stuck[0] if stuck is not None and stuck[1] is FORWARD else None

    @property
    def overtaking_call(self) -> Call | None:
        """A call that has or may have done the failed step's work since, so that a retry would repeat it."""
        return self.failed_call and self.account.overtaken_by(self.failed_call)

    @property
    def run_again(self) -> list[Call]:
        """What its flow did about the failure, and will do anew if it goes on and asks for it again."""
        if self.failed_call is None or not self.goes_back_into_flow:
            return []
        calls = trail.calls_after(self.failed_call, self.history)
        acted = [call for call in calls if self.account.verdict(call).standing.may_be_there]
        return [call for call in acted if "once_per" not in call.intent]

    @property
    def is_at_rest(self) -> bool:
        """Whether no recovery would move it on."""
        return self.status in FAILED or self.is_held or self.is_stranded

    @property
    def is_closable(self) -> bool:
        """Whether `resolve` with no step closes the whole transaction, rather than a doubt."""
        return self.is_at_rest or (self.is_between_attempts and not self.doubts)

    @property
    def goes_back_into_flow(self) -> bool:
        """Whether its flow's code runs again if an operator sets it going after a failed completion."""
        stuck = self.history.stuck
        is_confirming = stuck is not None and stuck[1] is CONFIRM
        return bool(self.history.opening.get("flow")) and not is_confirming

    @property
    def may_still_receive(self) -> bool:
        """Whether its flow's code can run again. It would receive a message that an operator had closed."""
        if self.status is Status.COMPLETION_FAILED:
            return self.goes_back_into_flow
        return self.status in UNDECIDED

    @property
    def closable_messages(self) -> Mapping[int, str]:
        return {} if self.may_still_receive else self.unreceived

    @property
    def standing(self) -> list[str]:
        return [call.name for call in self.account.left()]

    @property
    def failed_step_outcome(self) -> Answer | None:
        """What an operator has said of the step that gave up going forward."""
        return self.account.stated_outcome_of_key(self.failed_call) if self.failed_call else None

    @property
    def needs_new_key(self) -> bool:
        """Whether the failed step was undone by hand. Under its old key it would return without acting."""
        return self.failed_step_outcome is Answer.UNDONE

    def why_retry_alone(self, new_key: bool) -> str | None:
        """Why only somebody who has looked at this transaction can choose the key for its failed step."""
        if (failed := self.failed_call) is None:
            return None
        if new_key and failed.index in self.doubts:
            return f"{failed.name} is in doubt, and may act twice under a new key. Resolve that step first"
        if not new_key and self.account.verdict(failed).standing is Standing.BY_HAND:
            return f"{failed.name} is recorded as undone by hand, and may need a new key. Retry it by its id"
        return None

    @property
    def needs_force(self) -> bool:
        """Whether closing it takes the operator's word that its steps are dealt with."""
        return self.is_damaged or self.status not in FAILED or bool(self.standing)

    def refusal(self, verb: str, why: str) -> ActionRefused:
        return ActionRefused(f"Cannot {verb} {self.id!r}: {why}.")
