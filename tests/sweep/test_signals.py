"""A signal handler raises at each point of a job. Only that job fails, and with that exception."""

import asyncio
import gc
import itertools
import logging
import random
import signal
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest
import structlog

from sagadsl import Backoff, CompensationExhausted, CompletionFailed, NoTransaction, flow, ops, recover, saga
from sagadsl.core.context import inside
from tests.sweep.ledger import BUDGET, Ending, Ledger, Refused, Timeout
from tests.sweep.programs import FLOWS, LEDGERS, saga_class
from tests.sweep.scenarios import ALSO_HELD, BARE, HELD, LOST, PIVOT, REFUSED, RETRIED, A, B, C
from tests.sweep.signals import Alarm, TimeLimit, no_collections
from tests.sweep.sweep import SCOPE

pytestmark = [
    pytest.mark.timeout(3600 if SCOPE else 120),
    pytest.mark.filterwarnings("ignore:coroutine .* was never awaited"),
]
_ids = itertools.count()


def block(order, ledger, **options):
    with order.transaction(**options):
        order.a()
        order.b()
        ledger.kept = {"a", "b"}


def rollback(order, ledger, **options):
    with suppress(Refused), order.transaction(**options):
        order.a()
        order.b()
        order.refused()


def savepoints(order, ledger, **options):
    with order.transaction(**options):
        order.b()
        with saga.transaction() as savepoint:
            order.a()
            savepoint.abort()
        with saga.transaction():
            order.c()
        ledger.kept = {"b", "c"}


def run(order, ledger, **options):
    ledger.kept = set(ledger.steps)
    order.run(**options)


def pause(order, ledger, **options):
    with order.transaction(**options) as tx:
        order.b()
        tx.pause("1d")
    with saga.resume(tx.id) as tx:
        tx.saga.a()
        ledger.kept = {"a", "b"}


async def awaited(order, ledger, **options):
    async with order.transaction(**options):
        await order.b()
        async with saga.transaction():
            await order.a()
        ledger.kept = {"a", "b"}


def beside(order, ledger, **options):
    """The block fails while another thread's step is in flight, and so its end waits for that thread."""
    begun, left = threading.Lock(), threading.Lock()
    begun.acquire()
    left.acquire()
    do = ledger.do

    def slowly(*args):
        begun.release()
        left.acquire()
        return do(*args)

    def call(step):
        with suppress(NoTransaction):
            step()

    ledger.do = slowly
    with suppress(Refused), order.transaction(**options) as tx:
        threading.Thread(target=call, args=(tx.bind(order.a),), daemon=True).start()
        begun.acquire()
        left.release()
        raise Refused


def on_the_background_loop(order, ledger, **options):
    """Blocking code hands a step's awaitable to the library's loop."""

    class Later:
        def __init__(self, *args):
            self.args = args

        def __await__(self):
            yield
            return do(*self.args)

    do, ledger.do = ledger.do, Later
    with order.transaction(**options):
        order.a()
        ledger.kept = {"a"}


class Branching:
    def __init__(self, ledger):
        self._ledger = ledger

    async def main(self, order):
        flow.parallel(order.a, order.c)
        self._ledger.kept = {"a", "c"}


def branches(order, ledger, **options):
    order.case = options["id"]
    FLOWS[order.case] = Branching(ledger)
    order.run(**options)


def run_that_gives_up(order, ledger, **options):
    with suppress(CompletionFailed, CompensationExhausted):
        run(order, ledger, **options)


class Straight:
    def __init__(self, ledger):
        self._ledger = ledger

    async def main(self, order):
        for name in self._ledger.steps:
            getattr(order, name)()
        self._ledger.kept = set(self._ledger.steps)


def flow_that_fails(order, ledger, **options):
    order.case = options["id"]
    FLOWS[order.case] = Straight(ledger)
    with suppress(CompletionFailed, Refused):
        order.run(**options)


def caught(order, ledger, **options):
    with order.transaction(**options):
        order.a()
        with suppress(Timeout):
            order.lost()
        order.retried()
        ledger.kept = {"a", "retried"}


# Trouble has code of its own, which a signal may strike too.
TROUBLED_JOBS = {
    "a pivot in doubt": (run_that_gives_up, (A, replace(PIVOT, service="loses replies"))),
    "a refusal past the pivot": (run_that_gives_up, (HELD, PIVOT, REFUSED)),
    "an undo that gives up": (run_that_gives_up, (A, replace(B, handler_failures=BUDGET), REFUSED)),
    "a confirm that gives up": (run_that_gives_up, (replace(HELD, handler_failures=BUDGET), A)),
    "a flow that is undone": (flow_that_fails, (A, B, REFUSED)),
    "a flow past its pivot": (flow_that_fails, (A, PIVOT, REFUSED)),
    "a caught doubt and a retry": (caught, (A, replace(LOST, undo="strict"), RETRIED)),
}
JOBS = TROUBLED_JOBS | {
    "block": (block, (A, B)),
    "rollback": (rollback, (A, B, REFUSED)),
    "savepoints": (savepoints, (A, B, C)),
    "run": (run, (A, B)),
    "run with a pivot": (run, (HELD, ALSO_HELD, PIVOT, BARE)),
    "pause": (pause, (A, B)),
    "async": (awaited, (A, B)),
    "a step in a thread": (beside, (A,)),
    "an awaitable": (on_the_background_loop, (A,)),
    "branches": (branches, (A, C)),
}


