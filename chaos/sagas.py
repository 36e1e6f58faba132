"""The sagas under chaos, whose services write to the ledger."""

import os
import random
import time
from dataclasses import dataclass

from chaos.ledger import SECRET, Ledger
from sagadsl import Backoff, Rejected, Saga, current, flow, saga, step
from tests.support.modes import Mode

BACKOFF = Backoff(base=0.05, cap=0.5)
KINDS = {
    "plain": {},
    "held": {},  # try, confirm, cancel
    "forward": {"resume_within": 600},
    "pivot": {},
    "flow": {},
    "endless": {"max_compensation_attempts": None, "hand_off_after": 0.05},
}
MESSAGE_WAIT = 0.4

ledger = Ledger(os.environ["CHAOS_LEDGER"])


class Declined(Rejected):
    pass


class Outage(Exception):
    pass


def travel():
    """The way to a service and back, which gives faults time to strike on either side of an effect."""
    time.sleep(random.uniform(0, 0.004))


def receive(message):
    """A flow's own code writes this, so a replay repeats it. The judge minds only that it is there."""
    if message is not None:
        ledger.add("got", message["to"], message["key"])


def define(kind, mode):
    @saga(name=f"{kind}-{'async' if mode.is_async else 'blocking'}", backoff=BACKOFF, **KINDS[kind])
    @dataclass
    class Order(Saga):
        failing: str | None  # the step that fails
        how: str  # rejected, before its effect, or after
        bad_undos: int  # how many attempts of each compensation fail
        card: str = SECRET

        def do(self, role="plain"):
            now = current()
            how = self.how if now.step == self.failing else None
            if how in ("rejected", "before"):
                raise (Declined if how == "rejected" else Outage)(self.card)
            travel()
            ledger.add("do", now.id, now.step, now.key, role)
            travel()
            if how == "after":
                raise Outage
            return now.key

        def undo(self, verb, name, key):
            if current().attempt <= self.bad_undos:
                raise Outage
            travel()
            ledger.add(verb, current().id, name, key)
            travel()

        @step
        @mode.function
        def reserve(self):
            return self.do("held" if kind == "held" else "plain")

        @reserve.compensate(tolerant=True)
        @mode.function
        def release(self):
            self.undo("undo_if_done", "reserve", current().step_key)

        if kind == "held":

            @reserve.confirm
            @mode.function
            def keep(self, receipt):
                travel()
                ledger.add("confirm", current().id, "reserve", receipt)

        @step(pivot=kind == "pivot")
        @mode.function
        def charge(self):
            return self.do("pivot" if kind == "pivot" else "plain")

        if kind != "pivot":

            @charge.compensate
            @mode.function
            def refund(self, receipt):
                self.undo("undo", "charge", receipt)

        @step
        @mode.function
        def ship(self):
            return self.do()

        @ship.compensate(tolerant=True)
        @mode.function
        def recall(self):
            self.undo("undo_if_done", "ship", current().step_key)

        if kind == "flow" and mode.is_async:

            @flow
            async def main(self):
                await self.reserve()
                receive(await flow.receive_async("payment", timeout=MESSAGE_WAIT, default=None))
                await self.charge()
                await flow.sleep_async(0.05)
                await self.ship()

        elif kind == "flow":

            @flow
            def main(self):
                self.reserve()
                receive(flow.receive("payment", timeout=MESSAGE_WAIT, default=None))
                self.charge()
                flow.sleep(0.05)
                self.ship()

    return Order


MODES = [Mode(is_async=False), Mode(is_async=True)]
SAGAS = {(kind, mode): define(kind, mode) for kind in KINDS for mode in MODES}
