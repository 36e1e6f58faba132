"""The ways in which a producer places an order, and what it writes down of the answers."""

import asyncio
import os
import random
import time
from contextlib import suppress

import sagadsl
from chaos.ledger import SECRET, STEPS
from chaos.sagas import KINDS, MESSAGE_WAIT, SAGAS, Declined, Outage, ledger
from sagadsl import ops, saga
from sagadsl.core.errors import RecordedError

AT_ONCE = int(os.environ["CHAOS_AT_ONCE"])  # transactions in one producer
ACCOUNTS = range(max(4, AT_ONCE // 2))  # These are so few that transactions contend for their locks.
RESULT_PATIENCE = 2.0
# Each of these says that the transaction was rolled back.
UNDONE = (
    *(Declined, Outage),
    *(sagadsl.Cancelled, sagadsl.DeadlineExceeded, sagadsl.Interrupted, RecordedError),
)
NO_PROMISE = (
    *(sagadsl.CompensationPending, sagadsl.NotPaused, sagadsl.OwnershipLost),
    *(sagadsl.StillRunning, sagadsl.StoreUnavailable),
)


class Purchase:
    """One order, whose plan follows from the seed and its id."""

    def __init__(self, mode, id, kinds=tuple(KINDS)):
        self.mode, self.id = mode, id
        self.plan = plan = random.Random(f"{os.environ['CHAOS_SEED']}/{id}")
        self.kind = plan.choice(kinds)
        self.order = SAGAS[self.kind, mode](
            failing=plan.choice(STEPS) if plan.random() < 0.3 else None,
            how=plan.choices(["rejected", "before", "after"], [8, 1, 1])[0],
            bad_undos=plan.choices([0, 2, 6], [85, 14, 1])[0],
        )
        self.options = {"id": id}
        if plan.random() < 0.2:
            # A doubt keeps its lock for good, so the accounts in use change with the time.
            locks = [
                f"account-{time.time() // 2:.0f}-{n}" for n in plan.sample(ACCOUNTS, plan.choice([1, 2]))
            ]
            self.options |= {"lock": locks, "lock_wait": 0.2}
            for lock in locks:
                ledger.add("locks", id, lock)

    async def place(self):
        ways = [self.as_script, self.as_block, self.paused_and_resumed, self.left_paused]
        way = self.plan.choices(ways, [4, 4, 2, 1])[0]
        if self.kind in ("forward", "pivot", "flow"):
            way = self.as_script
        if self.plan.random() < (0.7 if self.kind == "flow" else 0.1):
            way = self.submitted
        try:
            told = await way()
        except UNDONE:
            told = "compensated"
        except sagadsl.CompensationExhausted:
            told = "compensation_failed"
        except sagadsl.CompletionFailed:
            told = "completion_failed"
        except sagadsl.Busy:
            told = "absent"
        except sagadsl.Unloadable:
            told = "damaged"  # which is no status, so the judge objects
        except NO_PROMISE:
            return
        if told not in ("paused", "completing"):
            # The answer to a submitted one says nothing of how many workers have died on it.
            sure = way != self.submitted and (self.order.failing is None or self.order.how == "rejected")
            ledger.add("told", self.id, told, "-", "sure" if sure else "unsure")

    # In the producer.

    async def as_script(self):
        return (await self.mode.run(self.order, **self.options)).status

    async def as_block(self):
        async with self.mode.block(self.order.transaction(**self.options)) as tx:
            for name in STEPS:
                await self.mode.result(getattr(self.order, name)())
        return tx.status

    async def left_paused(self):
        async with self.mode.block(self.order.transaction(**self.options)) as tx:
            await self.mode.result(self.order.reserve())
            tx.pause(timeout=1)
        return tx.status

    async def paused_and_resumed(self):
        await self.left_paused()
        async with self.mode.block(saga.resume(self.id)) as tx:
            for name in STEPS[1:]:
                await self.mode.result(getattr(tx.saga, name)())
        return tx.status

    def place_under_a_time_limit(self):
        """This is plain blocking code, like a task queue's job. A signal handler may raise anywhere."""
        with suppress(*UNDONE, sagadsl.SagaError):
            if self.kind in ("forward", "pivot") or self.plan.random() < 0.5:
                self.order.run(**self.options)
                return
            with self.order.transaction(**self.options):
                for name in STEPS:
                    getattr(self.order, name)()

    # In a worker.

    async def submitted(self):
        # Only a timeout ends the wait behind a lock that is kept for good.
        limit = {"lock": self.options["lock"], "timeout": 3} if "lock" in self.options else {}
        handle = await self._call(self.order, "submit", self.id, **limit)
        ledger.add("submitted", self.id)
        for number in range(self.plan.choice([0, 1, 1, 2]) if self.kind == "flow" else 0):
            await self._blocking(time.sleep, self.plan.uniform(0, MESSAGE_WAIT * 1.5))
            await self._send(f"payment-{number}")
        if self.plan.random() < 0.25:
            await self._blocking(time.sleep, self.plan.uniform(0, 0.3))
            await self._cancel()
        await self._call(handle, "result", RESULT_PATIENCE)
        return "completed"

    async def _send(self, key):
        """Like a provider's webhook, this is repeated under its key if it gets no answer."""
        message = {"to": self.id, "key": key, "card": SECRET}
        for _ in range(3):
            try:
                await self._call(saga, "send", self.id, "payment", message, key=key)
                return ledger.add("sent", self.id, key)
            except sagadsl.NotReceiving:
                return ledger.add("refused", self.id, key)
            except sagadsl.StoreUnavailable:
                continue

    async def _cancel(self):
        ledger.add("cancelling", self.id)
        with suppress(ops.ActionRefused):
            await self._blocking(ops.undo, self.id, reason="cancelled")
            ledger.add("cancelled", self.id)

    async def _call(self, target, name, *args, **options):
        method = getattr(target, f"{name}_async" if self.mode.is_async else name)
        return await self.mode.result(method(*args, **options))

    async def _blocking(self, function, *args, **options):
        if self.mode.is_async:
            return await asyncio.to_thread(function, *args, **options)
        return function(*args, **options)
