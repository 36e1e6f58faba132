"""Programs as data, and what runs them as a user would write them."""

import asyncio
import contextvars
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sagadsl import Saga, current, flow, saga, step
from sagadsl.testing.faults import InjectedFailure
from tests.support.modes import Mode
from tests.sweep.ledger import Do, Refused, Timeout


class Group:
    def __init__(self, *body):
        self.body = body

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self.body))})"


class Catch(Group):
    """try: ... except Exception: pass"""


class Savepoint(Group):
    pass


class Sequence(Group):
    pass


class Together(Group):
    """Its parts run at once, and it waits for all."""


class Gather(Together):
    """Async code leaves at the first failure, and the others run on."""


class TaskGroup(Together):
    """Async code cancels the others at the first failure."""


class Impatient(Group):
    """Async code cancels its body, so many commits and turns of the loop after it began, and goes on."""

    def __init__(self, *body, after=(0, 0)):
        self.body, self.after = body, after

    def __repr__(self):
        return f"{super().__repr__()[:-1]}, after={self.after})"


class Raise(Group):
    """The block's own code fails."""


class Abort(Group):
    pass


@dataclass(frozen=True)
class Program:
    blocks: tuple  # each but the last ends in a pause, which the next resumes
    scripted: bool = False  # run() takes the steps
    resume_within: float | None = None
    last_pause: float | None = None  # the last block pauses too, for this long
    pause: float = 3600
    operator: str | None = None  # "undo", "retry", or "cancel" for an undo in a wait; done once if it fits
    is_flow: bool = False  # its one block is the saga's flow
    submitted: bool = False
    sync_steps: bool = False  # even if the flow is async
    locks: bool = False
    has_labels: bool = False
    joins: bool = False  # its request is repeated after each death, if it is submitted, and at the end
    is_delayed: bool = False  # if it is submitted

    @property
    def nodes(self):
        found = list(self.blocks)
        for node in found:
            found += getattr(node, "body", ())
        return found

    @property
    def steps(self):
        return tuple(node for node in self.nodes if isinstance(node, Do))


LEDGERS = {}  # by transaction id
FLOWS = {}  # the same for the callers that have a flow's code
_numbers = itertools.count()


def pace(error):
    return 0.001 if isinstance(error, Timeout) else None


@lru_cache(64)
def saga_class(steps, resume_within, is_async, is_flow=False, sync_steps=False):
    title, mode = f"Generated{next(_numbers)}", Mode(is_async and not sync_steps)
    namespace = {"__module__": __name__, "__qualname__": title}

    def method(function, name):
        function.__name__, function.__qualname__ = name, f"{title}.{name}"
        return mode.function(function)

    def forward(do):
        def run(self, label=do.name, extra=None):
            receipt = LEDGERS[current().id].do(label, current().key)
            if not is_flow:
                setattr(self, f"did_{label}", True)
            return receipt

        options = {"rejects": Refused, "pivot": do.pivot, "max_attempts": do.attempts}
        options |= {"once_per": "label"} if do.once else {}
        options |= {"ignore": ["extra"]} if do.ignores else {}
        options |= {"backoff": pace} if do.is_paced else {}
        return step(**options)(method(run, do.name))

    def handler(what, do):
        def run(self, label, receipt):
            now, ledger = current(), LEDGERS[current().id]
            has_state = hasattr(self, "case" if is_flow else f"did_{label}")
            ledger.require(receipt is None or has_state, f"{label}: its state is lost")
            ledger.handle(what, label, now.key, now.step_key, receipt)

        return method(run, f"{what}_{do.name}")

    def main(self):
        return mode.drive(FLOWS[self.case].main(self))

    async def main_async(self):
        return await FLOWS[self.case].main(self)

    if is_flow:
        function = main_async if is_async else main
        function.__name__, function.__qualname__ = "main", f"{title}.main"
        namespace["main"] = flow(function)
        namespace["look"] = step(effect=False)(method(lambda self: None, "look"))
    for do in steps:
        namespace[do.name] = declared = forward(do)
        paced = {"backoff": pace} if do.is_paced else {}
        if do.undo:
            decorate = declared.compensate(tolerant=do.undo == "tolerant", **paced)
            namespace[f"undo_{do.name}"] = decorate(handler("undo", do))
        if do.confirm:
            namespace[f"confirm_{do.name}"] = declared.confirm(**paced)(handler("confirm", do))
    return saga(resume_within=resume_within)(type(Saga)(title, (Saga,), namespace))


