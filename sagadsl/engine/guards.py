"""Situations in which a transaction or a step must not start."""

import sys

from sagadsl.core.context import inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import UsageError


def refuse_django_atomic(step: StepDefinition) -> None:
    """The database's rollback and the compensation would each undo the step."""
    for connection in sys.modules["django.db"].connections.all(initialized_only=True):
        if any(not getattr(block, "_from_testcase", False) for block in connection.atomic_blocks):
            raise UsageError(
                f"{step.title} is inside Django's transaction.atomic (database {connection.alias!r}), "
                "so its work could be undone twice: by the rollback and by its compensation. Put atomic "
                "inside the step; with ATOMIC_REQUESTS, mark the view with transaction.non_atomic_requests."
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
