"""What version 2's stores name beside version 1's application, whose services it shares."""

import functools
from dataclasses import dataclass, field

from sqlalchemy import event, text
from sqlalchemy.orm import sessionmaker

from sagadsl import Rejected, Saga, current, flow, saga, step
from sagadsl.sqlalchemy import atomic
from tests.formats.v1.app import AT_ONCE, FOR_EVER, Order, call

OLD_KEY, NEW_KEY = "11" * 32, "22" * 32
SECRET = "card-4242"
Session = sessionmaker()  # It is bound to a database with the table `points`, and the barrier's.


@saga(resume_within=FOR_EVER)
class OrderWithFlow(Order):
    @step(effect=False)
    def look(self):
        call("look")
        return "in stock"

    @flow
    def main(self):
        self.look()
        _, receipt = flow.parallel(self.reserve, self.charge, limit=1)
        if flow.patched("approval") and not flow.receive("approval", timeout=None):
            raise Rejected("not approved")
        self.ship(receipt)
        return receipt


@saga
class Trial(Order):
    @flow
    def main(self):
        self.reserve()
        flow.sleep("1h")
        return flow.receive_any("paid", "cancelled", timeout=None)


@saga(backoff=AT_ONCE)
@dataclass
class Basket(Saga):
    items: list = field(default_factory=lambda: [f"item {number}" for number in range(200)])

    @step(once_per="item", ignore=["context"])
    def add(self, item, context=None):
        call("add", item)
        self.items.append(item)

    @add.compensate
    def remove(self, item):
        call("remove", item, len(self.items), self.items[-1])

    @step
    def greet(self):
        call("greet")


@step
@atomic(Session)
def spend(session, points):
    session.execute(text("INSERT INTO points VALUES (:key, :n)"), {"key": current().step_key, "n": -points})
    event.listen(session, "after_commit", lambda _: call("committed"))
    call("spend")
    return f"voucher for {SECRET}"


@spend.compensate
@atomic(Session)
def give_back(session, points, result):
    session.execute(text("INSERT INTO points VALUES (:key, :n)"), {"key": current().step_key, "n": points})
    call("give_back", points, result)


@saga
class Careless(Saga):
    @flow
    def main(self):
        flow.receive("paid", timeout=None)
        raise NameError


@saga
@dataclass
class Ticket:
    seat: str
    is_returned: bool = False

    @step
    def issue(self): ...

    @issue.compensate
    def take_back(self):
        self.is_returned = True


@saga(max_compensation_attempts=1)
@dataclass
class Outing:
    tickets: list

    @step
    def plan(self): ...

    @plan.compensate
    def call_off(self):
        call("call_off", [(ticket.seat, ticket.is_returned) for ticket in self.tickets])


@step
def fee():
    call("fee")


def after_a_fee(function):
    return functools.wraps(function)(lambda self: (fee(), function(self)))


@saga
class Delivery(Saga):
    @step(pivot=True)
    def hand_over(self): ...

    @after_a_fee
    @step
    def bill(self):
        call("bill")
