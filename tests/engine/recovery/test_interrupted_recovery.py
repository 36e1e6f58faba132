"""A recovery that is stopped changes no transaction's outcome."""

import gc
import threading

import pytest

from sagadsl import CompletionFailed, ops, recover, saga, step
from sagadsl.engine.blocks import ending
from sagadsl.engine.recovery import takeover
from tests.engine.flows.kit import Job, deploy, fresh_world, work, world  # noqa: F401
from tests.support.servers import eventually
from tests.support.trips import Crashed, crash
from tests.sweep.signals import Alarm, TimeLimit


def raise_once(monkeypatch, module, name, how):
    def instead(*args):
        monkeypatch.setattr(module, name, original)
        how()

    original = getattr(module, name)
    monkeypatch.setattr(module, name, instead)


def press_ctrl_c():
    raise KeyboardInterrupt


def test_ctrl_c_between_a_flows_return_and_the_decision_undoes_nothing(monkeypatch):
    deploy(lambda job: job.do("a"))
    Job().submit("job")
    raise_once(monkeypatch, ending, "_decide_and_conclude", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        recover()
    assert (work().status, world.ledger) == ("completed", ["a"])


def test_a_crash_after_giving_up_on_a_retried_pivot_does_not_complete_it(store, monkeypatch):
    @saga
    class Order:
        @step(pivot=True)
        def ship(self):
            if ops.get("a").status == "completing":
                crash()
            raise TimeoutError

    with pytest.raises(CompletionFailed):
        Order().run("a")
    ops.retry("a", reason="try again")
    with pytest.raises(Crashed):
        recover()
    raise_once(monkeypatch, takeover, "finish", crash)
    with pytest.raises(Crashed):
        recover()

    assert (recover().failed, ops.get("a").status) == (["a"], "completion_failed")


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_a_time_limit_at_any_point_leaves_no_thread_behind():
    def relief_threads():
        return {thread for thread in threading.enumerate() if thread.name == "sagadsl-relief"}

    earlier = relief_threads()
    recover()
    for point in range(1, 10_000):
        alarm = Alarm(point, TimeLimit)
        try:
            with alarm.armed():
                recover()
        except TimeLimit:
            continue
        if alarm.place is None:
            break
    assert point > 100
    eventually(lambda: relief_threads() <= earlier)
    gc.collect()  # The coroutines that were dropped should warn here, and not in a later test.
