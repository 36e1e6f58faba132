from sagadsl import Rejected, saga, step

calls = []


class Taken(Rejected): ...


@step
def take_seat(number):
    if number == "1B":
        raise Taken(number)
    calls.append(f"took {number}")


@take_seat.compensate
def free_seat(number):
    calls.append(f"freed {number}")


# page: take_seat

assert calls == ["took 1A", "freed 1A", "took 2A", "took 2B"]
