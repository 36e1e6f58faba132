"""Transactions that are opened near the recursion limit."""

import inspect
import sys
from contextlib import suppress

import pytest

from sagadsl import Rejected, saga, step

calls = []


@step
def charge():
    calls.append("charge")


@charge.compensate(tolerant=True)
def refund():
    calls.append("refund")


def descend(frames, work):
    return descend(frames - 1, work) if frames else work()


@pytest.mark.parametrize("durable", [True, False])
def test_at_every_depth_a_step_is_undone_or_never_starts(durable):
    def order():
        with saga.transaction(durable=durable):
            charge()
            raise Rejected

    outcomes = set()
    for room in range(90, 0, -1):
        calls.clear()
        with suppress(Rejected, RecursionError):
            descend(sys.getrecursionlimit() - len(inspect.stack(0)) - room, order)
        outcomes.add(tuple(calls))
    assert outcomes == {("charge", "refund"), ()}
