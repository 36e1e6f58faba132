"""The retry loop, and the walk through jobs from last to first, which stops at the first that fails.

It keeps no state and knows nothing of stores or telemetry. Live rollback, recovery, operator retries,
confirms and forward retries all come through here.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from sagadsl.core.backoff import Backoff
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import CompensationExhausted

DEFAULT_MAX_COMPENSATION_ATTEMPTS = 5
Budget = tuple[int | None, Backoff]  # the most attempts, if there is a limit, and the waits between them


@dataclass(frozen=True)
class StepResult:
    step_index: int
    step_name: str
    outcome: Literal["compensated", "failed"]
    attempts: int
    error: BaseException | None = None


@dataclass(frozen=True)
class CompensationResult:
    per_step: list[StepResult]

    @property
    def failure(self) -> StepResult | None:
        return self.per_step[-1] if self.per_step and self.per_step[-1].outcome == "failed" else None

    @property
    def outcome(self) -> Literal["compensated", "compensation_failed"]:
        return "compensation_failed" if self.failure else "compensated"

    @property
    def failed_step(self) -> str | None:
        return self.failure.step_name if self.failure else None

    def raise_if_failed(self, *, saga_id: str, saga_name: str, trigger: BaseException | None = None) -> None:
        if error := self.error_if_failed(saga_id=saga_id, saga_name=saga_name, trigger=trigger):
            raise error

    def error_if_failed(
        self, *, saga_id: str, saga_name: str, trigger: BaseException | None
    ) -> CompensationExhausted | None:
        if (failure := self.failure) is None:
            return None
        return exhausted_error(
            saga_id, saga_name, failure.step_name, failure.attempts, failure.error, trigger
        )


def exhausted_error(
    id: str, saga: str, step: str, attempts: int, cause: BaseException | None, trigger: BaseException | None
) -> CompensationExhausted:
    """`cause` is the compensation's last error, and `trigger` is what started the rollback."""
    error = CompensationExhausted(
        f"{saga} {id!r} is not fully undone: the compensation of {step} gave up after {attempts} "
        "attempt(s), and earlier steps still stand. Mend the cause, then have an operator retry or skip it.",
        saga_id=id,
        saga_name=saga,
        step_name=step,
        attempts=attempts,
        trigger=trigger,
    )
    error.__cause__ = cause
    return error


@dataclass(slots=True)
class Job:
    """Something to try until it works or its budget is spent."""

    index: int
    name: str
    attempt: Callable[[int], Awaitable[BaseException | None]]
    wait: Callable[[float], Awaitable[None]]
    # This is asked before each attempt. On Temporal, the worker that made the last may have changed it.
    budget: Callable[[], Budget]
    spent: int = 0  # attempts already made, perhaps by a process that has died
    error: BaseException | None = None  # of the last of those, if its backoff is still to be waited
    worth_retrying: Callable[[BaseException], bool] = lambda error: True


async def retry(runtime: Runtime, job: Job) -> StepResult:
    attempts, error = job.spent, job.error
    while True:
        limit, backoff = job.budget()
        if limit is not None and attempts >= limit:
            break
        if error is not None:
            if not job.worth_retrying(error):
                break
            await job.wait(runtime.delay(backoff.after(error), attempts - 1))
        attempts += 1
        error = await job.attempt(attempts)
        if error is None:  # The word also stands for the success of a step's retry, or of a confirm.
            return StepResult(job.index, job.name, "compensated", attempts)
        if runtime.interrupts(error):
            raise error
    return StepResult(job.index, job.name, "failed", attempts, error)


async def walk(runtime: Runtime, jobs: list[Job]) -> CompensationResult:
    """Do the jobs from last to first. An earlier one may depend on a later one, so a failure stops all."""
    result = CompensationResult([])
    for job in reversed(jobs):
        result.per_step.append(await retry(runtime, job))
        if result.failure:
            break
    return result
