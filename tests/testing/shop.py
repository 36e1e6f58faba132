"""A small world for `verify`, and a saga over it that is right. Tests override one part to break it."""

from dataclasses import dataclass

from sagadsl import Saga, current, saga, step


class Bank:
    """Honours idempotency keys, and grants a discount, so that it charges less than it is asked to."""

    def __init__(self):
        self.balance = 1000
        self.charges = {}
        self.seen = set()

    def is_new(self, key):
        new = key not in self.seen
        self.seen.add(key)
        return new

    def charge(self, amount, key):
        if self.is_new(key):
            self.charges[key] = amount - 10
            self.balance -= amount - 10
        return {"id": key, "amount": self.charges[key]}

    def credit(self, amount, key=None):
        if key is None or self.is_new(key):
            self.balance += amount

    def refund(self, charge_key, key):
        self.credit(self.charges.get(charge_key, 0), key)


class Shop:
    def __init__(self):
        self.bank = Bank()
        self.holds = {}
        self.parcels = set()


def observe(shop):
    return {"balance": shop.bank.balance, "stock": 5 - sum(shop.holds.values()), "parcels": len(shop.parcels)}


@saga
@dataclass
class Order(Saga):
    shop: Shop
    price: int = 100

    @step
    def reserve(self):
        self.shop.holds[current().key] = 2

    @reserve.compensate(tolerant=True)
    def release(self):
        self.shop.holds.pop(current().step_key, None)

    @step
    def charge(self):
        return self.shop.bank.charge(self.price, current().key)

    @charge.compensate(tolerant=True)
    def refund(self, receipt):
        self.shop.bank.refund(current().step_key, current().key)

    @step
    def ship(self):
        self.shop.parcels.add(current().key)

    @ship.compensate(tolerant=True)
    def recall(self):
        self.shop.parcels.discard(current().step_key)


def as_script(cls):
    return lambda shop: cls(shop).run(id="order-1")


def as_block(cls):
    def run(shop):
        order = cls(shop)
        with order.transaction():
            for name in cls.steps:
                getattr(order, name)()

    return run
