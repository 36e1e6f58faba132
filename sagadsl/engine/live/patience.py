"""How long this process stays with a transaction that keeps it waiting, before it leaves it to recovery."""

import math
import time
from collections.abc import Callable

SHORT_WAITS = 0.25  # seconds of backoff that are cheaper for recovery to sit out than to leave in the store


class Postponed(BaseException):
    """This process stops here, and leaves the rest to whichever recovery comes next."""


class Patience:
    """The patience of a caller, which stays unless a rollback or the confirms outlast `hand_off_after`."""

    is_a_callers = True
    _leave_at = math.inf
    _not_before = 0.0  # when the backoff that it left in the middle of is over

    def __init__(self, hand_off_after: float | None) -> None:
        self._hand_off_after = hand_off_after

    def start_clock(self) -> None:
        """A rollback or the confirms begin, and `hand_off_after` counts from now."""
        if self._hand_off_after is not None and self._leave_at == math.inf:
            self._leave_at = time.monotonic() + self._hand_off_after

    def stop_clock(self) -> None:
        self._leave_at = math.inf

    def has_run_out(self, going_forward: bool) -> bool:
        """Asked before each retry and each handler's attempt."""
        return not going_forward and time.monotonic() >= self._leave_at

    def time_to_stay(self, backoff: float, going_forward: bool, endless: bool) -> float:
        """How much of a backoff to wait here. If that is not all of it, the transaction is postponed."""
        return backoff if going_forward else max(0.0, min(backoff, self._leave_at - time.monotonic()))

    def postpone(self, seconds: float) -> Postponed:
        """Note that recovery is to go on after these seconds, and return the exception that leaves."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        self._leave_at = 0.0
        return Postponed()

    @property
    def due_in(self) -> float:
        return max(0.0, self._not_before - time.monotonic())


class RecoveryPatience(Patience):
    """Recovery has other work, so it leaves a transaction in the store for all but the shortest waits."""

    is_a_callers = False
    endless = False  # whether the latest backoff belongs to a budget without end
    _sit_out_until = 0.0

    def __init__(self, is_stopping: Callable[[], bool]) -> None:
        super().__init__(None)
        self._is_stopping = is_stopping

    def has_run_out(self, going_forward: bool) -> bool:
        return self._is_stopping()

    def time_to_stay(self, backoff: float, going_forward: bool, endless: bool) -> float:
        self.endless = endless
        self._sit_out_until = self._sit_out_until or time.monotonic() + SHORT_WAITS
        return backoff if time.monotonic() + backoff <= self._sit_out_until else 0.0
