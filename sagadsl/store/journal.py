"""One writer's events on their way into the store."""

import os
import threading
import time
from collections.abc import Awaitable, Mapping
from typing import Any

from sagadsl.core.events import STATUS, Direction
from sagadsl.core.history import NOTHING
from sagadsl.core.status import ACTIVE, Status
from sagadsl.core.text import to_json
from sagadsl.store.base import Header, Row, Store, Write


def new_token() -> str:
    return os.urandom(8).hex()


def new_uid() -> str:
    """32 hex digits that sort by time, which keeps the store's indexes append-only."""
    return f"{time.time_ns() // 1000:014x}{os.urandom(9).hex()}"


class Journal:
    """Keeps events until they are flushed: a database that restarts forgets its unflushed commits."""

    due_in: float | None = None  # set when the transaction is left to recovery, or paused

    def __init__(self, store: Store, uid: str, id: str, saga: str, taking: Header | None = None) -> None:
        self.store = store
        self.uid = uid
        self.id = id
        self.saga = saga
        self.lock = threading.RLock()
        self.status = taking.status if taking else Status.RUNNING  # as last flushed
        self.events: list[Row] = []
        self.next_status = self.status
        self._states: dict[int, tuple[int, str, str]] = {}
        self._version = taking.version if taking else 0
        self._token = new_token()
        self._expected = taking.token if taking else self._token
        self._create = taking is None
        self._landed = 0  # the version of the last write, if that left the transaction in our hands
        store.add_user(self)

    @classmethod
    def taking(cls, store: Store, header: Header) -> "Journal":
        """A journal whose first write succeeds only if nobody has written since `header` was read."""
        return cls(store, header.uid, header.id, header.saga, header)

    def add(
        self,
        kind: str,
        step: int | None = None,
        direction: Direction | None = None,
        data: Mapping[str, Any] = NOTHING,
        value: str | None = None,
    ) -> None:
        text = to_json(data) if data else None
        with self.lock:
            seq = self._version + len(self.events) + 1
            self.events.append((seq, kind, step, direction and str(direction), text, value))
            if kind == STATUS:
                self.next_status = data["to"]

    def set_state(self, slot: int, saga: str, attributes: str) -> None:
        with self.lock:
            self._states[slot] = slot, saga, attributes

    def take_nothing_new(self) -> None:
        """From now on, write only if the store already knows this journal as the owner."""
        with self.lock:
            self._create, self._expected = False, self._token

    def commit(self, flush: bool) -> None:
        self.store.committer.commit(self, flush)

    def commit_async(self, flush: bool) -> Awaitable[None]:
        return self.store.committer.commit_async(self, flush)

    def prepare(self) -> Write:
        with self.lock:
            status = self.next_status
            active = status in ACTIVE
            owned = active and self.due_in is None
            return Write(
                self.uid,
                self.id,
                self.saga,
                self._create,
                self._expected,
                self._token,
                str(status),
                self.store.owner if owned else None,
                self.due_in if active or status is Status.PAUSED else None,
                self._version + len(self.events),
                self.events[:],
                list(self._states.values()),
                self._version,
                self._landed if owned and status is self.status else 0,
            )

    def written(self, write: Write, flushed: bool) -> None:
        self._landed = write.version if write.owner else 0
        if not flushed:
            return
        if write.owner is None:
            self.store.remove_user(self)
        with self.lock:
            del self.events[: write.version - self._version]
            self._version, self._create, self._expected = write.version, False, self._token
            if self.status != write.status:
                self.status = Status(write.status)
            for state in write.states:
                if self._states.get(state[0]) is state:
                    del self._states[state[0]]
