"""What a workflow makes of an activity that did not return."""

from temporalio.exceptions import ApplicationError

from sagadsl.core import events
from sagadsl.core.errors import RecordedError
from sagadsl.temporal.messages import Reply, Request

CANCELLED = "CancelledError: The workflow was cancelled."
WORKER_LOST = "WorkerLost: The worker died or stopped answering, so the attempt's outcome is unknown."


class Failure(RecordedError):
    """An error from an activity, with what the worker made of it."""

    retryable = False
    lost = False


class Withdrawn(Exception):
    """The user's function was not called."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def reply_in(cause: BaseException | None, request: Request) -> Reply:
    if isinstance(cause, ApplicationError):
        if cause.details:
            return cause.details[0]  # type: ignore[no-any-return]
        # The SDK says these before it calls an activity, and the user's errors never come out bare.
        if cause.type == "NotFoundError":
            why = "A worker on this task queue was not made by sagadsl.temporal.worker()."
            return Reply(ending=events.WITHDRAWN, unloadable=why)
        if cause.message == "Failed decoding arguments":
            why = "A worker's data converter cannot read the activity's input."
            return Reply(ending=events.WITHDRAWN, unloadable=why)
    return worker_lost(request)


def worker_lost(request: Request) -> Reply:
    return Reply(ending=events.FAILED, error=WORKER_LOST, lost=True, retryable=request["rules"]["retry_any"])
