"""From a trial that ended wrongly to the step at fault and the rule that it breaks.

Each case adds one fault to simpler ones, its parents. If it ends just as a parent did, it shows nothing
new. Otherwise the added fault is what the code cannot stand, and experiments tell why.
"""

import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass

from sagadsl.core import events
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, NO_EFFECT
from sagadsl.core.status import Status
from sagadsl.core.trail import MAIN, branch_of
from sagadsl.testing import rules
from sagadsl.testing.cases import Case, Mishap
from sagadsl.testing.observations import summary
from sagadsl.testing.rules import Rule
from sagadsl.testing.tracking import Experiment
from sagadsl.testing.trial import Trial


@dataclass(eq=False)
class Finding:
    """One cause, with the simplest case that shows it."""

    step: StepDefinition | None
    direction: Direction
    rule: Rule
    shown_by: "Result"
    flow: str | None = None  # its title, if the fault is in a flow's own code and not in a step

    def __str__(self) -> str:
        trial, step = self.shown_by.trial, self.step
        lines = {
            "fault": trial.case.story,
            **(self._of_flow() if step is None else self._of_step(step)),
            "rerun": f"verify(..., only={trial.case.name!r})",
        }
        body = [f"  {label + ':':<12}{text}" for label, text in lines.items() if text]
        return "\n".join([f"{self.flow if step is None else step.title}: {self.rule.name}", *body])

    def _of_step(self, step: StepDefinition) -> dict[str, str]:
        trial = self.shown_by.trial
        handler = None if self.direction is FORWARD else step.handler(self.direction)
        variables = ", ".join(name for name, readers in trial.erased.items() if step in readers)
        code = handler.name if handler else step.name
        of_step = [old for label, old in trial.overwritten.items() if trial.calls[label].definition is step]
        attributes = " or ".join(sorted({f"self.{name}" for old in of_step for name in old}))
        fix = self.rule.fix.format(
            step=step.name, code=code, variables=f"the variable {variables}", attributes=attributes
        )
        return {
            "difference": summary(self.shown_by.differences),
            "error": _error(trial),
            "fix": fix,
        }

    def _of_flow(self) -> dict[str, str]:
        trial = self.shown_by.trial
        # The rest of the engine's message is advice for production.
        lines = {"error": _complaint(trial).partition(". Deploy ")[0]}
        if self.rule is rules.NOT_DETERMINISTIC:
            suspects = [f"{what} ({where})" for what, where in trial.suspects.items()]
            lines["it uses"] = ", ".join([*suspects, *(f"the variable {name}" for name in trial.erased)])
        else:
            lines["last call"] = next(reversed(trial.calls), "")
        return lines | {"fix": self.rule.fix}


@dataclass(eq=False)
class Result:
    trial: Trial
    outcome: str
    differences: list[str]
    failed: bool
    finding: Finding | None = None

    @property
    def symptoms(self) -> object:
        return self.failed, self.differences, self.trial.stuck


def _complaint(trial: Trial) -> str:
    """Why the engine left the flow, or else why it failed it."""
    return trial.skipped.get(trial.id) or trial.trigger or ("" if trial.error is None else str(trial.error))


def diagnose_flow(trial: Trial) -> Finding | None:
    """The engine finds these faults by itself, and tells them apart only in words."""
    result = Result(trial, str(trial.status), [], True)
    for words, rule in (
        ("must be the same in every replay", rules.CHANGES_ITS_INPUT),
        ("does not fit its history", rules.NOT_DETERMINISTIC),
        ("taken for a bug", rules.FLOW_RAISES),
    ):
        if words in _complaint(trial):
            return Finding(None, FORWARD, rule, result, trial.flow or "The flow")
    return None


def _error(trial: Trial) -> str:
    if trial.skipped:
        return "; ".join(trial.skipped.values())
    error = trial.errors.get(trial.stuck) if trial.stuck else None
    if error is None:
        return ""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
    return traceback.format_exception_only(error)[0].strip()[:300] + place


