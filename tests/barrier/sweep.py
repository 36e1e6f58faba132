"""Every fault at every commit of each program, with real processes. It prints how each case has ended.

    python -m tests.barrier.sweep FRAMEWORK DATABASE PLAN [SHARE SHARES]

This process only forks. Each case dies in a child of its own, and one more child recovers them all. Callers
that each take another SHARE, counted from 0, play every case once between them.
"""

import functools
import itertools
import json
import logging
import math
import os
import signal
import sys
import traceback
from pathlib import Path

import psycopg

import sagadsl
import sagadsl.store.postgres.store
from sagadsl import ops
from sagadsl.engine.configuration import settings
from tests.barrier import frameworks, orders

NOT_REACHED = 3
ATOMIC, NAIVE = ("atomic", "nothing"), ("plain", "nothing")
KILLS = ["kill before", "kill after"]
AT_COMMITS = [*KILLS, "refused", "reply lost"]
WITHOUT_PIVOT = ["block", "failing flow"]
# The faults, the programs, the version that meets the fault, and the versions that recover in turn.
PLANS = {
    "faults": ([*AT_COMMITS, "late", "frozen"], orders.PROGRAMS, ATOMIC, [ATOMIC]),
    "store": (["kill at the store"], orders.PROGRAMS, ATOMIC, [ATOMIC]),
    "added": (KILLS, WITHOUT_PIVOT, ("plain", "look-up"), [("atomic", "look-up")]),
    "added to the barrier": (KILLS, WITHOUT_PIVOT, ("plain", "barrier"), [("atomic", "barrier")]),
    "removed": (KILLS, ["failing block", "flow"], ATOMIC, [NAIVE, ATOMIC]),
}


def start(work, *args):
    if child := os.fork():
        return child
    try:
        code = work(*args) or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    sys.stdout.flush()
    os._exit(code)


def outcome(child):
    """Its exit code, or None if it has stopped."""
    status = os.waitpid(child, os.WUNTRACED)[1]
    code = None if os.WIFSTOPPED(status) else os.waitstatus_to_exitcode(status)
    assert code in (None, 0, NOT_REACHED, -signal.SIGKILL)
    return code


def suffer(framework, version, program, fault, number, id):
    """Play the program, with the fault at the place of this number among those where it can strike."""
    places, struck = itertools.count(), []

    def strikes(*faults):
        if fault in faults and next(places) == number:
            struck.append(fault)
            return True
        return False

    def around_commit(commit, roll_back, error):
        if not strikes(*AT_COMMITS):
            return commit()
        if fault != "kill before":
            roll_back() if fault == "refused" else commit()
        if fault in KILLS:
            os.kill(os.getpid(), signal.SIGKILL)
        raise error("The connection is lost.")

    def freeze_at(fault):
        if strikes(fault):
            os.kill(os.getpid(), signal.SIGSTOP)

    def around_step(function):
        def blocking(*args, **kwargs):
            freeze_at("late")
            return (function(*args, **kwargs), freeze_at("frozen"))[0]

        async def awaiting(*args, **kwargs):
            freeze_at("late")
            return (await function(*args, **kwargs), freeze_at("frozen"))[0]

        return functools.wraps(function)(awaiting if framework.is_async else blocking)

    def apply(*args):
        refusals = really_apply(*args)
        if strikes("kill at the store"):
            os.kill(os.getpid(), signal.SIGKILL)
        return refusals

    store = settings.active().open_store()
    really_apply, store.apply = store.apply, apply
    framework.wrap_commit(around_commit)
    orders.define(framework, *version, around_step)(program, id)
    return 0 if struck else NOT_REACHED


def recover(framework, version):
    """First do from outside what the passing of a lease does."""
    location = os.environ["SAGADSL_STORE"]
    if "://" in location:
        with psycopg.connect(location, autocommit=True) as connection:
            connection.execute("DELETE FROM sagadsl.saga_leases")
    else:
        for owner in {record.owner for record in ops.find(limit=10_000)} - {None}:
            Path(f"{location}-locks/{owner}").unlink(missing_ok=True)
            Path(f"{location}-locks/{owner}").touch()
    orders.define(framework, *version, lambda function: function)
    print(json.dumps(sagadsl.recover().skipped))


def report():
    print(json.dumps({record.id: [record.status, record.attention] for record in ops.find(limit=10_000)}))


def main(name, database, plan, share=0, shares=1):
    logging.disable()
    sagadsl.configure(lease=600)
    framework, frozen = frameworks.named(name, database), []
    faults, programs, version, rescuers = PLANS[plan]
    ends = {}  # for a program and a kind of place, a number that it is known not to reach
    for program, fault in itertools.product(programs, faults):
        # A share begins at another place for each fault and program, so that it has some of every kind.
        first = (int(share) + faults.index(fault) + 2 * programs.index(program)) % int(shares)
        for number in itertools.count(first, int(shares)):
            places = program, "commits" if fault in AT_COMMITS else fault
            if number >= ends.get(places, math.inf):
                break
            child = start(suffer, framework, version, program, fault, number, f"{program}: {fault} {number}")
            if (code := outcome(child)) == NOT_REACHED:
                ends[places] = number
                break
            if code is None:
                frozen.append(child)
    for rescuer in rescuers:
        outcome(start(recover, framework, rescuer))
    for child in frozen:
        os.kill(child, signal.SIGCONT)
        outcome(child)
    outcome(start(report))


if __name__ == "__main__":
    main(*sys.argv[1:])
