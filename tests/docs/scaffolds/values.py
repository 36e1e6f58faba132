import os
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

from sagadsl import Saga, resource, saga, step

os.environ["PAYMENTS_KEY"] = "sk_test_1234"


class Payments:
    def __init__(self, key): ...
    def charge(self, cents):
        return SimpleNamespace(id="pi_1", status="succeeded")

    def refund(self, id):
        assert id == "pi_1"


# page: class Checkout

with (checkout := Checkout(990, API_KEY)).transaction() as tx:
    assert checkout.pay().status == "succeeded"
    tx.abort()

from fractions import Fraction

from sagadsl import register_type

# page: register_type
