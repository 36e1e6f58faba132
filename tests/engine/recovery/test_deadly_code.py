"""Code that kills every process that runs it, under a supervisor that starts another."""

import pytest

from sagadsl import ops

SUPERVISOR = """
from kit import *

def work(on_loop):
    def is_settled():
        return not ops.find(status=["running", "compensating", "completing"])

    async def on_a_loop():
        async with Worker(poll=0.02):
            while not is_settled():
                await asyncio.sleep(0.02)

    if on_loop:
        return asyncio.run(on_a_loop())
    with Worker(poll=0.02):
        while not is_settled():
            time.sleep(0.02)

def supervise(on_loop=False):
    for deaths in range(12):
        if join(fork(work, on_loop)) == [0]:
            return deaths
    return 12
"""

ROLLBACKS = """
from supervisor import *

all_in_flight = threading.Barrier(COUNT)

@saga(backoff=Backoff(base=0), OPTIONS)
class Order(Saga):
    @step
    def reserve(self):
        pass

    @reserve.compensate
    def release(self):
        note(current().id)
        if current().attempt == 1:  # The first death takes all of them with it.
            all_in_flight.wait()
        if current().id.startswith("deadly"):
            die()
        # A deadly one that was let in beside this would have the time to kill it again.
        threading.Event().wait(None if current().attempt == 1 else 0.25)

async def open_all(ids):
    line = asyncio.Barrier(len(ids))

    async def order(id):
        async with Order().transaction(id=id) as tx:
            tx.saga.reserve()
            await line.wait()
            die()

    await asyncio.gather(*map(order, ids))

def crash(ids):
    join(fork(lambda: asyncio.run(open_all(ids))))
"""


@pytest.fixture(autouse=True)
def supervisor(scripts):
    scripts.write("supervisor", SUPERVISOR)


def statuses():
    return {record.id: record.status for record in ops.find()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deadly", "options", "on_loop"),
    [
        (["deadly"], "", False),
        (["deadly"], "", True),
        (["deadly"], "max_compensation_attempts=None", False),
        (["deadly-1", "deadly-2"], "", False),
    ],
    ids=["threads", "loop", "endless budget", "two of them"],
)
def test_a_compensation_that_kills_its_worker_fails_alone(scripts, deadly, options, on_loop):
    healthy = ["a", "b", "c"]
    scripts.write("app", ROLLBACKS.replace("OPTIONS", options).replace("COUNT", str(len(deadly + healthy))))
    deaths = int(scripts.run(f"from app import *; crash({deadly + healthy}); print(supervise({on_loop}))"))

    assert statuses() == dict.fromkeys(healthy, "compensated") | dict.fromkeys(deadly, "compensation_failed")
    assert deaths <= 5 * len(deadly)


ONBOARDING = """
from supervisor import *

def deadly(place):
    note(place)
    if place == PLACE:
        die()

@saga(resume_within=3600, max_compensation_attempts=None, backoff=Backoff(base=0))
class Onboarding(Saga):
    @step
    def account(self):
        pass

    @account.compensate
    def close(self):
        note("close")

    @account.confirm
    def activate(self):
        deadly("activate")

    @step
    def card(self):
        deadly("card")

    @step(pivot=True)
    def contract(self):
        deadly("contract")

    @step
    def welcome(self):
        deadly("welcome")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "status", "attention"),
    [
        ("card", "compensated", ["in_doubt"]),
        ("contract", "completion_failed", ["failed", "in_doubt"]),
        ("welcome", "completion_failed", ["failed", "in_doubt"]),
        ("activate", "completion_failed", ["failed"]),
    ],
    ids=["a step", "the pivot", "past the pivot", "a confirm"],
)
def test_going_forward_gives_up_after_five_deaths(scripts, place, status, attention):
    scripts.write("app", ONBOARDING.replace("PLACE", repr(place)))
    scripts.run("from app import *; join(fork(Onboarding().run, 't')); supervise()")

    assert scripts.ledger.count(place) == 5
    assert (ops.get("t").status, ops.get("t").attention) == (status, attention)
    assert ("close" in scripts.ledger) == (status == "compensated")


@pytest.mark.slow
def test_a_retried_pivot_that_is_cut_off_is_not_repeated_unless_its_saga_allows_that(scripts):
    scripts.write("app", ONBOARDING.replace("PLACE", "'contract'").replace("resume_within=3600, ", ""))
    scripts.run("from app import *; join(fork(Onboarding().run, 't')); supervise()")
    ops.retry("t", reason="it had not happened")
    scripts.run("from app import *; supervise()")

    assert scripts.ledger.count("contract") == 2
    assert (ops.get("t").status, ops.get("t").in_doubt) == ("completion_failed", ["contract"])
