"""A snapshot stands for all the events before it."""

from sagadsl.core import events
from sagadsl.core.events import FORWARD
from sagadsl.core.history import History
from sagadsl.core.operators.situation import Situation
from sagadsl.core.status import Status


def test_an_operators_retry_outlasts_a_snapshot():
    history = History()
    history.record(events.STARTED, 0, FORWARD, {"name": "pay", "pivot": True})
    history.record(events.FAILED, 0, FORWARD)
    history.record(events.GAVE_UP, 0, FORWARD)
    history.record(events.STATUS, facts={"to": Status.COMPLETION_FAILED})
    history.record(events.RETRIED, 0, FORWARD)
    history.record(events.STATUS, facts={"to": Status.COMPLETING})

    restored = History()
    restored.record(events.RESTORED, facts=history.snapshot())

    assert Situation("a", restored.status, restored, {0: "pay"}).is_being_retried(restored.calls[0])
