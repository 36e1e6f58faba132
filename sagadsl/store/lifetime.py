"""For how long a process holds on to a store.

A store is closed at the process's exit. One that the application no longer names is *retired*. It stays
usable, since open transactions may still need it, but it rests whenever nothing is using it.
"""

import os
import threading
import time
import weakref
from abc import ABC, abstractmethod
from typing import Protocol

from sagadsl.store.group import GroupCommit

RETIREMENT_POLL = 0.25  # seconds between looks at whether a retired store still has users
EXIT_PATIENCE = 1.0  # seconds for which an exiting process waits to tidy up after itself


class User(Protocol):
    """What keeps a store from resting: a transaction's journal, a worker or a recovery."""

    def has_attempt_in_progress(self) -> bool: ...


class Lifetime(ABC):
    retired = False  # whether it should rest whenever it has no users
    _closed = False

    def __init__(self, committer: GroupCommit) -> None:
        self.committer = committer
        self._pid = os.getpid()
        self._users: weakref.WeakSet[User] = weakref.WeakSet()
        self._watching = threading.Lock()

    @property
    def inherited(self) -> bool:
        """Whether this process is a fork of the store's. Some servers, such as uWSGI, run no fork hooks."""
        return self._pid != os.getpid()

    @property
    def closed(self) -> bool:
        return self._closed or self.inherited

    def add_user(self, user: User) -> None:
        """Keep the store from resting until the user is removed or garbage collected."""
        self._users.add(user)
        if self.retired:
            self._watch_users()

    def remove_user(self, user: User) -> None:
        self._users.discard(user)

    def close_at_exit(self) -> None:
        """Close, unless a daemon thread is still in a step. Then only the process's death ends its ownership.

        Otherwise recovery could undo that step before it has taken effect.
        """
        if self.inherited:  # Left to the interpreter, an inherited SQLite connection would delete the WAL.
            self.close()
            return
        # While the turn is held no intent can land, so no attempt can start between the look and the closing.
        if not self.committer.turn.acquire(timeout=EXIT_PATIENCE):
            return
        try:
            if not any(user.has_attempt_in_progress() for user in self._users.copy()):
                self.close()
        finally:
            self.committer.turn.release()

    def retire(self) -> None:
        """From now on, the store *rests* whenever it has no users: it gives up connections and threads."""
        self.retired = True
        if not self._rest_if_unused():
            self._watch_users()

    def end_retirement(self) -> None:
        self.retired = False

    def _rest_if_unused(self) -> bool:
        """Return False if the store has to be looked at again."""
        if self.closed or not self.retired:
            return True
        if self._users:
            return False
        # A journal becomes a user before it writes. So with writes held off, a store that has no users
        # owns no transaction, and the next write shows the process as alive again before it lands.
        with self.committer.turn:
            if self._users:
                return False
            self.committer.stop()
            self._rest()
            self._forget_announcements()  # It now counts as a process that has ended.
        return True

    def _watch_users(self) -> None:
        def watch() -> None:
            while not self._rest_if_unused():
                time.sleep(RETIREMENT_POLL)
            self._watching.release()
            if self._users and self.retired and not self.closed:  # One has come since the last look.
                self._watch_users()

        if self._watching.acquire(blocking=False):
            threading.Thread(target=watch, name="sagadsl-retirement", daemon=True).start()

    @abstractmethod
    def _rest(self) -> None:
        """Give up the connections and the signs of life. The next use takes them up again."""

    @abstractmethod
    def _forget_announcements(self) -> None:
        """Have the next write tell other processes again which key this one writes under."""

    @abstractmethod
    def close(self) -> None:
        """Give up the connections and all ownership, as the end of the process would."""
