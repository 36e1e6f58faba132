"""Sending a message to a flow."""

from typing import Any

from sagadsl.core.concurrency import signals
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import NotReceiving, UnknownTransaction
from sagadsl.core.options import checked_name
from sagadsl.core.status import Status
from sagadsl.engine import frameworks
from sagadsl.engine.configuration import settings
from sagadsl.store.journal import new_token
from sagadsl.store.location import Location
from sagadsl.store.records import Delivery, Envelope
from sagadsl.values import codec
from sagadsl.values.refusals import Role

_REFUND = "If the message stands for a payment, refund it."
_SEND_LATER = "Nothing is undone, and an operator may have it go on. So send the message again later."


async def send(
    runtime: Runtime, id: object, name: str, value: Any, key: object, location: Location | None
) -> bool:
    refuse_in_flow("saga.send()")
    frameworks.refuse_open_database_transaction("saga.send()")
    signals.refuse_handler_above_the_library("saga.send()")
    id, name = checked_name(id, "A transaction's id"), checked_name(name, "A message's name")
    checked_key = None if key is None else checked_name(key, "A message's key")
    text = codec.encode(value, f"The message {name!r}", Role.ANSWER)
    store = settings.active().open_store(location)
    envelope = Envelope(id, name, checked_key, text, new_token())
    delivery, status = await runtime.offload(store.patiently, store.send, envelope)
    if delivery is Delivery.CLEAR:
        raise store.no_key("the message was not sent")
    if delivery is Delivery.UNKNOWN:
        raise UnknownTransaction(
            f"There is no transaction {id!r} in {store.name}. If it is about to begin, "
            "send the message again later."
        )
    if delivery is Delivery.REFUSED:
        raise NotReceiving(
            f"Transaction {id!r} is {status}, and has no flow that could now receive {name!r}. "
            f"{_SEND_LATER if status is Status.COMPLETION_FAILED else _REFUND}",
            saga_id=id,
            status=status,
        )
    store.tell_workers()
    return delivery is Delivery.ACCEPTED