_WRONG_UNDOS = (rules.MISSING, rules.INEXACT, rules.NEEDS_RESULT, rules.IN_DOUBT)
Blame = tuple[str, Direction, Rule]  # a step call's label, which of its functions, and what it breaks
Rerun = Callable[[Case, Experiment, str], Result]  # the last is the label of the call to experiment on


def diagnose(result: Result, parents: list[Result], rerun: Rerun) -> Finding:
    """Return a new finding, or the parent's that explains this result too."""
    trial = result.trial
    blame = _blame_a_variable(result, rerun)
    if blame is None and trial.case.again:
        # Its world differs from a parent's, so their symptoms cannot be compared.
        if finding := next((parent.finding for parent in parents if parent.finding), None):
            return finding
        blame = _blame_a_shared_input(result, rerun)
    if blame is None:
        known = [(parent.symptoms, parent.finding) for parent in parents if parent.finding]
        for symptoms, finding in known:
            if symptoms == result.symptoms or (trial.stuck and finding.shown_by.trial.stuck == trial.stuck):
                return finding
        if len({finding for _, finding in known}) > 1:  # It shows two causes at once, and both are known.
            return known[0][1]
        blame = _blame_a_branch(result, _blame(trial), rerun)
        if blame[2] in (rules.INEXACT, rules.NEEDS_RESULT, rules.GIVES_UP):
            blame = _blame_a_key(result, blame, parents, rerun) or blame
        blame = _blame_an_attribute(result, blame, rerun) or blame
    label, direction, rule = blame
    return Finding(trial.calls[label].definition, direction, rule, result)


def _blame_a_variable(result: Result, rerun: Rerun) -> Blame | None:
    """See whether the failure goes away when a crash erases no variable."""
    trial = result.trial
    if not trial.erased or rerun(trial.case, Experiment.KEEP_MEMORY, "").symptoms == result.symptoms:
        return None
    readers = [step for steps in trial.erased.values() for step in steps]
    spots = [spot for spot in trial.attempts if trial.calls[spot[0]].definition in readers]
    if not spots:
        return None
    label, direction = trial.stuck if trial.stuck in spots else spots[-1]
    return label, direction, rules.VARIABLE


def _blame_a_shared_input(result: Result, rerun: Rerun) -> Blame | None:
    """Leave out each compensation in turn, to find those that touch what differs.

    Leaving out a sound one also leaves its step's effect behind, so the fewest differences mark the culprit.
    """
    trial, suspects = result.trial, {}
    for label in reversed(trial.calls):
        if trial.runs[label, COMPENSATE]:
            found = rerun(trial.case, Experiment.NO_UNDO, label).differences
            if not set(found).issuperset(result.differences):
                suspects[label] = len(found)
    if not suspects:
        return None
    return min(suspects, key=suspects.__getitem__), COMPENSATE, rules.UNDOES_ANOTHER


def _blame_a_branch(result: Result, blame: Blame, rerun: Rerun) -> Blame:
    """Branches have no order, so the step that a case is the first to undo may be any of them.

    Leaving out a sound compensation adds a difference, and leaving out the faulty one does not.
    """
    trial = result.trial
    undone = [label for label, call in trial.calls.items() if call.settled and branch_of(call) != MAIN]
    if blame[0] not in undone or blame[2] not in _WRONG_UNDOS:
        return blame

    def differences_without(label: str) -> tuple[int, bool]:
        found = rerun(trial.case, Experiment.NO_UNDO, label)
        was_run = found.trial.runs[label, FORWARD]  # A branch that starts late may be kept from starting.
        return len(found.differences) if was_run else sys.maxsize, label != blame[0]

    return _blame_the_undo(trial, min(undone, key=differences_without))


