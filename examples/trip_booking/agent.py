"""The travel agent's side: `python -m examples.trip_booking.agent book ID` or `... recover`."""

import sys

import sagadsl
from examples.trip_booking.client import SoldOut
from examples.trip_booking.traces import printed_trace
from examples.trip_booking.trip import Trip


def book(id: str) -> None:
    with printed_trace():
        try:
            references = Trip("A. Traveller").run(id=id).results
        except SoldOut:  # by now, the rollback has finished
            print("  Sold out, so no trip.")
        else:
            print(f"  Booked {', '.join(references.values())}.")


def recover() -> None:
    with printed_trace():
        print(f"  Recovered {', '.join(sagadsl.recover().recovered) or 'nothing'}.")


if __name__ == "__main__":
    {"book": book, "recover": recover}[sys.argv[1]](*sys.argv[2:])
