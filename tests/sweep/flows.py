"""Programs that run as flows, and the clock and the senders that they wait for."""

import contextvars
import math
import time
from contextlib import suppress
from functools import partial

from sagadsl import Interrupted, NoMessage, NotReceiving, Rejected, flow, saga
from sagadsl.engine.configuration.waiting import Waiting
from sagadsl.testing.faults import InjectedFailure
from sagadsl.values import codec
from tests.sweep.ledger import Do, Refused, Timeout
from tests.sweep.programs import (
    FLOWS,
    Abort,
    Caller,
    Catch,
    Group,
    Program,
    Raise,
    Savepoint,
    Sequence,
    Together,
)

FAILURES = (Refused, Timeout, InjectedFailure, Interrupted, Rejected, NoMessage)


class Parallel(Together):
    def __init__(self, *body, limit=32):
        self.body, self.limit = body, limit

    def __repr__(self):
        return f"{super().__repr__()[:-1]}, limit={self.limit})"


class Patched(Group):
    """if flow.patched(...): its body"""


class Look(Group):
    """A step without an effect."""


class Slip(Group):
    """The flow's own code raises what a worker takes for a bug, unless it is caught."""


class Slipping(Catch):
    """It catches a Slip in its branches. Until then, what fails beside that is held back from its undo."""


class Sleep(Group):
    pass


class Receive(Group):
    """Its message is sent once the flow waits for it."""


class ReceiveEarly(Receive):
    """Its message is sent as soon as possible."""


class ReceiveNothing(Group):
    """Its time runs out."""


class _Return(BaseException):
    """An early `return` from the flow."""


class FlowCaller(Caller):
    mutation = None  # a kind of change to the code, and the step at which it is made

    def __init__(self, program, mode, ledger, id, surroundings):
        super().__init__(program, mode, ledger, id, surroundings)
        FLOWS[id] = self
        for node in program.nodes:
            # A sync step on the event loop cannot wait for the undo of another branch's failure.
            if isinstance(node, Slipping) or (mode.is_async and program.sync_steps):
                ledger.may_be_held |= {do.name for do in Program((node,)).steps}

    def instance(self):
        instance = super().instance()
        instance.case = self.id
        return instance

    async def main(self, instance):
        """The flow's code. It returns the steps that it relies on, and the messages that it got."""
        self.ledger.replay()
        kept = []
        try:
            await self._follow(self.program.blocks[0], instance, None, kept, ())
        except _Return:
            pass
        except FAILURES:
            self.ledger.note("end")
            raise
        self.ledger.note("end")
        return kept

    async def _flow(self, function, *args, **options):
        twin = f"{function}_async" if self.mode.is_async else function
        return await self.mode.result(getattr(flow, twin)(*args, **options))

    async def _follow(self, node, instance, tx, kept, lane):
        if isinstance(node, Do):
            await self._step(node.name, instance, kept, lane)
        elif isinstance(node, Look):
            await self.mode.result(instance.look())
        elif isinstance(node, Raise):
            raise Rejected("the flow")
        elif isinstance(node, Slip):
            raise ZeroDivisionError
        elif isinstance(node, Abort) and tx is not None:
            tx.abort()
        elif isinstance(node, Sleep):
            await self._flow("sleep", self._surroundings.a_while)
        elif isinstance(node, Receive):
            name = self._surroundings.names[node]
            value = await self._flow("receive", name, timeout=None)
            self.ledger.require(value == name.upper(), f"the message {name} came as {value}")
        elif isinstance(node, ReceiveNothing):
            await self._flow("receive", "nothing", timeout=self._surroundings.a_while)
        elif isinstance(node, Savepoint | Parallel):
            await self._part(node, instance, kept, lane)
        elif not isinstance(node, Patched) or flow.patched("patch"):
            with suppress(*[Exception] * isinstance(node, Catch)):
                for part in node.body:
                    await self._follow(part, instance, tx, kept, lane)

    async def _step(self, name, instance, kept, lane):
        if self.mutation and self.mutation[1] == name and not await self._mutate(instance, *self.mutation):
            return
        self.ledger.lanes[name] = lane
        self.ledger.note("call", name)
        try:
            receipt = await self.call_step(instance, name)
        except FAILURES:
            self.ledger.note("drop", name)
            raise
        was_skipped = receipt is None and self.ledger.when("skip", name)
        self.ledger.require(was_skipped or receipt[:2] == ("receipt", name), f"{name} returned {receipt}")
        kept.append(name)

    async def _mutate(self, instance, kind, name):
        """Return whether the step itself is still called."""
        if kind == "another argument":
            await self.mode.result(getattr(instance, name)("other"))
        elif kind == "a step before":
            await self.mode.result(instance.look())
        elif kind == "a wait before":
            await self._flow("sleep", 0)
        elif kind in FAILING_MUTATIONS:
            raise FAILING_MUTATIONS[kind]()
        return kind.endswith("before")

    async def _part(self, node, instance, kept, lane):
        inner, reached_its_end = [], False
        try:
            if isinstance(node, Parallel):
                branches = [
                    partial(self._branch, part, instance, inner, (*lane, id(node), n))
                    for n, part in enumerate(node.body)
                ]
                await self._flow("parallel", *branches, limit=node.limit)
                reached_its_end = True
            else:
                async with self.mode.block(saga.transaction()) as tx:
                    await self._follow(Sequence(*node.body), instance, tx, inner, lane)
                    reached_its_end = True
        except (*FAILURES, ZeroDivisionError):
            for name in inner:
                self.ledger.note("drop", name)
            raise
        if reached_its_end:
            kept += sorted(inner)

    def _branch(self, node, instance, kept, lane):
        work = self._follow(node, instance, None, kept, lane)
        return work if self.mode.is_async else self.mode.drive(work)


