"""The statuses of a transaction, and every move between them.

A transaction is `running` until one decision is taken: to complete or to compensate. Nothing
automatic reverses that decision, so work that cannot be finished ends in a failed status, which only
an operator leaves. `queued`, `suspended` and `paused` are `running` without an owner.
"""

from enum import StrEnum
from typing import Final


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUSPENDED = "suspended"
    PAUSED = "paused"
    COMPLETING = "completing"
    COMPLETED = "completed"
    COMPLETION_FAILED = "completion_failed"
    COMPENSATING = "compensating"
    COMPENSATED = "compensated"
    COMPENSATION_FAILED = "compensation_failed"
    RESOLVED = "resolved"


# Every transaction meets these two, and a module's name is quicker to look up than an enum's member.
RUNNING: Final = Status.RUNNING
COMPLETED: Final = Status.COMPLETED

TRANSITIONS: dict[tuple[Status, Status], str] = {
    (Status.RUNNING, Status.COMPLETED): "clean end",
    (Status.RUNNING, Status.COMPLETING): "confirms, or steps after a pivot",
    (Status.RUNNING, Status.COMPENSATING): "failure or crash",
    (Status.RUNNING, Status.QUEUED): "submit",
    (Status.QUEUED, Status.RUNNING): "a worker takes it",
    (Status.QUEUED, Status.COMPENSATING): "timeout, or operator undo",
    (Status.RUNNING, Status.SUSPENDED): "a flow waits",
    (Status.SUSPENDED, Status.RUNNING): "its time or its message",
    (Status.SUSPENDED, Status.COMPENSATING): "timeout, or operator undo",
    (Status.RUNNING, Status.PAUSED): "pause",
    (Status.RUNNING, Status.COMPLETION_FAILED): "failure past a pivot",
    (Status.PAUSED, Status.RUNNING): "resume",
    (Status.PAUSED, Status.COMPENSATING): "timeout, or operator undo",
    (Status.PAUSED, Status.COMPLETION_FAILED): "timeout past a pivot",
    (Status.COMPLETING, Status.COMPLETED): "all done",
    (Status.COMPLETING, Status.COMPLETION_FAILED): "attempts used up",
    (Status.COMPENSATING, Status.COMPENSATED): "all undone",
    (Status.COMPENSATING, Status.COMPENSATION_FAILED): "attempts used up",
    (Status.COMPENSATION_FAILED, Status.COMPENSATING): "operator retry or skip",
    (Status.COMPENSATION_FAILED, Status.RESOLVED): "operator resolve",
    (Status.COMPLETION_FAILED, Status.COMPLETING): "operator retry or skip",
    (Status.COMPLETION_FAILED, Status.RUNNING): "operator retry or skip in a flow",
    (Status.COMPLETION_FAILED, Status.RESOLVED): "operator resolve",
    (Status.COMPLETED, Status.COMPENSATING): "operator undo",
}

# Some process works on these, or recovery owes them one.
ACTIVE = frozenset({Status.RUNNING, Status.COMPLETING, Status.COMPENSATING})
ENDING = ACTIVE - {Status.RUNNING}  # These are carrying out their decision.
FAILED = frozenset({Status.COMPLETION_FAILED, Status.COMPENSATION_FAILED})
FINISHED = frozenset({Status.COMPLETED, Status.COMPENSATED, Status.RESOLVED})
OVER = FINISHED | FAILED  # Nothing more happens to these by itself.
UNDECIDED = frozenset({Status.QUEUED, Status.RUNNING, Status.SUSPENDED})  # A flow can still get messages.
SUBMITTED = frozenset({Status.QUEUED, Status.SUSPENDED})  # These wait in line for a worker.
ROLLED_BACK = frozenset({Status.COMPENSATING, Status.COMPENSATED, Status.COMPENSATION_FAILED})  # or begun to
UNFINISHED = frozenset(Status) - FINISHED
