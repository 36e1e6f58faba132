"""`verify`: every fault at every step call, each judged by what the business would see."""

import asyncio
import logging
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Self

import structlog

from sagadsl.core import trail
from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD
from sagadsl.core.status import Status
from sagadsl.ops.wording import count
from sagadsl.testing.cases import AGAIN, Case, Catalogue, Mishap
from sagadsl.testing.diagnosis import Finding, Result, diagnose, diagnose_flow
from sagadsl.testing.endings import Endings
from sagadsl.testing.event_loop import is_from_another_loop
from sagadsl.testing.observations import differences
from sagadsl.testing.sandbox import ScratchStore
from sagadsl.testing.tracking import Experiment, Subject
from sagadsl.testing.trial import Trial
from sagadsl.testing.variations import CHANCE, Variations

FOR_A_PERSON = "left to a person"
ANOTHER_PATH = "took another path"
NOT_STARTED = "did not start"
WAITING = "waits for a message"
DRAWS = 40  # replays of a flow that uses chance, which may happen to draw the same
_GOOD = (Status.COMPLETED, Status.PAUSED)


@dataclass(frozen=True)
class Tried:
    name: str  # for verify(only=)
    fault: str
    # A status, or "left to a person", "took another path", "did not start" or "waits for a message".
    outcome: str


@dataclass(frozen=True, repr=False)
class Report:
    cases: list[Tried]

    @property
    def for_a_person(self) -> list[Tried]:
        """The cases past a pivot that by design wait for an operator."""
        return [case for case in self.cases if case.outcome == FOR_A_PERSON]

    def __repr__(self) -> str:
        counts = Counter(case.outcome for case in self.cases)
        tally = ", ".join(f"{number} {outcome}" for outcome, number in counts.most_common())
        notable = (FOR_A_PERSON, ANOTHER_PATH, NOT_STARTED, WAITING)
        listed = [case for case in self.cases if case.outcome in notable]
        lines = [f"  {case.outcome}: {case.fault}" for case in listed]
        return "\n".join([f"{count(len(self.cases), 'case')} passed: {tally}", *lines])

    def __len__(self) -> int:
        return len(self.cases)

    def __iter__(self) -> Iterator[Tried]:
        return iter(self.cases)

    def __await__(self) -> Generator[None, None, Self]:
        """An async test may await `verify` or not: the work is done either way."""
        yield from ()
        return self


def _catalogue(path: Trial, covered: Collection[str]) -> Catalogue:
    return Catalogue(
        {label: call.definition for label, call in path.calls.items()},
        durable=path.durable,
        scripted=path.scripted,
        before_waits=path.before_waits,
        base=path.case,
        covered=covered,
    )