FAILING_MUTATIONS = {"a refusal": Rejected, "a bug": NameError, "a return": _Return}
MUTATIONS = ["another argument", "a step before", "a wait before", "left out", *FAILING_MUTATIONS]


class Surroundings(Waiting):
    """Whenever the flow waits, this sends its message or lets its time pass."""

    def __init__(self, place, program, id):
        self._store, self._id = place.onlooker, id
        self.can_skip = hasattr(self._store, "skip")  # A server's clock cannot be moved.
        self.a_while = 30 if self.can_skip else 0.05
        receives = [node for node in program.nodes if isinstance(node, Receive)]
        self.names = {node: f"m{number}" for number, node in enumerate(receives)}
        self.accepted = []
        self._stores = []
        self._skipped = 0

    def join(self, store):
        self._stores.append(store)
        if self.can_skip:
            store.skip(self._skipped)

    def _send(self, name):
        with suppress(NotReceiving):
            if saga.send(self._id, name, name.upper(), key=name, store=self._store):
                self.accepted.append(name)

    def send_early_messages(self):
        for node, name in self.names.items():
            if isinstance(node, ReceiveEarly):
                self._send(name)

    def end_the_wait(self):
        wait = self._store.load(self._id).replay().wait or {}
        if wait.get("until", math.inf) == math.inf:
            for name in wait.get("names", ()):
                self._send(name)
        else:
            self.let_a_while_pass()

    def let_a_while_pass(self):
        if self.can_skip:
            self._skipped += self.a_while
            for store in self._stores:
                store.skip(self.a_while)
        else:
            time.sleep(self.a_while)

    async def pass_time(self, runtime, store, longest):
        await runtime.offload(self._outside_the_flow)
        return 0.0

    def _outside_the_flow(self):
        contextvars.Context().run(lambda: (self.send_early_messages(), self.end_the_wait()))

    def report(self, ledger, record):
        """Tell the ledger what the flow relied on, and object to a message that is not accounted for."""
        history = self._store.load(self._id).replay()
        if history.outcome is not None and not history.has_failed:
            ledger.kept = codec.decode(history.outcome)
        received = [facts["name"] for kind, _, _, facts, _ in history.events if kind == "woke" and facts]
        ledger.require(len(received) == len(set(received)), f"a message was received twice: {received}")
        unused = {facts["name"] for kind, _, _, facts, _ in history.events if kind == "message_unused"}
        is_any_left = set(received) - unused != set(self.accepted)
        ledger.require(("unreceived" in record.attention) == is_any_left, "a message is not accounted for")
