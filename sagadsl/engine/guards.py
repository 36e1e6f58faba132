"""Situations in which a transaction or a step must not start."""

import sys

from sagadsl.core.context import inside
from sagadsl.core.errors import UsageError


def refuse_django_atomic(what: str) -> None:
    """The database's rollback would undo a step a second time, and take back a compensation unnoticed."""
    connections = getattr(sys.modules.get("django.db"), "connections", None)
    for connection in connections.all(initialized_only=True) if connections else ():
        if any(not getattr(block, "_from_testcase", False) for block in connection.atomic_blocks):
            raise UsageError(
                f"{what} is inside Django's transaction.atomic (database {connection.alias!r}), whose "
                "rollback could undo a step twice, or take back a compensation. Put atomic inside each "
                "step; with ATOMIC_REQUESTS, mark the view with transaction.non_atomic_requests."
            )


def refuse_under_temporal(independent: bool) -> None:
    """Temporal's history would know nothing of the block's steps."""
    workflow = sys.modules.get("temporalio.workflow")
    if workflow is not None and workflow.in_workflow():
        raise UsageError(
            "A transaction cannot be opened, paused or resumed in a Temporal workflow: workflow code is "
            "replayed, so its steps would run again. Start the saga with sagadsl.temporal.run()."
        )
    if not independent and getattr(inside.get(), "on_temporal", False):
        raise UsageError(
            "A step that runs on Temporal cannot open a `with` block or pause: Temporal would neither record "
            "nor undo the block's steps. Make them steps of the saga, or pass independent=True for a "
            "transaction in a store of your own."
        )
