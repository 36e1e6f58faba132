"""What an operator can see and do. The command line and the dashboard are built on this.

None of it needs the user's code. An action only changes the record; an owner or a recovery does the work.
"""

from sagadsl.core.errors import ActionRefused, UnknownTransaction
from sagadsl.ops.actions import hold, prune, release, resolve, retry, send, skip, undo
from sagadsl.ops.audit import Entry
from sagadsl.ops.flows import MessageRecord, Wait
from sagadsl.ops.forgetting import forget
from sagadsl.ops.locks import Blocker
from sagadsl.ops.queries import Stats, find, get, sagas, scan, stats
from sagadsl.ops.records import Record
from sagadsl.ops.rekeying import RekeyReport, rekey
from sagadsl.ops.steps import StepRecord

__all__ = [
    "ActionRefused",
    "Blocker",
    "Entry",
    "MessageRecord",
    "Record",
    "RekeyReport",
    "Stats",
    "StepRecord",
    "UnknownTransaction",
    "Wait",
    "find",
    "forget",
    "get",
    "hold",
    "prune",
    "rekey",
    "release",
    "resolve",
    "retry",
    "sagas",
    "scan",
    "send",
    "skip",
    "stats",
    "undo",
]
