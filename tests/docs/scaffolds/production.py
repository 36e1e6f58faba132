# The hand-off that the page describes.
import pytest
from agency import SoldOut
from sagadsl import CompensationPending, saga
from trips import Trip


@saga(max_compensation_attempts=None, hand_off_after=0.2)
class PatientTrip(Trip):
    def cancel_flight(self):
        raise ConnectionError("the airline is down")


with pytest.raises(CompensationPending) as pending:
    PatientTrip("Venice").run(id="trip-7")
assert pending.value.saga_id == "trip-7" and isinstance(pending.value.trigger, SoldOut)
