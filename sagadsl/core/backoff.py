"""How long to wait between attempts."""

import random
from collections.abc import Callable
from dataclasses import dataclass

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


DEFAULT_BACKOFF = Backoff()


def checked_backoff(value: Backoff | None) -> Backoff | None:
    if value is not None and not isinstance(value, Backoff):
        raise UsageError(f"backoff must be a sagadsl.Backoff, such as Backoff(base=1), not {value!r}.")
    return value
