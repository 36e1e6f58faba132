from dataclasses import dataclass
from unittest.mock import Mock

from sagadsl import NotPaused, Saga, Status, current, ops, saga, step

payments, carrier = Mock(), Mock()


@saga
@dataclass
class Order(Saga):
    id: str

    @step
    def request_payment(self):
        return f"https://pay.example/{self.id}"

    @request_payment.compensate(tolerant=True)
    def withdraw_request(self):
        payments.cancel_or_refund(self.id)

    @step(pivot=True)
    def ship(self):
        carrier.ship(self.id, current().key)


# page: def checkout

assert checkout(Order("order-7")) == "https://pay.example/order-7"
assert ops.get("order-7").status == "paused"
assert payment_arrived("order-7") == payment_arrived("order-7") == 204
assert (ops.get("order-7").status, carrier.ship.call_count) == ("completed", 1)
