"""Four trips: one that works, and three that go wrong in different ways."""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import sagadsl
from examples.trip_booking import agent
from examples.trip_booking.providers import Provider, running

AGENT = [sys.executable, "-m", agent.__name__]


@contextmanager
def scene(title: str, providers: dict[str, Provider]) -> Iterator[None]:
    print(title, flush=True)
    for provider in providers.values():
        provider.reset()
    yield
    print("  The providers' books:")
    for name, provider in providers.items():
        report = provider.report()
        bookings = "; ".join(f"{state}: {customer}" for customer, state in report["bookings"])
        print(f"    {name:<7}{report['free']} free  {bookings or 'no booking'}")
    print()


@contextmanager
def temporary_store() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SAGADSL_STORE"] = f"{folder}/sagas.db"
        try:
            yield
        finally:
            del os.environ["SAGADSL_STORE"]
            sagadsl.configure(store=None)  # This closes the file, which Windows could not delete otherwise.


def main() -> None:
    logging.getLogger("sagadsl").setLevel(logging.ERROR)  # the traces show the failed attempts
    with temporary_store(), running() as providers:
        with scene("1. Everything is available", providers):
            agent.book("trip-1")

        with scene("2. No car, so the hotel and the flight are cancelled", providers):
            providers["car"].reset(free=0)
            agent.book("trip-2")

        with scene("3. No car, and the hotel's cancellation fails twice", providers):
            providers["car"].reset(free=0)
            providers["hotel"].reset(failing_cancellations=2)
            agent.book("trip-3")

        with scene("4. SIGKILL in the middle of a step, then recovery in a new process", providers):
            providers["hotel"].reset(stall="reply")
            with subprocess.Popen([*AGENT, "book", "trip-4"]) as doomed:
                try:
                    providers["hotel"].wait_for("stalled")
                finally:
                    doomed.kill()
            print("  Killed after the hotel booked the room, and before its answer came.", flush=True)
            subprocess.run([*AGENT, "recover"], check=True)


if __name__ == "__main__":
    main()
