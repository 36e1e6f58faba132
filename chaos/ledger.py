"""What happened in the world, and the judge of it. Nothing here imports the library.

The ledger is a file that every process appends lines to. An append is one system call and takes no
lock, so a process that is killed or frozen harms no other. The services behind the ledger treat a
repeated key as a repeat, and have no barrier: a request that lands after its own undo takes effect.
"""

import os
from collections import Counter, defaultdict
from typing import NamedTuple

UNFINISHED = {"running", "paused", "completing", "compensating"}
FAILED = {"completion_failed", "compensation_failed"}
STEPS = ("reserve", "charge", "ship")


class Line(NamedTuple):
    verb: str  # do, undo, undo_if_done, confirm; told, for what the caller heard; ready, for a process
    id: str
    what: str = "-"  # the step, or the status that the caller heard
    key: str = "-"
    role: str = "-"  # of a step: plain, pivot, or held until confirmed; of a caller: sure or unsure


class Record(NamedTuple):
    """What the store says of a transaction."""

    status: str
    listed: frozenset = frozenset()  # the steps in doubt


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
    fates, faults = Counter(), []
    for id, story in stories.items():
        record = records.get(id, Record("absent"))
        effects = _effects(story)
        fates.update(_fate(line, stands, record) for line, stands in effects.values())
        found = [*_wrong_calls(story), *_wrong_ending(story, effects, record), *_wrong_word(story, record)]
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
        if line.verb != "told" and keys.setdefault(line.what, line.key) != line.key:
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
