"""A flow's waits, for a time or for a message, and its patches.

A wait is recorded with the moment at which it ends, by the store's clock. Under a worker the flow is then
suspended, and replayed when that moment or a message has come. In its caller it stays where it is, and looks
at the store now and then.
"""

import math
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sagadsl.core import events, trail
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.errors import NoMessage, Unloadable, UsageError
from sagadsl.core.status import Status
from sagadsl.core.trail import Mark
from sagadsl.engine.flows.replay import Suspended, Unfit
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.store.records import Message
from sagadsl.values import codec

End = float | datetime | None  # a length in seconds, a moment, or never
FIRST_PAUSE, LONGEST_PAUSE = 0.01, 0.25  # seconds between a caller's looks for a message
LONGEST_SLEEP = 60.0  # seconds after which a caller asks the store's clock again


async def sleep(runtime: Runtime, scope: FlowScope, end: End) -> None:
    await _Wait(runtime, scope, None).run(end)


async def receive(
    runtime: Runtime, scope: FlowScope, names: list[str], end: End, is_required: bool
) -> tuple[str, Any] | None:
    """Return the name and the value of a message. When the time is up, raise if one is required."""
    if scope.runner.journal is None:
        raise UsageError("A flow with durable=False has no store, so no message can reach it.")
    try:
        if (message := await _Wait(runtime, scope, names).run(end)) is not None:
            return message.name, codec.decode(message.value)
    except Unloadable as error:
        scope.replay.leave(Unfit(str(error)))
    if is_required:
        raise scope.replay.deliver(
            NoMessage(f"No message named {' or '.join(map(repr, names))} came in time.")
        )
    return None


def patched(scope: FlowScope, name: str) -> bool:
    replay, branch = scope.replay, scope.branch
    scope.release_held()
    with scope.runner.lock:
        if replay.trail.take_patch(branch.name, name):
            return True
        if branch.is_doomed or replay.trail.goes_on(branch.name) or replay.is_undone_later(branch.name):
            return False
        # Like a failed branch's mark, it reaches the store only if the flow goes on to act.
        replay.mark(events.PATCHED, {"name": name, **scope.branch_facts})
        return True


class _Wait:
    def __init__(self, runtime: Runtime, scope: FlowScope, names: list[str] | None) -> None:
        """`names` is None for a sleep."""
        self._runtime = runtime
        self._scope = scope
        self._runner = scope.runner
        self._replay = scope.replay
        self._names = names
        self._skipped = 0.0  # Without a store, there is no clock to move on.
        if scope.branch.name != trail.MAIN:
            raise UsageError("A branch of flow.parallel cannot wait. Wait before or after it.")

    async def run(self, end: End) -> Message | None:
        try:
            return await self._replay_or_wait(end)
        except BaseException as error:
            self._scope.note_interruption(self._runtime, error)
            raise

    async def _replay_or_wait(self, end: End) -> Message | None:
        recorded = self._recorded()
        if recorded is not None and recorded.ending is not None:
            number = recorded.ending.get("message")
            return None if number is None else await self._replay.inbox.get(self._runtime, number)
        await self._scope.go_live(self._runtime, trail.describe_wait(self._names))
        await self._scope.undo_before_wait(self._runtime)
        until = recorded.facts.get("until") if recorded else await self._begin(end)
        message = await self._wait(math.inf if until is None else until)
        facts = {"message": message.number, "name": message.name} if message else {}
        self._runner.history.record(events.WOKE, facts=facts)
        return message

    def _recorded(self) -> Mark | None:
        self._replay.count_call()
        entry = self._replay.next_entry(trail.MAIN)
        if entry is None:
            return None
        is_wait = isinstance(entry, Mark) and entry.kind == events.WAITING
        if not (isinstance(entry, Mark) and is_wait and _same_names(entry.facts, self._names)):
            self._replay.mismatch(trail.describe_wait(self._names), entry)
        return entry

    async def _now(self) -> float:
        store = self._runner.store
        if store is None:
            return time.time() + self._skipped
        return await self._runner.read(self._runtime, store.now)

    async def _begin(self, end: End) -> float | None:
        self._raise_obstacle()
        with self._runner.lock:
            self._runner.instances.save_before_a_wait(self._runner.observer)
        until = None
        if isinstance(end, datetime):
            until = end.timestamp()
        elif end is not None:
            until = await self._now() + end
        facts = {"names": self._names, "until": until}
        self._runner.history.record(events.WAITING, facts={k: v for k, v in facts.items() if v is not None})
        return until

    def _raise_obstacle(self) -> None:
        if overdue := self._scope.overdue():
            self._runner.stop(overdue)
        if (obstacle := self._scope.obstacle()) is not None:
            raise obstacle

    async def _wait(self, until: float) -> Message | None:
        runtime, runner, pause = self._runtime, self._runner, FIRST_PAUSE
        while True:
            self._raise_obstacle()
            if self._names is None:
                message, now = None, await self._now()
            else:
                message, now = await self._replay.inbox.look(runtime, self._names, until)
            if message is not None or now >= until:
                return message
            deadline = self._scope.deadline
            left = until - now if deadline is None else min(until - now, deadline - time.monotonic())
            if self._replay.past is not None:
                await self._suspend(left)
            await runner.commit(runtime)
            skipped = await runner.settings.waiting.pass_time(runtime, runner.store, left)
            if skipped is not None and skipped < math.inf:
                self._scope.skip_time(skipped)
                self._skipped += skipped
                continue
            longest = LONGEST_SLEEP if self._names is None else (pause := min(pause * 2, LONGEST_PAUSE))
            await runner.rest(runtime, self._scope.obstacle, time.monotonic() + min(left, longest))

    async def _suspend(self, left: float) -> None:
        with self._runner.lock:
            self._runner.instances.save_before_suspension(self._runner.observer)
        facts: dict[str, Any] = {"to": Status.SUSPENDED}
        if left < math.inf:
            facts["due_in"] = max(0.0, left)
        if self._names is not None:
            facts["messages_seen"] = self._replay.inbox.count
        if self._runner.observer.traceparent:
            facts["trace"] = self._runner.observer.traceparent
        self._runner.history.record(events.STATUS, facts=facts)
        await self._runner.commit(self._runtime)
        if self._runner.status is Status.SUSPENDED:  # Otherwise an operator's undo has come first.
            self._replay.leave(Suspended())


def _same_names(facts: Mapping[str, Any], names: list[str] | None) -> bool:
    recorded = facts.get("names")
    return recorded == names or (recorded is not None and names is not None and set(recorded) == set(names))
