"""What is private in a store's rows, and how it is sealed, opened and erased.

Private are an event's value and its error text. The rest of an event is public, so that a process with no
key can still show a transaction and act on it. A sealed row of the log has a first line of ciphertext, which
holds the private parts, and then its events with a placeholder for each. That ciphertext opens only in its
own place of its own transaction's log, and only above those very events.

A transaction may hold clear values too, from before there were keys. So that nobody can pass off a clear
value as one of those, each ciphertext also says up to which row its transaction has none.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from typing import Final

from sagadsl.core import events
from sagadsl.core.errors import Unloadable
from sagadsl.core.text import to_json
from sagadsl.store.records import Header, Stored, StoredEvent, from_lines
from sagadsl.values import encryption
from sagadsl.values.encryption import SEALED, UNOPENED, Keys

Row = tuple[int, str, float]  # its seq, its text and its time
EVERY_ROW: Final = 2**31
SWAPPED = (
    "A clear value has been put in place of an encrypted one. Restore it from a backup, or settle the "
    "transaction's steps by hand and resolve it with force."
)
_DAMAGED_LINE = "damaged\t\t\t\t"
_FORGOTTEN_KEY = "forgotten:"


def _error_texts(kind: str) -> tuple[str, ...]:
    """The facts that hold an error's text. Elsewhere a `reason` is an operator's, for the audit trail."""
    return ("reason",) if kind == events.STARTED else ("error", "trigger")


def _replace_facts(text: str, names: Collection[str], replacement: str | None) -> str:
    """Give the facts of these names another value, or with None remove them. Damage is a ValueError."""
    try:
        facts = dict(json.loads(text or "{}"))
    except (TypeError, RecursionError):
        raise ValueError("the facts are not an object") from None
    if facts.keys().isdisjoint(names):
        return text
    if replacement is None:
        return to_json({name: fact for name, fact in facts.items() if name not in names})
    return to_json({name: replacement if name in names else fact for name, fact in facts.items()})


# Sealing.


def _split(text: str) -> tuple[str, list[str]]:
    """A row's public text, and for each placeholder in it a value, or else a whole line."""
    public, private = [], []
    for line in text.split("\n"):
        try:
            kind, _, _, facts, value = line.split("\t")
            if '"error"' in facts or '"trigger"' in facts or '"reason"' in facts:
                hidden = _replace_facts(facts, _error_texts(kind), UNOPENED)
                if hidden != facts:
                    start = line.rsplit("\t", 2)[0]
                    # The placeholder is doubled where it stands for error text alone.
                    public.append(f"{start}\t{hidden}\t{SEALED if value else SEALED * 2}")
                    private.append(f"\t{line}")
                    continue
        except ValueError:  # Nobody can tell which part of a damaged line is private.
            public.append(_DAMAGED_LINE + SEALED)
            private.append(f"\t{line}")
            continue
        if value:
            private.append(value)
            line = line[: -len(value)] + SEALED
        public.append(line)
    return "\n".join(public), private


def _join(public: str, private: Iterable[str]) -> str:
    parts, lines = iter(private), []
    for line in public.split("\n"):
        if line[-1] == SEALED:
            part = next(parts)
            line = part[1:] if part[0] == "\t" else line[:-1] + part
        lines.append(line)
    return "\n".join(lines)


def seal_row(keys: Keys, uid: str, seq: int, text: str, sealed_up_to: int) -> str:
    """A row with nothing private stays as it is, unless it is the first, which marks its transaction."""
    public, private = _split(text)
    if not private and seq != 1:
        return text
    sealed = keys.seal("\n".join([str(sealed_up_to), *private]), f"row {seq} of {uid}\n{public}")
    return f"{sealed}\n{public}"


def message_name(uid: str, name: str, key: str | None) -> str:
    """What a message's value is sealed under. It has no number yet."""
    return f"message to {uid} {to_json([name, key])}"


def flag_name(uid: str) -> str:
    """What the reason why a transaction is unloadable is sealed under, since it may quote an error."""
    return f"flag of {uid}"


# Opening.


def open_row(keys: Keys | None, uid: str, seq: int, text: str) -> tuple[str, int]:
    """A row's clear text, and up to which row it says that all is sealed. This may raise Unloadable."""
    if not encryption.is_sealed(text):
        return text, 0
    sealed, _, public = text.partition("\n")
    sealed_up_to, *private = encryption.unseal(keys, sealed, f"row {seq} of {uid}\n{public}").split("\n")
    return _join(public, private), int(sealed_up_to)


def public_events(seq: int, text: str, at: float) -> Iterator[StoredEvent]:
    """A row's events as they read without a key."""
    if not encryption.is_sealed(text):
        return from_lines(seq, text, at)
    found = from_lines(seq, text.partition("\n")[2], at)
    return (event._replace(value=UNOPENED if event.value == SEALED else None) for event in found)


def read_log(keys: Keys | None, header: Header, rows: Iterable[Row]) -> Stored:
    """Open what can be opened of a transaction's rows, which come in order."""
    log: list[StoredEvent] = []
    notes: list[StoredEvent] = []
    sealed_rows, sealed_up_to, unopened = set(), 0, None
    for seq, text, at in rows:
        if text[:1] != SEALED:
            found = from_lines(seq, text, at)
        else:
            try:
                opened, up_to = open_row(keys, header.uid, seq, text)
                found, sealed_up_to = from_lines(seq, opened, at), max(sealed_up_to, up_to)
                sealed_rows.add(seq)
            except Unloadable as error:
                found = public_events(seq, text, at)
                if seq > 0:  # A note's value is only ever shown.
                    unopened = unopened or str(error)
        if seq < 0:
            notes[:0] = found
        else:
            log.extend(found)
    if sealed_up_to and unopened is None:
        clear = next((event.seq for event in log if event.value and event.seq not in sealed_rows), None)
        if clear is None:  # Only a process with the key can go on with it, so it will stay that way.
            sealed_up_to = EVERY_ROW
        elif clear <= sealed_up_to:
            unopened = SWAPPED
    return Stored(header, log, notes, unopened, sealed_up_to)


def open_message(keys: Keys | None, name: str, stored: str, must_be_sealed: bool) -> str:
    if must_be_sealed and not encryption.is_sealed(stored):
        raise Unloadable(SWAPPED)
    return encryption.unseal(keys, stored, name)


def shown(keys: Keys | None, stored: str, name: str) -> str:
    """The text, or a placeholder if it cannot be opened."""
    try:
        return encryption.unseal(keys, stored, name)
    except Unloadable:
        return UNOPENED


# Erasing, which needs no key.


def erased(text: str) -> str:
    """A row without its values, its error text, and its transaction's labels and locks."""
    lines = []
    for line in (text.partition("\n")[2] if encryption.is_sealed(text) else text).split("\n"):
        try:
            kind, step, direction, facts, _ = line.split("\t", 4)
            names = ("labels", "lock") if kind == events.BEGAN else _error_texts(kind)
            lines.append("\t".join((kind, step, direction, _replace_facts(facts, names, None), "")))
        except ValueError:
            lines.append(_DAMAGED_LINE)
    return "\n".join(lines)


def forgotten_key(id: str, key: str) -> str:
    """What stays of a message's key, so that a payment which is announced again is not taken for late."""
    if key.startswith(_FORGOTTEN_KEY):
        return key
    return _FORGOTTEN_KEY + hashlib.sha256(to_json([id, key]).encode()).hexdigest()
