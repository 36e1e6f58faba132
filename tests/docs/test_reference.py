import inspect
import re

import pytest

import sagadsl
from sagadsl.dsl.sagas import SubmitOptions
from tests.support.servers import ROOT

WORDS = set(
    re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", (ROOT / "docs/reference/api.md").read_text())))
)


def test_the_reference_covers_every_public_name():
    assert set(sagadsl.__all__) - WORDS == set()


@pytest.mark.parametrize(
    "function",
    [
        sagadsl.configure,
        sagadsl.Worker,
        sagadsl.Backoff,
        sagadsl.saga.resume,
        sagadsl.saga.send,
        sagadsl.flow.receive,
        sagadsl.flow.parallel,
    ],
)
def test_the_reference_covers_every_option(function):
    assert set(inspect.signature(function).parameters) - WORDS == set()


def test_the_reference_covers_every_option_of_a_start():
    assert set(SubmitOptions.__annotations__) - WORDS == set()


def test_the_reference_covers_all_that_a_flow_can_call():
    assert {name for name in dir(sagadsl.flow) if not name.startswith("_")} - WORDS == set()
