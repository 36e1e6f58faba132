"""What a block or a flow sets on a saga between its steps, and which of it the undos get."""

from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from sagadsl import Backoff, CompensationExhausted, Saga, flow, ops, recover, saga, step
from tests.support.trips import Crashed, crash

world, troubles = [], []


@pytest.fixture(autouse=True)
def fresh_world():
    world.clear()
    troubles.clear()


@saga
@dataclass
class Cart:
    items: list = field(default_factory=list)
    ref: str | None = None

    @step
    def reserve(self):
        return "ref"

    @reserve.compensate
    def release(self):
        world.append((self.ref, list(self.items)))


@step
def notify(): ...


@notify.compensate
def take_back():
    if world == ["kills"]:
        world.clear()
        crash()


@saga
class Job(Saga):
    @flow
    def main(self):
        type(self).body()


@pytest.fixture(params=["its own", "another's"])
def open_for(request):
    return lambda cart: (cart if request.param == "its own" else saga).transaction(id="job")


def undo():
    ops.undo("job", reason="The customer has cancelled.")
    recover()


def test_the_last_line_of_a_block_reaches_an_operators_undo(store, open_for):
    with open_for(cart := Cart()):
        cart.ref = cart.reserve()
        cart.items.append("book")
    undo()
    assert world == [("ref", ["book"])]


def test_but_not_if_it_has_emptied_an_attribute(open_for):
    with open_for(cart := Cart(["book"])):
        cart.reserve()
        cart.items.clear()
    undo()
    assert world == [(None, ["book"])]


@pytest.mark.parametrize(
    ("change", "items"), [(list.clear, ["book", "pen"]), (list.reverse, ["pen", "book"])]
)
@pytest.mark.parametrize("wait", [0, "1h"])
def test_so_it_is_in_a_flow_with_or_without_a_replay(monkeypatch, change, items, wait):
    def body():
        (cart := Cart(["book", "pen"])).reserve()
        flow.receive("go", timeout=wait, default=None)
        change(cart.items)

    monkeypatch.setattr(Job, "body", body, raising=False)
    Job().submit("job")
    recover()
    if wait:
        saga.send("job", "go")
        recover()
    undo()
    assert world == [(None, items)]


def test_a_change_in_place_is_recorded_with_the_next_step(open_for):
    with pytest.raises(Crashed), open_for(cart := Cart()):
        cart.items.append(cart.reserve())
        notify()
        crash()
    recover()
    assert world == [(None, ["ref"])]


def test_a_later_one_is_recorded_before_a_rollback_begins(open_for):
    world.append("kills")
    with pytest.raises(Crashed), open_for(cart := Cart()) as tx:
        cart.reserve()
        notify()
        cart.items.append("book")
        tx.abort()
    recover()
    assert world == [(None, ["book"])]


def test_a_value_that_cannot_be_stored_is_reported_once_and_fails_nothing(caplog):
    with (cart := Cart()).transaction() as tx:
        cart.reserve()
        cart.items.append(object())
        for _ in range(5):
            notify()
        reports = caplog.text.count("saga.state.unstored")
    assert (reports, tx.status) == (1, "completed")


def test_what_a_flows_step_sets_on_its_argument_outlasts_a_replay(monkeypatch):
    @step
    def label(cart):
        cart.ref = "label"

    def body():
        (cart := Cart()).reserve()
        label(cart)
        flow.receive("go", timeout="1h")

    monkeypatch.setattr(Job, "body", body, raising=False)
    Job().submit("job")
    recover()
    saga.send("job", "go")
    recover()
    undo()
    assert world == [("label", [])]


# A failed step that is called again with another input.


@saga(max_compensation_attempts=2, backoff=Backoff(base=0))
class Payment:
    provider = "first"
    request = None

    @step
    def charge(self):
        world.append(f"charge at {self.provider}")
        if self.provider == "first":
            raise TimeoutError("request 7")

    @charge.compensate(tolerant=True)
    def refund(self):
        if troubles:
            troubles.pop()()
        world.append(f"refund {self.request} at {self.provider}")


FALLS_BACK = ["charge at first", "refund request 7 at first", "charge at second"]


def fall_back():
    payment = Payment()
    try:
        payment.charge()
    except TimeoutError as error:
        payment.provider, payment.request = "second", str(error)
        payment.charge()


async def test_it_is_undone_where_it_was_made(mode):
    async with mode.block(saga.transaction()):
        fall_back()
    assert world == FALLS_BACK


def test_recovery_undoes_it_there_too():
    troubles.append(crash)
    with pytest.raises(Crashed), saga.transaction():
        fall_back()
    recover()
    assert world == FALLS_BACK[:2]


def test_so_does_an_operators_retry():
    troubles.extend([lambda: 1 / 0] * 2)
    with pytest.raises(CompensationExhausted), saga.transaction(id="job"):
        fall_back()
    ops.retry("job", reason="The provider is back.")
    recover()
    assert world == FALLS_BACK[:2]


@pytest.mark.parametrize("crashes", [False, True])
def test_so_does_a_flow(monkeypatch, crashes):
    def body():
        payment = Payment()
        try:
            payment.charge()
        except TimeoutError as error:
            if plays.pop():
                crash()
            payment.provider, payment.request = "second", str(error)
            payment.charge()

    plays = [False, crashes]
    monkeypatch.setattr(Job, "body", body, raising=False)
    with suppress(Crashed):
        Job().run(id="job")
    recover()
    assert (ops.get("job").status, world) == ("completed", FALLS_BACK)
