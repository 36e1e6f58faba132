"""What the command line and the dashboard say about owners, pauses and waits."""

import re

import pytest

from sagadsl import Backoff, ops, recover, saga
from sagadsl.dashboard import create_app
from sagadsl.engine.configuration import settings
from tests.dashboard.visitor import Visitor
from tests.ops import shop
from tests.ops.struggling import run_until_it_rests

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


@saga(hand_off_after=0.01, backoff=Backoff(base=50, cap=50, jitter=False), max_compensation_attempts=None)
class Impatient(shop.Order): ...


def test_a_process_that_comes_back_after_a_wait_has_not_taken_over(shown):
    run_until_it_rests(Impatient(), "a", ship="refuses", refund="down")
    settings.active().open_store().skip(50)
    assert recover().recovered == ["a"]
    assert re.search(r"to be tried again in [\d.]+ s", shown("a"))
    assert TOOK_OVER not in shown("a")
