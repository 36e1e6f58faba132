"""The undos of a saga in a flow see each other's changes, whether or not a replay came between its steps."""

import contextvars
import threading
from contextlib import suppress
from dataclasses import dataclass, field, fields, make_dataclass
from functools import partial
from itertools import count

import pytest

from sagadsl import Rejected, Saga, UsageError, flow, ops, saga, step
from tests.engine.flows.kit import refuse, work, world
from tests.support.trips import Crashed, crash


@saga
@dataclass
class Payment:
    is_refunded: bool = False

    @step
    def authorize(self): ...

    @authorize.compensate
    def void(self):
        where = f" at {self.provider}" if hasattr(self, "provider") else ""
        world.act("nothing to void" if self.is_refunded else f"void{where}")

    @step
    def capture(self): ...

    @capture.compensate
    def refund(self):
        world.act("refund")
        self.is_refunded = True

    @step
    def charge_back(self): ...

    @charge_back.compensate
    def win_dispute(self):
        self.is_refunded = False

    @step
    def time_out(self):
        raise OSError

    @time_out.compensate(tolerant=True)
    def refund_whatever_was_taken(self):
        world.act("refund")
        self.is_refunded = True

    @step(effect=False)
    def look(self): ...

    @step
    def spoil(self):
        self.is_refunded = True


@saga
@dataclass
class Order(Saga):
    payments: list = field(default_factory=lambda: [Payment()])

    @step
    def open(self): ...

    @open.compensate
    def close(self):
        world.act("close" if self.payments[0].is_refunded else "refund by the order")

    @step
    def prepay(self): ...

    @prepay.compensate
    def pay_back(self):
        world.act("refund")
        self.payments[0].is_refunded = True

    @flow
    def main(self):
        return world.body(self)


def wait():
    flow.receive("go", timeout="1h" if world.is_submitted else 0, default=None)


def play(body, how):
    """Run the flow to its end: in its caller, or under a worker with a replay after each wait."""
    world.body, world.is_submitted = body, how != "run"
    if how == "run":
        with suppress(Rejected, UsageError):
            Order().run(id="job")
        return ops.get("job")
    Order().submit("job")
    while (record := work()).status == "suspended" and record.unloadable is None:
        saga.send("job", "go")
    return record


def buy(order, pause_after):
    steps = [order.open, order.payments[0].authorize, order.payments[0].capture]
    for number, take in enumerate(steps):
        take()
        if number in pause_after:
            wait()


@pytest.mark.parametrize("how", ["run", "submit"])
@pytest.mark.parametrize("pause_after", [(), (0,), (1,), (2,), (0, 1, 2)])
def test_a_saga_that_its_input_holds(how, pause_after):
    record = play(lambda order: (buy(order, pause_after), refuse()), how)
    assert (record.status, world.ledger) == ("compensated", ["refund", "nothing to void", "close"])


