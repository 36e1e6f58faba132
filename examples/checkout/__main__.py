"""Six orders for teapots, of which the shop has ten."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from examples.checkout.servers import Server


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The shop did not get there within a minute.")
        time.sleep(0.02)


@dataclass
class Customer:
    shop: Server
    provider: Server

    def order(self, title: str, **basket: object) -> None:
        print(title)
        self.id = uuid4()
        answer = self.shop.http.put(f"/orders/{self.id}", json={"sku": "teapot", **basket}).json()
        self.payment = answer.get("payment")
        if self.payment is None:
            print(f"  refused:  {answer['detail']}")

    def pay(self, webhooks: int = 1) -> None:
        self.provider.http.post(f"/payments/{self.payment}/pay?webhooks={webhooks}").raise_for_status()

    def status(self) -> str:
        return self.shop.http.get(f"/orders/{self.id}").json()["status"]

    def receipt(self) -> dict[str, object]:
        return self.provider.http.get(f"/payments/{self.payment}").json()

    def show(self, moment: str, status: str, webhooks: int = 0) -> None:
        """Print how things stand, once the order has this status and the webhooks are acknowledged."""
        wait_until(lambda: self.status() == status and self.receipt().get("acknowledged", 0) == webhooks)
        stock = ", ".join(f"{n} {kind}" for kind, n in self.shop.http.get("/products/teapot").json().items())
        payment = self.receipt().get("state", "not requested")
        print(f"  {moment + ':':<10}order {status}; payment {payment}; {stock}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server("shop") as shop, Server("provider") as provider:
        settings = {
            "DATABASE_URL": f"sqlite+aiosqlite:///{folder}/shop.db",
            "SAGADSL_STORE": f"{folder}/sagas.db",
            "PAYMENTS_URL": provider.url,
        }
        shop.start(**settings, PAY_WITHIN="15m")
        provider.start(WEBHOOK_URL=f"{shop.url}/webhooks/paid")
        customer = Customer(shop, provider)

        customer.order("1. Ordered, then paid")
        customer.show("ordered", "paused")
        customer.pay()
        customer.show("paid", "completed", webhooks=1)

        customer.order("2. The webhook comes before the order has paused", saved_card=True)
        customer.show("paid", "completed", webhooks=1)

        customer.order("3. The webhook comes twice at once")
        customer.pay(webhooks=2)
        customer.show("paid", "completed", webhooks=2)

        customer.order("4. More than the shop has", quantity=100)
        customer.show("after", "compensated")

        customer.order("5. SIGKILL while the order is paused; the customer pays while the shop is down")
        shop.kill()
        customer.pay()
        shop.start(**settings, PAY_WITHIN="200ms")  # for new orders: a pause keeps its own deadline
        customer.show("paid", "completed", webhooks=1)

        customer.order("6. The money comes after the order has expired")
        customer.show("expired", "compensated")
        customer.pay()
        customer.show("paid", "compensated", webhooks=1)


if __name__ == "__main__":
    main()
