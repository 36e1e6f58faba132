"""How a caller passes the time while it waits for a timer or for a worker. The test kit has its own way."""

from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.store.base import Store


class Waiting:
    async def pass_time(self, runtime: Runtime, store: Store | None, longest: float) -> float | None:
        """Make something happen in place of waiting, and return by how many seconds that moved the clock.

        Infinity means that nothing more can happen by itself. None means that the caller has to wait.
        """
        return None
