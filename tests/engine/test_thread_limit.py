"""A process that can start no more threads."""

import pytest

from sagadsl import ops
from tests.support.scripts import scripts
from tests.support.systems import posix_only

__all__ = ["scripts"]
pytestmark = posix_only

APP = """
from kit import *

def allow_threads(allowed):
    threading.stack_size(0 if allowed else 2**62)  # No system has room for such a stack.

@saga(max_compensation_attempts=1)
class Order(Saga):
    on_pay = None

    @flow
    def main(self):
        flow.parallel(lambda: self.pay("first"), lambda: self.pay("second"), limit=1)

    @step
    def pay(self, what):
        note("pay", what)
        if what == "first":
            Order.on_pay()

    @pay.compensate(tolerant=True)
    def refund(self, what):
        note("refund", what)
"""


@pytest.fixture(autouse=True)
def app(scripts, sqlite_store):
    scripts.write("app", APP)


def test_callers_in_a_crowd_and_on_a_loop_write_their_own_rows(scripts):
    scripts.run(
        """
        from app import *

        def serve():
            line.wait()
            for _ in range(20):
                with (order := Order()).transaction():
                    order.pay("some")

        async def on_a_loop():
            async with (order := Order()).transaction():
                order.pay("some")

        line = threading.Barrier(4)
        crowd = [threading.Thread(target=serve) for _ in range(3)]
        for thread in crowd:
            thread.start()
        allow_threads(False)
        line.wait()
        for thread in crowd:
            thread.join()
        asyncio.run(on_a_loop())
        """
    )
    assert [record.status for record in ops.find(limit=100)] == ["completed"] * 61


def test_a_transaction_that_met_a_full_disk_too_is_let_go_by_the_next_recovery(scripts):
    scripts.run(
        """
        import resource as limits
        from app import *

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        usual = limits.getrlimit(limits.RLIMIT_FSIZE)
        allow_threads(False)
        try:
            with (order := Order()).transaction():
                order.pay("some")
                limits.setrlimit(limits.RLIMIT_FSIZE, (0, usual[1]))
                order.pay("more")
        except StoreUnavailable:
            limits.setrlimit(limits.RLIMIT_FSIZE, usual)
        assert len(recover().recovered) == 1
        """
    )
    assert scripts.ledger == ["pay some", "refund some"]


def test_a_caller_whose_branch_gets_no_thread_rolls_back(scripts):
    printed = scripts.run(
        """
        from app import *

        Order.on_pay = lambda: allow_threads(False)
        try:
            Order().run()
        except SagaError as error:
            print(error)
        """
    )
    assert "No thread can be started for a branch" in printed
    assert scripts.ledger == ["pay first", "refund first"]


def test_a_sync_flow_is_not_run_on_the_event_loop_instead(scripts):
    printed = scripts.run(
        """
        from app import *

        allow_threads(False)
        try:
            asyncio.run(Order().run_async())
        except SagaError as error:
            print(error)
        """
    )
    assert ("No thread can be started for a sync flow" in printed, scripts.ledger) == (True, [])


def test_an_async_undo_uses_up_no_attempt_while_its_loop_cannot_be_started(scripts):
    scripts.run(
        """
        from app import *

        class AsyncOrder(Order):
            async def refund(self, what):
                note("refund", what)

        async def pay():
            async with (order := AsyncOrder()).transaction(id="a"):
                order.pay("some")

        asyncio.run(pay())
        ops.undo("a", reason="cancelled")
        allow_threads(False)
        assert "a" in recover().skipped
        allow_threads(True)
        with Worker(poll=0.05):
            while ops.get("a").status == "compensating":
                time.sleep(0.01)
        """
    )
    assert scripts.ledger == ["pay some", "refund some"]


def test_recovery_goes_on_with_such_a_flow_once_there_are_threads_again(scripts):
    scripts.run(
        """
        from app import *

        Order.on_pay = lambda: allow_threads(False)
        handle = Order().submit("a")
        assert "No thread" in recover().skipped["a"]
        allow_threads(True)
        with Worker(poll=0.05):
            handle.result(timeout=60)
        """
    )
    assert scripts.ledger == ["pay first", "pay second"]
