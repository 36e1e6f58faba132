import pytest
from sagadsl import NoMessage, flow, resource

# page: class Checkout


def test_the_report_counts_the_cases():
    report = verify(Bank, lambda bank: Checkout(bank).run(), lambda bank: bank.balance)
    assert "18 cases passed: 16 compensated, 2 completed" in str(report)


@saga
@dataclass
class Rental(Saga):
    holds: set

    @step
    def hold(self):
        self.holds.add(current().key)

    @hold.compensate(tolerant=True)
    def release(self):
        self.holds.discard(current().step_key)

    @flow
    def main(self):
        self.hold()
        flow.sleep("1h")
        return flow.receive("paid", timeout="3d")


# page: def test_an_unpaid_hold


def test_no_hotel_cancels_the_flight(saga_store):
    from unittest.mock import patch

    from agency import SoldOut
    from sagadsl.testing import inject
    from trips import Trip

    with patch("trips.agency") as agency, inject(Trip.hotel, SoldOut), pytest.raises(SoldOut):
        Trip("Rome").run()
    agency.cancel_if_exists.assert_called_once()


if __name__ == "__main__":
    import subprocess
    import sys

    subprocess.run([sys.executable, "-m", "pytest", "-q", "test_trips.py", __file__], check=True)
