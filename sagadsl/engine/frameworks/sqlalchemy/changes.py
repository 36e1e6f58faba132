"""What one attempt has changed through SQLAlchemy, and has neither committed nor rolled back.

A change has one of two forms: an ORM object that waits for a flush, or a statement that has been sent. Only
the attempt's own changes count. What its caller has left in a shared session is the caller's business,
even when one of the attempt's reads flushes it.
"""

import asyncio
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from sagadsl.engine.frameworks.sqlalchemy import statements


def _current_task() -> asyncio.Task[Any] | None:
    return asyncio.current_task() if asyncio._get_running_loop() else None


def _sessions_on(connection: Any) -> dict[Any, bool]:
    """The sessions that use the connection, oldest first, and whether each one's commit reaches it.

    It does not in a session that has merely joined the connection's own transaction.
    """
    module = sys.modules.get("sqlalchemy.orm.session")
    found = {}
    for reference in module._sessions.valuerefs() if module else ():
        session = reference()
        transaction = None if session is None else session._transaction
        while transaction is not None and transaction._parent is not None:
            transaction = transaction._parent
        if transaction is not None and connection in transaction._connections:
            _, _, found[session], _ = transaction._connections[connection]
    return found


class Change(ABC):
    wrote = True
    is_async = False  # whether discarding it awaits the database
    failed = False  # whether the database has refused a statement, after which nobody expects a commit

    def __init__(self, owner: Any) -> None:
        self.owner = owner  # the session, or else the connection, whose commit it waits for
        self._task = _current_task()

    @property
    def is_in_the_background(self) -> bool:
        """A task that the attempt has started and left running will commit in its own time."""
        return self._task is not None and self._task is not _current_task() and not self._task.done()

    @abstractmethod
    def is_open(self) -> bool: ...

    @abstractmethod
    def discard(self) -> None: ...


class Unflushed(Change):
    """The objects of one session that the attempt has added, changed or deleted."""

    def __init__(self, session: Any) -> None:
        super().__init__(session)
        self.states: set[Any] = set()

    def _waiting(self) -> list[Any]:
        session = self.owner
        deleted = session.deleted
        return [
            row
            for state in list(self.states)
            if state.session is session and (row := state.obj()) is not None
            if state.pending or row in deleted or (state.modified and session.is_modified(row))
        ]

    def is_open(self) -> bool:
        return bool(self._waiting())

    def discard(self) -> None:
        """This needs no rollback, so the caller's own work in the session is kept."""
        session = self.owner
        new, deleted = session.new, session.deleted
        for row in self._waiting():
            if row not in session:  # It has left with its parent.
                continue
            if row in new:
                session.expunge(row)
                continue
            if row in deleted:
                session.add(row)
            session.expire(row)


class Sent(Change):
    """Statements that were sent in one transaction or savepoint.

    A session's commit counts even where the session has joined an external transaction, as in tests.
    """

    def __init__(self, owners: list[Any], connection: Any, wrote: bool) -> None:
        super().__init__(owners[-1])
        self.connection = connection
        self.wrote = wrote
        self.is_async = connection.dialect.is_async
        self._transactions = [(owner, owner.get_transaction()) for owner in owners]
        self.savepoints = []
        savepoint = connection.get_nested_transaction()
        while savepoint is not None:
            self.savepoints.append(savepoint)
            savepoint = savepoint._previous_nested

    def in_same_transaction(self) -> bool:
        return all(began and owner.get_transaction() is began for owner, began in self._transactions)

    def is_open(self) -> bool:
        # After a failed flush, the database has rolled back but the session still waits to be told so.
        return self.in_same_transaction() and (self.failed or statements.waits_for_commit(self.connection))

    def discard(self) -> None:
        with suppress(Exception):  # A connection that cannot roll back is dead, and its writes with it.
            self.owner.rollback()


class Changes:
    """SQLAlchemy's hooks report to this for as long as the attempt lasts."""

    lost = False  # whether a session or a connection was closed with changes in it
    ended = False

    def __init__(self) -> None:
        self._unflushed: dict[Any, Unflushed] = {}
        self._sent: list[Sent] = []
        self._flushing: dict[Any, bool] = {}  # for each session, whether its latest flush held our changes
        self._begun: WeakSet[Any] = WeakSet()  # the connections on which the attempt has begun a transaction

    def transaction_begins(self, connection: Any) -> None:
        self._begun.add(connection)

    def object_changed(self, session: Any, state: Any) -> None:
        if session is not None and not session._flushing:
            if session not in self._unflushed:
                self._unflushed[session] = Unflushed(session)
            self._unflushed[session].states.add(state)

    def flush_begins(self, session: Any) -> None:
        unflushed = self._unflushed.pop(session, None)
        self._flushing[session] = unflushed is not None and unflushed.is_open()

    def statement_ran(self, connection: Any, statement: str, cursor: Any) -> None:
        keywords = statements.keywords_of(statement)
        if statements.commits(keywords):
            self._sent = [sent for sent in self._sent if sent.connection is not connection]
        elif statements.writes(keywords, cursor) and statements.waits_for_commit(connection):
            self._note(connection, wrote=True)

    def statement_failed(self, connection: Any) -> None:
        self._note(connection, wrote=False)
        for sent in self._sent:
            sent.failed = sent.failed or sent.connection is connection

    def _note(self, connection: Any, wrote: bool) -> None:
        self._sent = [sent for sent in self._sent if sent.in_same_transaction()]
        for sent in self._sent:
            # An earlier write speaks for this one unless a savepoint could roll it back alone.
            covers_it = all(earlier.is_active for earlier in sent.savepoints)
            if sent.connection is connection and sent.wrote and covers_it and not sent.failed:
                return
        sessions = _sessions_on(connection)
        if any(session._flushing and self._flushing.get(session) is False for session in sessions):
            wrote = False
        if wrote or not any(sent.connection is connection for sent in self._sent):
            # A transaction that this attempt has begun is no test's, so only its real commit counts.
            external = connection not in self._begun
            owners = [session for session, commits in sessions.items() if commits or external]
            self._sent.append(Sent(owners or [connection], connection, wrote))

    def savepoint_rolled_back(self, name: str, connection: Any) -> None:
        self._sent = [
            sent
            for sent in self._sent
            if sent.connection is not connection or all(s._savepoint != name for s in sent.savepoints)
        ]
        # An error in the savepoint has gone with it, and what was written before still needs its commit.
        for sent in self._sent:
            sent.failed = sent.failed and sent.connection is not connection

    def closing(self, owner: Any) -> None:
        """Closing discards changes without a word, and the attempt would go on as if they had been made."""
        for change in self._all():
            if change.owner is owner and change.wrote and not change.failed and change.is_open():
                self.lost = True
        self.forget(owner)

    def forget(self, owner: Any) -> None:
        self._unflushed.pop(owner, None)
        self._sent = [sent for sent in self._sent if sent.owner is not owner]

    def _all(self) -> list[Change]:
        return [*self._sent, *self._unflushed.values()]

    def end(self, attempt_failed: bool) -> list[Change]:
        """Stop listening, and return what must be discarded.

        After a failure that includes a transaction in which a statement has failed, since PostgreSQL
        would refuse the compensations' statements in it.
        """
        self.ended = True
        return [
            change
            for change in self._all()
            if change.wrote or (attempt_failed and change.failed)
            if not change.is_in_the_background and change.is_open()
        ]