def _blame_a_key(result: Result, blame: Blame, parents: list[Result], rerun: Rerun) -> Blame | None:
    """See whether swapping `key` and `step_key` in the handler mends the failure."""
    for experiment, rule in (
        (Experiment.KEY_IS_STEP_KEY, rules.OWN_KEY),
        (Experiment.STEP_KEY_IS_KEY, rules.STEPS_KEY),
    ):
        mended = rerun(result.trial.case, experiment, blame[0])
        if not mended.failed or any(mended.symptoms == parent.symptoms for parent in parents[:1]):
            return blame[0], blame[1], rule
    return None


def _blame_an_attribute(result: Result, blame: Blame, rerun: Rerun) -> Blame | None:
    """See whether the failure goes away when compensations find what their own steps left on `self`."""
    overwritten = result.trial.overwritten
    if not overwritten or rerun(result.trial.case, Experiment.OLD_ATTRIBUTES, "").failed:
        return None
    return blame[0] if blame[0] in overwritten else next(iter(overwritten)), COMPENSATE, rules.OVERWRITTEN


def _blame(trial: Trial) -> Blame:
    """The likeliest culprit, from the case's last mishap and how the trial ended."""
    labels = list(trial.calls)
    (label, direction), mishap = [((labels[-1], FORWARD), None), *trial.case.mishaps.items()][-1]
    if label not in trial.calls:
        return labels[-1], FORWARD, rules.OUTSIDE
    if trial.skipped:
        return label, FORWARD, rules.UNLOADABLE
    if trial.stuck and trial.stuck not in trial.errors:
        return *trial.stuck, rules.NO_RETRY
    if mishap is Mishap.LATE:
        return label, FORWARD, rules.LATE
    if mishap is Mishap.REPEAT or (
        direction is FORWARD and trial.runs[label, FORWARD] > 1 and mishap and mishap.kills
    ):
        return label, FORWARD, rules.STEP_REPEATS
    if mishap is Mishap.TWICE:
        return label, direction, rules.HANDLER_REPEATS
    if mishap and mishap.kills:  # The same fault without a death is a parent, and that did not end like this.
        if trial.status is Status.COMPLETED:
            return label, direction, rules.AFTERWARDS
        if mishap is Mishap.DIE_BEFORE and direction is FORWARD:
            label = labels[max(0, labels.index(label) - 1)]
        return *(trial.stuck or (label, COMPENSATE if direction is FORWARD else direction)), rules.MEMORY
    if trial.stuck and trial.stuck[0] != label:
        return *trial.stuck, rules.GIVES_UP
    if mishap in (Mishap.FAIL_BEFORE, Mishap.TIME_OUT) and label in trial.blind:
        return label, COMPENSATE, rules.UNDOES_NOTHING
    if mishap is Mishap.FAIL_AFTER and trial.calls[label].effect is NO_EFFECT:
        return label, FORWARD, rules.REJECTS_TOO_MUCH
    if mishap is Mishap.FAIL_AFTER:
        return _blame_the_undo(trial, label)
    returned = {other: call for other, call in trial.calls.items() if call.effect is DONE}
    undone = [other for other, call in returned.items() if call.settled or call.reads_only]
    if trial.stuck:
        return *trial.stuck, rules.GIVES_UP
    return _blame_the_undo(trial, undone[-1]) if undone else (label, FORWARD, rules.OUTSIDE)


def _blame_the_undo(trial: Trial, label: str) -> Blame:
    call = trial.calls[label]
    if call.reads_only:
        return label, FORWARD, rules.HAS_AN_EFFECT
    earlier = (other for other in trial.calls.values() if other.index < call.index)
    if call.settled == events.IN_DOUBT and any(
        "pivot" in one.intent and one.has_succeeded for one in earlier
    ):
        return label, FORWARD, rules.CAUGHT_PAST_THE_PIVOT
    if call.definition.compensation is None:
        return label, FORWARD, rules.MISSING
    if call.settled == events.IN_DOUBT:
        return label, COMPENSATE, rules.IN_DOUBT
    if label in trial.blind:
        return label, COMPENSATE, rules.NEEDS_RESULT
    return *(trial.stuck or (label, COMPENSATE)), rules.GIVES_UP if trial.stuck else rules.INEXACT
