"""The reverse retry loop on its own, and backoff."""

import asyncio
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest

from sagadsl import (
    DEFAULT_MAX_COMPENSATION_ATTEMPTS,
    Backoff,
    CompensableStep,
    CompensationExhausted,
    UsageError,
    run_compensation,
    run_compensation_async,
)
from tests.support.trip_fixtures import *  # noqa: F403
from tests.support.trips import Boom, Gate

NO_WAIT = Backoff(base=0)


@pytest.fixture
def calls():
    return []


@pytest.fixture
def walk(mode, calls):
    """Each keyword is a step, with the errors that its attempts meet."""

    def attempt(name, errors, number):
        calls.append((name, number))
        if number <= len(errors):
            raise errors[number - 1]

    async def walk(options=None, **steps):
        listed = (
            CompensableStep(index, name, run=mode.function(partial(attempt, name, errors)))
            for index, (name, errors) in enumerate(steps.items())
        )
        run = run_compensation_async if mode.is_async else run_compensation
        return await mode.result(run(listed, **{"backoff": NO_WAIT} | (options or {})))

    return walk


async def test_it_walks_in_reverse_and_retries_each_step_from_attempt_one(mode, walk, calls, sqlite_store):
    result = await walk(reserve=[Boom()], charge=[], ship=[Boom()] * 2)
    assert calls == [("ship", 1), ("ship", 2), ("ship", 3), ("charge", 1), ("reserve", 1), ("reserve", 2)]
    assert [(r.step_index, r.step_name, r.outcome, r.attempts, r.error) for r in result.per_step] == [
        (2, "ship", "compensated", 3, None),
        (1, "charge", "compensated", 1, None),
        (0, "reserve", "compensated", 2, None),
    ]
    assert (result.outcome, result.failed_step) == ("compensated", None)
    assert result.raise_if_failed(saga_id="t", saga_name="Order") is None
    assert not Path(sqlite_store).exists()


async def test_it_stops_at_the_first_step_that_exhausts_the_default_budget(mode, walk, calls):
    errors = [Boom(n) for n in range(9)]
    result = await walk(reserve=[], charge=errors, ship=[])
    assert DEFAULT_MAX_COMPENSATION_ATTEMPTS == 5
    assert [name for name, _ in calls] == ["ship", *["charge"] * 5]
    assert (result.outcome, result.failed_step) == ("compensation_failed", "charge")
    assert [(r.outcome, r.error) for r in result.per_step] == [("compensated", None), ("failed", errors[4])]
    with pytest.raises(CompensationExhausted) as raised:
        result.raise_if_failed(saga_id="t", saga_name="Order")
    error = raised.value
    assert (error.saga_id, error.saga_name, error.step_name, error.attempts) == ("t", "Order", "charge", 5)
    assert error.__cause__ is errors[4]


@pytest.mark.parametrize(("limit", "attempts"), [(1, 1), (3, 3), (None, 1101)])
async def test_max_attempts_counts_the_first_attempt(mode, walk, limit, attempts):
    result = await walk({"max_attempts": limit}, charge=[Boom(n) for n in range(1100)])
    assert result.per_step[0].attempts == attempts


@pytest.mark.parametrize("options", [{"max_attempts": n} for n in (0, -1, 2.5, True, "3")] + [{"backoff": 1}])
async def test_bad_options_are_refused_before_anything_runs(mode, walk, calls, options):
    with pytest.raises(UsageError, match=next(iter(options))):
        await walk(options, charge=[])
    assert calls == []


async def test_no_steps_is_a_success(mode, walk):
    result = await walk()
    assert (result.outcome, result.per_step) == ("compensated", [])


async def test_it_waits_between_attempts(mode, walk):
    began = time.monotonic()
    await walk({"backoff": Backoff(base=0.03, jitter=False)}, charge=[Boom()] * 2)
    assert time.monotonic() - began >= 0.085


async def test_keyboard_interrupt_is_not_retried(mode, walk, calls):
    with pytest.raises(KeyboardInterrupt):
        await walk(reserve=[], charge=[KeyboardInterrupt()])
    assert calls == [("charge", 1)]


def test_stop_iteration_is_an_ordinary_failure():
    result = run_compensation([CompensableStep(0, "charge", lambda attempt: next(iter(())))], max_attempts=1)
    assert type(result.per_step[0].error) is StopIteration


def test_the_blocking_loop_does_not_count_an_unawaited_coroutine_as_done(calls):
    async def refund(attempt):
        calls.append(attempt)

    assert run_compensation([CompensableStep(0, "charge", refund)]).outcome == "compensated"
    assert calls == [1]


async def test_a_cancelled_walk_is_finished_first(calls):
    gate = Gate()
    steps = [CompensableStep(0, "reserve", calls.append), CompensableStep(1, "charge", lambda _: gate.hold())]
    task = asyncio.create_task(run_compensation_async(steps))
    await gate.arrival()
    task.cancel()
    gate.open()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert calls == [1]


def test_backoff_grows_to_its_cap_and_never_overflows():
    assert Backoff() == Backoff(base=0.2, cap=30.0, factor=2.0, jitter=True)
    backoff = Backoff(base=timedelta(seconds=1), cap="1m", factor=3, jitter=False)
    assert [backoff.delay(n) for n in (0, 1, 2, 3, 4, 10_000)] == [1, 3, 9, 27, 60, 60]


def test_jitter_spreads_over_the_whole_range():
    delays = [Backoff(base=1).delay(2) for _ in range(1000)]
    assert 0 <= min(delays) < 1 and 3 < max(delays) <= 4


@pytest.mark.parametrize("options", [{"base": -1}, {"cap": float("nan")}, {"factor": 0.5}, {"base": "soon"}])
def test_a_bad_backoff_is_refused(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Backoff(**options)
