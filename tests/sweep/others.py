"""What others do to a transaction from outside: cancel it, ask for its key, and repeat its request."""

import contextvars
from dataclasses import dataclass, fields

from sagadsl import ActionRefused, ops
from sagadsl.testing.faults import _Confined
from tests.sweep.ledger import GOOD

UNDECIDED = ("queued", "running", "suspended")


_is_an_operator = contextvars.ContextVar("is_an_operator", default=False)


@dataclass(frozen=True)
class BesideAnOperator(_Confined):
    """A simulated process's settings are in force everywhere. The operator keeps a connection of its own."""

    @classmethod
    def like(cls, settings):
        return cls(
            **{option.name: getattr(settings, option.name) for option in fields(settings) if option.init}
        )

    def open_store(self, location=None):
        return location if _is_an_operator.get() else super().open_store(location)


class Others:
    has_cancelled = False

    def __init__(self, store, program, ledger, id):
        self._store, self._program, self._ledger, self._id = store, program, ledger, id

    def cancel(self):
        contextvars.Context().run(self._cancel)  # A fault point can lie inside the transaction's context.

    def _cancel(self):
        _is_an_operator.set(True)
        header = self._store.header(self._id)
        if header is None or header.status not in UNDECIDED:
            return
        try:
            ops.undo(self._id, reason="a test", actor="the sweep", store=self._store)
        except ActionRefused:
            return
        # Another thread may have completed it since the header was read. Its caller was then told so.
        if any(event.facts().get("to") == "completed" for event in self._store.load(self._id).events):
            self._ledger.note("operator")
        self._ledger.note("cancel")
        self.has_cancelled = True

    def _can_take_the_key(self):
        """Really taking it would be a write among those that the sweep counts."""
        _, holder = self._store.obstacle("a rival", [f"key of {self._id}"]) or (None, None)
        self._ledger.require(holder in (None, self._id), f"its key is with {holder}")
        return holder is None

    def try_the_key(self, when):
        """Call this while the transaction must have its key."""
        if self._program.locks:
            self._ledger.require(not self._can_take_the_key(), f"its key was free {when}")

    def judge(self, ending):
        require, status = self._ledger.require, ending.status
        if self.has_cancelled:
            require(status in ("compensated", "compensation_failed"), f"it was cancelled, and is {status}")
        if self._program.locks:
            is_over = status is None or (status in GOOD and not ending.in_doubt)
            require(self._can_take_the_key() == is_over, f"its key is {'held' if is_over else 'free'}")
        if self._program.has_labels:
            found = [record.id for record in ops.find(labels={"case": self._id}, store=self._store)]
            require(found == [self._id] * (status is not None), f"its label finds {found}")
