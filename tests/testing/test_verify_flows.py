"""`verify` passes flows that are right, and names what is wrong with the others."""

import asyncio
import datetime
import itertools
import random
import time
import uuid
from contextlib import suppress
from functools import partial

import pytest

from sagadsl import Rejected, StillRunning, current, flow, recover, saga, step
from sagadsl.testing import verify
from tests.testing import shop
from tests.testing.onboarding import AsyncOnboard, Cloud, Onboard, Steps, approved, by_run, by_submit, observe

slow = pytest.mark.slow
both_starts = pytest.mark.parametrize("start", [by_run, pytest.param(by_submit, marks=slow)])
NUMBERS = itertools.count()
LAST = {}
DEADLINE = datetime.date.today() + datetime.timedelta(days=30)


def outcomes(run, observe=observe, **options):
    return {case.name: case.outcome for case in verify(Cloud, run, observe, **options)}


def failure(run, **options):
    with pytest.raises(AssertionError) as raised:
        verify(Cloud, run, observe, **options)
    return str(raised.value)


@slow
def test_a_submitted_flow_goes_forward_after_a_crash_between_steps_or_in_a_wait():
    tried = outcomes(approved(Onboard))
    assert tried["Onboard.create@0.1 rejected"] == "compensated"
    assert tried["Onboard.is_ready dies-waiting"] == "completed"
    for step_call in ("is_ready", "is_ready#2", "go_live", "mail"):
        assert tried[f"Onboard.{step_call} dies-between"] == "completed"
    assert tried["Onboard.mail dies-after"] == "completed"
    assert tried["Onboard.mail rejected"] == "left to a person"


@slow
@pytest.mark.parametrize("cls", [Onboard, AsyncOnboard])
async def test_a_flow_is_verified_with_an_async_scenario(cls):
    async def run(cloud):
        handle = await cls(cloud).submit_async()
        await saga.send_async(handle.id, "approval", True)
        await handle.result_async()

    async def look(cloud):
        await asyncio.sleep(0)
        return observe(cloud)

    tried = outcomes(run, look)
    assert tried[f"{cls.__name__}.is_ready dies-waiting"] == "completed"
    assert tried[f"{cls.__name__}.is_ready fails-before"] == "compensated"


@slow
def test_an_async_flow_is_verified_with_a_blocking_scenario():
    assert outcomes(approved(AsyncOnboard))["AsyncOnboard.go_live dies-between"] == "completed"


@slow
def test_an_async_flow_that_runs_in_its_caller_gets_a_message_from_a_step():
    @saga
    class Asks(Steps):
        @step(effect=False)
        async def ask(self):
            await saga.send_async(current().id, "answer", "disk", key="answer")

        @flow
        async def main(self):
            await self.ask()
            await flow.sleep_async("1d")
            self.create(await flow.receive_async("answer", timeout=None))

    tried = outcomes(lambda cloud: Asks(cloud).run_async())
    assert {outcome for name, outcome in tried.items() if name.startswith("Asks.ask dies")} == {"completed"}


@slow
@pytest.mark.parametrize("work", ["result", "recover"])
def test_a_message_that_is_sent_after_the_crash_still_arrives(work):
    def run(cloud):
        handle = Onboard(cloud).submit()
        with suppress(StillRunning):
            handle.result(timeout=0) if work == "result" else recover()
        saga.send(handle.id, "approval", True)

    tried = outcomes(run)
    assert tried["clean"] == tried["Onboard.is_ready dies-before"] == "completed"


@slow
def test_a_flow_that_is_refused_when_its_wait_runs_out_undoes_everything():
    def run(cloud):
        with suppress(Rejected):
            Onboard(cloud).run()

    assert set(outcomes(run).values()) == {"compensated"}


@both_starts
def test_a_savepoint_around_a_wait_may_fail_and_be_caught(start):
    @saga
    class Fallback(Steps):
        @flow
        def main(self):
            try:
                with self.transaction():
                    self.create("fast")
                    flow.sleep("1h")
                    self.create("cache")
            except Exception:
                self.create("slow")

    tried = outcomes(start(Fallback))
    assert tried["Fallback.create dies-waiting"] == "completed"
    assert tried["Fallback.create#2 rejected"] == "took another path"
    assert tried["Fallback.create#2 then-fails"] == "compensated"


@slow
def test_a_submitted_saga_without_a_flow_is_verified():
    def submitted(cls):
        return lambda world: cls(world).submit(delay="1d").result()

    tried = {case.name: case.outcome for case in verify(shop.Shop, submitted(shop.Order), shop.observe)}
    assert tried["Order.charge rejected"] == tried["Order.ship then-fails"] == "compensated"

    class DoubleRefund(shop.Order):
        @shop.Order.charge.compensate(tolerant=True)
        def refund(self):
            self.shop.bank.refund(current().step_key, key=None)

    with pytest.raises(AssertionError, match=r"(?s)from 1 cause.*DoubleRefund.charge: not idempotent"):
        verify(shop.Shop, submitted(DoubleRefund), shop.observe)


