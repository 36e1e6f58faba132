"""One call of a step, as an operator sees it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sagadsl.core import events
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD
from sagadsl.core.history import Call, History
from sagadsl.core.standing import Account, Standing
from sagadsl.store.records import Stored
from sagadsl.values.plain import plain


class Key(NamedTuple):
    function: str  # the step, its compensation or its confirm
    key: str


@dataclass(frozen=True)
class StepRecord:
    index: int
    name: str
    title: str  # its name, with "#" and its index if the transaction has other calls of that name
    # running, unknown, rejected, not_started, done, confirmed, compensated, skipped, confirm_skipped,
    # not_undone, in_doubt, resolved, repeated; or what gave up: failed, compensation_failed, confirm_failed.
    # With effect=False there is no unknown, but raised or interrupted.
    state: str
    key: str
    keys: list[Key]  # every idempotency key under which it, its compensation or its confirm may have acted
    attempts: int
    compensation_attempts: int
    confirm_attempts: int
    error: str | None
    compensation: str | None
    confirm: str | None
    pivot: bool
    effect: bool  # False for a step that only reads
    branch: str  # "2.1" for the first branch of a flow's second flow.parallel, and "2.1 / 1.3" inside that
    stands: bool  # whether its effect is, or may be, still there
    standing: Standing  # the same in more detail
    why: str  # a sentence on its standing, if there is more to say
    counted_on: bool  # whether the transaction goes by its effect or has yet to undo it, so nobody else may
    arguments: str | None = field(repr=False)  # as tagged JSON
    result: str | None = field(repr=False)

    @property
    def values(self) -> dict[str, Any]:
        """Its `arguments` by name, and its `result`, as plain JSON types."""
        return {"arguments": plain(self.arguments) or {}, "result": plain(self.result)}


def _keys(call: Call, uid: str, is_held: bool) -> list[Key]:
    """A held record may be out of date, so it also gives the keys of handlers that it has not seen run."""
    keys = []
    for direction, role in ((FORWARD, "name"), (COMPENSATE, "compensation"), (CONFIRM, "confirm")):
        if direction is FORWARD or call.attempts[direction] or (is_held and role in call.intent):
            function = call.intent.get(role) or call.name
            generations = range(call.key_generation[direction] + 1)
            keys += [Key(function, call.key(uid, direction, generation)) for generation in generations]
    return keys


def _branch(path: object) -> str:
    """A branch's name for people, who count from 1. A damaged record may hold anything here."""
    levels = [level.split(".") for level in str(path).split("/")[1:]]
    return " / ".join(".".join(str(int(n) + 1) if n.isdecimal() else n for n in level) for level in levels)


def step_records(stored: Stored, history: History, account: Account, *, has_owner: bool) -> list[StepRecord]:
    late = {note.step: note.value for note in stored.notes if note.kind == events.LATE_OUTCOME and note.value}
    namesakes, uid = Counter(call.name for call in history.calls), stored.header.uid

    def record(call: Call) -> StepRecord:
        standing, why = account.verdict(call)
        return StepRecord(
            index=call.index,
            name=call.name,
            title=call.name if namesakes[call.name] == 1 else f"{call.name}#{call.index}",
            state=account.state(call, has_owner=has_owner),
            key=call.key(uid, FORWARD),
            keys=_keys(call, uid, account.is_held),
            attempts=call.attempts[FORWARD],
            compensation_attempts=call.attempts[COMPENSATE],
            confirm_attempts=call.attempts[CONFIRM],
            error=call.error,
            compensation=call.intent.get("compensation"),
            confirm=call.intent.get("confirm"),
            pivot="pivot" in call.intent,
            effect=not call.reads_only,
            branch=_branch(call.intent.get("branch", "")),
            stands=standing.may_be_there,
            standing=standing,
            why=why,
            counted_on=account.counts_on(call),
            arguments=call.arguments,
            result=call.result or late.get(call.index),
        )

    return list(map(record, history.calls))
