"""The messages that have been sent to one flow."""

from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import Unloadable
from sagadsl.engine.live.runner import Runner
from sagadsl.store.records import Message


class Inbox:
    def __init__(self, runner: Runner, received: set[int]) -> None:
        self._runner = runner
        self._received = received
        self._messages: list[Message] = []  # Their numbers count from 1, in the order of their arrival.
        self._unreceived: list[Message] = []

    @property
    def count(self) -> int:
        return len(self._messages)

    async def _fetch(self, runtime: Runtime) -> None:
        journal = self._runner.journal
        assert journal is not None
        new = await self._runner.read(
            runtime, journal.store.open_messages, journal.uid, self.count, bool(journal.sealed_up_to)
        )
        self._messages += new
        self._unreceived += [message for message in new if message.number not in self._received]

    async def get(self, runtime: Runtime, number: int) -> Message:
        """The message with this number, which the flow has received in an earlier run."""
        if number > self.count:
            await self._fetch(runtime)
        if number > self.count or self._messages[number - 1].number != number:
            raise Unloadable(f"The record of {self._runner.id!r} is damaged: message {number} is missing.")
        return self._messages[number - 1]

    async def look(self, runtime: Runtime, names: list[str], until: float) -> tuple[Message | None, float]:
        """Take the oldest message with one of these names that was accepted by `until`, if there is one.

        Also return a time up to which every accepted message has been considered.
        """
        store = self._runner.store
        assert store is not None
        if (message := self._take(names, until)) is not None:
            return message, message.at
        now = await self._runner.read(runtime, store.now)
        if now >= until:  # A sender that began in time may not have committed yet.
            await self._runner.read(runtime, store.wait_for_senders, self._runner.uid)
        await self._fetch(runtime)
        return self._take(names, until), now

    def _take(self, names: list[str], until: float) -> Message | None:
        for message in self._unreceived:
            if message.name in names and message.at <= until:
                self._unreceived.remove(message)
                return message
        return None
