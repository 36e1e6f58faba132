"""One writer's events on their way into a transaction's log."""

import os
from collections.abc import Awaitable, Mapping
from operator import itemgetter
from typing import Any

from sagadsl.core import attention, events, locks
from sagadsl.core.errors import Busy, DuplicateTransaction, OwnershipLost, SagaError
from sagadsl.core.events import MAY_BE_LOST, NO_FACTS, Direction, Event
from sagadsl.core.history import History
from sagadsl.core.locks import Locking, Move
from sagadsl.core.status import ACTIVE, RUNNING, Status
from sagadsl.core.text import printable
from sagadsl.store import sealing
from sagadsl.store.base import Store
from sagadsl.store.records import Beginning, Header, Position, Stored, Write, to_lines
from sagadsl.system import time_ns

_KIND = itemgetter(0)
_MOVES = frozenset({events.STATUS, events.CLAIMED, events.RELEASED})
_WHAT_AN_OPERATOR_DID = {
    events.SKIPPED: "skipped the step that it was retrying, and recovery does the rest",
    events.RESOLVED: "resolved it, so nothing more runs",
}


def new_token() -> str:
    return os.urandom(8).hex()


def new_uid() -> str:
    """32 hex digits that sort by time, which keeps the store's indexes append-only."""
    return f"{time_ns() // 1000:014x}{os.urandom(9).hex()}"


class UndoRequested(SagaError):
    """Tells a transaction's owner why its write was refused. It never reaches the user."""

    facts: Mapping[str, Any]
    writer: str


