"""An attempt that ended after its process had lost the store, or the transaction.

Another process may have undone its step before that took effect, or a person may have done a handler's work
by hand. Only the owner knows of it, so it tells whom it can: its caller, the store and a person.
"""

from sagadsl.core import attention, events
from sagadsl.core.attention import Alert
from sagadsl.core.concurrency.runtime import Runtime, drive
from sagadsl.core.errors import SagaError, Unloadable
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction, Event
from sagadsl.core.history import Call, History
from sagadsl.core.operators.spelling import MOST_NAMED
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.live.alerts import announce
from sagadsl.store.journal import Journal
from sagadsl.store.records import Stored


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


def _unwritten_handlers(journal: Journal) -> list[Event]:
    """The ends of compensations and confirms that the store does not have."""
    return [
        (kind, index, direction, facts, None)
        for kind, index, direction, facts, _ in journal.events[journal.written :]
        if kind in (events.RETURNED, events.FAILED) and direction in (COMPENSATE, CONFIRM)
    ]


def _calls_of(history: History, ended: list[Event]) -> list[Call]:
    return [history.calls[index] for _, index, _, _, _ in ended[:MOST_NAMED] if index is not None]


def _names_and_keys(uid: str, calls: list[Call], direction: Direction = FORWARD) -> str:
    return ", ".join(f"{call.name} (key {call.key(uid, direction)})" for call in dict.fromkeys(calls))


def what_to_look_up(uid: str, calls: list[Call], direction: Direction = FORWARD) -> str:
    """The detail of an alert about these calls."""
    what = {FORWARD: "", COMPENSATE: " the undo of", CONFIRM: " the confirm of"}[direction]
    return f"Look up{what}: {_names_and_keys(uid, calls, direction)}."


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
    """Put in doubt the steps that others have acted on without knowing how an attempt ended."""
    for kind, index, direction, _, value in [*_unwritten(journal, history), *_unwritten_handlers(journal)]:
        assert index is not None and direction is not None
        call = history.calls[index]
        facts = {"name": call.name, "ending": kind, "of": str(direction), "attempt": call.attempts[direction]}
        _list(settings, journal, call, direction, (events.LATE_OUTCOME, index, None, facts, value))


def _list(settings: Settings, journal: Journal, call: Call, direction: Direction, note: Event) -> None:
    store, status = journal.store, journal.position.status
    detail = what_to_look_up(journal.uid, [call], direction)
    while (stored := store.load(journal.id)) and stored.header.uid == journal.uid:
        status = stored.header.status
        if direction is not FORWARD and not _is_left_to_a_person(stored, call, direction):
            return
        kept = (*note[:4], None) if stored.is_forgotten else note
        if _is_noted(stored, note) or store.note(journal.uid, len(stored.notes) + 1, kept):
            break
    else:
        detail += " Its record was pruned."
    alert = Alert(journal.id, journal.saga, status, attention.LATE_OUTCOME, call.name, detail)
    drive(announce(settings.blocking, settings, store, journal.uid, alert))


def _is_left_to_a_person(stored: Stored, call: Call, direction: Direction) -> bool:
    try:
        return attention.is_left_to_a_person(stored.outline(), call, direction)
    except Unloadable:  # Only a person can deal with a damaged record.
        return True


def _is_noted(stored: Stored, note: Event) -> bool:
    kind, index, _, facts, _ = note
    return any(
        other.kind == kind and other.step == index and other.facts() == facts for other in stored.notes
    )
