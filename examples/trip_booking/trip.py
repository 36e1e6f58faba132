"""The saga."""

import os
from dataclasses import dataclass
from functools import cached_property

from examples.trip_booking.client import Client, SoldOut
from sagadsl import Saga, current, saga, step


@saga
@dataclass
class Trip(Saga):
    traveller: str

    # Clients are not state: a cached_property is never stored, and recovery builds its own.

    @cached_property
    def airline(self) -> Client:
        return Client(os.environ["FLIGHT_URL"])

    @cached_property
    def hotels(self) -> Client:
        return Client(os.environ["HOTEL_URL"])

    @cached_property
    def car_hire(self) -> Client:
        return Client(os.environ["CAR_URL"])

    # Each cancellation goes by the booking's key, not by its reference. So it also works when the answer
    # with the reference never came, and that is what tolerant=True promises.

    @step(rejects=SoldOut)
    def flight(self) -> str:
        return self.airline.book(current().key, self.traveller)

    @flight.compensate(tolerant=True)
    def cancel_flight(self) -> None:
        self.airline.cancel(current().step_key)

    @step(rejects=SoldOut)
    def hotel(self, flight: str) -> str:
        return self.hotels.book(current().key, f"{self.traveller}, arriving on {flight}")

    @hotel.compensate(tolerant=True)
    def cancel_hotel(self) -> None:
        self.hotels.cancel(current().step_key)

    @step(rejects=SoldOut)
    def car(self, hotel: str) -> str:
        return self.car_hire.book(current().key, f"{self.traveller}, staying at {hotel}")

    @car.compensate(tolerant=True)
    def cancel_car(self) -> None:
        self.car_hire.cancel(current().step_key)