class _Verification:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.results: dict[str, Result] = {}
        self.findings: list[Finding] = []
        self.clean = clean = Trial(subject, Case())
        self._check_clean_run()
        self.catalogue = _catalogue(clean, covered=())
        subject.messages += clean.messages
        self._endings = Endings(subject, clean)

    def _check_clean_run(self) -> None:
        clean = self.clean
        if finding := diagnose_flow(clean):
            raise AssertionError(f"The flow fails with no fault at all.\n\n{finding}")
        if clean.id in clean.skipped:
            raise AssertionError(f"With no fault at all, a worker cannot go on: {clean.skipped[clean.id]}")
        if clean.status is Status.SUSPENDED:
            raise AssertionError(
                f"With no fault at all, the flow never gets past {clean.wait}. Have run() send the message "
                "with saga.send(), between submit() and result()."
            )
        if clean.error is not None:
            raise AssertionError(
                f"With no fault at all, run() raised {clean.error!r}. verify needs a clean run to learn from."
            ) from clean.error
        if not clean.calls:
            raise AssertionError("run() called no step, so there is nothing to verify.")
        if len(clean.ids) > 1:
            raise UsageError(
                f"run() made {len(clean.ids)} transactions, which can end differently. Verify one at a time, "
                "and make the earlier ones in setup()."
            )
        if clean.status is not Status.COMPENSATED and not differences(clean.before, clean.after):
            warnings.warn(  # This is no error, since it may observe an invariant, such as books that balance.
                "observe() returns the same before and after a clean run, so it may miss a wrong undo. "
                "Have it return what the steps change.",
                stacklevel=5,
            )

    def _judge(self, trial: Trial) -> Result:
        if finding := diagnose_flow(trial):
            return finding.shown_by
        if trial.status is Status.SUSPENDED and trial.id not in trial.skipped and not trial.stuck:
            return Result(trial, WAITING, [], False)
        if trial.case.again:
            return self._judge_second_run(trial)
        status, stuck = trial.status, trial.stuck
        ours = stuck is None or stuck[1] is FORWARD  # A handler that gives up is never by design.
        if status is Status.COMPLETION_FAILED and ours and stuck not in trial.errors:
            return Result(trial, FOR_A_PERSON, [], False)
        if status in _GOOD and not stuck:
            if not self._endings.is_new(trial):
                found = self._endings.differences(trial)
            elif (on_time := trial.case.without_late_landing) != trial.case:
                # Only an effect of the late call can have sent the block another way.
                found = differences(self._play(on_time).after, trial.after)
            else:  # The block has caught the failure, and gone on.
                self._endings.add(trial)
                return Result(trial, ANOTHER_PATH, [], False)
            return Result(trial, str(status), found, bool(found))
        forward = status in (Status.COMPLETING, Status.COMPLETION_FAILED)
        found = differences(self.clean.after if forward else trial.before, trial.after)
        return Result(trial, str(status), found, bool(found) or status is not Status.COMPENSATED)

    def _judge_second_run(self, trial: Trial) -> Result:
        """Nothing says what a second success should leave. A rollback must leave what the first run did."""
        if not trial.calls:  # Its id is taken, or run() checks for itself.
            return Result(trial, NOT_STARTED, [], False)
        if trial.status in _GOOD:
            return Result(trial, str(trial.status), [], False)
        retries_for_ever = trial.endless is not None and trial.endless[1] is FORWARD
        if trial.status in (Status.COMPLETING, Status.COMPLETION_FAILED) or retries_for_ever:
            return Result(trial, FOR_A_PERSON, [], False)
        found = differences(trial.before, trial.after)
        return Result(trial, str(trial.status), found, bool(found) or trial.status is not Status.COMPENSATED)

    def _play(self, case: Case, experiment: Experiment | None = None, on: str = "") -> Trial:
        """A branch whose thread starts late is refused its step once another has failed.

        Such a trial shows less than those that it is compared with, so it is played once more.
        """
        trial = Trial(self._subject, case, experiment, on)
        begun = trial.branches
        missed = self.clean.branches - begun
        if any(not trail.are_in_sequence(one, other) for one in missed for other in begun):
            return Trial(self._subject, case, experiment, on)
        return trial

    def _rerun(self, case: Case, experiment: Experiment, on: str) -> Result:
        return self._judge(self._play(case, experiment, on))

    def result(self, case: Case, catalogue: Catalogue) -> Result:
        """Try a case. If it fails, its parents are tried too, to tell a new cause from theirs."""
        if case.name in self.results:
            return self.results[case.name]
        trial = self.clean if case == Case() else self._play(case)
        parents = catalogue.parents(case)
        if case.again and trial.calls:
            parents += catalogue.without_the_earlier_run(next(reversed(trial.calls)))
        elif trial.status in _GOOD and self._endings.is_new(trial):
            for parent in parents:  # The simplest case on a path sets what to expect of the rest.
                self.result(parent, catalogue)
        result = self._judge(trial)
        if result.failed:
            if (new := diagnose_flow(trial)) is None:
                new = diagnose(result, [self.result(one, catalogue) for one in parents], self._rerun)
            self._note(result, new)
        self.results[case.name] = result
        return result

    def _note(self, result: Result, new: Finding) -> None:
        same = (old for old in self.findings if (old.step, old.rule) == (new.step, new.rule))
        result.finding = next(same, new)
        if result.finding not in self.findings:
            self.findings.append(new)

    def _replay_whole_flow(self) -> Result | None:
        """Return the result that shows it not to be deterministic, after which no other case means much."""
        case = Case().then(self.catalogue.labels[-1], FORWARD, Mishap.DIE_BETWEEN)
        for _ in range(DRAWS):
            if finding := diagnose_flow(Trial(self._subject, case)):
                self._note(finding.shown_by, finding)
                return finding.shown_by
            if CHANCE not in self._subject.variations.suspects:
                break
        return None

    def explore(self, late: bool) -> list[Result]:
        if self.clean.flow and self.clean.durable and (diverged := self._replay_whole_flow()):
            return [diverged]
        results = [self.result(Case(), self.catalogue), *self._explore_path(self.clean, self.catalogue, late)]
        if wrong_undo := self._wrong_undo_behind(results):
            return [wrong_undo]
        covered = self.catalogue.covered
        # A saga that catches a failure may fall back on steps that the clean run never called. Their cases
        # are added as this loop goes, since a fallback may have one of its own.
        for result in results:
            trial = result.trial
            if self.findings:  # A known fault would show again on every path, and be laid to other steps.
                break
            if trial.status in _GOOD and trial.case.fails_a_step:
                catalogue = _catalogue(trial, covered)
                covered = catalogue.covered
                results += self._explore_path(trial, catalogue, late)
        return results + self._explore_second_runs()

    def _wrong_undo_behind(self, results: list[Result]) -> Result | None:
        """Return the result that shows a wrong undo for which other steps may have been blamed.

        If a saga catches failures, its rejections do not undo one more call each. A wrong undo can then be
        part of the very trial that others are held to, which may be the clean run.
        """
        blamed = {finding.step for finding in self.findings}
        if not blamed or not any(
            one.trial.status in _GOOD and one.trial.case.fails_a_step for one in results
        ):
            return None
        for case in self.catalogue.forced_rollbacks():
            if (result := self.result(case, self.catalogue)).finding is not None:
                return result if blamed != {result.finding.step} else None
        return None

    def _explore_path(self, path: Trial, catalogue: Catalogue, late: bool) -> list[Result]:
        results = [self.result(case, catalogue) for case in catalogue.of_steps(late)]
        harder = []
        for label in catalogue.labels:
            # The simplest case that gives its compensation a result, and the simplest that gives none.
            bases: dict[bool, Case] = {}
            for trial in (path, *(result.trial for result in results)):
                if trial.runs[label, FORWARD] and trial.runs[label, COMPENSATE]:
                    bases.setdefault(label in trial.blind, trial.case)
            harder += [
                case for base in bases.values() for case in catalogue.of_handler(base, label, COMPENSATE)
            ]
            if path.runs[label, CONFIRM]:
                harder += catalogue.of_handler(path.case, label, CONFIRM)
        return results + [self.result(case, catalogue) for case in harder]

    def try_only(self, name: str) -> Result:
        wanted, catalogue = " ".join(str(name).lower().split()), self.catalogue
        while (case := catalogue.named(wanted)) is None:
            if (turning := catalogue.turning_for(wanted)) is None:
                raise UsageError(
                    f"There is no case {name!r} for these steps: {', '.join(self.catalogue.labels[:20])}. "
                    "Copy its name from a failure's `rerun` line, or from report.cases."
                )
            catalogue = _catalogue(self.result(turning, catalogue).trial, catalogue.covered)
        return self.result(case, catalogue)

    def _explore_second_runs(self) -> list[Result]:
        if self.clean.status not in _GOOD:
            return []
        again = self.result(AGAIN, self.catalogue)
        label = again.trial.refused_at
        if label is None or label not in self.catalogue.labels:
            return [again]
        # This step refuses an input that it has had. A timeout can hide the refusal, and its undo then runs.
        return [again, self.result(AGAIN.then(label, FORWARD, Mishap.FAIL_BEFORE), self.catalogue)]


