"""A workflow as the store of its one transaction, for the engine and for the operator's functions."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from temporalio.client import Client

from sagadsl.core.errors import NotReceiving, StoreUnavailable, UnstorableValue
from sagadsl.core.status import Status
from sagadsl.core.text import to_json
from sagadsl.store.records import Delivery, Envelope
from sagadsl.store.sql import Life
from sagadsl.temporal.flows import limits
from sagadsl.temporal.flows.follower import Follower
from sagadsl.temporal.flows.replica import Command, Replica
from sagadsl.temporal.refusals import refuse_keys


class WorkflowStore(Replica):
    """Its writes wait for the event loop that it was made on, so they must come from other threads."""

    def __init__(self, client: Client, id: str, turn: str | None, is_patient: Callable[[], bool]) -> None:
        super().__init__()
        self.follower = Follower(client, id, self, is_patient)
        self.owner = f"{self.owner}-{turn}"
        self._turn = turn
        self._room_for_results = limits.MOST_RESULTS
        self._loop = asyncio.get_running_loop()

    def now(self) -> float:
        """A quiet history does not tell the time. Outside a turn, that matters only for what is overdue."""
        return self.follower.now() if self._turn else max(self.follower.now(), time.time())

    def close(self) -> None:
        super().close()
        self.follower.close()

    def _ask(self, command: Command) -> Any:
        if self.closed:
            raise self._unavailable("this process has stopped work on the transaction")
        return asyncio.run_coroutine_threadsafe(self.follower.ask(command), self._loop).result()

    def _lives(self, owners: list[str]) -> dict[str, Life]:
        """The workflow starts a turn only once it has given up on the one before."""
        latest = f"-{self.follower.run.turn}"
        return {owner: Life.ALIVE if owner.endswith(latest) else Life.DEAD for owner in owners}

    def has_room_for(self, length: int) -> bool:
        run, room = self.follower.run, limits.MOST_RECORD - length
        at_most = len(run.start["record"] or "") + 2 * (run.size.bytes + len(str(run.start["command"])))
        return at_most <= room or len(self.record()) <= room

    def reserve_room_for_result(self, text: str, what: str) -> None:
        size = len(to_json(to_json(text)))  # It is escaped in its command, and again in that command's parts.
        with self._lock:
            if size > self._room_for_results:
                raise UnstorableValue(f"{what} does not fit. {limits.LIMIT_OF_RESULTS}. {limits.ADVICE}")
            self._room_for_results -= size

    def send(self, envelope: Envelope) -> tuple[Delivery, Status | None]:
        delivery, status = self.try_out(envelope)
        if delivery is not Delivery.ACCEPTED:  # A webhook's repeats would otherwise fill the history.
            return delivery, status
        if self.follower.is_terminated:
            raise NotReceiving(
                f"The workflow of {envelope.id!r} was terminated, so it cannot receive {envelope.name!r}. "
                "If the message stands for a payment, refund it.",
                saga_id=envelope.id,
                status=status,
            )
        if not self.has_room_for(len(envelope.value)):
            raise UnstorableValue(
                f"The message {envelope.name!r} does not fit. {limits.LIMIT}. {limits.ADVICE}"
            )
        if self.follower.run.size.reaches(limits.CROWDED):
            raise StoreUnavailable(
                f"The workflow of {envelope.id!r} has too many signals to take {envelope.name!r}. See that a "
                "worker is running, and send it again later.",
                saga_id=envelope.id,
            )
        return super().send(envelope)


@asynccontextmanager
async def following(
    client: Client, id: str, turn: str | None = None, is_patient: Callable[[], bool] = lambda: False
) -> AsyncIterator[WorkflowStore]:
    """The store can still be read afterwards, as it was then."""
    refuse_keys()
    store = WorkflowStore(client, id, turn, is_patient)
    try:
        await store.follower.catch_up()
        yield store
    finally:
        store.close()
