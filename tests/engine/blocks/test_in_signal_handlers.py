"""A signal handler that runs a saga: it works, or it is refused before any step."""

import signal
import sys
from contextlib import ExitStack

import pytest

from sagadsl import Status, UsageError, ops, saga
from sagadsl.engine.configuration import settings


@pytest.fixture
def on_signal():
    """Run a function in a real handler, now, and return what it returned or raised."""
    earlier = signal.getsignal(signal.SIGUSR1)

    def on_signal(function):
        outcome = []

        def handler(number, frame):
            try:
                outcome.append(function())
            except UsageError as error:
                outcome.append(error)

        signal.signal(signal.SIGUSR1, handler)
        signal.raise_signal(signal.SIGUSR1)
        return outcome[0]

    yield on_signal
    signal.signal(signal.SIGUSR1, earlier)


def test_outside_any_transaction_it_works_savepoints_included(ledger, on_signal):
    def travel():
        with saga.transaction() as tx:
            ledger.trip(is_async=False).run()
        return tx.status

    assert on_signal(travel) is Status.COMPLETED


def test_it_does_not_become_a_savepoint_of_the_block_that_it_interrupts(ledger, on_signal):
    with saga.transaction() as tx:
        refusal = on_signal(ledger.trip(is_async=False).run)
        assert "independent=True" in str(refusal) and ledger.calls == []
        on_signal(lambda: ledger.trip(is_async=False).run(independent=True))
        tx.abort()
    assert ledger.standing == ["flight", "hotel", "car"]


def test_in_the_middle_of_a_write_it_is_refused_and_the_write_goes_on(ledger, on_signal, monkeypatch):
    store, refusals = settings.active().open_store(), []
    apply = store.apply

    def interrupted(writes, flush):
        refusals.append(on_signal(lambda: ledger.trip(is_async=False).run(independent=True)))
        return apply(writes, flush)

    monkeypatch.setattr(store, "apply", interrupted)
    ledger.trip(is_async=False).run("t")
    assert refusals and all("cannot start in a signal handler" in str(refusal) for refusal in refusals)
    assert (ops.get("t").status, ledger.calls) == (Status.COMPLETED, ["flight", "hotel", "car"])


def test_a_block_in_an_exit_stack_that_never_ended_takes_no_later_job_with_it(ledger):
    def interrupt(frame, event, argument):
        if (
            event == "call"
            and frame.f_code.co_name == "__exit__"
            and "sagadsl" in frame.f_globals["__name__"]
        ):
            raise TimeoutError

    trip = ledger.trip(is_async=False)
    try:
        with ExitStack() as stack:
            first = stack.enter_context(trip.transaction(id="first"))
            trip.flight()
            sys.setprofile(interrupt)
    except TimeoutError:
        pass
    finally:
        sys.setprofile(None)
    assert ledger.trip(is_async=False).run().id != first.id
    assert (ops.get("first").status, ledger.standing) == (Status.COMPENSATED, ["flight", "hotel", "car"])


def test_a_block_that_has_moved_to_another_exit_stack_still_takes_savepoints(ledger):
    with ExitStack() as stack:
        first = stack.enter_context(saga.transaction())
        moved = stack.pop_all()
    with moved:
        assert ledger.trip(is_async=False).run().id == first.id
    assert first.status is Status.COMPLETED
