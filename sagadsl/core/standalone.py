"""`run_compensation`: the loop of a rollback, for a program that keeps its own list of what to undo."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sagadsl.core.backoff import DEFAULT_BACKOFF, Backoff, checked_backoff
from sagadsl.core.concurrency.runtime import AWAITING, BLOCKING, Runtime, drive
from sagadsl.core.loop import DEFAULT_MAX_COMPENSATION_ATTEMPTS, CompensationResult, Job, walk
from sagadsl.core.options import checked_attempts


@dataclass(frozen=True)
class CompensableStep:
    """One undo. `run` gets the number of the attempt, from 1, and fails by raising."""

    step_index: int
    step_name: str
    run: Callable[[int], Any]


async def _walk_steps(
    runtime: Runtime, steps: Iterable[CompensableStep], max_attempts: int | None, backoff: Backoff | None
) -> CompensationResult:
    limit = checked_attempts(max_attempts, "max_attempts")
    waits = checked_backoff(backoff) or DEFAULT_BACKOFF

    def job(step: CompensableStep) -> Job:
        async def attempt(number: int) -> BaseException | None:
            _, error = await runtime.call(lambda: step.run(number))
            return error

        return Job(step.step_index, step.step_name, attempt, runtime.sleep, lambda: (limit, waits))

    return await walk(runtime, [job(step) for step in steps])


def run_compensation(
    steps: Iterable[CompensableStep],
    *,
    max_attempts: int | None = DEFAULT_MAX_COMPENSATION_ATTEMPTS,
    backoff: Backoff | None = None,
) -> CompensationResult:
    """Undo `steps`, which are listed in the order they started, from last to first."""
    return drive(_walk_steps(BLOCKING, steps, max_attempts, backoff))


async def run_compensation_async(
    steps: Iterable[CompensableStep],
    *,
    max_attempts: int | None = DEFAULT_MAX_COMPENSATION_ATTEMPTS,
    backoff: Backoff | None = None,
) -> CompensationResult:
    """Like `run_compensation`, awaiting what `run` returns. A cancellation waits for the walk's end."""
    return await AWAITING.shield(_walk_steps(AWAITING, steps, max_attempts, backoff))
