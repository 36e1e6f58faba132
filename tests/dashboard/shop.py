"""Sagas for the dashboard's tests, over a provider whose calls can be made to fail."""

from contextlib import suppress
from dataclasses import dataclass

from sagadsl import Backoff, CompensationExhausted, CompletionFailed, Rejected, Saga, current, saga, step

QUICK = {"max_compensation_attempts": 2, "backoff": Backoff(base=0.0001, cap=0.0001)}
HTML = "\"'><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7*7 }}"
IDS = [
    "a/b//c/",
    "..",
    ".",
    "a?b=c&token=d#e",
    "100%25 +%",
    " padded ",
    "注文-ü-🙂",
    "a\r\nb",
    "🙂" * 255,
    HTML,
]


class NoCourier(Rejected):
    pass


class Provider:
    def __init__(self):
        self.reset()

    def reset(self):
        self.down = {}  # a call's name, or (transaction, name), and what it raises
        self.calls = []  # those that went through, as (transaction, name)
        self.keys = []  # of every attempt, as (name, key)

    def call(self, name):
        self.keys.append((name, current().key))
        if error := self.down.get(name) or self.down.get((current().id, name)):
            raise error
        self.calls.append((current().id, name))

    def done_for(self, id):
        return [name for owner, name in self.calls if owner == id]


provider = Provider()


@saga(**QUICK)
@dataclass
class Checkout(Saga):
    note: str = "a-stored-attribute"

    @step
    def reserve(self):
        provider.call("reserve")

    @step.compensate
    def release(self):
        provider.call("release")

    @step
    def charge(self, card="a-stored-argument"):
        provider.call("charge")
        return f"receipt for {self.note}"

    @step.compensate
    def refund(self, card):
        provider.call("refund")

    @step
    def award(self):
        provider.call("award")

    @step.compensate
    def revoke(self):
        provider.call("revoke")

    @step
    def ship(self):
        provider.call("ship")


@saga(**QUICK)
class Payout(Saga):
    @step
    def hold(self):
        provider.call("hold")

    @hold.confirm
    def capture(self):
        provider.call("capture")

    @step(pivot=True)
    def transfer(self):
        provider.call("transfer")


def run(instance, id, **down):
    provider.down = down
    with suppress(CompensationExhausted, CompletionFailed, Rejected, TimeoutError):
        instance.run(id=id)
    provider.down = {}


def complete(id):
    run(Checkout(), id)


def park(id, error="payments answered 503", note="a-stored-attribute"):
    """Leave `award` undone, and `charge` and `reserve` standing behind a refund that fails."""
    run(Checkout(note), id, ship=NoCourier("no courier"), refund=ConnectionError(error))


def doubt(id):
    run(Checkout(), id, charge=TimeoutError("no reply"))


def fail_to_confirm(id):
    run(Payout(), id, capture=ConnectionError("bank is closed"))


def fail_past_pivot(id):
    payout = Payout()
    with suppress(CompletionFailed), payout.transaction(id=id):
        payout.transfer()
        raise RuntimeError("the block broke")
