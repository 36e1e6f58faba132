"""The saga. A transfer that is refused is undone alone; a batch that fails or dies is undone whole."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy.orm import Session

from examples.ledger import books
from examples.ledger.books import IN_TRANSIT, Refused
from sagadsl import current, saga, step
from sagadsl.sqlalchemy import atomic


class Transfer(NamedTuple):
    source: str
    target: str
    amount: Decimal


@step
@atomic(books.sessions)
def move(session: Session, source: str, target: str, amount: Decimal) -> None:
    books.post(session, current().key, source, target, amount)


@move.compensate
@atomic(books.sessions)
def move_back(session: Session) -> None:
    books.reverse(session, current().step_key)


def post_batch(id: str, transfers: Iterable[Transfer]) -> list[tuple[Transfer, str]]:
    """Make the transfers, and return those that were refused, with the reasons."""
    refused = []
    with saga.transaction(id=id):  # the id keeps a batch from being posted twice
        for transfer in transfers:
            try:
                with saga.transaction():  # a savepoint
                    move(transfer.source, IN_TRANSIT, transfer.amount)
                    move(IN_TRANSIT, transfer.target, transfer.amount)
            except Refused as refusal:
                refused.append((transfer, str(refusal)))
    return refused
