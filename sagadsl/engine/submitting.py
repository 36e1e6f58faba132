"""Leaving work in the store for a worker: a new transaction, or a message for a flow."""

from typing import Any

from sagadsl.core import events, signals
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import NotReceiving, UnknownTransaction, UsageError
from sagadsl.core.options import label
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import frameworks, settings
from sagadsl.engine.handle import Handle
from sagadsl.engine.opening import Opening
from sagadsl.store.journal import new_token
from sagadsl.store.location import Location
from sagadsl.store.records import Delivery, Envelope
from sagadsl.values import codec
from sagadsl.values.refusals import Role


async def submit(runtime: Runtime, opening: Opening, delay: Duration | None) -> Handle[Any]:
    refuse_in_flow("submit()")
    frameworks.refuse_open_database_transaction("submit()")
    frameworks.refuse_transaction_here(True, awaited=not runtime.blocks)
    if not opening.is_durable():
        raise UsageError("submit() leaves the transaction in a store, so it does not go with durable=False.")
    wait = 0.0 if delay is None else seconds(delay, "delay", zero=True)
    runner = await opening.new_runner(runtime, submitted=True)
    error = None
    try:
        runner.instances.save_all()
        due_in = wait if opening.timeout is None else min(wait, opening.timeout)
        runner.history.record(events.STATUS, facts={"to": Status.QUEUED, "due_in": due_in})
        await runner.commit(runtime)
    except BaseException as raised:
        error = raised
        raise
    finally:
        runner.close()
        runner.observer.end(Status.QUEUED, runner.history, error)
    assert runner.store is not None
    runner.store.tell_workers()
    return Handle(runner.settings, runner.store, runner.id)


async def send(
    runtime: Runtime, id: object, name: str, value: Any, key: object, location: Location | None
) -> bool:
    refuse_in_flow("saga.send()")
    frameworks.refuse_open_database_transaction("saga.send()")
    signals.refuse_handler_above_the_library("saga.send()")
    id, name = label(id, "A transaction's id"), label(name, "A message's name")
    checked_key = None if key is None else label(key, "A message's key")
    text = codec.encode(value, f"The message {name!r}", Role.ARGUMENT)
    store = settings.active().open_store(location)
    envelope = Envelope(id, name, checked_key, text, new_token())
    delivery, status = await runtime.offload(store.patiently, store.send, envelope)
    if delivery is Delivery.UNKNOWN:
        raise UnknownTransaction(
            f"There is no transaction {id!r} in {store.name}. If it is about to begin, "
            "send the message again later."
        )
    if delivery is Delivery.REFUSED:
        raise NotReceiving(
            f"Transaction {id!r} is {status}, and has no flow that could still receive {name!r}. If the "
            "message stands for a payment, refund it.",
            saga_id=id,
            status=status,
        )
    store.tell_workers()
    return delivery is Delivery.ACCEPTED
