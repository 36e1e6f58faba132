"""What happened in the world, and the judge of it. Nothing here imports the library.

The ledger is a file that every process appends lines to. An append is one system call and takes no
lock, so a process that is killed or frozen harms no other. The services behind the ledger treat a
repeated key as a repeat, and have no barrier: a request that lands after its own undo takes effect.
"""

import math
import os
from collections import Counter, defaultdict
from typing import NamedTuple

UNFINISHED = {"queued", "running", "suspended", "paused", "completing", "compensating"}
FAILED = {"completion_failed", "compensation_failed"}
STEPS = ("reserve", "charge", "ship")
CALLS = {"do", "undo", "undo_if_done", "confirm"}
SECRET = "card-4242-4242"  # in attributes, errors and messages, and never to be found in the store


class Line(NamedTuple):
    """Its verb is one of `CALLS`, which a service has served, or else:

    | ready | A process has started |
    | locks | A transaction is going to ask for this lock |
    | submitted, told | Its caller has heard that it is in the store, or has this status |
    | sent, refused, got | A message was accepted, was turned away, or has reached its flow |
    | cancelling, cancelled | Its undo is going to be asked for, or has been granted |
    | interrupted | A signal handler has raised in it |
    """

    verb: str
    id: str
    what: str = "-"  # the step, the status, the lock or the message's key
    key: str = "-"
    role: str = "-"  # of a step: plain, pivot, or held until confirmed; of a caller: sure or unsure


class Record(NamedTuple):
    """What the store says of a transaction."""

    status: str
    listed: frozenset = frozenset()  # the steps in doubt
    unreceived: frozenset = frozenset()  # the keys of the messages that are listed as never received


class Ledger:
    def __init__(self, path):
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        self._read = 0

    def add(self, *fields):
        os.write(self._file, (" ".join(Line(*fields)) + "\n").encode())

    def news(self):
        """The lines since the last call."""
        data = os.pread(self._file, os.fstat(self._file).st_size - self._read, self._read)
        data = data[: data.rfind(b"\n") + 1]
        self._read += len(data)
        return [Line(*line.split()) for line in data.decode().splitlines()]


def judge(lines, records):
    """Return how many effects met each fate, and a sentence for each broken promise."""
    stories = defaultdict(list, {id: [] for id in records})
    for line in lines:
        if line.verb != "ready":
            stories[line.id].append(line)
    fates, faults = Counter(), list(_shared_locks(lines, records))
    for id, story in stories.items():
        record = records.get(id, Record("absent"))
        effects = _effects(story)
        fates.update(_fate(line, stands, record) for line, stands in effects.values())
        found = [*_wrong_calls(story), *_wrong_ending(story, effects, record), *_wrong_word(story, record)]
        found += _lost_requests(story, record)
        faults += [f"{id} ({record.status}): {fault}" for fault in found]
    return fates, faults


def _effects(story):
    """By key: the line that made the effect, and whether it stands at the end."""
    effects = {}
    for line in story:
        if line.verb == "do":
            effects[line.key] = line, True
        elif line.verb.startswith("undo") and line.key in effects:
            effects[line.key] = effects[line.key][0], False
    return effects


def _fate(line, stands, record):
    if not stands:
        return "undone"
    if record.status == "completed":
        return "standing"
    return "listed" if record.status in FAILED or line.what in record.listed else "forgotten"


def _wrong_calls(story):
    keys, done, undone = {}, set(), []
    for line in story:
        if line.verb in CALLS and keys.setdefault(line.what, line.key) != line.key:
            yield f"{line.what} was called with two keys"
        if line.verb == "do":
            done.add(line.what)
        elif line.verb in ("undo", "confirm") and line.what not in done:
            yield f"{line.verb} of {line.what}, which never happened"
        if line.verb.startswith("undo") and line.what not in undone:
            undone.append(line.what)
    if undone != sorted(undone, key=STEPS.index, reverse=True):
        yield f"undone in the order {undone}"
    if undone and any(line.verb == "confirm" or line.role == "pivot" for line in story):
        yield f"{undone} undone although a confirm or a pivot ran"


def _wrong_ending(story, effects, record):
    if record.status in UNFINISHED:
        yield "it never ended"
    for line, stands in effects.values():
        if _fate(line, stands, record) == "forgotten":
            yield f"{line.what} stands, and is on no list"
    if record.status == "completed":
        confirmed = {line.what for line in story if line.verb == "confirm"}
        good = {
            line.what
            for line, stands in effects.values()
            if stands and (line.role != "held" or line.what in confirmed)
        }
        if good != set(STEPS) or any(line.verb.startswith("undo") for line in story):
            yield "a step is missing, unconfirmed or undone"


def _wrong_word(story, record):
    for line in story:
        if line.verb != "told":
            continue
        if line.what != record.status:
            yield f"its caller was told {line.what}"
        if line.role == "sure" and record.listed:  # or listing everything would satisfy the judge
            yield "it is listed although every outcome was known"


def _lost_requests(story, record):
    said = defaultdict(set)
    for line in story:
        said[line.verb].add(line.what)
    if said["submitted"] and record.status == "absent":
        yield "it was submitted, and is not in the store"
    if said["cancelled"] and record.status in ("completed", "completion_failed"):
        yield "it went ahead although its undo was granted"
    arrived = said["got"] | record.unreceived
    if said["sent"] - arrived:
        yield "an accepted message has vanished"
    if said["refused"] & arrived:
        yield "a message was refused, and arrived all the same"


def _shared_locks(lines, records):
    """Find transactions that held one lock at the same time.

    A process that was taken for dead may make a call long after its transaction has ended. So a transaction
    is known to hold its locks only from its first call until the first of a kind that its end waited for.
    """
    locks, first, last, cancelled = defaultdict(list), {}, {}, set()
    last_calls = {"completed": ("do", STEPS[-1]), "compensated": ("undo_if_done", STEPS[0])}
    for moment, line in enumerate(lines):
        status = records.get(line.id, Record("absent")).status
        if line.verb == "locks":
            locks[line.what].append(line.id)
        elif line.verb == "cancelling":  # If it had completed, it has let go of its locks in between.
            cancelled.add(line.id)
        elif line.verb in CALLS:
            first.setdefault(line.id, moment)
            if status in FAILED:
                last[line.id] = math.inf
            elif (line.verb, line.what) == last_calls.get(status):
                last.setdefault(line.id, moment)
    for lock, ids in locks.items():
        holder = None
        for id in sorted((id for id in ids if id in last and id not in cancelled), key=first.get):
            if holder is not None and first[id] < last[holder]:
                yield f"{id} ({lock}, with {holder}): a lock had two holders"
            if holder is None or last[id] > last[holder]:
                holder = id
