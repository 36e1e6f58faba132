"""Trials that succeed with the same calls standing must leave the same world."""

from functools import cached_property

from sagadsl.testing.cases import Case
from sagadsl.testing.observations import differences, summary
from sagadsl.testing.tracking import Subject
from sagadsl.testing.trial import Trial


class Endings:
    def __init__(self, subject: Subject, clean: Trial) -> None:
        self._subject, self._clean = subject, clean
        self._worlds = {self._path(clean): clean.after}

    def is_new(self, trial: Trial) -> bool:
        """Whether no earlier trial has left the same calls standing."""
        return self._path(trial) not in self._worlds

    def add(self, trial: Trial) -> None:
        self._worlds[self._path(trial)] = trial.after

    def differences(self, trial: Trial) -> list[str]:
        """How its world differs from that of the first trial on its path."""
        found = differences(self._worlds[self._path(trial)], trial.after)
        if found and (by_chance := differences(self._clean.after, self._second_clean_run.after)):
            raise AssertionError(
                f"Two clean runs end differently: {summary(by_chance)}. Have setup() build a fresh world, "
                "and leave times and random ids out of observe()."
            )
        return found

    @cached_property
    def _second_clean_run(self) -> Trial:
        return Trial(self._subject, Case())

    def _path(self, trial: Trial) -> object:
        """A block that catches a failure may go on with the same steps, and other arguments."""
        labels = trial.standing if trial.case.fails_a_step else ()
        changed = {(label, trial.arguments[label]) for label in labels if self._is_changed(trial, label)}
        return trial.status, trial.standing, frozenset(changed)

    def _is_changed(self, trial: Trial, label: str) -> bool:
        """Arguments that differ between clean runs too, such as a service's random ids, say nothing."""
        usual = self._clean.arguments
        if label not in usual or trial.arguments[label] == usual[label]:
            return False
        return self._second_clean_run.arguments.get(label) == usual[label]
