"""Carrying a paused transaction on, in any process."""

import time
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency import signals
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.definitions import Policy
from sagadsl.core.errors import NotPaused, OwnershipLost, UsageError
from sagadsl.core.options import checked_name
from sagadsl.core.status import ACTIVE, Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import frameworks
from sagadsl.engine.blocks.scope import Scope
from sagadsl.engine.live.hand_off import hand_off
from sagadsl.engine.live.patience import Patience
from sagadsl.engine.live.runner import Runner
from sagadsl.engine.recovery.loading import load
from sagadsl.engine.recovery.takeover import PAUSE_EXPIRED
from sagadsl.engine.requests.opening import Opening
from sagadsl.store.base import Store
from sagadsl.store.records import Header

POLL = 0.02


class Resuming(Opening):
    """The opening of `saga.resume()`. It never makes a savepoint of a block that happens to be open."""

    _claimed: Runner | None = None

    def __init__(self, id: object, pause: str | None, wait: Duration, **options: Any) -> None:
        super().__init__(None, independent=True, **options)
        self._pause = None if pause is None else checked_name(pause, "A pause's name")
        self._resumed_id = checked_name(id, "A transaction's id")
        self._wait = seconds(wait, "wait", zero=True)

    async def make_scope(self, runtime: Runtime) -> Scope:
        refuse_in_flow("saga.resume()")
        frameworks.refuse_open_database_transaction("saga.resume()")
        signals.refuse_handler_above_the_library("saga.resume()")
        try:
            return await self._wait_for_the_pause(runtime, self.settings.open_store(self.store))
        except BaseException as error:
            if self._claimed is not None:
                await hand_off(runtime, self._claimed, error)
            raise

    async def _wait_for_the_pause(self, runtime: Runtime, store: Store) -> Scope:
        deadline = time.monotonic() + self._wait
        await runtime.offload(store.hold_if_copied)  # It may have been restored since this process opened it.
        while True:
            header = await runtime.offload(store.header, self._resumed_id)
            if header is not None and header.has_flow:
                raise UsageError(
                    f"Transaction {header.id!r} has a flow, which goes on by itself. "
                    "To tell it something, use saga.send()."
                )
            if header is not None and header.status is Status.PAUSED:
                if (scope := await self._claim(runtime, store, header)) is not None:
                    return scope
                deadline = 0  # A rival has won this pause, and a later pause is not ours to take.
                header = await runtime.offload(store.header, self._resumed_id)
            status = header and header.status
            if status not in (None, Status.RUNNING) or time.monotonic() >= deadline:
                raise self._refusal(f"it is {status}" if status else "the store does not hold it", status)
            await runtime.sleep(POLL)

    def _refusal(self, why: str, status: Status | None) -> NotPaused:
        return NotPaused(
            f"Transaction {self._resumed_id!r} cannot be resumed: {why}. "
            "For a repeated or late webhook, go by this error's .status.",
            saga_id=self._resumed_id,
            status=status,
        )

    async def _claim(self, runtime: Runtime, store: Store, header: Header) -> Scope | None:
        """Return the transaction's scope, or None if a rival came first or the pause has run out."""
        if header.held:
            raise self._refusal("it is held until an operator releases it", Status.PAUSED)
        [stored] = await runtime.offload(store.load_many, [header])
        if not stored.events:  # It has been pruned.
            return None
        await runtime.offload(store.look_for_encryption)
        scope = load(self.settings, store, stored, Patience(None), resuming=True)
        runner, history = scope.runner, scope.runner.history
        self._check(runtime, scope)
        assert header.due is not None
        # This is decided here, so that the caller's answer does not depend on a worker's pace.
        expired = await runtime.offload(store.now) >= header.due
        if expired:
            runner.decide(PAUSE_EXPIRED)
            if history.status in ACTIVE:
                history.record(events.RELEASED)
        else:
            signature = {"actor": self.actor} if self.actor else {}
            history.record(events.STATUS, facts={"to": Status.RUNNING} | signature)
        try:
            self._claimed = runner
            await runner.commit(runtime)
        except OwnershipLost:
            self._claimed = None
            return None
        runner.observe_anew(new_trace=False)
        if expired:
            self._claimed = None
            runner.observer.end(runner.status, history, None)
            await runner.reporter.report(runtime, runner.observer)
            return None
        runner.instances.hand_to_a_caller()
        saga = None if scope.instance is None else scope.instance.__saga__
        runner.use_patience(Patience(saga.hand_off_after if saga else history.opening.get("hand_off_after")))
        policy = saga.policy if saga else Policy.load(history.opening.get("policy"))
        scope.set_limits(policy, self.timeout, awaited=not runtime.blocks)
        return scope

    def _check(self, runtime: Runtime, scope: Scope) -> None:
        history = scope.runner.history
        if history.pause != self._pause:
            why = f"it waits for pause={history.pause!r}, not pause={self._pause!r}"
            raise self._refusal(why, Status.PAUSED)
        handlers = [handler for call in history.calls if call.stands for handler in call.definition.handlers]
        if runtime.blocks and any(handler.is_async for handler in handlers):
            raise UsageError(
                f"Transaction {self._resumed_id!r} has async compensations or confirms. Use `async with`."
            )