@slow
@both_starts
def test_a_child_flow_is_part_of_the_world(start):
    @saga
    class Child(Steps):
        @step(effect=False)
        def answer(self):
            saga.send(current().id.partition("/")[0], "done", key="done")

        @flow
        def main(self):
            flow.sleep("1d")
            self.answer()

    @saga
    class Parent(Steps):
        @step(effect=False)
        def ask(self):
            Child(self.cloud).submit(id=f"{current().id}/{current().attempt}")

        @flow
        def main(self):
            self.ask()
            flow.receive("done", timeout="2d")
            self.create("report")

    tried = outcomes(start(Parent))
    assert tried["Parent.ask dies-waiting"] == "completed"
    assert not [name for name in tried if "Child" in name]


@slow
def test_a_long_poll_gets_faults_at_its_first_two_calls_and_its_last():
    @saga
    class Polls(Steps):
        @flow
        def main(self):
            while not self.is_ready(after=20):
                flow.sleep("1m")
            self.create("site")

    rejected = [name.split()[0] for name in outcomes(by_run(Polls)) if name.endswith("rejected")]
    assert rejected == ["Polls.is_ready", "Polls.is_ready#2", "Polls.is_ready#20", "Polls.create"]


@saga
class Body(Steps):
    @flow
    def main(self):
        self.body()
        flow.sleep("1d")


class Chance(Body):
    def body(self):
        self.create(str(uuid.uuid4()))


class Coin(Body):
    def body(self):
        self.create("heads" if random.random() < 0.5 else "tails")


