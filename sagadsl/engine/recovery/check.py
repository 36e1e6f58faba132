"""Finding out, before a deploy, which unfinished transactions this code could not carry on."""

from collections.abc import Iterator

from sagadsl.core import script
from sagadsl.core.concurrency.runtime import Runtime, drive
from sagadsl.core.definitions import SAGAS
from sagadsl.core.errors import Unloadable, UsageError
from sagadsl.core.operators.spelling import sagas_meant
from sagadsl.core.status import UNFINISHED, Status
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.flows import driver
from sagadsl.engine.flows.replay import Leave, Past, Unfit
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.live.patience import Patience
from sagadsl.engine.recovery.loading import load
from sagadsl.store.base import Store
from sagadsl.store.records import Header, Query, Stored
from sagadsl.values import codec

PAGE = 200


def check_unfinished(
    settings: Settings, store: Store, saga: str | None = None
) -> Iterator[tuple[Header, str | None]]:
    """Each unfinished transaction, and why it would be stranded, if it would. Nothing runs or is written."""
    store.look_for_encryption()
    before, sagas = None, None if saga is None else _stored_names(saga, store)
    while page := store.find(Query(UNFINISHED, sagas, before=before, limit=PAGE), settings.alert_after):
        for header in page:
            if (stored := store.load(header.id)) and stored.header.status in UNFINISHED:
                yield stored.header, _why_stranded(settings, store, stored)
        before = page[-1].uid


def _stored_names(typed: str, store: Store) -> list[str]:
    """A mistyped name must not pass for a saga that has nothing to strand."""
    imported = {saga.reference[0]: saga.stored_names for saga in SAGAS}
    names = sagas_meant(typed, {*store.sagas(), *imported})
    if not names:
        raise UsageError(f"There is no saga {typed!r}, in the store or in the application. Check the name.")
    return [stored for name in names for stored in imported.get(name, [name])]


def _decode_messages(store: Store, stored: Stored) -> None:
    """A replay stops short of those that the flow has yet to receive."""
    for message in store.open_messages(stored.header.uid, 0, bool(stored.sealed_up_to)):
        codec.decode(message.value)


def _why_stranded(settings: Settings, store: Store, stored: Stored) -> str | None:
    try:
        root = load(settings, store, stored, Patience(None), resuming=stored.header.status is Status.PAUSED)
    except Unloadable as error:
        return str(error)
    runner = root.runner

    async def stop_short(runtime: Runtime) -> None:
        """The flow asks to act, so it has got through its whole history."""
        runner.halt(fits := Leave())
        raise fits

    try:
        if isinstance(root, FlowScope):
            _decode_messages(store, stored)
            root.set_up_for_recovery(root.instance.__saga__.policy, None)
            past = Past(stored, store.now(), stop_short, has_an_owner=stored.header.owner is not None)
            drive(driver.play(settings.blocking, root, past))
        elif runner.scripted_saga is not None:
            script.require_order_if_submitted(runner.scripted_saga, runner.history)
    except (Unfit, Unloadable) as unfit:
        return str(unfit)
    except Leave:
        pass
    finally:
        runner.halt(Leave())
        runner.close()
    return None