@pytest.mark.parametrize("how", ["run", "submit"])
@pytest.mark.parametrize("pause_after", [(), (0,), (1,), (2,), (0, 1, 2)])
def test_sagas_that_the_flow_makes(how, pause_after):
    record = play(lambda _: (buy(Order(), pause_after), refuse()), how)
    assert (record.status, world.ledger) == ("compensated", ["refund", "nothing to void", "close"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_one_that_gets_its_holder_after_a_wait(how):
    def body(_):
        (payment := Payment()).authorize()
        wait()
        Order([payment]).prepay()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["refund", "nothing to void"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_earlier_undos_keep_what_a_savepoints_undo_has_set(how):
    def body(_):
        (payment := Payment()).authorize()
        with suppress(Rejected), saga.transaction():
            payment.capture()
            refuse()
        wait()
        payment.look()
        refuse()

    record = play(body, how)
    assert ("refused" in record.trigger, world.ledger) == (True, ["refund", "nothing to void"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_a_step_is_not_blamed_for_what_the_undo_before_it_has_set(how):
    def body(_):
        (payment := Payment()).authorize()
        wait()
        with suppress(OSError):
            payment.time_out()
        payment.look()

    assert (play(body, how).status, world.ledger) == ("completed", ["refund"])


def test_earlier_undos_keep_the_default_of_a_field_that_a_deploy_has_added(monkeypatch):
    def body(_):
        (payment := Payment()).authorize()
        wait()
        payment.look()
        refuse()

    world.body, world.is_submitted = body, True
    Order().submit("job")
    work()
    added = make_dataclass("Added", [("provider", str, field(default="the old one"))])
    monkeypatch.setitem(Payment.__dataclass_fields__, "provider", fields(added)[0])
    monkeypatch.setattr(
        Payment, "__init__", lambda self: vars(self).update(is_refunded=False, provider="new")
    )
    saga.send("job", "go")
    assert (work().status, world.ledger) == ("compensated", ["void at the old one"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_what_the_flow_sets_after_a_wait_reaches_the_earlier_undos(how):
    def body(_):
        (payment := Payment()).authorize()
        wait()
        payment.is_refunded = True
        payment.authorize()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["nothing to void"] * 2)


@pytest.mark.parametrize("how", ["run", "submit"])
@pytest.mark.parametrize("waits", ["before", "after", "before and after"])
def test_what_the_flow_sets_after_a_sagas_last_step_reaches_its_undo(how, waits):
    def body(_):
        (payment := Payment()).authorize()
        payment.provider = "the first"
        if "before" in waits:
            wait()
        payment.provider = "the second"
        if "after" in waits:
            wait()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["void at the second"])


def test_it_does_so_even_if_it_is_changed_in_place_and_no_replay_comes():
    def body(_):
        (order := Order([Payment()])).open()
        order.payments.insert(0, Payment(is_refunded=True))
        wait()

    world.body, world.is_submitted = body, True
    Order().submit("job")
    work()
    ops.undo("job", reason="The customer has cancelled.")
    assert (work().status, world.ledger) == ("compensated", ["close"])


def test_it_does_so_if_it_was_set_again_after_the_last_commit_before_a_crash():
    def body(order):
        (payment := Payment()).authorize()
        payment.provider = "the first"
        order.payments[0].look()
        if next(plays) == 0:
            crash()
        payment.provider = "the second"
        refuse()

    world.body, plays = body, count()
    with pytest.raises(Crashed):
        Order().run(id="job")
    assert (work().status, world.ledger) == ("compensated", ["void at the second"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_an_attribute_that_the_flow_adds_after_an_undo_is_not_taken_for_a_deploys(how):
    def body(_):
        payment = Payment()
        with suppress(Rejected), saga.transaction():
            payment.authorize()
            refuse()
        payment.authorize()
        payment.provider = "the first"
        wait()
        payment.provider = "the second"
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["void", "void at the second"])


def test_what_a_branch_sets_during_the_undo_of_another_is_not_taken_for_that_undos():
    def fail_and_undo():
        with suppress(Rejected), saga.transaction():
            Payment().authorize()
            refuse()

    def book(payment):
        assert is_undoing.wait(30)
        payment.provider = "the first"
        is_set.set()

    def body(_):
        (payment := Payment()).authorize()
        flow.parallel(fail_and_undo, partial(book, payment))
        wait()
        payment.provider = "the second"
        refuse()

    is_undoing, is_set = threading.Event(), threading.Event()
    world.gates["void"] = lambda: (is_undoing.set(), is_set.wait(30))
    assert (play(body, "submit").status, world.ledger) == ("compensated", ["void", "void at the second"])


def test_what_the_flow_takes_back_after_a_crash_is_not_kept():
    def body(order):
        (payment := Payment()).authorize()
        payment.is_refunded = True
        order.payments[0].look()
        if next(plays) == 0:
            crash()
        payment.is_refunded = False
        refuse()

    world.body, plays = body, count()
    with pytest.raises(Crashed):
        Order().run(id="job")
    assert (work().status, world.ledger) == ("compensated", ["void"])


def test_earlier_undos_do_not_get_an_attribute_that_a_deploy_has_added_in_init(monkeypatch):
    world.body, world.is_submitted = lambda _: (Payment().authorize(), wait(), wait(), refuse()), True
    Order().submit("job")
    work()
    monkeypatch.setattr(Payment, "provider", "the old one", raising=False)
    monkeypatch.setattr(
        Payment, "__init__", lambda self: vars(self).update(is_refunded=False, provider="new")
    )
    for _ in range(2):
        saga.send("job", "go")
        record = work()
    assert (record.status, world.ledger) == ("compensated", ["void at the old one"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_what_the_undo_of_a_holder_has_set_is_kept_if_that_got_the_saga_after_its_step(how):
    def body(_):
        (payment := Payment()).authorize()
        payment.provider = "the first"
        with suppress(Rejected), saga.transaction():
            (order := Order([])).prepay()
            order.payments = [payment]
            refuse()
        wait()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["refund", "nothing to void"])


def test_a_rollback_after_a_replay_leaves_a_module_level_saga_as_other_flows_need_it():
    shared = Payment()
    play(lambda _: (shared.capture(), wait(), refuse()), "submit")
    assert (world.ledger, shared.is_refunded) == (["refund"], False)


@pytest.mark.parametrize("how", ["run", "submit"])
def test_an_undo_that_comes_first_after_a_replay_reaches_the_undos_of_later_steps(how):
    def body(_):
        payment = Payment()
        with suppress(Rejected), saga.transaction():
            payment.capture()
            wait()
            refuse()
        payment.authorize()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["refund", "nothing to void"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_what_the_flow_has_set_and_taken_back_does_not_return(how):
    def body(_):
        payment = Payment()
        with suppress(Rejected), saga.transaction():
            payment.authorize()
            payment.is_refunded = True
            refuse()
        payment.is_refunded = False
        wait()
        payment.authorize()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["nothing to void", "void"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_what_the_flow_has_set_and_an_undo_has_taken_back_does_not_return(how):
    def body(_):
        (payment := Payment()).authorize()
        with suppress(Rejected), saga.transaction():
            payment.charge_back()
            payment.is_refunded = True
            refuse()
        wait()
        payment.look()
        refuse()

    assert (play(body, how).status, world.ledger) == ("compensated", ["void"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_a_holder_of_one_that_an_undo_has_changed_does_not_diverge(how):
    def body(_):
        payment = Payment()
        with suppress(Rejected), saga.transaction():
            payment.capture()
            refuse()
        Order([payment]).open()
        wait()

    assert (play(body, how).status, world.ledger) == ("completed", ["refund"])


@pytest.mark.parametrize("changed", [0, 1])
def test_a_deploy_that_changes_that_one_or_the_saga_beside_it_is_noticed(changed):
    def body(_, is_deployed=False):
        payment = Payment()
        with suppress(Rejected), saga.transaction():
            payment.capture()
            refuse()
        payments = [payment, Payment()]
        if is_deployed:
            payments[changed] = Payment("in part")
        Order(payments).open()
        wait()

    world.body, world.is_submitted = body, True
    Order().submit("job")
    work()
    world.body = lambda order: body(order, is_deployed=True)
    saga.send("job", "go")
    assert "another 'payments'" in work().unloadable


def test_a_bug_that_changes_the_input_undoes_nothing_although_that_holds_a_saga():
    def body(order):
        order.payments[0].authorize()
        with suppress(Rejected), saga.transaction():
            Payment().capture()
            order.note = "a bug"
            refuse()
        order.open()

    world.body = body
    Order().submit("job")
    assert [(work().status, world.ledger) for _ in range(2)] == [("running", ["refund"])] * 2


def test_one_that_another_transaction_has_does_not_replace_the_recorded_one():
    def body(_):
        (order := Order([shared])).open()
        shared.authorize()
        if next(plays) == 1:
            contextvars.Context().run(next, stranger)
        wait()
        order.open()
        with suppress(UsageError):
            shared.authorize()
        refuse()

    def serve_a_stranger():
        with shared.transaction():
            shared.spoil()
            yield

    shared, stranger, plays = Payment(), serve_a_stranger(), count()
    assert (play(body, "submit").status, world.ledger[1:]) == ("compensated", ["void", "refund by the order"])
    stranger.close()


def test_so_it_is_in_a_rollback_without_a_replay():
    world.body, world.is_submitted = lambda order: buy(order, (2,)), True
    Order().submit("job")
    work()
    ops.undo("job", reason="The customer has cancelled.")
    assert (work().status, world.ledger) == ("compensated", ["refund", "nothing to void", "close"])


@pytest.mark.parametrize("how", ["run", "submit"])
def test_a_flow_whose_input_a_savepoints_undo_has_changed_fails_at_once_and_says_why(how):
    def body(order):
        with suppress(Rejected), saga.transaction():
            order.payments[0].capture()
            wait()
            refuse()
        order.open()

    record = play(body, how)
    assert (record.status, "Order.payments has changed" in record.trigger) == ("compensated", True)


def test_no_replay_begins_from_an_input_whose_held_saga_a_step_has_changed():
    def body(order):
        order.payments[0].authorize()
        with suppress(UsageError):
            order.payments[0].spoil()
        if not has_crashed:
            has_crashed.append(True)
            crash()

    has_crashed, world.body = [], body
    with suppress(Crashed):
        Order().run(id="job")
    record = work()
    assert (record.status, "changed its attributes" in record.trigger) == ("compensated", True)
