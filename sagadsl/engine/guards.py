"""Situations in which a step must not start."""

import sys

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
