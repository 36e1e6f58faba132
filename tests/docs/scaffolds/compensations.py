class CardDeclined(Exception): ...


refunds = []


class cards:
    def charge(amount, reference, idempotency_key):
        return {"id": "ch_1", "captured": min(amount, 80)}

    def is_refunded(charge_id):
        return bool(refunds)

    def refund(charge_id, amount, idempotency_key):
        refunds.append(amount)


# page: def charge

from sagadsl import saga

with saga.transaction() as tx:
    charge(100)  # The card has only 80 left.
    tx.abort("out of stock")
assert refunds == [80]

import time
from types import SimpleNamespace


class Throttled(Exception):
    response = SimpleNamespace(headers={"Retry-After": "1"})


sent = []


class mail:
    def send(address, idempotency_key):
        sent.append(time.monotonic())
        if len(sent) == 1:
            raise Throttled


# page: def send_receipt

with saga.transaction():
    send_receipt("c-17")
assert sent[1] - sent[0] >= 0.99
