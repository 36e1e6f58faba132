"""Simulated processes in which every store write and every attempt can go wrong.

The engine is reached through its two seams, the runtime and `Store.apply`. `verify` and the library's
own crash sweep both stand on this module.
"""

import contextvars
import os
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from functools import partial
from typing import Any

from sagadsl.core.backoff import Backoff
from sagadsl.core.concurrency.runtime import Awaiting, Blocking, Committable, Runtime, ValueOrError
from sagadsl.core.context import Attempt, inside
from sagadsl.core.errors import Rejected, StoreUnavailable
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.live.alerts import first_use
from sagadsl.store.base import Store
from sagadsl.store.location import Location, new_store
from sagadsl.store.records import Write

Proceed = Callable[[], Awaitable[ValueOrError]]


class Fault(Enum):
    REJECT = "reject"  # attempts only
    FAIL_BEFORE = "fail-before"
    FAIL_AFTER = "fail-after"  # it takes effect, and the reply is lost
    DIE_BEFORE = "die-before"
    DIE_AFTER = "die-after"


class Died(BaseException):
    """Unwinds the code of a process that is dead, past any `except Exception`."""


class InjectedFailure(ConnectionError):
    """A failure that does not say whether the call took effect."""


class InjectedRejection(Rejected):
    """A clean refusal."""


class Interceptor:
    """Stands between the engine and the user's code. By itself it changes nothing."""

    waits = False  # whether backoff takes any time

    async def attempt(self, attempt: Attempt, proceed: Proceed) -> ValueOrError:
        return await proceed()

    def around_commit(self) -> None:
        """Called before and after each commit. Raises if the engine may not go on."""

    def runtimes(self) -> dict[str, Any]:
        """The fields of `Settings` that put this interceptor in place."""
        return {"blocking": _Blocking(self), "awaiting": _Awaiting(self)}


class Intercepted(Runtime):
    def __init__(self, interceptor: Interceptor) -> None:
        self.interceptor = interceptor

    async def call(
        self, function: Callable[[], Any], timeout: float | None = None, threaded: bool = False
    ) -> ValueOrError:
        proceed = partial(super().call, function, timeout, threaded)  # type: ignore[safe-super]
        attempt = inside.get()
        return await (
            self.interceptor.attempt(attempt, proceed) if isinstance(attempt, Attempt) else proceed()
        )

    async def commit(self, journal: Committable) -> None:
        self.interceptor.around_commit()
        try:
            await super().commit(journal)  # type: ignore[safe-super]
        finally:
            self.interceptor.around_commit()

    def delay(self, backoff: Backoff, n: int) -> float:
        return super().delay(backoff, n) if self.interceptor.waits else 0.0


class _Blocking(Intercepted, Blocking):
    pass


class _Awaiting(Intercepted, Awaiting):
    pass


@dataclass(frozen=True)
class _Confined(Settings):
    """Whatever store the code under test names, it gets this one."""

    only_store: Store | None = field(default=None, repr=False)

    def open_store(self, location: Location | None = None) -> Store:
        return super().open_store(self.only_store)


class Process(Interceptor):
    """A store connection, an identity and settings of its own. Subclasses choose the faults.

    Death closes the store, as the kernel would, and no attempt starts afterwards. So the code that
    unwinds can do nothing that a killed process could not.
    """

    dead = False
    loses_unflushed = False  # makes its death a power cut
    store_comes_back = True  # whether a failed write is worth another try

    def __init__(self, location: str | os.PathLike[str], base: Settings) -> None:
        self.store = new_store(location)
        # This spares the search for waiting work, which only leads to a hint in the log.
        first_use(self.store)
        self._unflushed: list[Write] = []
        self.really_apply = self.store.apply
        self.store.apply = self._write  # type: ignore[method-assign]
        kept = {option.name: getattr(base, option.name) for option in fields(Settings)}
        self.settings = _Confined(**kept | self.runtimes(), only_store=self.store)
        self.context = contextvars.copy_context()
        self.context.run(inside.set, None)

    def fault_at_write(self, writes: Sequence[Write], flush: bool) -> Fault | None:
        return None

    def fault_at_attempt(self, attempt: Attempt) -> Fault | None:
        return None

    async def perform(self, attempt: Attempt, proceed: Proceed) -> ValueOrError:
        """Really run the user's code."""
        return await proceed()

    def die(self) -> None:
        self.dead = True
        self.store.close()

    def around_commit(self) -> None:
        if self.dead:
            raise Died

    async def attempt(self, attempt: Attempt, proceed: Proceed) -> ValueOrError:
        if self.dead:
            return None, Died()
        fault = self.fault_at_attempt(attempt)
        outcome: ValueOrError = None, None
        if fault in (None, Fault.FAIL_AFTER, Fault.DIE_AFTER):
            outcome = await self.perform(attempt, proceed)
        if fault in (Fault.DIE_BEFORE, Fault.DIE_AFTER):
            self.die()
        if self.dead:
            return None, Died()
        if fault is Fault.REJECT:
            return None, InjectedRejection(f"{attempt.step} is refused by a test.")
        return outcome if fault is None else (None, InjectedFailure(f"{attempt.step} is failed by a test."))

    def _write(self, writes: Sequence[Write], flush: bool) -> Collection[str]:
        fault = Fault.DIE_BEFORE if self.dead else self.fault_at_write(writes, flush)
        refusals: Collection[str] = ()
        if fault in (None, Fault.FAIL_AFTER, Fault.DIE_AFTER):
            refusals = self._apply(writes)
        if fault in (Fault.DIE_BEFORE, Fault.DIE_AFTER):
            self.die()
        if fault is not None:
            transient = self.store_comes_back and not self.dead
            raise StoreUnavailable("The store is failed by a test.", transient=transient)
        return refusals

    def _apply(self, writes: Sequence[Write]) -> Collection[str]:
        """Write, or hold back what a power cut would lose. Nothing is really flushed, as this decides."""
        if self.loses_unflushed and not any(write.flush for write in writes):
            self._unflushed += writes
            return ()
        while self._unflushed:
            self.really_apply([self._unflushed.pop(0)], False)
        return self.really_apply(writes, False)
