"""A task queue's time limit rolls the transaction back, whatever the step's options say."""

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from rq.timeouts import JobTimeoutException

from sagadsl import Backoff, saga, step

QUICKLY = Backoff(0.001)

TASKS = """
from kit import *
from celery import Celery

for folder in ("queue", "results", "control"):
    os.makedirs(folder, exist_ok=True)
app = Celery("tasks", broker="filesystem://", backend=f"file://{os.getcwd()}/results")
app.conf.broker_transport_options = {
    "data_folder_in": "queue", "data_folder_out": "queue", "control_folder": "control"
}

@saga
class Order:
    @step
    def charge(self):
        note("charge")

    @charge.compensate
    def refund(self):
        note("refund")

    @step(max_attempts=3)
    def ship(self):
        note("ship")
        if current().attempt == 1:
            wait_for("a reply that never comes")

@app.task(soft_time_limit=5)  # In this time it must create its store and reach the second step.
def place_order():
    Order().run(id="order")
"""


@pytest.mark.slow
def test_celerys_soft_time_limit_rolls_back_a_step_that_has_attempts_left(scripts, monkeypatch):
    for variable in ("CELERY_BROKER_URL", "CELERY_RESULT_BACKEND"):
        monkeypatch.delenv(variable, raising=False)
    scripts.write("tasks", TASKS)
    worker = "-m celery -A tasks worker -c 1 --without-mingle --without-gossip --without-heartbeat"
    scripts.start(arguments=worker.split())
    printed = scripts.run("""
        from sagadsl import ops
        from tasks import place_order
        print(type(place_order.delay().get(60, propagate=False)).__name__, ops.get("order").status)
    """)
    assert printed == "SoftTimeLimitExceeded compensated\n"
    assert scripts.ledger == ["charge", "ship", "refund"]


@pytest.mark.slow
def test_rqs_time_limit_lets_an_async_compensation_end_before_it_is_tried_again(scripts):
    scripts.write(
        "shop",
        """
        from kit import *

        main = threading.main_thread().ident
        signal.signal(signal.SIGUSR1, lambda *_: None)

        async def recovery_waits():
            while (frame := sys._current_frames()[main]).f_code.co_qualname != "Latch.wait":
                await asyncio.sleep(0.001)
            return frame

        @step
        async def charge(): ...

        @charge.compensate
        async def refund():
            note("begin")
            if current().attempt == 1:
                first_wait = await recovery_waits()
                signal.pthread_kill(main, signal.SIGALRM)
                # A signal that comes just before a thread blocks does not wake it, but another does.
                while sys._current_frames()[main] is first_wait:
                    signal.pthread_kill(main, signal.SIGUSR1)
                    await asyncio.sleep(0.001)
                await recovery_waits()
            note("end")

        async def crash():
            async with saga.transaction(backoff=Backoff(0.001)):
                await charge()
                die()
        """,
    )
    scripts.crash("import shop; asyncio.run(shop.crash())")
    scripts.run("""
        import shop
        from rq.timeouts import JobTimeoutException, UnixSignalDeathPenalty
        try:
            with UnixSignalDeathPenalty(100, JobTimeoutException):
                recover()
        except JobTimeoutException:
            note("the job hears of its limit")
    """)
    assert scripts.ledger == ["begin", "end", "begin", "end", "the job hears of its limit"]


def bare(limit):
    raise limit


def as_cause(limit):
    raise ConnectionError from limit


def as_hidden_context(limit):
    try:
        as_cause(limit)
    except ConnectionError:
        raise OSError from None


def in_group(limit):
    raise ExceptionGroup("calls", [OSError(), limit])


@pytest.mark.parametrize("limit", [SoftTimeLimitExceeded, JobTimeoutException])
@pytest.mark.parametrize("client", [bare, as_cause, as_hidden_context, in_group])
@pytest.mark.parametrize("options", [{"max_attempts": 3, "backoff": QUICKLY}, {"rejects": Exception}])
async def test_a_time_limit_is_neither_retried_nor_a_rejection_however_it_is_wrapped(
    mode, limit, client, options
):
    bank = []

    @step(**options)
    @mode.function
    def charge():
        bank.append("charge")
        client(limit())

    @charge.compensate(tolerant=True)
    def refund():
        bank.append("refund")

    with pytest.raises((limit, OSError, ExceptionGroup)):
        async with mode.block(saga.transaction()):
            await mode.result(charge())
    assert bank == ["charge", "refund"]


async def test_a_saga_that_cleans_up_after_a_time_limit_still_retries(mode):
    replies = [KeyError, OSError]

    @step(max_attempts=2, backoff=QUICKLY)
    @mode.function
    def notify():
        raise replies.pop()

    try:
        raise SoftTimeLimitExceeded
    except SoftTimeLimitExceeded:
        with pytest.raises(KeyError):
            async with mode.block(saga.transaction()):
                await mode.result(notify())
    assert replies == []
