"""A bank with no isolation of its own, and the judge of its book. It imports nothing from the library.

The book is a file that is only appended to, so a process that is killed or frozen holds nobody up here.
A write replaces a balance blindly, and an undo puts the old one back. Like a real provider, the bank obeys
each key once, and ignores a write that comes after its own undo.
"""

import json
import os
from collections import Counter
from pathlib import Path

ACCOUNTS, OPENING = "abcde", 100


class Book:
    def __init__(self, folder="."):
        self._path, self._offset = Path(folder, "book"), 0
        self.balances = dict.fromkeys(ACCOUNTS, (OPENING, None))  # each with the key that wrote it
        self.writes = {}  # by key: the transaction, and the balance before
        self.undone = set()
        self.seen = []  # each reader, with the key that wrote what it read
        self.lost_updates = []
        self.lines = Counter()
        self.last_pid = None

    def add(self, *line):
        with self._path.open("ab", buffering=0) as file:
            file.write(json.dumps([os.getpid(), *line]).encode() + b"\n")

    def catch_up(self):
        self._path.touch()
        with self._path.open("rb") as file:
            file.seek(self._offset)
            text = file.read()
        for line in text.split(b"\n")[:-1]:
            self._offset += len(line) + 1
            pid, what, *details = json.loads(line)
            self.lines[what] += 1
            if what in ("saw", "write", "undo"):
                self.last_pid = pid
                getattr(self, f"_{what}")(*details)
        return self

    def _saw(self, id, key):
        self.seen.append((id, key))

    def _write(self, id, key, account, seen, new):
        if key not in self.writes and key not in self.undone:
            if self.balances[account][0] != seen:
                self.lost_updates.append(id)
            self.writes[key] = id, self.balances[account]
            self.balances[account] = new, key

    def _undo(self, id, key, account):
        if key in self.writes and key not in self.undone:
            if self.balances[account][1] != key:
                self.lost_updates.append(id)
            self.balances[account] = self.writes[key][1]
        self.undone.add(key)

    @property
    def dirty_reads(self):
        return [id for id, key in self.seen if key in self.undone and self.writes[key][0] != id]
