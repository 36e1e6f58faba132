"""Flows in real processes: killed in the middle, and raced by those who send them messages."""

import json

import pytest

from sagadsl import ops, saga
from tests.support.servers import end_leases

pytestmark = [pytest.mark.slow, pytest.mark.timeout(180)]

KILLED = """
from kit import *

@saga({saga_options})
class Order(Saga):
    @step
    def hold(self): note("hold")

    @hold.compensate
    def release(self): note("release")

    @step(pivot=True)
    def ship(self): note("ship")

    @step({step_options})
    def pay(self):
        note("pay", current().key)
        if current().attempt == 1:
            die()

    @flow
    def main(self):
        self.hold()
        {before}
        try:
            self.pay()
        except Interrupted:
            note("interrupted")
            raise
"""
SETUP = "import app"
FINISH = """
with Worker(poll=0.05):
    try:
        saga.handle("order").result(timeout=100)
    except Interrupted:
        pass
"""


@pytest.mark.parametrize(
    ("saga_options", "step_options", "before", "is_tried_again"),
    [
        ("", "", "", False),
        ("", "effect=False", "", True),
        ("", "", "self.ship()", True),
        ("resume_within='1h'", "", "", True),
        ("resume_within=1e-6", "max_attempts=2", "", False),
        ("", "max_attempts=2", "", True),
        ("", "max_attempts=2, retry_on=OSError", "", False),
    ],
)
def test_an_interrupted_step_is_tried_again_only_where_that_is_safe(
    store, scripts, saga_options, step_options, before, is_tried_again
):
    scripts.write("app", KILLED.format(saga_options=saga_options, step_options=step_options, before=before))
    scripts.crash(SETUP, "app.Order().run('order')")
    end_leases(store)
    scripts.run(SETUP, FINISH)
    record, ledger = ops.get("order"), [line for line in scripts.ledger if line != "ship"]
    if is_tried_again:
        assert (record.status, ledger) == ("completed", ["hold", ledger[1], ledger[1]])
    else:
        assert (record.status, ledger[2:]) == ("compensated", ["interrupted", "release"])
        assert list(record.in_doubt) == ["pay"]


def test_after_an_hour_an_interrupted_step_is_not_tried_again(scripts):
    scripts.write("app", KILLED.format(saga_options="", step_options="max_attempts=2", before=""))
    scripts.crash(SETUP, "app.Order().submit('order'); recover()")
    scripts.run(SETUP, "real = time.time; time.time = lambda: real() + 3601", "recover()")
    assert scripts.ledger[2:] == ["interrupted", "release"]


@pytest.mark.parametrize("before", ["os.path.exists('again') or die()", "flow.receive('go', timeout='1h')"])
def test_a_worker_carries_on_a_flow_whose_caller_was_killed(store, scripts, before):
    """It is killed between two steps, or in a wait."""
    scripts.write(
        "app", KILLED.format(saga_options="", step_options="", before=before).replace("== 1", "== 0")
    )
    scripts.crash(
        SETUP,
        """
        from sagadsl.engine.configuration.waiting import Waiting
        Waiting.pass_time = lambda *arguments: die()
        app.Order().run("order")
        """,
    )
    end_leases(store)
    scripts.signal("again")
    saga.send("order", "go")
    scripts.run(SETUP, FINISH)
    assert (ops.get("order").status, [line.split()[0] for line in scripts.ledger]) == (
        "completed",
        ["hold", "pay"],
    )


@pytest.mark.parametrize(("before", "status"), [("", "compensated"), ("self.ship(); ", "running")])
def test_ctrl_c_in_a_wait_rolls_back_or_past_the_pivot_leaves_it_to_a_worker(scripts, before, status):
    scripts.write("app", KILLED.format(saga_options="", step_options="", before=f"{before}flow.sleep('1h')"))
    scripts.run(
        SETUP,
        """
        from sagadsl.engine.configuration.waiting import Waiting
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Waiting.pass_time = lambda *arguments: signal.raise_signal(signal.SIGINT)
        try:
            app.Order().run("order")
        except KeyboardInterrupt:
            note("stopped")
        """,
    )
    record = ops.get("order")
    assert (record.status, record.owner) == (status, None)
    assert scripts.ledger == ["hold", "ship" if before else "release", "stopped"]


RACED = """
from dataclasses import dataclass
from kit import *

def send(id, value, key=None):
    try:
        note(id, value, "accepted" if saga.send(id, "paid", value, key=key) else "repeat")
    except NotReceiving:
        note(id, value, "refused")

@saga
@dataclass
class Inbox(Saga):
    count: int
    timeout: float | None

    @step(effect=False)
    def begin(self):
        open(current().id, "w").close()

    @flow
    def main(self):
        self.begin()
        got = [flow.receive("paid", timeout=self.timeout, default=None) for _ in range(self.count)]
        return [value for value in got if value is not None]
"""
ROUNDS = 30


def race(scripts, count, timeout, longest_delay):
    """Each flow gets one message from another process, a little later after its first step than the last."""
    scripts.write("app", RACED)
    scripts.run(
        f"""
        import app

        def part(number):
            ids = [f"flow-{{n}}" for n in range({ROUNDS})]
            if number == 0:
                with Worker(poll=0.02):
                    for id in ids:
                        app.Inbox({count}, {timeout}).submit(id).result(timeout=60)
                return
            for n, id in enumerate(ids):
                deadline = time.monotonic() + 100
                while not os.path.exists(id):
                    assert time.monotonic() < deadline
                    time.sleep(0.0002)
                time.sleep({longest_delay} * (n / {ROUNDS}) ** 2)
                app.send(id, n)

        at_once(2, part)
        """
    )
    return [fate(*line.split()) for line in scripts.ledger]


def fate(id, value, answer):
    """What became of a message, which must be exactly one thing."""
    received, is_listed = saga.handle(id).result(timeout=0), "unreceived" in ops.get(id).attention
    fates = {"received": received == [int(value)], "listed": is_listed, "refused": answer == "refused"}
    [only] = [name for name, holds in fates.items() if holds]
    return only


def test_a_message_that_races_its_timeout_is_received_refused_or_listed(store, scripts):
    assert len(race(scripts, count=1, timeout=0.04, longest_delay=0.12)) == ROUNDS


def test_a_message_that_races_the_flows_end_is_refused_or_listed(store, scripts):
    fates = race(scripts, count=0, timeout=None, longest_delay=0.02)
    assert len(fates) == ROUNDS and set(fates) <= {"refused", "listed"}


def test_a_message_that_races_the_suspension_always_wakes_the_flow(store, scripts):
    assert race(scripts, count=1, timeout=None, longest_delay=0.02) == ["received"] * ROUNDS


@pytest.mark.parametrize("keys", [50, 10])
def test_of_fifty_senders_at_once_each_key_is_received_once(store, scripts, keys):
    scripts.write("app", RACED)
    scripts.run(f"import app; app.Inbox({keys}, None).submit('flow')")
    worker = scripts.start(
        "import app",
        "with Worker(poll=0.02): print(json.dumps(saga.handle('flow').result(timeout=150)))",
    )
    scripts.run("import app", f"at_once(50, lambda n: app.send('flow', n, key=f'key-{{n % {keys}}}'))")
    received = json.loads(scripts.finish(worker))
    answers = {int(value): answer for _, value, answer in map(str.split, scripts.ledger)}
    assert sorted(received) == sorted(n for n, answer in answers.items() if answer == "accepted")
    assert sorted(n % keys for n in received) == list(range(keys))
    assert list(answers.values()).count("repeat") == 50 - keys
    assert list(ops.get("flow").attention) == []