class Journal:
    """Cuts a growing list of events into rows, and keeps track of which rows the store has.

    A row never changes once it is cut, so it can always be sent again: after a lost reply, and after a
    restart or a failover in which the database forgot it. Only whoever has the turn to write calls
    `next_write`, `landed` and `catch_up`.
    """

    _request_row: tuple[int, str] | None = None  # the number and the writer of an operator's row among ours
    may_land_late = False  # whether a row was sent and not answered, so that the network may still deliver it

    def __init__(
        self, store: Store, uid: str, id: str, saga: str, history: History, taking: Header | None = None
    ) -> None:
        """The events that `history` has by now are in the store already."""
        self.store = store
        self.uid = uid
        self.id = id
        self.saga = saga
        self.events = history.events
        self._history = history
        self._taking = taking
        self._rows_before = taking.version if taking else 0
        self._writer = new_token()
        start = Position(taking.status, None, None) if taking else Position(RUNNING, store.owner, None)
        # For each row, how many events there are up to its end, and the position after it.
        # The first item stands for the rows of earlier writers.
        self._rows = [(len(self.events), start)]
        self._landed = 0  # how many of our rows the store has
        self._has_flushed = taking is not None
        self._keys = store.keys  # If the process gives up its keys, a transaction still stays encrypted.
        # Each sealed row says up to which row the transaction has no clear value: see `sealing`. With None,
        # the rows are not sealed.
        self.sealed_up_to = None if taking else sealing.EVERY_ROW if store.keys else 0
        store.add_user(self)

    @classmethod
    def taking(cls, store: Store, header: Header, history: History | None = None) -> "Journal":
        """A journal whose first write lands only if nobody has written since `header` was read.

        It is for events without values, and seals nothing, so an operator's keys need not be the workers'.
        """
        return cls(store, header.uid, header.id, header.saga, history or History(), header)

    @classmethod
    def going_on(cls, store: Store, stored: Stored, history: History) -> "Journal":
        """Like `taking`, for a new owner, which does write values and seals them as before."""
        journal = cls.taking(store, stored.header, history)
        journal.sealed_up_to = stored.sealed_up_to
        return journal

    def add(
        self,
        kind: str,
        step: int | None = None,
        direction: Direction | None = None,
        facts: Mapping[str, Any] = NO_FACTS,
        value: str | None = None,
    ) -> None:
        """For a writer that has not loaded the history, and so cannot record its events there."""
        self.events.append((kind, step, direction, facts, value))

    @property
    def position(self) -> Position:
        """As the store has it."""
        return self._rows[self._landed][1]

    @property
    def written(self) -> int:
        """How many events the store has."""
        return self._rows[self._landed][0]

    @property
    def version(self) -> int:
        """How many rows the store has."""
        return self._rows_before + self._landed

    def has_attempt_in_progress(self) -> bool:
        return bool(self._history.in_progress)

    def commit(self) -> None:
        """Return once the store has every event so far, flushed unless all of them may be lost."""
        self.store.committer.commit(self, len(self.events))

    def commit_async(self) -> Awaitable[None]:
        return self.store.committer.commit_async(self, len(self.events))

    def is_known_to_store(self) -> bool:
        return bool(self._landed or self.store.last_row_by(self.uid, self._writer))

    # For whoever has the turn to write.

    def next_write(self) -> Write:
        rows, number = self._rows, self._landed + 1
        start, before = rows[number - 1]
        is_cut = number < len(rows)
        new = self.events[start : rows[number][0]] if is_cut else self.events[start:]
        kinds = set(map(_KIND, new))
        if not is_cut:
            rows.append((start + len(new), before if _MOVES.isdisjoint(kinds) else self._move(before, new)))
        position = rows[number][1]
        is_usual = number > 1 and self._request_row is None
        follows, beginning = (self._writer, None) if is_usual else self._predecessor(number)
        has_keys = "lock" in self._history.opening
        locking = self._locking(None if beginning else before.status, position) if has_keys else None
        seq, text = self._rows_before + number, to_lines(new)
        if (keys := self.store.keys or self._keys) and self.sealed_up_to is not None:
            text = sealing.seal_row(keys, self.uid, seq, text, self.sealed_up_to)
        return Write(
            self.uid,
            seq,
            self._writer,
            follows,
            text,
            locking is not None or not MAY_BE_LOST.issuperset(kinds),
            position,
            position is not before,
            beginning,
            None if attention.KINDS_WITH_CHANGES.isdisjoint(kinds) else attention.changes(new),
            locking,
        )

    def _predecessor(self, number: int) -> tuple[str, Beginning | None]:
        """The writer of the row before this one, and the header that it creates if there is none."""
        if self._request_row is not None and self._request_row[0] == number - 1:
            return self._request_row[1], None
        if number > 1:
            return self._writer, None
        if self._taking is not None:
            return self._taking.writer, None
        opening = self._history.opening
        messages = 0 if "flow" in opening else None
        return self._writer, Beginning(self.id, self.saga, messages, opening.get("labels", NO_FACTS))

    def _locking(self, before: Status | None, after: Position) -> Locking | None:
        move, opening = locks.move_for(before, after.status), self._history.opening
        return None if move is None else Locking(move, opening["lock"], opening.get("timeout"))

    def _move(self, position: Position, new: list[Event]) -> Position:
        """The position that these events lead to from the one before them."""
        status, owner, due_in, messages_seen = position
        for kind, _, _, facts, _ in new:
            if kind == events.CLAIMED:
                owner, due_in = self.store.owner, None
            elif kind == events.RELEASED:
                owner, due_in = None, facts.get("due_in", 0.0)
            elif kind == events.STATUS:
                status, messages_seen = facts["to"], facts.get("messages_seen")
                if status not in ACTIVE:
                    owner, due_in = None, facts.get("timeout" if status is Status.PAUSED else "due_in")
                elif owner is None:  # An operator has set it going, and recovery does the work.
                    due_in = 0.0
        return Position(status, owner, due_in, messages_seen)

    def went_unanswered(self) -> None:
        self.may_land_late = self.store.is_remote

    def landed(self, write: Write) -> None:
        self._has_flushed = self._has_flushed or write.flush
        self._move_on_to(write.seq - self._rows_before)

    def _move_on_to(self, landed: int) -> None:
        self._landed = landed
        if landed and self._rows[landed][1].owner is None:
            self.store.remove_user(self)
            if "lock" in self._history.opening:  # The next in line may now be able to start.
                self.store.tell_workers()

    def catch_up(self) -> None:
        """After a refusal, learn from the store which row to send next, or raise if we may send none."""
        header = self.store.header(self.id)
        if header is None or header.uid != self.uid:
            self._start_again(header)
            return
        ours = self.store.last_row_by(self.uid, self._writer)
        self._has_flushed = self._has_flushed or ours > 0  # A step may now start on the strength of that row.
        landed = ours - self._rows_before if ours else 0
        last_writer = self._writer
        if self._request_row is not None and self._request_row[0] == landed + 1:
            landed, last_writer = self._request_row
        self._move_on_to(landed)
        is_as_taken = self._taking is not None and header.writer == self._taking.writer
        if header.writer == last_writer or (is_as_taken and header.version == self._rows_before):
            self._raise_if_busy()
            return
        # Our last row may have landed and its reply been lost, and somebody else may have moved on from it.
        if ours and self._landed == len(self._rows) - 1 and self.position.owner is None:
            return
        if ours:
            self._raise_if_an_operator_came(header)
        raise OwnershipLost(
            f"Transaction {self.id!r} was taken over by another process, which finishes it. "
            "This process was taken for dead: if it was only slow, raise configure(lease=).",
            saga_id=self.id,
        )

    def _start_again(self, namesake: Header | None) -> None:
        """The store does not have this transaction. Raise, unless its beginning can be sent again.

        `namesake` is another transaction that has its id.
        """
        if self._has_flushed:
            raise OwnershipLost(
                f"Transaction {self.id!r} is no longer in the store {printable(self.store.name)}. If the "
                "store was deleted or replaced, nothing will undo the steps that ran: settle them by hand. "
                "Otherwise another process took it over and finished it, and it was pruned.",
                saga_id=self.id,
            )
        self.store.look_for_encryption()
        if self.store.lacks_key and self._keys is None:
            raise self.store.no_key(f"transaction {self.id!r} did not begin", saga_id=self.id)
        if namesake is not None:
            self.store.wait_for_standby(namesake.uid, namesake.version)
            raise self.duplicate(namesake.status)
        self._landed = 0  # The store has forgotten an unflushed beginning, before any step ran.
        self._raise_if_busy()

    def duplicate(self, status: Status) -> DuplicateTransaction:
        return DuplicateTransaction(
            f"The store already holds the transaction {self.id!r} ({status}), so nothing ran. Use a new id "
            'for new work. For a repeated request, go by this error\'s .status, or pass on_duplicate="join".',
            saga_id=self.id,
            status=status,
        )

    def _raise_if_busy(self) -> None:
        """Raise Busy if the next row was refused because another transaction has a key of its `lock=`."""
        if "lock" not in self._history.opening or self._landed == len(self._rows) - 1:
            return
        locking = self.next_write().locking
        if locking and locking.move is Move.TAKE and (found := self.store.obstacle(self.uid, locking.keys)):
            key, holder = found
            raise Busy(
                f"Transaction {self.id!r} needs the lock {key!r}, which {holder!r} has or is in line for. "
                "Nothing ran. Try again later, or raise lock_wait.",
                saga_id=self.id,
                key=key,
                holder=holder,
            )

    # An operator asks for the undo of a running transaction by taking the next place in its log. That holds
    # back every write of the owner's, a decision or a pivot included, until it has given way.

    def _raise_if_an_operator_came(self, header: Header) -> None:
        last, news = self.store.rows_after(header._replace(version=self.version))
        is_still_ours = last.version == self.version + 1 and header.owner == self.store.owner
        if is_still_ours and news[-1].kind == events.UNDO_REQUESTED:
            raise UndoRequested(facts=news[-1].facts(), writer=last.writer)
        for event in news:
            if event.seq == self.version + 1 and event.kind in _WHAT_AN_OPERATOR_DID:
                what = _WHAT_AN_OPERATOR_DID[event.kind]
                raise OwnershipLost(
                    f"This process has stopped work on transaction {self.id!r}: an operator {what}.",
                    saga_id=self.id,
                )

    def step_past(self, request: "UndoRequested", events_up_to_it: int) -> None:
        """Go on after the operator's row. What was cut for its place never landed, so it is cut afresh."""
        number = self._landed + 1
        self._rows[number:] = [(events_up_to_it, self.position)]
        self._request_row = number, request.writer
        self._landed = number
