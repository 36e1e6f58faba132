"""Time `verify` on a saga of five steps: `python -m benchmarks.verifying`."""

import statistics
import time
from dataclasses import dataclass, field

from sagadsl import Saga, current, saga, step
from sagadsl.testing import verify


@dataclass
class Agency:
    bookings: dict = field(default_factory=dict)

    def book(self, what):
        self.bookings[current().key] = what

    def cancel(self):
        self.bookings.pop(current().step_key, None)


@saga
@dataclass
class Trip(Saga):
    agency: Agency

    @step
    def flight(self):
        self.agency.book("flight")

    @flight.compensate(tolerant=True)
    def cancel_flight(self):
        self.agency.cancel()

    @step
    def hotel(self):
        self.agency.book("hotel")

    @hotel.compensate(tolerant=True)
    def cancel_hotel(self):
        self.agency.cancel()

    @step
    def car(self):
        self.agency.book("car")

    @car.compensate(tolerant=True)
    def cancel_car(self):
        self.agency.cancel()

    @step
    def tour(self):
        self.agency.book("tour")

    @tour.compensate(tolerant=True)
    def cancel_tour(self):
        self.agency.cancel()

    @step
    def dinner(self):
        self.agency.book("dinner")

    @dinner.compensate(tolerant=True)
    def cancel_dinner(self):
        self.agency.cancel()


async def run_async(agency):
    await Trip(agency).run_async()


def main():
    for name, run in {"run()": lambda agency: Trip(agency).run(), "run_async()": run_async}.items():
        times = []
        for _ in range(9):
            began = time.perf_counter()
            report = verify(Agency, run, lambda agency: sorted(agency.bookings.values()))
            times.append(time.perf_counter() - began)
        print(f"{name}: {len(report)} cases in {statistics.median(times):.2f} s (median of 9)")


if __name__ == "__main__":
    main()
