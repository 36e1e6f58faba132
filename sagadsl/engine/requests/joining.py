"""`on_duplicate="join"`: a repeated request gets the first one's answer."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import DuplicateTransaction, Unloadable
from sagadsl.core.history import History
from sagadsl.core.status import OVER, Status
from sagadsl.engine.blocks.scope import Scope
from sagadsl.engine.instances.members import ROOT
from sagadsl.engine.live.outcomes import outcome_of
from sagadsl.engine.live.runner import Runner
from sagadsl.engine.requests.handle import Handle, require_header
from sagadsl.engine.requests.locking import ids_around
from sagadsl.store.records import Stored, StoredEvent
from sagadsl.values import codec, objects
from sagadsl.values.comparing import are_alike


def _differing_attribute(cls: type, first: str, repeat: str) -> str | None:
    before, now = codec.decode(first), codec.decode(repeat)
    with suppress(Unloadable):  # As in recovery, a field that a deploy has added gets its default.
        before = objects.attributes(objects.rebuild(cls, before)) | before
    for name in sorted(before.keys() | now.keys()):
        if name not in before or name not in now or not are_alike(before[name], now[name]):
            return str(name)
    return None


def require_repeat(repeat: Runner, status: Status, saga: str, first: Iterable[StoredEvent]) -> None:
    """Raise unless the transaction with these events was begun as `repeat` was, by run() or submit()."""
    own = next(value for kind, _, _, _, value in repeat.history.events if kind == events.STATE)
    definition = repeat.instances.root.__saga__
    why = None if saga in definition.stored_names else "it is of another saga"
    for event in first if why is None else ():
        if event.kind == events.BEGAN and not event.facts().get("run"):
            why = "it is a `with` block, which has no answer to give"
            break
        if event.kind == events.STATE and event.facts()["slot"] == ROOT:
            if event.value is None:
                why = "an operator has had it forgotten, with its answer"
                break
            name = None if event.value == own else _differing_attribute(definition.cls, event.value, own)
            why = name and f"its attribute {name!r} has another value"
            break
    if why:
        raise DuplicateTransaction(
            f"The store already holds the transaction {repeat.id!r} ({status}), and this is no repeat of it: "
            f"{why}. Nothing ran. Use a new id for new work.",
            saga_id=repeat.id,
            status=status,
        )


def load_first(repeat: Runner) -> Stored:
    assert repeat.store is not None
    [stored] = repeat.store.load_many([require_header(repeat.store, repeat.id)])
    if stored.unopened is not None:
        stored.require_values()
    require_repeat(repeat, stored.header.status, stored.header.saga, stored.events)
    return stored


async def wait_for_first(runtime: Runtime, root: Scope, timeout: float | None) -> History:
    """Return the first one's history once it has completed, or raise as it did."""
    repeat = root.runner
    assert repeat.store is not None
    status = (await runtime.offload(load_first, repeat)).header.status
    if status not in OVER and repeat.id in ids_around(root):
        raise DuplicateTransaction(
            f"Transaction {repeat.id!r} was run again inside itself, where it would wait for its own end. "
            "Nothing ran. Give the inner one another id, such as current().key.",
            saga_id=repeat.id,
            status=status,
        )
    await Handle[Any](repeat.settings, repeat.store, repeat.id)._wait_until_over(runtime, timeout)
    # It is compared again, since its attributes may not have been in the store the first time.
    history = (await runtime.offload(load_first, repeat)).replay()
    if (error := outcome_of(repeat.id, history)[1]) is not None:
        raise error
    return history
