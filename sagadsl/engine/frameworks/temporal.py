"""The places in Temporal's workflows and activities where a transaction of our own cannot be opened."""

import sys

from sagadsl.core.context import inside
from sagadsl.core.errors import UsageError


def refuse_transaction(independent: bool) -> None:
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
