"""The only changes that are ever made to rows which have landed: a new key, and erasure.

Neither touches a row's place, writer or time, and the fence looks at nothing else. So an owner goes on
writing beside them, and a row that it sends again is refused as before.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sagadsl.core import attention
from sagadsl.core.errors import Unloadable
from sagadsl.core.status import UNDECIDED
from sagadsl.store import sealing
from sagadsl.store.messaging import MessagingStore
from sagadsl.store.records import Header, Rekeyed, Writers
from sagadsl.store.sql import Life, marks
from sagadsl.values.encryption import Keys


class Column(NamedTuple):
    table: str
    name: str
    numbered_by: str  # the column that tells one transaction's rows apart
    condition: str = "1 = 1"


LOG = Column("saga_log", "events", "seq")
MESSAGE_VALUES = Column("saga_messages", "value", "number")
MESSAGE_KEYS = Column("saga_messages", "key", "number")
FLAG_DETAILS = Column("saga_flags", "detail", "step", f"cause = '{attention.UNLOADABLE}'")
# This is NULL unless the store holds encrypted values.
ANY_KEY = "(SELECT min(key_id) FROM saga_encryption)"


class Change(NamedTuple):
    uid: str
    number: int
    old: str
    new: str


class RewritingStore(MessagingStore):
    @abstractmethod
    def _replace(self, column: Column, changes: Sequence[Change]) -> bool:
        """Make all the changes in one flushed commit, or none if a row is no longer `old`."""

    @abstractmethod
    def _show_life(self) -> None:
        """Let others tell that this process is alive, even if it owns no transaction."""

    # Which key each process writes under.

    def announce_key(self) -> None:
        keys = self.keys
        if keys is not self._announced:
            self._announce(keys)
        while self.keys is not keys:  # They have changed meanwhile, and the older ones may have landed last.
            self._announce(keys := self.keys)

    def _announce(self, keys: Keys | None) -> None:
        if keys is None:
            self._change("DELETE FROM saga_writers WHERE owner = ?", self.owner)
        else:
            self._show_life()
            self._drop_dead_writers("key_id = ?", keys.id)
            self._change(
                """INSERT INTO saga_writers (owner, key_id) VALUES (?, ?)
                   ON CONFLICT (owner) DO UPDATE SET key_id = excluded.key_id""",
                self.owner,
                keys.id,
            )
        self._announced = keys

    def prepare_to_seal(self) -> None:
        keys = self.keys
        if keys is not None and keys is not self._prepared:
            self.announce_key()
            self._change("INSERT INTO saga_encryption (key_id) VALUES (?) ON CONFLICT DO NOTHING", keys.id)
            self._prepared = keys

    def look_for_encryption(self) -> None:
        self.lacks_key = self.keys is None and self._read(f"SELECT {ANY_KEY}") != [(None,)]

    def _drop_dead_writers(self, condition: str, key_id: str) -> Writers:
        found = dict(self._read(f"SELECT owner, key_id FROM saga_writers WHERE {condition}", key_id))
        dead = {owner: found[owner] for owner, life in self._lives(list(found)).items() if life is Life.DEAD}
        for owner in dead:
            self._change("DELETE FROM saga_writers WHERE owner = ?", owner)
        return dead

    def other_writers(self, keys: Keys) -> tuple[Writers, Writers]:
        # A process announces its key before it seals anything, so the owners are read first.
        owners = self._owners(Life.ALIVE, Life.UNSURE)
        ended = self._drop_dead_writers("key_id <> ?", keys.id)
        writers = dict.fromkeys(owners) | dict(self._read("SELECT owner, key_id FROM saga_writers"))
        return {owner: key_id for owner, key_id in writers.items() if key_id != keys.id}, ended

    # A new key.

    def rekey(self, keys: Keys, headers: Sequence[Header]) -> Rekeyed:
        for header in headers:
            if header.has_flow and header.status in UNDECIDED:  # A clear message may still be on its way.
                self.wait_for_senders(header.uid)
        rewritten: set[str] = set()
        while True:
            changes, unreadable = self._plan_rekey(keys, headers)
            for column, batch in changes.items():
                if batch and not self._replace(column, batch):
                    break  # A forget, a prune or another rekey has come in between.
                rewritten.update(change.uid for change in batch)
            else:
                return Rekeyed(len(rewritten), unreadable)

    def _plan_rekey(
        self, keys: Keys, headers: Sequence[Header]
    ) -> tuple[dict[Column, list[Change]], dict[str, str]]:
        """The log is read first and written last, since it vouches that the messages are sealed."""
        uids = [header.uid for header in headers]
        logs, others = self._rows(uids), self._other_values(uids)
        changes: dict[Column, list[Change]] = {MESSAGE_VALUES: [], FLAG_DETAILS: [], LOG: []}
        unreadable = {}
        for header in headers:
            stored = sealing.read_log(keys, header, logs[header.uid])
            if stored.is_forgotten:
                continue
            try:
                # To seal a transaction that has been tampered with would be to vouch for it.
                stored.require_values()
                own = [(LOG, change) for change in _rekey_log(keys, header.uid, logs[header.uid])]
                for column, number, name, old in others[header.uid]:
                    must_be_sealed = column is MESSAGE_VALUES and stored.sealed_up_to > 0
                    text = sealing.open_message(keys, name, old, must_be_sealed)
                    if not keys.is_current(old):
                        own.append((column, Change(header.uid, number, old, keys.seal(text, name))))
            except Unloadable as error:
                unreadable[header.id] = str(error)
                continue
            for column, change in own:
                changes[column].append(change)
        return changes, unreadable

    def _other_values(self, uids: list[str]) -> dict[str, list[tuple[Column, int, str, str]]]:
        """By uid, the column, number, name and stored text of each private value outside the log."""
        found = defaultdict(list)
        sql = f"SELECT uid, number, name, key, value FROM saga_messages WHERE uid IN {marks(uids)}"
        for uid, number, name, key, value in self._read(sql, *uids):
            found[uid].append((MESSAGE_VALUES, number, sealing.message_name(uid, name, key), str(value)))
        sql = f"""SELECT uid, step, detail FROM saga_flags
                  WHERE {FLAG_DETAILS.condition} AND uid IN {marks(uids)}"""
        for uid, step, detail in self._read(sql, *uids):
            found[uid].append((FLAG_DETAILS, step, sealing.flag_name(uid), str(detail)))
        return found

    # Erasure.

    def erase(self, header: Header) -> None:
        uid = header.uid
        self._change("DELETE FROM saga_keys WHERE uid = ?", uid)
        if header.has_flow:
            self._change("UPDATE saga_messages SET value = '' WHERE uid = ?", uid)
        while not (self._erase_message_keys(header) and self._erase_log(uid)):
            pass  # A rekey or another forget has come in between.
        # The labels go last, so that a forget which is interrupted can still be found by them.
        self._change("DELETE FROM saga_labels WHERE uid = ?", uid)

    def _erase_message_keys(self, header: Header) -> bool:
        found = self._read("SELECT number, key FROM saga_messages WHERE uid = ? AND key <> ''", header.uid)
        changes = [Change(header.uid, n, key, sealing.forgotten_key(header.id, key)) for n, key in found]
        return not changes or self._replace(MESSAGE_KEYS, changes)

    def _erase_log(self, uid: str) -> bool:
        rows = self._rows([uid])[uid]
        return self._replace(LOG, [Change(uid, seq, text, sealing.erased(text)) for seq, text, _ in rows])


def _rekey_log(keys: Keys, uid: str, rows: list[sealing.Row]) -> list[Change]:
    """If any row needs the first key, all are sealed anew, and say that none so far is clear."""
    opened = [(seq, old, *sealing.open_row(keys, uid, seq, old)) for seq, old, _ in rows]
    # That says nothing of later rows, which an owner that has no key may yet write.
    sealed_up_to = max((max(seq, up_to) for seq, _, _, up_to in opened), default=0)
    changes = [
        Change(uid, seq, old, sealing.seal_row(keys, uid, seq, text, sealed_up_to))
        for seq, old, text, _ in opened
    ]
    changes = [change for change in changes if change.new != change.old]
    return [] if all(keys.is_current(change.old) for change in changes) else changes
