"""The places in Temporal's workflows and activities where a transaction of our own cannot be opened."""

import sys

from sagadsl.core.context import Attempt, inside
from sagadsl.core.errors import UsageError

TURN = "sagadsl.turn"  # the activity in which a flow runs


def _is_in_a_step() -> bool:
    activity, place = sys.modules.get("temporalio.activity"), inside.get()
    is_in_a_turn = activity is not None and activity.in_activity() and activity.info().activity_type == TURN
    return isinstance(place, Attempt) if is_in_a_turn else getattr(place, "on_temporal", False)


def refuse_submission(has_store_in_mind: bool) -> None:
    """The transaction would wait in the process's default store, which Temporal's workers never read."""
    if not has_store_in_mind and _is_in_a_step():
        raise UsageError(
            "submit() in a step that runs on Temporal would leave the transaction where no Temporal worker "
            "looks. Use sagadsl.temporal.submit(), or pass independent=True for a store of your own."
        )


def refuse_transaction(independent: bool) -> None:
    """Temporal's history would know nothing of the block's steps."""
    workflow = sys.modules.get("temporalio.workflow")
    if workflow is not None and workflow.in_workflow():
        raise UsageError(
            "A transaction cannot be opened, paused or resumed in a Temporal workflow: workflow code is "
            "replayed, so its steps would run again. Start the saga with sagadsl.temporal.run()."
        )
    if not independent and _is_in_a_step():
        raise UsageError(
            "A step that runs on Temporal cannot open a `with` block or pause: Temporal would neither record "
            "nor undo the block's steps. Make them steps of the saga, or pass independent=True for a "
            "transaction in a store of your own."
        )
