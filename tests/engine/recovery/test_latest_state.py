"""An undo in another process reads the attributes that a live one would have read."""

from contextlib import suppress

import pytest

from sagadsl import UnstorableValue, recover, saga, step
from tests.support.trips import Crashed, crash


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def order(refunds):
    @saga
    class Order:
        paid = 0

        @step
        def open(self): ...

        @open.compensate
        def close(self):
            refunds.append(self.paid)

        @step
        def capture(self):
            self.response, self.paid = object(), 100

    return Order()


def test_one_that_cannot_be_stored_does_not_keep_the_others_out(store, order, refunds):
    with pytest.raises(Crashed), order.transaction():
        order.open()
        with suppress(UnstorableValue):
            order.capture()
        crash()
    recover()
    assert refunds == [100]


def test_they_are_saved_around_steps_that_are_not_its_own(store, order, refunds):
    @step
    def notify():
        crash()

    with pytest.raises(Crashed), order.transaction():
        order.open()
        order.paid = 100
        notify()
    recover()
    assert refunds == [100]
