import re
import subprocess
import sys

import pytest

import sagadsl
from examples.trip_booking.client import ProviderError, SoldOut
from examples.trip_booking.trip import Trip
from sagadsl import ops
from sagadsl.testing import verify
from tests.support.servers import ROOT

WITHOUT_EXTRAS = """
import runpy, sys
for extra in "fastapi httpx jinja2 psycopg pydantic requests sqlalchemy starlette temporalio".split():
    sys.modules[extra] = None
runpy.run_module(sys.argv[1], run_name="__main__")
"""

FOUR_RUNS = """\
1. Everything is available
Booked flight-1, hotel-1, car-1.
saga Trip completed
|- step flight completed
|- step hotel completed
`- step car completed
The providers' books:
flight 4 free booked: A. Traveller
hotel 4 free booked: A. Traveller, arriving on flight-1
car 4 free booked: A. Traveller, staying at hotel-1

2. No car, so the hotel and the flight are cancelled
Sold out, so no trip.
saga Trip compensated, SoldOut
|- step flight completed
|- step hotel completed
|- step car rejected, SoldOut
|- compensate hotel compensated
`- compensate flight compensated
The providers' books:
flight 5 free cancelled: A. Traveller
hotel 5 free cancelled: A. Traveller, arriving on flight-1
car 0 free no booking

3. No car, and the hotel's cancellation fails twice
Sold out, so no trip.
saga Trip compensated, SoldOut
|- step flight completed
|- step hotel completed
|- step car rejected, SoldOut
|- compensate hotel failed, ProviderError
|- compensate hotel failed, ProviderError, attempt 2
|- compensate hotel compensated, attempt 3
`- compensate flight compensated
The providers' books:
flight 5 free cancelled: A. Traveller
hotel 5 free cancelled: A. Traveller, arriving on flight-1
car 0 free no booking

4. SIGKILL in the middle of a step, then recovery in a new process
Killed after the hotel booked the room, and before its answer came.
Recovered trip-4.
saga Trip compensated, linked to the trace of the killed process
|- compensate hotel compensated
`- compensate flight compensated
The providers' books:
flight 5 free cancelled: A. Traveller
hotel 5 free cancelled: A. Traveller, arriving on flight-1
car 5 free no booking
"""


def test_the_four_runs_show_their_books_and_traces_with_no_extra_installed(demonstrate):
    printed = re.sub(r"\d+ ms", "", demonstrate("trip_booking", "-c", WITHOUT_EXTRAS))
    assert [" ".join(line.split()) for line in printed.strip().splitlines()] == FOUR_RUNS.splitlines()


def test_a_delayed_booking_is_refused_after_its_cancellation(providers):
    hotel = providers["hotel"]
    hotel.reset(stall="request")
    command = [sys.executable, "-m", "examples.trip_booking.agent", "book", "trip"]
    with subprocess.Popen(command, cwd=ROOT) as agent:
        try:
            hotel.wait_for("stalled")
        finally:
            agent.kill()
    assert sagadsl.recover().recovered == ["trip"]

    hotel.release()
    hotel.wait_for("book 410")
    assert hotel.report() == {"free": 5, "bookings": [], "log": ["stalled", "cancel 200", "book 410"]}
    assert (ops.get("trip").status, ops.get("trip").in_doubt) == ("compensated", [])


def test_a_provider_honours_its_keys(providers):
    airline = providers["flight"]
    assert [airline.book(key, "A") for key in ("one", "one", "two")] == ["flight-1", "flight-1", "flight-2"]
    for key in ("one", "one", "never booked"):
        airline.cancel(key)
    with pytest.raises(ProviderError, match="410"):
        airline.book("one", "A")
    assert airline.report()["free"] == 4


def test_cancelling_a_refused_booking_frees_nothing(providers):
    providers["car"].reset(free=0)
    with pytest.raises(SoldOut):
        providers["car"].book("refused", "A")
    providers["car"].cancel("refused")
    assert providers["car"].report()["free"] == 0


async def test_the_trip_also_runs_on_an_event_loop(providers):
    trip = await Trip("A. Traveller").run_async()
    assert trip.results == {"flight": "flight-1", "hotel": "hotel-1", "car": "car-1"}


@pytest.mark.slow
def test_verify_passes_the_trip(providers):
    def setup():
        for provider in providers.values():
            provider.reset()

    def observe(_):
        reports = {name: provider.report() for name, provider in providers.items()}
        return {
            name: (report["free"], [customer for customer, state in report["bookings"] if state == "booked"])
            for name, report in reports.items()
        }

    report = verify(setup, lambda _: Trip("A. Traveller").run(), observe, late=True)
    assert {case.outcome for case in report} == {"completed", "compensated"}
    assert sum("lands-late" in case.name for case in report) == 3