class Job:
    def __init__(self, name, **options):
        self._function, steps = JOBS[name]
        self.id, self._options = f"job-{next(_ids)}", options
        self.ledger = LEDGERS[self.id] = Ledger(steps)
        self._order = saga_class(
            steps, None, name == "async", self._function in (branches, flow_that_fails)
        )()

    def __call__(self):
        return self._function(self._order, self.ledger, id=self.id, **self._options)

    def objections(self):
        del LEDGERS[self.id]
        try:
            record = ops.get(self.id)
        except ops.UnknownTransaction:
            return self.ledger.judge(Ending(None))
        attention = frozenset(record.attention)
        return self.ledger.judge(
            Ending(str(record.status), frozenset(record.in_doubt), attention, tuple(attention))
        )


def interrupted(job, alarm):
    """Run the job, then a clean one in the same context. Return what the first raised, and the second."""
    clean = Job("block")

    async def on_a_loop(work):
        try:
            with alarm.armed():
                await work
        except BaseException as error:
            return error
        finally:
            assert inside.get() is None, alarm.place

    try:
        with alarm.armed():
            work = job()
        raised = work and asyncio.run(on_a_loop(work))
    except BaseException as error:
        raised = error
    assert inside.get() is None, alarm.place
    assert structlog.contextvars.get_contextvars() == {}, alarm.place
    clean()
    return raised, clean


def settle(job):
    with suppress(ops.UnknownTransaction):
        recover()
        if ops.get(job.id).status == "paused":
            ops.undo(job.id, reason="nobody resumes it")
            recover()


def stride_for(store, kind):
    """A job has thousands of points, so only `all` has the time to try each in every combination."""
    if SCOPE == "wide":
        return 1 if kind is TimeLimit and "://" not in store else 11
    return 1 if SCOPE else 23


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(Backoff, "delay", lambda *_: 0.0)
    yield
    gc.collect()  # The coroutines that were dropped should warn here, and not in a later test.


@pytest.mark.parametrize("kind", [TimeLimit, pytest.param(KeyboardInterrupt, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in TROUBLED_JOBS)) for name in JOBS]
)
def test_only_the_interrupted_job_fails_and_it_is_settled(store, open_place, name, kind):
    rival = open_place(store).onlooker
    interrupted(Job(name), Alarm(0, kind))  # This fills the caches, so that all runs have the same points.
    statuses, stride = Counter(), stride_for(store, kind)
    for point in itertools.count(random.Random(f"{name} {kind}").randint(1, stride), stride):
        job, alarm = Job(name), Alarm(point, kind)
        raised, clean = interrupted(job, alarm)
        if alarm.place is None:
            break
        assert raised is alarm.error, alarm.place
        rival.claim_alert(job.id, "no lock was stranded")
        settle(job)
        assert (job.objections(), clean.objections()) == ([], []), alarm.place
        assert ops.get(clean.id).status == "completed"
        statuses[bool(job.ledger.did("undo"))] += 1
    assert raised is None and statuses[True] > 5


def test_a_signal_in_the_applications_telemetry_is_no_failure_of_the_step(monkeypatch, caplog):
    """Past the pivot, a step's own failure would be retried and never reach the caller."""

    def on_signal(number, frame):
        raise TimeLimit()

    def interrupt(record):
        if record.saga.get("saga.step.name") == "bare":
            logger.filters.clear()
            signal.raise_signal(signal.SIGUSR1)

    logger, job = logging.getLogger("sagadsl"), Job("run with a pivot")
    caplog.set_level(logging.DEBUG, "sagadsl")
    monkeypatch.setattr(logger, "disabled", False)
    monkeypatch.setattr(logger, "filters", [interrupt])
    earlier = signal.signal(signal.SIGUSR1, on_signal)
    try:
        with pytest.raises(TimeLimit):
            job()
    finally:
        signal.signal(signal.SIGUSR1, earlier)
    settle(job)
    assert (ops.get(job.id).status, job.objections()) == ("completed", [])


@pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["block", "rollback", "savepoints", "run"])
def test_without_a_store_the_interrupted_job_is_undone_on_the_spot(name, stride):
    for point in itertools.count(1, stride):
        job, alarm = Job(name, durable=False), Alarm(point, TimeLimit)
        raised, _ = interrupted(job, alarm)
        if alarm.place is None:
            break
        ledger = job.ledger
        assert raised is alarm.error and ledger.objections == [], alarm.place
        # A step that is not tolerant stays in doubt if the signal hides its result.
        assert ledger.standing in (set(), {"b"}, ledger.kept), alarm.place
    assert point > 100


def test_real_signals_at_random_moments_fail_only_their_own_jobs(store):
    def on_alarm(number, frame):
        if "sagadsl" in frame.f_code.co_filename and "tests" not in frame.f_code.co_filename:
            raised.append(TimeLimit())
            raise raised[-1]

    chance, jobs, struck = random.Random(1), [], 0
    Job("block")()
    earlier, timer = signal.signal(signal.SIGALRM, on_alarm), signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        for _ in range(3000 if SCOPE else 300):
            jobs.append(job := Job(chance.choice(["block", "rollback", "savepoints", "run"])))
            raised, caught = [], []
            try:
                with no_collections():
                    signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-6, 2e-3))
                    job()
            except TimeLimit as error:
                caught.append(error)
            signal.setitimer(signal.ITIMER_REAL, 0)
            assert caught == raised and inside.get() is None
            struck += len(caught)
    finally:
        signal.signal(signal.SIGALRM, earlier)
        signal.setitimer(signal.ITIMER_REAL, *timer)
    recover()
    assert [objection for job in jobs for objection in job.objections()] == []
    assert struck > 10
