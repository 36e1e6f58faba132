# pyright: reportUnnecessaryTypeIgnoreComment=true
"""Only type-checked, by mypy and pyright. Both report an ignore comment that silences nothing."""

from dataclasses import dataclass
from datetime import timedelta
from typing import assert_type

from sagadsl import Attempt, Backoff, Saga, Step, current, saga, step


class Booking: ...


@step
def charge(amount: int, *, currency: str = "EUR") -> Booking:
    assert_type(current(), Attempt)
    assert_type(current().key, str)
    return Booking()


@charge.compensate
def refund(booking: Booking) -> bool:
    return True


@step(name="mail", max_attempts=None, rejects=(KeyError, OSError), timeout=timedelta(seconds=5))
async def notify(address: str) -> int:
    return 1


@step.compensate(tolerant=True, backoff=Backoff(base=1))
async def retract(address: str) -> str:
    return address


@step(rejects=KeyError | OSError, retry_on=lambda error: error.status == 503, record=lambda hold: hold.id)
def hold(seats: int) -> Booking:
    return Booking()


@hold.confirm(max_attempts=9)
def capture(seats: int) -> bytes:
    return b""


def retry_after(error: OSError) -> float | None:
    return error.errno


@step(once_per="call_id", ignore=["context"], backoff=retry_after)
def tool(call_id: str, context: object) -> Booking:
    return Booking()


@tool.compensate(backoff=lambda error: error.response.headers.get("Retry-After"))
def undo_tool(call_id: str) -> None: ...


@saga(backoff=retry_after)
class Patient(Saga): ...


def options_for_tools_keep_the_signature() -> None:
    assert_type(tool("call-1", context=None), Booking)
    tool("call-1")  # type: ignore[call-arg]
    step(once_per=["call_id"])  # type: ignore[call-overload]
    step(ignore=1)  # type: ignore[call-overload]
    step(backoff=5)  # type: ignore[call-overload]


@saga
@dataclass
class Trip(Saga):
    traveller: str

    @step
    def flight(self, seat: str) -> Booking:
        return Booking()

    @flight.compensate(tolerant=True)
    def cancel_flight(self, booking: Booking | None) -> None: ...

    @step(pivot=True, timeout=5)
    async def hotel(self, nights: int = 1) -> list[Booking]:
        return []

    @step.compensate
    async def cancel_hotel(self, nights: int) -> int:
        return nights


class Upgraded(Trip):
    @step
    def flight(self, seat: str) -> Booking:
        return super().flight(seat)

    @step(timeout=1)
    async def hotel(self, nights: int = 1) -> list[Booking]:
        return await super().hotel(nights)

    @Trip.hotel.compensate
    async def give_voucher(self) -> None: ...


class Mistaken(Trip):
    @step(max_attempts=2)
    def flight(self, seat: str) -> str:  # type: ignore[override]
        return seat


async def results_come_through(trip: Trip) -> None:
    assert_type(charge(5, currency="USD"), Booking)
    assert_type(hold(seats=2), Booking)
    assert_type(await notify("a"), int)
    assert_type(trip.flight("1A"), Booking)
    assert_type(Trip.flight(trip, seat="1A"), Booking)
    assert_type(await trip.hotel(nights=2), list[Booking])
    assert_type(refund(Booking()), bool)
    assert_type(await retract("a"), str)
    assert_type(capture(2), bytes)
    assert_type(await trip.cancel_hotel(1), int)


def a_step_can_be_passed_on(any_step: Step[..., Booking] = charge) -> str:
    return any_step.__name__


async def wrong_calls_are_caught(trip: Trip) -> None:
    charge("5")  # type: ignore[arg-type]
    charge(5, currency=1)  # type: ignore[arg-type]
    hold()  # type: ignore[call-arg]
    await notify(1)  # type: ignore[arg-type]
    await charge(5)  # type: ignore[misc]
    trip.flight(1)  # type: ignore[arg-type]
    trip.flight()  # type: ignore[call-arg]
    await trip.hotel(days=2)  # type: ignore[call-arg]
    refund(5)  # type: ignore[arg-type]
    trip.cancel_flight("1A")  # type: ignore[arg-type]


def wrong_declarations_are_caught() -> None:
    step(retries=3)  # type: ignore[call-overload]
    step(max_attempts="3")  # type: ignore[call-overload]
    charge.compensate(tolerant="yes")  # type: ignore[call-overload]
    charge.confirm(tolerant=True)  # type: ignore[call-overload]
    charge.undo(refund)  # type: ignore[attr-defined]
