"""The saga. A transfer that is refused is undone alone; a batch that fails or dies is undone whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from examples.ledger.books import IN_TRANSIT, Ledger, Refused
from sagadsl import Saga, current, saga, step


class Transfer(NamedTuple):
    source: str
    target: str
    amount: Decimal


@saga
@dataclass
class Batch(Saga):
    ledger: Ledger  # a resource, so the store holds only its name

    @step
    def withdraw(self, account: str, amount: Decimal) -> None:
        self.ledger.post(current().key, account, IN_TRANSIT, amount)

    @withdraw.compensate(tolerant=True)
    def reverse_withdrawal(self) -> None:
        self.ledger.reverse(current().step_key)

    @step
    def deposit(self, account: str, amount: Decimal) -> None:
        self.ledger.post(current().key, IN_TRANSIT, account, amount)

    @deposit.compensate(tolerant=True)
    def reverse_deposit(self) -> None:
        self.ledger.reverse(current().step_key)

    def post(self, id: str, transfers: Iterable[Transfer]) -> list[tuple[Transfer, str]]:
        """Make the transfers, and return those that were refused, with the reasons."""
        refused = []
        with self.transaction(id=id):  # the id keeps a batch from being posted twice
            for transfer in transfers:
                try:
                    with self.transaction():  # a savepoint
                        self.withdraw(transfer.source, transfer.amount)
                        self.deposit(transfer.target, transfer.amount)
                except Refused as refusal:
                    refused.append((transfer, str(refusal)))
        return refused
