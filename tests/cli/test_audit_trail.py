"""What the command line and the dashboard say about owners, pauses and waits."""

import pytest

from sagadsl import Backoff, CompensationPending, ops, recover, saga, step
from sagadsl.dashboard import create_app
from tests.dashboard.visitor import Visitor
from tests.ops import shop
from tests.support.servers import eventually

TOOK_OVER = "another process took over"


@pytest.fixture(params=["command line", "dashboard"])
def shown(request, cli):
    if request.param == "command line":
        return lambda id: cli("show", id).stdout.lower()
    return lambda id: Visitor(create_app(require_token=False)).transaction(id).text.lower()


def test_a_death_and_the_takeover_after_it_are_shown(shown):
    shop.crash("a")
    owner = ops.get("a").owner
    recover()
    assert f"its owner {owner.lower()} died" in shown("a")
    assert TOOK_OVER in shown("a")
    assert "due_in" not in shown("a")


def test_neither_a_resume_nor_the_work_after_an_action_is_a_takeover(shown):
    shop.pause("a")
    with saga.resume("a"):
        pass
    ops.undo("a", reason="returned")
    recover()
    assert "times out after 1:00:00" in shown("a")
    assert TOOK_OVER not in shown("a")


@saga(hand_off_after=0.01, backoff=Backoff(base=0.2, cap=0.2, jitter=False), max_compensation_attempts=3)
class Impatient:
    @step
    def reserve(self): ...

    @reserve.compensate
    def release(self):
        raise OSError


def test_a_process_that_comes_back_after_a_wait_has_not_taken_over(shown):
    with pytest.raises(CompensationPending), Impatient().transaction(id="a") as tx:
        tx.saga.reserve()
        raise LookupError
    assert eventually(lambda: recover().failed) == ["a"]
    assert "to be tried again in 0." in shown("a")
    assert TOOK_OVER not in shown("a")
