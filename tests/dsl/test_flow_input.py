"""What people pass to submit, send, handle and a flow's waits."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import Any
from unittest.mock import create_autospec
from uuid import UUID

import pytest

from sagadsl import (
    DuplicateTransaction,
    Saga,
    StillRunning,
    UnknownTransaction,
    UnstorableValue,
    UsageError,
    flow,
    ops,
    recover,
    saga,
    step,
)

AN_UUID = UUID("6f1c2b1e-8d5a-4c7e-9b0a-3e2f1d4c5b6a")
AN_HOUR = ["1h", " 1 hour ", "60min", "0h 60m", "1H", 3600, 3600.0, timedelta(hours=1)]
BAD_TIMES = ["3600", "soon", "", "6M", -1, timedelta(seconds=-1), float("nan"), True, date(2030, 1, 1)]


class Event(StrEnum):
    APPROVAL = "approval"


@dataclass
class Sleeper(Saga):
    time: Any

    @flow
    def main(self):
        flow.sleep(self.time)


@dataclass
class Receiver(Saga):
    timeout: Any = None

    @flow
    def main(self):
        return flow.receive("approval", timeout=self.timeout, default="nothing")


def run_flow(body):
    class Anything(Saga):
        @step
        def book(self): ...

        @flow
        def main(self):
            return body(self)

    return Anything().run()


def is_due_in_an_hour(id, since):
    return since + 3599 < ops.get(id).due_at.timestamp() < time.time() + 3601


def test_an_hour_can_be_written_in_many_ways():
    began, handles = time.time(), []
    for hour in AN_HOUR:
        handles += [Sleeper(hour).submit(), Receiver(hour).submit(), Sleeper(0).submit(delay=hour)]
    moment = datetime.now(UTC) + timedelta(hours=1)
    handles += [Sleeper(moment).submit(), Receiver(moment).submit()]
    recover()
    assert [handle.id for handle in handles if not is_due_in_an_hour(handle.id, began)] == []


@pytest.mark.parametrize("over", [0, "0", "0s", timedelta(0), datetime(2001, 1, 1, tzinfo=UTC)])
def test_a_wait_whose_time_is_up_ends_at_once(over):
    assert Sleeper(over).run().status == "completed"
    assert Receiver(over).run().result == "nothing"


@pytest.mark.parametrize("bad", BAD_TIMES, ids=repr)
def test_a_bad_time_is_refused_by_name(bad):
    with pytest.raises(UsageError, match=r"flow\.sleep"):
        Sleeper(bad).run()
    with pytest.raises(UsageError, match="timeout"):
        Receiver(bad).run()
    with pytest.raises(UsageError, match="delay"):
        Receiver().submit(id="never", delay=bad)
    with pytest.raises(UnknownTransaction):
        saga.handle("never")
    with pytest.raises(UsageError, match="timeout"):
        Receiver().submit().result(timeout=bad)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (lambda self: flow.sleep(None), "needs a time"),
        (lambda self: flow.sleep(datetime(2030, 1, 1)), "without a zone"),
        (lambda self: flow.sleep(time.time() + 60), "Unix timestamp"),
        (lambda self: flow.receive("", timeout=0), "message's name"),
        (lambda self: flow.receive_any(timeout=0), "at least one"),
        (lambda self: flow.receive_any(["paid", "cancelled"], timeout=0), "not list"),
        (lambda self: flow.patched(None), "patch's name"),
        (lambda self: flow.parallel(self.book(), self.book()), r"not self\.step\(\)"),
        (lambda self: flow.parallel([self.book, self.book]), r"\*"),
        (lambda self: flow.parallel(self.book, limit=0), "limit"),
    ],
)
def test_a_mistaken_call_in_a_flow_names_its_fix(body, complaint):
    with pytest.raises(UsageError, match=complaint):
        run_flow(body)


def test_an_async_branch_of_a_sync_flow_is_refused():
    async def branch(): ...

    with pytest.raises(UsageError, match="async"):
        run_flow(lambda self: flow.parallel(branch, self.book))


def test_no_branches_give_no_results():
    assert run_flow(lambda self: flow.parallel()).result == ()


def test_a_bad_time_under_a_worker_is_reported_and_fails_nothing():
    handle = Sleeper("30").submit()
    assert "has no unit" in recover().skipped[handle.id]
    with pytest.raises(StillRunning):
        handle.result(timeout=0)


@pytest.mark.parametrize("id", [7, 0, AN_UUID], ids=repr)
def test_an_int_or_a_uuid_is_the_same_id_or_key_as_its_text(id):
    assert Receiver().submit(id).id == saga.handle(id).id == str(id)
    with pytest.raises(DuplicateTransaction):
        Receiver().submit(str(id))
    assert saga.send(id, Event.APPROVAL, "first", key=id) is True
    assert saga.send(str(id), "approval", "second", key=str(id)) is False
    recover()
    assert saga.handle(str(id)).result(timeout=0) == "first"


@pytest.mark.parametrize(
    "bad", ["", "x" * 256, "a\0b", b"acme", 1.5, True, ("a",)], ids=lambda v: repr(v)[:9]
)
def test_a_bad_id_name_or_key_is_refused_and_nothing_is_sent(bad):
    handle = Receiver(0).submit("acme")
    for call, what in [
        (lambda: Receiver().submit(bad), "id"),
        (lambda: saga.handle(bad), "id"),
        (lambda: saga.send(bad, "approval"), "id"),
        (lambda: saga.send("acme", bad), "name"),
        (lambda: saga.send("acme", "approval", key=bad), "key"),
    ]:
        with pytest.raises(UsageError, match=what):
            call()
    recover()
    assert handle.result(timeout=0) == "nothing"


def test_a_value_that_cannot_be_stored_does_not_use_up_its_key():
    handle = Receiver().submit()
    with pytest.raises(UnstorableValue, match="approval"):
        saga.send(handle.id, "approval", lambda: True, key="event")
    assert saga.send(handle.id, "approval", False, key="event") is True
    recover()
    assert handle.result(timeout=0) is False


@pytest.mark.parametrize(
    ("options", "complaint"), [({"dealy": "1h"}, "Choose from: .*delay"), ({"durable": False}, "store")]
)
def test_a_bad_option_of_submit_is_refused(options, complaint):
    with pytest.raises(UsageError, match=complaint):
        Receiver().submit(**options)


def test_a_step_named_submit_stays_a_step():
    @saga
    class Claim:
        @step
        def submit(self):
            return "sent"

    assert Claim().run().results == {"submit": "sent"}


def test_so_does_one_of_a_base_that_comes_after_saga():
    class Filing:
        @step
        def submit(self):
            return "sent"

        @submit.compensate
        def withdraw(self): ...

    class Claim(Saga, Filing): ...

    assert Claim().run().results == {"submit": "sent"}
    assert (len(ops.find()), Claim.steps["submit"].compensation.name) == (1, "withdraw")


def test_its_override_reaches_it_through_super():
    class Filing:
        @step
        def submit(self):
            return "sent"

    class Claim(Saga, Filing):
        def submit(self):
            return super().submit().upper()

    assert (Claim().run().results, len(ops.find())) == ({"submit": "SENT"}, 1)


def test_submit_can_be_overridden_and_mocked_like_any_method():
    class Claim(Saga):
        @step
        def file(self): ...

    class Named(Claim):
        def submit(self):
            return super().submit("claim")

    assert Named().submit().id == "claim"
    (mock := create_autospec(Claim, instance=True)).submit()
    mock.submit.assert_called_once_with()


def test_a_field_named_submit_has_no_default():
    @saga
    @dataclass
    class Form(Saga):
        submit: bool
        name: str

    assert Form(False, "a").submit is False
