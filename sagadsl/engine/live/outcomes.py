"""What a transaction that is over has returned or raised, rebuilt from its history."""

from typing import Any

from sagadsl.core.concurrency.runtime import ValueOrError
from sagadsl.core.errors import Cancelled, RecordedError
from sagadsl.core.events import COMPENSATE
from sagadsl.core.history import DONE, History
from sagadsl.core.loop import exhausted_error
from sagadsl.core.rules import completion_failure
from sagadsl.core.status import COMPLETED, Status
from sagadsl.values import codec, errors


def recorded_results(history: History) -> list[list[str]]:
    """The name and the stored result of each call that returned, in order."""
    returned = [call for call in history.calls if call.effect is DONE and call.result is not None]
    return [[call.name, call.result] for call in returned]


def results_of(history: History) -> dict[str, Any]:
    return {name: codec.decode(text) for name, text in recorded_results(history)}


def outcome_of(id: str, history: History) -> ValueOrError:
    """The result of a transaction that is over, or the error that `run()` would have raised."""
    if history.status is COMPLETED:
        if history.opening.get("flow"):
            return codec.decode(history.outcome or "null"), None
        return results_of(history), None
    name, trigger = str(history.opening.get("name")), _trigger(id, history)
    if history.status is Status.COMPENSATED:
        return None, trigger
    if history.stuck is None or history.stuck[1] is not COMPENSATE:
        if history.status is Status.RESOLVED and not (history.stuck or history.past_pivot):
            return None, Cancelled(f"An operator has closed transaction {id!r}.", saga_id=id)
        return None, completion_failure(history, id, name, trigger)
    call = history.stuck[0]
    cause = RecordedError(call.error or "")
    return None, exhausted_error(id, name, call.name, call.spent(COMPENSATE), cause, trigger)


def _trigger(id: str, history: History) -> Exception:
    if history.undo_request is not None:
        return Cancelled.on_request(id, history.undo_request.get("reason"))
    if history.outcome is not None and history.has_failed:
        return errors.decode(history.outcome, is_strict=False)
    return RecordedError(history.trigger or "")
