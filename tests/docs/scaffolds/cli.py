import pytest
from sagadsl import CompensationExhausted, ops
from sagadsl.testing import inject
from trips import Trip

with inject(Trip.cancel_flight, ConnectionError), pytest.raises(CompensationExhausted):
    Trip("Venice").run("trip-1")

# page: ops.retry

assert ops.get("trip-1").status == "compensating"