class Seconds(Body):
    def body(self):
        self.create(int(time.time() // 86400))


class Today(Body):
    def body(self):
        self.create(datetime.datetime.now(datetime.UTC).strftime("%Y"))


class SetLoop(Body):
    def body(self):
        for name in {"bucket", "queue"}:
            self.create(name)


class Formatted(Body):
    def body(self):
        self.create(time.strftime("%Y"))


class Calendar(Body):
    def body(self):
        self.create(time.gmtime().tm_year)


class SetPop(Body):
    def body(self):
        self.create({"bucket", "queue"}.pop())


class SetOfBranches(Body):
    def body(self):
        flow.parallel(*(partial(self.create, name) for name in list({"bucket", "queue"})))


class Counts(Body):
    def body(self):
        self.create(next(NUMBERS))


class ReadsTheWorld(Body):
    def body(self):
        self.create(len(self.cloud.things))


@both_starts
@pytest.mark.parametrize(
    ("cls", "suspect"),
    [
        (Today, "the clock"),
        (SetLoop, "the order of a set"),
        pytest.param(Chance, "chance", marks=slow),
        pytest.param(Coin, "chance", marks=slow),
        pytest.param(Seconds, "the clock", marks=slow),
        pytest.param(Formatted, "the clock", marks=slow),
        pytest.param(Calendar, "the clock", marks=slow),
        pytest.param(SetPop, "the order of a set", marks=slow),
        pytest.param(SetOfBranches, "the order of a set", marks=slow),
        pytest.param(Counts, None, marks=slow),
        pytest.param(ReadsTheWorld, None, marks=slow),
    ],
)
def test_a_flow_that_is_not_deterministic_is_diagnosed_with_the_call(start, cls, suspect):
    code = cls.body.__code__
    text = failure(start(cls))
    assert f"{cls.__name__}.main: not deterministic" in text
    assert "the step create with another value for 'name'" in text
    assert suspect is None or f"{suspect} ({__file__}:{code.co_firstlineno + 1})" in text
    assert text.count("fix:") == 1, text
    assert cls.body.__code__ is code


@slow
def test_the_case_that_a_diagnosis_names_shows_it_again():
    name = failure(by_run(Today)).partition("only='")[2].partition("'")[0]
    assert "1 of 1 case failed" in failure(by_run(Today), only=name)


@slow
@both_starts
def test_the_clock_chance_and_sets_may_be_used_where_no_call_depends_on_them(start):
    class Harmless(Body):
        @step(effect=False)
        def year(self):
            return datetime.date.today().year

        def body(self):
            for name in sorted({"a", "b"}):
                self.create(name)
            for number in {1, 2}:
                self.create(number + self.year())
            flow.sleep(datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1 + random.random()))

    assert outcomes(start(Harmless))["Harmless.create#4 dies-waiting"] == "completed"


@slow
@both_starts
def test_a_global_that_a_step_sets_for_the_flow_is_named(start):
    class Remembers(Body):
        @step(effect=False)
        def choose(self):
            LAST["region"] = "eu"

        def body(self):
            self.choose()
            self.create(LAST.get("region"))

    text = failure(start(Remembers))
    assert "Remembers.main: not deterministic" in text
    assert "the variable LAST" in text


@both_starts
@pytest.mark.parametrize("where", ["flow", "step"])
def test_a_changed_attribute_is_diagnosed_with_the_call(start, where):
    class Changes(Body):
        @step(effect=False)
        def choose(self):
            if where == "step":
                self.region = "eu"

        def body(self):
            self.choose()
            self.region = "eu"

    text = failure(start(Changes))
    assert "Changes.main: not deterministic" in text
    assert "last call:  Changes.choose" in text


@slow
def test_an_error_of_the_flows_own_on_a_failure_path_is_diagnosed():
    class Wraps(Body):
        def body(self):
            try:
                self.create("bucket")
            except Rejected:
                raise ValueError("no bucket") from None

    text = failure(by_submit(Wraps))
    assert "Wraps.main: raises an error that a worker takes for a bug" in text
    assert "ValueError" in text


@slow
def test_a_step_that_claims_to_have_no_effect_and_has_one_is_named():
    class Writes(Body):
        @step(effect=False)
        def look(self):
            self.cloud.is_live = True

        def body(self):
            self.look()
            self.create("bucket")

    text = failure(by_run(Writes))
    assert "Writes.look: has an effect, though it is marked effect=False" in text
    assert "from 1 cause" in text


@slow
def test_a_step_that_is_tried_again_after_a_crash_must_be_idempotent():
    class Twice(Body):
        @step(pivot=True, max_attempts=2)
        def send(self):
            self.cloud.mails[len(self.cloud.mails)] = "welcome"

        def body(self):
            self.send()

    assert "Twice.send: not idempotent" in failure(by_submit(Twice), only="Twice.send dies-after")


@slow
@pytest.mark.parametrize("first", [True, False])
def test_the_branch_whose_compensation_is_wrong_is_named(first):
    class Leaks(Body):
        @step
        def disk(self):
            self.cloud.things[current().key] = "disk"

        @disk.compensate(tolerant=True)
        def drop_disk(self):
            pass

        def body(self):
            branches = [self.disk, partial(self.create, "queue")]
            flow.parallel(*branches[:: 1 if first else -1])

    text = failure(by_run(Leaks))
    assert "Leaks.disk: " in text
    assert "Leaks.create: " not in text


@pytest.mark.parametrize("start", [by_submit, pytest.param(by_run, marks=slow)])
def test_a_message_that_the_scenario_never_sends_is_named(start):
    class Waits(Body):
        def body(self):
            self.create("bucket")
            flow.receive("approval", timeout=None)

    assert "never gets past a wait for 'approval'" in failure(start(Waits))


@slow
def test_a_case_that_leads_to_a_wait_without_end_is_reported():
    class Escalates(Body):
        def body(self):
            try:
                self.create("bucket")
            except Rejected:
                flow.receive("fixed", timeout=None)

    assert outcomes(by_submit(Escalates))["Escalates.create rejected"] == "waits for a message"


@slow
def test_a_compensation_that_fails_without_end_does_not_hang_a_submitted_flow():
    class Hopeless(Body):
        @Steps.create.compensate(tolerant=True, max_attempts=None)
        def delete(self):
            raise OSError("down")

        def body(self):
            self.create("bucket")

    assert "Hopeless.create: gives up" in failure(by_submit(Hopeless), only="Hopeless.create then-fails")


@slow
def test_a_flow_without_a_store_is_tried_without_crashes():
    class Plain(Body):
        def body(self):
            self.create("bucket")

    tried = outcomes(lambda cloud: Plain(cloud).run(durable=False))
    assert tried["Plain.create fails-after"] == "compensated"
    assert not [name for name in tried if "dies" in name]


@slow
@both_starts
def test_a_confirm_in_a_flow_must_be_idempotent(start):
    class Confirms(Body):
        @Steps.create.confirm
        def announce(self):
            self.cloud.mails[len(self.cloud.mails)] = "ready"

        def body(self):
            self.create("bucket")

    assert "Confirms.create: not idempotent" in failure(start(Confirms))


@slow
def test_an_async_flow_that_reads_the_clock_is_diagnosed():
    @saga
    class Late(Steps):
        @flow
        async def main(self):
            self.create("bucket")
            if datetime.date.today() < DEADLINE:
                self.create("queue")
            self.create("disk")

    text = failure(lambda cloud: Late(cloud).run_async())
    assert "Late.main: not deterministic" in text
    assert "the clock" in text
