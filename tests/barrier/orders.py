"""An order that keeps its books as entries, in each of the versions that a deploy may go between."""

import asyncio
from dataclasses import dataclass

import sagadsl
from sagadsl import Backoff, Rejected, Saga, current, flow, saga, step
from sagadsl.core.concurrency.runtime import drive

FIND = "SELECT id FROM entries WHERE step_key = :key"
PROGRAMS = ["block", "failing block", "run", "flow", "failing flow"]


def define(framework, guard, means, around_step):
    """Return a function that plays one of the programs.

    `guard` is "atomic" or "plain". `means` is what the functions' own code does about repeats: "nothing",
    "look-up" or "barrier".
    """
    tolerant = means != "nothing"

    def guarded(body):
        return getattr(framework, guard)(framework.function(body))

    async def post(session, owner, what, about=None):
        if means == "look-up" and (earlier := await framework.value(session, FIND, key=current().key)):
            return earlier
        if means == "barrier" and not await framework.enter(session):
            return await framework.value(session, FIND, key=current().key)
        if tolerant and current().direction == "compensate" and about is None:
            about = await framework.value(session, FIND, key=current().step_key)
            if about is None and means == "look-up":
                return None
        return await framework.post(session, owner, what, about)

    @saga(backoff=Backoff(base=0.001))
    @dataclass
    class Order(Saga):
        id: str
        fails: bool

        @step
        @around_step
        @guarded
        def reserve(self, session=None):
            return post(session, self.id, "reserve")

        @reserve.compensate(tolerant=tolerant)
        @guarded
        def release(self, entry, session=None):
            return post(session, self.id, "undo", entry)

        @reserve.confirm
        @guarded
        def sell(self, entry, session=None):
            return post(session, self.id, "sell", entry)

        @step(max_attempts=2)
        @around_step
        @guarded
        def pay(self, reserve, session=None):
            return post(session, self.id, "pay", reserve)

        @pay.compensate(tolerant=tolerant)
        @guarded
        def refund(self, entry, session=None):
            return post(session, self.id, "undo", entry)

        @step(pivot=True)
        @guarded
        def ship(self, pay, session=None):
            return post(session, self.id, "ship", pay)

        @step
        @guarded
        def bill(self, ship, session=None):
            return post(session, self.id, "bill", ship)

    async def take_steps(order, ships):
        async def value(of):
            return await of if framework.is_async else of

        payment = await value(order.pay(await value(order.reserve())))
        if order.fails:
            raise Rejected("refused")
        if ships:
            await value(order.bill(await value(order.ship(payment))))

    class OrderFlow(Order):
        if framework.is_async:

            @flow
            async def main(self):
                await take_steps(self, ships=True)
        else:

            @flow
            def main(self):
                drive(take_steps(self, ships=True))

    async def play_async(program, order):
        if "block" not in program:
            await order.run_async(id=order.id)
        else:
            async with order.transaction(id=order.id):
                await take_steps(order, ships=False)

    def play(program, id):
        order = (OrderFlow if "flow" in program else Order)(id, "failing" in program)
        try:
            if framework.is_async:
                asyncio.run(play_async(program, order))
            elif "block" in program:
                with order.transaction(id=id):
                    drive(take_steps(order, ships=False))
            else:
                order.run(id=id)
        except Exception as error:
            # The test goes by the books and the record, whatever a fault has made of the caller's answer.
            assert not isinstance(error, sagadsl.UsageError | TypeError | AttributeError), repr(error)

    return play
