"""Trials that succeed with the same calls standing must leave the same world."""

from sagadsl.core.history import DONE
from sagadsl.testing.observations import differences, summary
from sagadsl.testing.tracking import Subject
from sagadsl.testing.trial import Trial


def _returned(trial: Trial) -> set[str]:
    return {label for label, call in trial.calls.items() if call.effect is DONE}


class Endings:
    """The first trial on each path through a saga, which the later ones are held to."""

    def __init__(self, subject: Subject, clean: Trial) -> None:
        self._subject, self._clean = subject, clean
        self._firsts = [clean]
        self._repeats: dict[Trial, Trial] = {}

    def is_new(self, trial: Trial) -> bool:
        return self._first_like(trial) is None

    def add(self, trial: Trial) -> None:
        self._firsts.append(trial)

    def differences(self, trial: Trial) -> list[str]:
        """How its world differs from that of the first trial on its path."""
        first = self._first_like(trial)
        assert first is not None
        found = differences(first.after, trial.after)
        if found and (by_chance := differences(self._clean.after, self._repeat(self._clean).after)):
            raise AssertionError(
                f"Two clean runs end differently: {summary(by_chance)}. Have setup() build a fresh world, "
                "and leave times and random ids out of observe()."
            )
        return found

    def _first_like(self, trial: Trial) -> Trial | None:
        """A block that does without a failed call's result may give the same steps other arguments.

        So may one that tells errors apart. Otherwise, if the same calls have returned, other arguments are no
        excuse: a forgotten effect can cause them.
        """
        alike = [one for one in self._firsts if (one.status, one.standing) == (trial.status, trial.standing)]
        if not trial.case.fails_a_step:
            return next(iter(alike), None)
        for first in alike:
            if not self._has_other_arguments(trial, first):
                return first
        if trial.case.only_keeps_steps_from_running:
            return None
        return next((first for first in alike if _returned(first) == _returned(trial)), None)

    def _has_other_arguments(self, trial: Trial, first: Trial) -> bool:
        """Those that are new in every run, such as a service's random ids, do not count."""
        others = [label for label, text in first.arguments.items() if trial.arguments[label] != text]
        return any(self._repeat(first).arguments.get(label) == first.arguments[label] for label in others)

    def _repeat(self, trial: Trial) -> Trial:
        if trial not in self._repeats:
            self._repeats[trial] = Trial(self._subject, trial.case)
        return self._repeats[trial]
