"""How long to wait between attempts."""

import inspect
import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sagadsl.core.concurrency.imports import preload
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import UsageError
from sagadsl.core.times import Duration, seconds


@dataclass(frozen=True, init=False)
class Backoff:
    """Waits a random time from 0 to `min(cap, base * factor**n)`, or exactly that without jitter."""

    base: float
    cap: float
    factor: float
    jitter: bool

    def __init__(
        self, base: Duration = 0.2, cap: Duration = 30.0, factor: float = 2.0, jitter: bool = True
    ) -> None:
        if not (isinstance(factor, int | float) and 1 <= factor < float("inf")):
            raise UsageError(f"Backoff's factor must be a number of 1 or more, not {factor!r}.")
        vars(self).update(
            base=seconds(base, "Backoff's base", zero=True),
            cap=seconds(cap, "Backoff's cap", zero=True),
            factor=float(factor),
            jitter=bool(jitter),
        )

    def delay(self, n: int, fraction: Callable[[], float] = random.random) -> float:
        """Return the wait before retry `n`, counted from 0."""
        try:
            longest = min(self.cap, self.base * self.factor**n)
        except OverflowError:
            longest = self.cap if self.base else 0.0
        return longest * fraction() if self.jitter else longest

    def after(self, error: BaseException) -> "Backoff":
        """The backoff to use after this error."""
        return self

    def over(self, wider: "Backoff | None") -> "Backoff":
        """This backoff, set in a narrower scope than `wider`. Only a `ByError` falls back on that one."""
        return self

    def without_functions(self) -> "Backoff | None":
        """What a store can hold of it."""
        return self


DEFAULT_BACKOFF = Backoff()
LONGEST_ASKED_FOR = 86400.0  # seconds; a provider's mistake must not put an undo off for years
WaitFor = Callable[[Any], Duration | None]


def _wait_in(answer: Any) -> float | None:
    """The answer may be the header Retry-After as it is, which is a number with no unit or an HTTP date."""
    if isinstance(answer, str) and re.fullmatch(r"\s*\d+(\.\d+)?\s*", answer):
        return float(answer)
    if isinstance(answer, str) and answer.rstrip().endswith("GMT"):
        preload("email.utils")  # It is slow to import, and rarely needed.
        from email.utils import parsedate_to_datetime

        return max(0.0, parsedate_to_datetime(answer).timestamp() - time.time())
    return None if answer is None else seconds(answer, "backoff's answer", zero=True)


class ByError(Backoff):
    """A function of the error says how long to wait. Where it has no answer, the usual backoff applies."""

    function: WaitFor
    usual: Backoff | None

    def __init__(self, function: WaitFor, usual: Backoff | None = None) -> None:
        vars(self).update(vars(usual or DEFAULT_BACKOFF), function=function, usual=usual)

    def after(self, error: BaseException) -> Backoff:
        try:
            wait = _wait_in(self.function(error))
        except Exception as failure:  # It was written for another class of error, and must not stop an undo.
            pass_on(failure)
            wait = None
        if wait is None:
            return (self.usual or DEFAULT_BACKOFF).after(error)
        wait = min(wait, LONGEST_ASKED_FOR)
        return Backoff(wait, wait, jitter=False)

    def over(self, wider: Backoff | None) -> Backoff:
        return ByError(self.function, self.usual.over(wider) if self.usual else wider)

    def without_functions(self) -> Backoff | None:
        return self.usual and self.usual.without_functions()


def checked_backoff(value: Backoff | WaitFor | None) -> Backoff | None:
    if value is None or isinstance(value, Backoff):
        return value
    if not callable(value) or isinstance(value, type) or inspect.iscoroutinefunction(value):
        raise UsageError(
            "backoff must be a sagadsl.Backoff, such as Backoff(base=1), or a plain function from the error "
            f"to seconds, not {value!r}."
        )
    return ByError(value)
