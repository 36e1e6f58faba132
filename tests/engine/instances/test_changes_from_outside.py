"""What a block or a flow sets on a saga between its steps, and which of it the undos get."""

from dataclasses import dataclass, field

import pytest

from sagadsl import Saga, flow, ops, recover, saga, step
from tests.support.trips import Crashed, crash

world = []


@pytest.fixture(autouse=True)
def fresh_world():
    world.clear()


@saga
@dataclass
class Cart:
    items: list = field(default_factory=list)
    ref: object = None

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


def play_with_a_replay(monkeypatch, body):
    monkeypatch.setattr(Job, "body", body, raising=False)
    Job().submit("job")
    recover()
    saga.send("job", "go")
    recover()


def undo():
    ops.undo("job", reason="The customer has cancelled.")
    recover()


def test_the_last_line_of_a_block_reaches_an_operators_undo(store, open_for):
    with open_for(cart := Cart()):
        cart.ref = cart.reserve()
        cart.items.append("book")
    undo()
    assert world == [("ref", ["book"])]


@pytest.mark.parametrize("tidy_up", [{"items": []}, {"items": ["book"]}, {"ref": 0}, {"ref": 1000}])
def test_but_not_if_it_has_emptied_or_replaced_a_value(open_for, tidy_up):
    with open_for(cart := Cart(["book", "pen"], 100)):
        cart.reserve()
        vars(cart).update(tidy_up)
    undo()
    assert world == [(100, ["book", "pen"])]


@pytest.mark.parametrize(
    ("change", "items"), [(list.clear, ["book"]), (lambda items: items.append("pen"), ["book", "pen"])]
)
@pytest.mark.parametrize("wait", [0, "1h"])
def test_so_it_is_in_a_flow_with_or_without_a_replay(monkeypatch, change, items, wait):
    def body():
        (cart := Cart(["book"])).reserve()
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


def test_what_a_flow_replaces_after_a_replay_is_recorded_with_the_next_step(monkeypatch):
    def body():
        (cart := Cart(ref="first")).reserve()
        flow.receive("go", timeout="1h")
        cart.ref = "second"
        notify()

    play_with_a_replay(monkeypatch, body)
    undo()
    assert world == [("second", [])]


def test_what_it_changes_in_place_after_other_steps_is_recorded_when_it_is_suspended(monkeypatch):
    def body():
        (cart := Cart()).reserve()
        flow.receive("go", timeout="1h")
        cart.ref = "ref"
        notify()
        cart.items.append("book")
        flow.sleep("1h")

    play_with_a_replay(monkeypatch, body)
    undo()
    assert world == [("ref", ["book"])]


def test_a_value_that_was_set_only_for_a_while_does_not_stay_after_success(open_for):
    with open_for(cart := Cart(ref="ref")):
        cart.reserve()
        cart.ref = "in review"
        notify()
        cart.ref = "ref"
    undo()
    assert world == [("ref", [])]


def test_an_emptied_cart_is_not_recorded_along_with_a_holder_that_has_gained_it():
    with (holder := Cart()).transaction(id="job"):
        holder.reserve()
        (cart := Cart(["book"])).reserve()
        holder.items.append(cart)
        cart.items.clear()
    undo()
    assert world[0] == (None, ["book"])


def test_a_shared_saga_is_not_recorded_along_with_its_holder():
    with saga.transaction(id="job"):
        (holder := Cart([cart := Cart()])).reserve()
        cart.reserve()
        with saga.transaction(independent=True):
            cart.reserve()
        holder.ref = cart.ref = "ref"
        notify()
    undo()
    assert ops.get("job").status == "compensated"


def test_a_replay_repeats_a_call_with_once_per_although_the_record_is_further_on(monkeypatch):
    @saga
    @dataclass
    class Hotels:
        refs: list | None = None

        @step(once_per="city")
        def book(self, city):
            world.append(city)

    def body():
        hotels = Hotels()
        hotels.refs = [hotels.book(city) for city in ("Rome", "Oslo", "Rome")]
        flow.receive("go", timeout="1h")

    play_with_a_replay(monkeypatch, body)
    assert (ops.get("job").status, world) == ("completed", ["Rome", "Oslo"])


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

    play_with_a_replay(monkeypatch, body)
    undo()
    assert world == [("label", [])]


def test_a_confirm_gets_a_replaced_value_after_a_crash_in_the_one_before():
    @saga
    @dataclass
    class Hold:
        amount: int = 100

        @step
        def authorize(self): ...

        @authorize.confirm
        def capture(self):
            if crashes:
                crashes.pop()()
            world.append(self.amount)

    crashes, holds = [crash], [Hold(), Hold()]
    with pytest.raises(Crashed), saga.transaction():
        for hold in holds:
            hold.authorize()
        holds[0].amount, holds[1].amount = 60, 70
    recover()
    assert sorted(world) == [60, 70]


def test_a_savepoint_has_a_failed_call_undone_before_the_block_changes_its_input():
    @saga
    @dataclass
    class Payment:
        provider: str = "first"

        @step
        def charge(self):
            if self.provider == "first":
                raise TimeoutError

        @charge.compensate(tolerant=True)
        def refund(self):
            world.append(self.provider)

    with (payment := Payment()).transaction():
        try:
            with saga.transaction():
                payment.charge()
        except TimeoutError:
            payment.provider = "second"
            payment.charge()
    assert world == ["first"]
