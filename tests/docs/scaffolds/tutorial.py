# page: Trip("Porto")

# page: for city in

# page: def weekend

from pathlib import Path

from trips import Trip

assert sorted(path.read_text() for path in Path("bookings").iterdir()) == [
    "flight to Porto",
    "hotel in Porto",
]
attempts = []


class FlakyTrip(Trip):
    def cancel_flight(self):
        attempts.append((current().attempt, current().reason))
        if current().attempt < 3:
            raise ConnectionError


with (trip := FlakyTrip("Oslo")).transaction() as tx:
    trip.flight()
    tx.abort("too dear")
assert (attempts[-1], tx.status) == ((3, "too dear"), "compensated")
