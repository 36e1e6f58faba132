"""The programs that the sweep crashes, each with the status that it has when nothing goes wrong."""

from dataclasses import replace

from tests.sweep.flows import Look, Parallel, Patched, Receive, ReceiveEarly, ReceiveNothing, Sleep
from tests.sweep.ledger import Do
from tests.sweep.programs import Abort, Catch, Program, Raise, Savepoint, Sequence, Together

A, B, C = Do("a"), Do("b", undo="strict"), Do("c")
HELD, ALSO_HELD = Do("held", confirm=True), Do("also_held", undo="strict", confirm=True)
PIVOT, BARE = Do("pivot", undo=None, pivot=True), Do("bare", undo=None)
REFUSED, LOST = Do("refused", service="refuses"), Do("lost", service="loses replies")
RETRIED = Do("retried", attempts=2, service="loses one reply")
AT_ONCE = 1e-6


def block(*body, **options):
    return Program((Sequence(*body),), **options)


def script(*steps, **options):
    return block(*steps, scripted=True, **options)


def flow(*body, submitted=True, **options):
    return script(*body, is_flow=True, submitted=submitted, **options)


def paused(first, second, **options):
    return Program((Sequence(*first), Sequence(*second)), **options)


SCENARIOS = {
    "block": (block(A, B), "completed"),
    "block-rollback": (block(A, B, LOST), "compensated"),
    "run": (script(B, RETRIED), "completed"),
    "run-rollback": (script(replace(A, handler_failures=1), B, REFUSED), "compensated"),
    "savepoint": (block(B, Savepoint(A, Abort()), Savepoint(C)), "completed"),
    "caught": (block(Catch(LOST), BARE, Raise()), "compensated"),
    "concurrent": (block(Together(A, B), REFUSED), "compensated"),
    "block-pivot": (block(A, PIVOT, BARE), "completed"),
    "run-pivot": (script(HELD, PIVOT, replace(BARE, service="loses one reply")), "completed"),
    "resume": (script(A, B, resume_within=3600), "completed"),
    "resume-rollback": (script(A, B, REFUSED, resume_within=3600), "compensated"),
    "confirm": (block(HELD, ALSO_HELD), "completed"),
    "pause": (paused([HELD], [B]), "completed"),
    "pause-expired": (block(B, last_pause=AT_ONCE), "compensated"),
    "pause-resumed-late": (paused([B], [A], pause=AT_ONCE), "compensated"),
    "operator-undo": (script(A, B, operator="undo"), "compensated"),
    "operator-retry": (block(B, replace(LOST, handler_failures=5), operator="retry"), "compensated"),
}

FLAKY = replace(BARE, service="loses one reply")
FLOW_SCENARIOS = {
    "flow-waits": (flow(A, Sleep(), Look(), Receive(), B), "completed"),
    "flow-in-its-caller": (flow(RETRIED, Receive(), Sleep(), B, submitted=False), "completed"),
    "flow-rollback-in-its-caller": (flow(A, B, REFUSED, submitted=False), "compensated"),
    "flow-timeout": (flow(B, ReceiveNothing(), ReceiveEarly()), "compensated"),
    "flow-caught": (flow(Catch(LOST), Catch(REFUSED), ReceiveEarly(), A, resume_within=3600), "completed"),
    "flow-savepoint": (flow(Catch(Savepoint(A, Receive(), B, Raise())), Sleep(), C), "completed"),
    "flow-nested-savepoints": (flow(Catch(Savepoint(A, Savepoint(B, Raise()))), Sleep(), C), "completed"),
    "flow-abort": (flow(A, Savepoint(B, Sleep(), Abort()), resume_within=3600), "completed"),
    "flow-branches": (flow(Parallel(A, Sequence(B, C)), Patched(Sleep()), resume_within=3600), "completed"),
    "flow-sync-branches": (flow(Parallel(Sequence(A, B), Catch(LOST), C), sync_steps=True), "completed"),
    "flow-failed-branch": (flow(Catch(Parallel(A, Parallel(B, LOST))), Receive(), C), "completed"),
    "flow-branch-fails-at-once": (
        flow(
            Catch(Parallel(A, Savepoint(B), Parallel(C), Raise())), BARE, resume_within=3600, submitted=False
        ),
        "completed",
    ),
    "flow-first-branch-fails": (
        flow(Catch(Parallel(REFUSED, Savepoint(A, B), Parallel(Sequence(C, HELD)))), BARE, submitted=False),
        "completed",
    ),
    "flow-savepoint-in-a-branch": (
        flow(Parallel(Catch(Savepoint(A, Raise())), Sequence(B, C)), resume_within=3600),
        "completed",
    ),
    "flow-pivot": (flow(HELD, PIVOT, Sleep(), FLAKY), "completed"),
    "flow-confirm": (flow(HELD, Receive(), ALSO_HELD), "completed"),
    "flow-cancelled": (flow(A, B, Receive(), operator="cancel"), "compensated"),
    "flow-operator-retry": (flow(PIVOT, Parallel(A, REFUSED), operator="retry"), "completion_failed"),
    "submitted": (script(HELD, RETRIED, PIVOT, FLAKY, submitted=True), "completed"),
    "submitted-rollback": (script(A, B, LOST, submitted=True, resume_within=3600), "compensated"),
}

ONCE = Do("once", undo="strict", once=True, ignores=True, service="loses one reply")
PACED = replace(RETRIED, is_paced=True, handler_failures=1)
REQUEST = {"locks": True, "has_labels": True}
REQUEST_SCENARIOS = {
    "locked-block": (block(ONCE, PACED, REFUSED, **REQUEST), "compensated"),
    "locked-pause": (paused([replace(A, once=True)], [B], operator="undo", **REQUEST), "compensated"),
    "joined-run": (script(B, PACED, joins=True, **REQUEST), "completed"),
    "delayed": (script(A, B, submitted=True, joins=True, is_delayed=True, **REQUEST), "completed"),
    "locked-flow": (flow(ONCE, Receive(), replace(PIVOT, once=True), joins=True, **REQUEST), "completed"),
}