@contextmanager
def _quiet() -> Iterator[None]:
    """Hundreds of injected failures would bury the report in warnings."""
    logger = logging.getLogger("sagadsl")
    disabled, logger.disabled = logger.disabled, True
    try:
        with structlog.testing.capture_logs() if structlog.is_configured() else nullcontext():
            yield
    finally:
        logger.disabled = disabled


def _verify(setup: Any, run: Any, observe: Any, late: bool, only: str | None) -> list[Result]:
    with (
        tempfile.TemporaryDirectory(prefix="sagadsl-") as folder,
        closing(ScratchStore(folder)) as store,
        closing(Variations()) as variations,
        _quiet(),
    ):
        try:
            verification = _Verification(Subject(setup, run, observe, store, variations))
        except (RuntimeError, AssertionError) as error:
            if is_from_another_loop(error) or is_from_another_loop(error.__cause__):
                raise UsageError(
                    "verify runs on an event loop of its own, and a client holds connections from another. "
                    "Close them first, as `await engine.dispose()` does, or make the client in setup()."
                ) from error
            raise
        if only is None:
            return verification.explore(late)
        return [verification.try_only(only)]


def verify(
    setup: Callable[[], Any],
    run: Callable[[Any], Any],
    observe: Callable[[Any], Any],
    late: bool = False,
    *,
    only: str | None = None,
) -> Report:
    """Run a saga once for each fault at each step call, and check that it always ends all or nothing.

    `setup()` builds a fresh world, `run(world)` runs the saga and `observe(world)` returns what matters;
    each may be async. `late` also lands forward calls after their undo. `only` names one case to rerun.
    Raises AssertionError with each cause, or returns the cases tried.
    """
    __tracebackhide__ = True
    for name, function in {"setup": setup, "run": run, "observe": observe}.items():
        if not callable(function):
            raise UsageError(f"verify calls {name} once for each case, so it must be a function.")
    if asyncio._get_running_loop() is None:
        results = _verify(setup, run, observe, late, only)
    else:  # A thread can run only one loop.
        with ThreadPoolExecutor(1) as thread:
            results = thread.submit(_verify, setup, run, observe, late, only).result()
    if causes := Counter(result.finding for result in results if result.finding):
        head = (
            f"{causes.total()} of {count(len(results), 'case')} failed, from {count(len(causes), 'cause')}."
        )
        raise AssertionError("\n\n".join([head, *map(str, causes)]))
    return Report(
        [Tried(result.trial.case.name, result.trial.case.story, result.outcome) for result in results]
    )
