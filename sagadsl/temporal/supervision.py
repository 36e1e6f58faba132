"""What people see of a workflow whose attempts are activities, and what they can do to it.

A store keeps doubts, answers and sent alerts beside the log. Here they are in the workflow's `Notes`, and its
memo shows them. `core` decides what an action does and which alerts are due.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from temporalio import workflow

from sagadsl.core import attention, events
from sagadsl.core.events import Event
from sagadsl.core.history import NO_EFFECT, Call, History
from sagadsl.core.operators import actions
from sagadsl.core.operators.situation import Situation
from sagadsl.core.standing import Account, Standing
from sagadsl.core.status import Status
from sagadsl.temporal import messages
from sagadsl.temporal.heartbeats import until
from sagadsl.temporal.messages import Action, Order, Report
from sagadsl.temporal.records import ANSWERED, memo_of

REPORT = "sagadsl.report"


@dataclass
class Notes:
    """What the workflow knows beside the history."""

    deadline: float | None = None
    cancelled: bool = False
    call_began: float = 0.0
    resume_by: float | None = None  # set while an interrupted step is being resumed
    deaths: int = 0  # attempts in a row whose worker was lost
    decided_at: float | None = None
    patience: list[float] | None = None  # a worker's alert_after_attempts and alert_after
    misses: int = 0  # workers in a row that did not make the attempt
    unloadable: str | None = None
    overdue: bool = False
    alerted: list[str] = field(default_factory=list)
    doubts_closed: list[str] = field(default_factory=list)
    flagged: list[int] = field(default_factory=list)  # the calls that a skip has left in doubt
    revision: int = 0
    answers: list[Event] = field(default_factory=list)  # the closings of doubts
    reading: list[int] = field(default_factory=list)  # the calls whose every attempt had effect=False


class Supervised:
    # Whether release 0.1.0 began this run of the workflow. Its history must replay, so it lacks some rules.
    began_under_0_1 = False
    _is_resting = False  # between two attempts
    is_overtaken = False  # whether an operator has put an end to the attempts during the latest rest

    def __init__(self, order: Order) -> None:
        self.order = order
        self.id, self.name = workflow.info().workflow_id, order["name"]
        self.history = History()
        self.history.record(events.BEGAN, facts={"run": True})
        self.notes = Notes()
        self._gist = dict(workflow.memo())

    def note_release(self) -> None:
        """Call this first in the workflow's own task."""
        self.began_under_0_1 = not workflow.patched("0.2.0")

    def note_decision(self) -> None:
        """The status has changed, so what is counted since the last change begins again."""
        self.notes.decided_at, self.notes.deaths = workflow.time(), 0

    def forget_misses(self) -> None:
        """The attempt that no worker would make is no longer wanted."""
        self.notes.unloadable, self.notes.misses = None, 0

    def end_overdue(self) -> None:
        self.notes.overdue = False

    # The record.

    @property
    def doubts(self) -> dict[int, str]:
        """The calls that are flagged for a person."""
        notes = self.notes
        return {
            call.index: call.name
            for call in self.history.calls
            if call.settled == events.IN_DOUBT or call.index in notes.flagged
            if call.name not in notes.doubts_closed
        }

    @property
    def _answered(self) -> list[Call]:
        """The calls whose doubt an operator has closed."""
        calls = [self.history.calls[index] for _, index, _, _, _ in self.notes.answers if index is not None]
        return [call for call in calls if not was_left_out(call)]

    def show(self) -> None:
        """Bring the memo up to date. It can be read without a worker, and outlasts a termination."""
        history, notes, doubts = self.history, self.notes, self.doubts
        memo = memo_of(
            self.name, history, doubts, notes.unloadable, notes.overdue, notes.revision, notes.answers
        )
        if answered := self._answered:
            memo[ANSWERED] = [call.name for call in answered]
        # Each change of the memo is in the history and must replay, whatever a later release says of what
        # stands. So whether there is a change is decided by this list, which stays as it is.
        unsettled = [
            call.name
            for call in history.calls
            if call.stands or call.settled == events.NOT_UNDONE or call.index in doubts
        ]
        gist = memo | {"saga.standing": unsettled or None}
        if _changes(self._gist, gist):
            workflow.upsert_memo(_changes(workflow.memo(), memo) or {"saga.status": memo["saga.status"]})
        self._gist = gist

    def note_left_out(self, call: Call) -> None:
        self.notes.answers.append(_answer(call, Standing.NO_EFFECT, seen=len(self.history.events)))

    def carry_answers_over(self) -> None:
        """The next run's history begins afresh, so the answers that still hold come before all of it."""
        account = Account(self.history, self.doubts, self.notes.answers)
        self.notes.answers = [
            _answer(call, account.stated_outcome(call), seen=0)
            for call in self.history.calls
            if account.stated_outcome(call) or account.verdict(call).standing is Standing.BY_HAND
        ]

    # Operators.

    def begin_rest(self) -> None:
        self._is_resting, self.is_overtaken = True, False

    def end_rest(self) -> None:
        self._is_resting = False

    def _situation(self, action: Action) -> Situation:
        history, notes = self.history, self.notes
        kept = {call.index: call.name for call in history.calls if call.name in action.get("kept", ())}
        # A late outcome is newer than any answer about its step.
        answers = [answer for answer in notes.answers if answer[1] not in kept]
        return Situation(
            self.id,
            history.status,
            history,
            self.doubts | kept,
            closed_doubts=[call.index for call in self._answered],
            can_fence=self._is_resting or bool(history.in_progress),
            was_cut_off=notes.deaths > 0,
            is_stranded=self._is_resting and notes.unloadable is not None,
            notes=answers,
        )

    def check(self, action: Action) -> None:
        """Raise ActionRefused unless the action fits."""
        actions.plan(messages.action_in(action), self._situation(action))

    def act(self, action: Action) -> list[str]:
        """Take an action that has been checked, and return the steps whose doubts it closes."""
        notes, doubts, situation = self.notes, self.doubts, self._situation(action)
        plan = actions.plan(replace(messages.action_in(action), was_accepted=True), situation)
        closed = [doubts[index] for index in plan.closes if index in doubts]
        notes.revision += 1
        if plan.note is not None:
            notes.doubts_closed += closed
            notes.answers.append(plan.note)
            if not self.began_under_0_1:
                self._renew_alerts(attention.changes([plan.note]))
        else:
            self._record_action(plan.events, closed)
        return [situation.doubts[index] for index in plan.closes]

    def _record_action(self, new: list[Event], closed: list[str]) -> None:
        history, notes, changes = self.history, self.notes, attention.changes(new)
        for event in new:
            history.record(*event)
        self.note_decision()
        # Under 0.1.0 an action closed no doubt and renewed no alert, and its histories must still replay.
        # Each action has a patch of its own, so that one under 0.1.0 does not settle it for those after it.
        if workflow.patched(f"action-{notes.revision}"):
            notes.doubts_closed += closed
            self._renew_alerts(changes)
        for flag in changes.raised:
            notes.doubts_closed = [name for name in notes.doubts_closed if name != flag.detail]
            if history.calls[flag.step].settled != events.IN_DOUBT:
                notes.flagged.append(flag.step)
        if self._is_resting and history.status is not Status.RUNNING:
            self._is_resting, self.is_overtaken = False, True
            self.forget_misses()
            self.end_overdue()

    # Alerts.

    def _renew_alerts(self, changes: attention.Changes) -> None:
        self.notes.alerted = [cause for cause in self.notes.alerted if cause not in changes.alerts_to_repeat]

    async def report(self, causes: list[tuple[str, Call | None]], closing: bool = False) -> None:
        """Alert once on each cause, and then show the news."""
        history, notes, doubts = self.history, self.notes, self.doubts
        causes = [*causes, *attention.alerts_for(history, [history.calls[index] for index in doubts])]
        report = Report(
            saga=self.order["saga"][0],
            name=self.name,
            status=str(history.status),
            alerts=[
                [cause, call and call.name, notes.unloadable if cause == attention.UNLOADABLE else ""]
                for cause, call in causes
                if cause not in notes.alerted
            ],
            doubts=list(doubts.values()) if closing else [],
        )
        notes.alerted += [alert[0] for alert in report["alerts"]]
        if report["alerts"] or report["doubts"]:
            await workflow.execute_local_activity(REPORT, report, start_to_close_timeout=timedelta(minutes=2))
        self.show()

    def _overdue_at(self) -> float | None:
        notes = self.notes
        alert_after = notes.patience[1] if notes.patience else self.order.get("alert_after")
        if notes.overdue or notes.decided_at is None or alert_after is None:
            return None
        return attention.overdue_at(self.history.status, notes.decided_at, alert_after)

    async def watch_for_overdue(self, is_over: Callable[[], bool]) -> None:
        """This runs beside the work, so that no long backoff or hung handler can put the alert off."""
        due: float | None = None

        def has_news() -> bool:
            return is_over() or self._overdue_at() != due

        while not (self.began_under_0_1 or is_over()):
            due = self._overdue_at()
            if due is not None and workflow.time() > due:
                self.notes.overdue = True
                await self.report([(attention.OVERDUE, None)])
            else:  # The server rounds to milliseconds.
                await until(has_news, None if due is None else due - workflow.time() + 0.001)


def _changes(shown: Mapping[str, Any], memo: Mapping[str, Any]) -> dict[str, Any]:
    keys = sorted(key for key in {**shown, **memo} if key.startswith("saga."))
    return {key: memo.get(key) for key in keys if memo.get(key) != shown.get(key)}


def _answer(call: Call, outcome: str | None, seen: int) -> Event:
    return events.DOUBT_CLOSED, call.index, None, {"actor": "", "outcome": outcome, "seen": seen}, None


def was_left_out(call: Call) -> bool:
    """By a decorator. A step that an operator has skipped has an error, or may have had an effect."""
    return call.ending == events.SKIPPED and call.error is None and call.effect is NO_EFFECT
