"""Seven orders for teapots, of which the shop has ten."""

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
        self.key, self.basket = str(uuid4()), {"sku": "teapot", **basket}
        self.first_answer = self.post()

    def post(self) -> tuple[int, str]:
        """Return the answer's code and the order's address."""
        answer = self.shop.http.post("/orders", json=self.basket, headers={"Idempotency-Key": self.key})
        return answer.raise_for_status().status_code, answer.headers["Location"]

    def repeat(self) -> None:
        answer = self.post()
        print(f"  again:    {answer[0]}, {'the same' if answer == self.first_answer else 'another'} address")

    def pay(self, webhooks: int = 1) -> None:
        [payment] = self.payments()
        self.provider.http.post(f"/payments/{payment}/pay?webhooks={webhooks}").raise_for_status()

    def look(self) -> dict[str, str]:
        return self.shop.http.get(self.first_answer[1]).json()

    def payments(self) -> dict[str, dict[str, object]]:
        return self.provider.http.get("/payments", params={"order": self.key}).json()

    def receipt(self) -> dict[str, object]:
        return next(iter(self.payments().values()), {})

    def show(self, moment: str, status: str, webhooks: int = 0) -> None:
        """Print how things stand, once the order has this status and the webhooks are acknowledged."""
        wait_until(lambda: self.look()["status"] == status)
        wait_until(lambda: self.receipt().get("acknowledged", 0) == webhooks)
        stock = ", ".join(f"{n} {kind}" for kind, n in self.shop.http.get("/products/teapot").json().items())
        payment = self.receipt().get("state", "none")
        print(f"  {moment + ':':<10}order {status}; payment {payment}; {stock}")
        if reason := self.look().get("reason"):
            print(f"  reason:   {reason}")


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

        customer.order("1. Ordered, sent again, then paid")
        customer.repeat()
        customer.show("ordered", "suspended")
        customer.pay()
        customer.show("paid", "completed", webhooks=1)

        customer.order("2. The webhook comes before the order waits for it", saved_card="valid")
        customer.show("paid", "completed", webhooks=1)

        customer.order("3. The webhook comes twice at once")
        customer.show("ordered", "suspended")
        customer.pay(webhooks=2)
        customer.show("paid", "completed", webhooks=2)

        customer.order("4. More than the shop has", quantity=100)
        customer.show("after", "compensated")

        customer.order("5. A declined card, and the same request again", saved_card="expired")
        customer.show("after", "compensated")
        customer.repeat()
        customer.show("after", "compensated")

        customer.order("6. SIGKILL right after the 202", saved_card="valid")
        shop.kill()
        shop.start(**settings, PAY_WITHIN="15m")
        customer.show("paid", "completed", webhooks=1)

        shop.kill()
        shop.start(**settings, PAY_WITHIN="200ms")
        customer.order("7. The money comes after the order has expired")
        customer.show("expired", "compensated")
        customer.pay()
        customer.show("paid", "compensated", webhooks=1)


if __name__ == "__main__":
    main()
