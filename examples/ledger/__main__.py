"""2,000 transfers between 20 accounts: first killed on the way and recovered, then posted to the end."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import AbstractContextManager
from decimal import Decimal

import sagadsl
from examples.ledger import books
from examples.ledger.batch import Transfer, post_batch
from examples.ledger.books import IN_TRANSIT

ACCOUNTS = [f"account {number}" for number in range(20)]


def transfers() -> list[Transfer]:
    dice = random.Random(1)
    return [Transfer(*dice.sample(ACCOUNTS, 2), Decimal(dice.randint(1, 25_000)) / 100) for _ in range(2000)]


def connect(folder: str) -> AbstractContextManager[None]:
    """Every process does this, the one that recovers too."""
    sagadsl.configure(store=os.path.join(folder, "sagas.db"))
    return books.opened(os.path.join(folder, "ledger.db"))


def show(opening: dict[str, Decimal]) -> None:
    balances = books.balances()
    changed = sum(balances[account] != opening[account] for account in ACCOUNTS)
    print(f"  {books.entries(reversal=False)} entries and {books.entries(reversal=True)} reversing entries")
    print(f"  sum {sum(balances.values())}; in transit {balances[IN_TRANSIT]}; {changed} accounts changed\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, connect(folder):
        for account in ACCOUNTS:
            books.open_account(account, Decimal("1000.00"), frozen=account == ACCOUNTS[-1])
        opening = books.balances()

        print("1. SIGKILL, at whichever point the batch has reached")
        with subprocess.Popen([sys.executable, "-m", "examples.ledger", folder]) as doomed:
            while books.entries(reversal=False) < 500 and doomed.poll() is None:
                time.sleep(0.01)
            doomed.kill()
        show(opening)

        print("2. Recovery reverses the whole batch")
        print(f"  recovered {', '.join(sagadsl.recover().recovered)}")
        show(opening)

        print("3. The same transfers as a new batch, to the end")
        refused = post_batch("batch-2", batch := transfers())
        print(f"  {len(batch) - len(refused)} of {len(batch)} transfers made")
        for reason, count in Counter(reason for _, reason in refused).items():
            print(f"  {count} refused: {reason}")
        show(opening)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:  # the process that gets killed
        with connect(sys.argv[1]):
            post_batch("batch-1", transfers())
