"""A step that ended after its process had lost the store, or the transaction.

Another process may have undone that step before it took effect. The owner is then the only one who knows,
so it tells whom it can: its caller, the store and a person.
"""

from sagadsl.core import attention, events
from sagadsl.core.attention import Alert
from sagadsl.core.errors import SagaError
from sagadsl.core.events import FORWARD, Event
from sagadsl.core.history import Call, History
from sagadsl.core.runtime import Runtime, drive
from sagadsl.core.spelling import MOST_NAMED
from sagadsl.engine.alerts import announce
from sagadsl.engine.settings import Settings
from sagadsl.store.journal import Journal


def _is_left_to_the_barrier(call: Call, history: History) -> bool:
    """The new owner's undo of an atomic step either finds it or shuts it out."""
    return call.is_atomic and not call.definition.is_final and not history.past_pivot


def _unwritten(journal: Journal, history: History) -> list[Event]:
    """The ends of forward attempts that may have had an effect, and that the store does not have."""
    return [
        (kind, index, direction, facts, value if kind == events.RETURNED else None)
        for kind, index, direction, facts, value in journal.events[journal.written :]
        if kind in (events.RETURNED, events.FAILED) and direction is FORWARD and index is not None
        if not history.calls[index].reads_only and "rolled_back" not in facts
        if not _is_left_to_the_barrier(history.calls[index], history)
    ]


def _calls_of(history: History, ended: list[Event]) -> list[Call]:
    return [history.calls[index] for _, index, _, _, _ in ended[:MOST_NAMED] if index is not None]


def _names_and_keys(uid: str, calls: list[Call]) -> str:
    return ", ".join(f"{call.name} (key {call.key(uid, FORWARD)})" for call in dict.fromkeys(calls))


def what_to_look_up(uid: str, calls: list[Call]) -> str:
    """The detail of an alert about these calls."""
    return f"Look up: {_names_and_keys(uid, calls)}."


def name_in(error: SagaError, journal: Journal, history: History) -> None:
    """Have the error of a failed commit say which steps that commit was to record."""
    if ended := _unwritten(journal, history):
        steps = _names_and_keys(journal.uid, _calls_of(history, ended))
        error.args = (f"{error} These steps ran, and how they ended is not recorded: {steps}.",)


async def alert_without_store(
    runtime: Runtime, settings: Settings, journal: Journal, history: History
) -> None:
    """The process may well end before the store is back, so this cannot wait for it."""
    if journal.store.is_remote and (ended := _unwritten(journal, history)):
        calls = _calls_of(history, ended)
        name, detail = calls[0].name, what_to_look_up(journal.uid, calls)
        alert = Alert(journal.id, journal.saga, journal.position.status, attention.UNRECORDED, name, detail)
        await announce(runtime, settings, None, journal.uid, alert)


def list_for_a_person(settings: Settings, journal: Journal, history: History) -> None:
    """Put in doubt the steps that the new owner has acted on without knowing how they ended."""
    for event in _unwritten(journal, history):
        kind, index, _, _, value = event
        assert index is not None
        name, store = history.calls[index].name, journal.store
        facts = {"name": name, "ending": kind}
        status, detail = journal.position.status, what_to_look_up(journal.uid, [history.calls[index]])
        while (stored := store.load(journal.id)) and stored.header.uid == journal.uid:
            status = stored.header.status
            is_noted = any(
                other.kind == events.LATE_OUTCOME and other.step == index for other in stored.notes
            )
            note = events.LATE_OUTCOME, index, None, facts, None if stored.is_forgotten else value
            if is_noted or store.note(journal.uid, len(stored.notes) + 1, note):
                break
        else:
            detail += " Its record was pruned."
        alert = Alert(journal.id, journal.saga, status, attention.LATE_OUTCOME, name, detail)
        drive(announce(settings.blocking, settings, store, journal.uid, alert))