class Caller:
    """The application's side of one transaction. It tells the ledger what it was led to believe."""

    def __init__(self, program, mode, ledger, id, surroundings):
        self.program, self.mode, self.ledger, self.id = program, mode, ledger, id
        self._surroundings = surroundings
        self._options = {"lock": f"key of {id}"} if program.locks else {}
        self._options |= {"labels": {"case": id}} if program.has_labels else {}
        self._options |= {"on_duplicate": "join"} if program.joins else {}
        self.entered = 0  # how many of the blocks
        self._class = saga_class(
            program.steps, program.resume_within, mode.is_async, program.is_flow, program.sync_steps
        )
        self._kept = []
        self._tasks = []
        self.commit_watchers = []

    async def next_block(self):
        try:
            await (self._run() if self.program.scripted else self._block())
        finally:
            while self._tasks:
                await asyncio.gather(self._tasks.pop(), return_exceptions=True)

    def instance(self):
        return self._class()

    async def _run(self):
        self.entered, self.ledger.kept = 1, None if self.program.is_flow else set(self.ledger.steps)
        if self.program.submitted:
            await self.submit()
        else:
            self.ledger.heard.append((await self.run()).status)

    async def submit(self):
        instance, delay = self.instance(), self._surroundings.a_while if self.program.is_delayed else None
        submit = instance.submit_async if self.mode.is_async else instance.submit
        await self.mode.result(submit(self.id, delay=delay, **self._options))

    async def run(self):
        return await self.mode.run(self.instance(), self.id, **self._options)

    async def _block(self):
        program = self.program
        if self.entered:
            tx = saga.resume(self.id, wait=0)
        else:
            tx = self._class().transaction(id=self.id, **self._options)
        try:
            async with self.mode.block(tx):
                self.entered += 1
                self._instance, last = tx.saga, self.entered == len(program.blocks)
                try:
                    await self._take(program.blocks[self.entered - 1], tx, self._kept, ())
                finally:
                    if last and all(task.done() for task in self._tasks):
                        self.ledger.note("end")
                if pause := program.last_pause if last else program.pause:
                    tx.pause(pause)
                else:
                    self.ledger.kept = self._kept  # which steps still in flight may yet join
        finally:
            with suppress(ValueError):  # it never began
                self.ledger.heard.append(tx.status)

    async def _take(self, node, tx, kept, lane):
        if isinstance(node, Do):
            await self._call(node.name, kept, lane)
        elif isinstance(node, Raise):
            raise Timeout("the block")
        elif isinstance(node, Abort) and not lane:
            tx.abort()
        elif isinstance(node, Savepoint):
            await self._savepoint(node, kept, lane)
        elif isinstance(node, Impatient) and self.mode.is_async:
            await self._impatiently(node, tx, kept, lane)
        elif isinstance(node, Together):
            await self._together(node, tx, kept, lane)
        else:
            with suppress(*[Exception] * isinstance(node, Catch)):
                for part in node.body:
                    await self._take(part, tx, kept, lane)

    async def _call(self, name, kept, lane):
        self.ledger.lanes[name] = lane
        self.ledger.note("call", name)
        try:
            await self.call_step(self._instance, name)
        except BaseException:
            self.ledger.note("drop", name)
            raise
        kept.append(name)

    async def call_step(self, instance, name):
        """A step with once_per is called twice, unless the first call was refused or is being undone."""
        do = self.ledger.steps[name]
        extra = threading.Lock() if do.ignores else None

        async def call():
            return await self.mode.result(getattr(instance, name)(extra=extra))

        if not do.once:
            return await call()
        try:
            receipt = await call()
        except (Timeout, InjectedFailure):
            if do.undo == "tolerant":
                raise
            return await call()  # The ledger objects unless this has the same key.
        replies = self.ledger.lines.count(("reply", name))
        self.ledger.require(await call() == receipt, f"the repeat of {name} got another result")
        self.ledger.require(self.ledger.lines.count(("reply", name)) == replies, f"{name} ran again")
        return receipt

    async def _savepoint(self, node, kept, lane):
        inner, reached_its_end = [], False
        try:
            async with self.mode.block(saga.transaction()) as tx:
                await self._take(Sequence(*node.body), tx, inner, lane)
                reached_its_end = True
            if reached_its_end:
                kept += inner
        finally:
            for name in set(inner) - set(kept):
                self.ledger.note("drop", name)

    async def _impatiently(self, node, tx, kept, lane):
        task = asyncio.create_task(self._take(Sequence(*node.body), tx, kept, (*lane, id(node))))
        commits, (limit, turns) = itertools.count(), node.after

        def cancel(turns):
            task.get_loop().call_soon(cancel, turns - 1) if turns else task.cancel()

        self.commit_watchers.append(lambda: next(commits) == limit and not task.done() and cancel(turns))
        self._tasks.append(task)
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    async def _together(self, node, tx, kept, lane):
        parts = [self._take(part, tx, kept, (*lane, id(node), n)) for n, part in enumerate(node.body)]
        if not self.mode.is_async:
            with ThreadPoolExecutor(len(parts) or 1) as pool:
                running = [pool.submit(contextvars.copy_context().run, self.mode.drive, p) for p in parts]
            errors = [future.exception() for future in running]
        elif isinstance(node, TaskGroup):
            async with asyncio.TaskGroup() as group:
                errors = [None for part in parts if group.create_task(part)]
        elif isinstance(node, Gather):
            self._tasks += (tasks := [asyncio.create_task(part) for part in parts])
            errors = await asyncio.gather(*tasks)
        else:
            errors = await asyncio.gather(*parts, return_exceptions=True)
        for error in filter(None, errors):
            raise error
