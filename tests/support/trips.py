"""The world that these tests' sagas act on. It keeps its own books, and objects to any wrong undo.

A call is named "hotel", "undo hotel" or "confirm hotel". `before` and `after` say what its next attempts
meet on either side of the effect: an exception to raise, a function to call, or None for nothing.
"""

import asyncio
import inspect
import sys
import threading
from collections import defaultdict, deque
from dataclasses import dataclass

from sagadsl import Rejected, Saga, current, saga, step
from sagadsl.core.concurrency.latch import Latch
from sagadsl.store.location import close_stores

PATIENCE = 30  # seconds to wait for something that is about to happen
TOLERANT = {"tolerant": True}


class SoldOut(Rejected):
    pass


class Boom(Exception):
    pass


class Crashed(BaseException):
    pass


def crash():
    """With its store closed, the transaction records and starts nothing more, as if its process had died."""
    close_stores()
    raise Crashed


async def hang():
    await asyncio.sleep(PATIENCE)
    raise AssertionError("nothing cut this short")


class Gate:
    """Holds an attempt, in a task (`hold`) or in a thread (`block`), until the test opens it."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def open(self):
        self.opened.set()

    def block(self):
        self.reached.set()
        assert self.opened.wait(PATIENCE)

    async def hold(self):
        self.reached.set()
        await until(self.opened.is_set)

    async def arrival(self):
        await until(self.reached.is_set)


def is_waiting(thread):
    """Whether the library has this thread wait for another thread or task."""
    return sys._current_frames()[thread.ident].f_code is Latch.wait.__code__


async def some_turns():
    """Let the loop deliver a cancellation, and run all that follows from it at once."""
    for _ in range(20):
        await asyncio.sleep(0)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.001)


@dataclass
class Seen:
    """What one attempt was given."""

    id: str
    step: str
    attempt: int
    key: str
    step_key: str
    reason: str | None
    outcome_known: bool
    result: object
    thread: threading.Thread


class Ledger:
    def __init__(self):
        self.calls = []
        self.seen = defaultdict(list)
        self.objections = []
        self._effects = {}  # by the step's key
        self._confirmed = set()
        self._script = defaultdict(deque)

    @property
    def standing(self):
        return list(self._effects.values())

    @property
    def undos(self):
        return [call.removeprefix("undo ") for call in self.calls if call.startswith("undo ")]

    def before(self, call, *acts, times=1):
        self._script["before", call].extend(acts * times)

    def after(self, call, *acts):
        self._script["after", call].extend(acts)

    def mend(self):
        self._script.clear()

    async def _act(self, when, call):
        acts = self._script[when, call]
        act = acts.popleft() if acts else None
        if isinstance(act, BaseException):
            raise act
        if act is not None and inspect.isawaitable(waiting := act()):
            await waiting

    def _apply(self, call, now, tolerant):
        verb, _, name = call.rpartition(" ")
        if not verb:
            self._effects[now.step_key] = name
        elif now.step_key not in self._effects:
            if not tolerant and now.attempt == 1:
                self.objections.append(f"{call}, which does not stand")
        elif verb == "confirm":
            self._confirmed.add(now.step_key)
        elif now.step_key in self._confirmed:
            self.objections.append(f"{call}, which was confirmed")
        else:
            del self._effects[now.step_key]

    async def perform(self, call, result=None, tolerant=False):
        now = current()
        self.calls.append(call)
        facts = now.id, now.step, now.attempt, now.key, now.step_key, now.reason, now.outcome_known
        self.seen[call].append(Seen(*facts, result, threading.current_thread()))
        await self._act("before", call)
        self._apply(call, now, tolerant)
        await self._act("after", call)
        return f"{call} booking"

    def do(self, call, result=None, tolerant=False):
        """`perform`, for sync code."""
        try:
            self.perform(call, result, tolerant).send(None)
        except StopIteration as done:
            return done.value
        raise AssertionError(f"{call} is sync, and cannot await")

    def _function(self, call, is_async, tolerant=False):
        if is_async:

            async def method(_, result=None):
                await asyncio.sleep(0)
                return await self.perform(call, result, tolerant)

        else:

            def method(_, result=None):
                return self.do(call, result, tolerant)

        method.__name__ = call.replace(" ", "_")
        method.__qualname__ = f"trip.<locals>.Trip.{method.__name__}"
        if " " not in call:  # a step takes no arguments, so its handlers' parameter gets the result
            method.__signature__ = inspect.signature(lambda self: None)
        return method

    def trip(self, is_async, options=None, **steps):
        """A saga instance with the steps flight, hotel and car.

        Each keyword holds one step's options, and may add `undo=` (its compensation's options, or None for
        none), `confirm=` (likewise; by default there is none) and `is_async=`.
        """
        body = {"__module__": __name__, "__qualname__": "trip.<locals>.Trip"}
        for name in ("flight", "hotel", "car"):
            own = {"undo": {}, "confirm": None, "is_async": is_async} | steps.pop(name, {})
            handlers, awaits = {verb: own.pop(verb) for verb in ("undo", "confirm")}, own.pop("is_async")
            body[name] = declared = step(**own)(self._function(name, awaits))
            for verb, given in handlers.items():
                if given is not None:
                    pair = declared.compensate if verb == "undo" else declared.confirm
                    function = self._function(f"{verb} {name}", awaits, given.get("tolerant", False))
                    body[function.__name__] = pair(**given)(function)
        assert not steps
        return saga(**options or {})(type(Saga)("Trip", (Saga,), body))()
