"""The programs that the sweep crashes, each with the status that it has when nothing goes wrong."""

from dataclasses import replace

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
