"""From Python 3.14, an annotation may name what is defined later, or imported only for type checkers."""

import sys

import pytest

from tests.support.scripts import scripts  # noqa: F401

pytestmark = pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")

SHOP = """
    import dataclasses, functools
    from dataclasses import dataclass
    from typing import TYPE_CHECKING, ClassVar
    import attrs
    from kit import *

    if TYPE_CHECKING:
        from billing import Card

    def logged(function):
        @functools.wraps(function)
        def wrapper(*args: Card, **kwargs: Card) -> Card:
            return function(*args, **kwargs)
        return wrapper

    @step
    def reserve(card: Card) -> Receipt:
        return Receipt(1)

    @reserve.compensate
    def release(receipt: Receipt, card: os.NotThere) -> None:
        note("released", receipt.number, card)

    {decorators}
    class Order:
        card: Card
        last: Receipt | None = None
        registry: ClassVar[dict[str, Order]] = {{}}

        @logged
        @step
        def charge(self, card: Card) -> Receipt:
            return Receipt(2)

        @charge.compensate
        @logged
        def refund(self, receipt: Receipt) -> None:
            note("refunded", receipt.number, self.card)

        @charge.confirm
        def capture(self, receipt: list[Receipt]) -> None: ...

    class Express(Order):
        courier: Card

        def refund(self, receipt: Receipt | None) -> None:
            super().refund(receipt)

    assert list(Express.steps) == ["charge"]

    @dataclass
    class Receipt:
        number: int
        card: Card | None = None
"""


@pytest.mark.parametrize(
    "decorators",
    ["@saga; @dataclass", "@dataclass; @saga", "@saga; @dataclass(slots=True)", "@saga; @attrs.define"],
)
def test_a_saga_with_unresolved_annotations_is_defined_and_recovered(scripts, decorators):  # noqa: F811
    scripts.write("shop", SHOP.format(decorators=decorators.replace("; ", "\n    ")))
    scripts.crash("""
        from shop import *
        order = Express("visa")
        with order.transaction():
            reserve("amex")
            order.charge("visa")
            die()
    """)
    scripts.run("import shop; recover()")
    assert scripts.ledger == ["refunded 2 visa", "released 1 amex"]
