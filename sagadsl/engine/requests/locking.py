"""A caller's wait for the keys of `lock=`. `core.locks` says who may have them."""

import random
import time

from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import Attempt
from sagadsl.core.errors import Busy
from sagadsl.engine.blocks.scope import Scope

FIRST_PAUSE, LONGEST_PAUSE = 0.002, 0.05


def ids_around(root: Scope) -> set[str]:
    """The transactions that cannot end before this one has, as far as its context shows them."""
    ids, place = set(), root.around
    # A step of `run()` is inside a `ScriptedCall`, which leads to its scope.
    while isinstance(place := getattr(place, "scope", place), Scope):
        ids.add(place.runner.id)
        place = place.root.around
    return ids | {place.id} if isinstance(place, Attempt) else ids


async def take_keys(runtime: Runtime, root: Scope, wait: float) -> None:
    """Commit the transaction's beginning, which takes its keys, or raise Busy with nothing recorded."""
    give_up_at, pause = min(time.monotonic() + wait, root.deadline or float("inf")), FIRST_PAUSE
    while True:
        try:
            return await root.runner.commit(runtime)
        except Busy as busy:
            refusal, left = busy, give_up_at - time.monotonic()
            if left <= 0 or busy.holder in ids_around(root):
                root.runner.halt(busy)
                raise
        try:
            await runtime.sleep(min(left, random.uniform(pause / 2, pause)))
        except BaseException:
            root.runner.halt(refusal)  # The ending must not write the beginning after all.
            raise
        pause = min(pause * 2, LONGEST_PAUSE)
