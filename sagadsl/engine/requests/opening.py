"""The options of `transaction()`, and the transaction or savepoint that they begin."""

from functools import lru_cache
from typing import Any

from sagadsl.core import events
from sagadsl.core.concurrency import signals
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import Attempt, inside, refuse_in_flow
from sagadsl.core.definitions import NO_POLICY, Policy, SagaDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.events import FixedFacts
from sagadsl.core.options import checked_name, label_pairs, lock_keys, require_bool
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import frameworks
from sagadsl.engine.blocks.block import Stage
from sagadsl.engine.blocks.scope import Scope, open_scope, scope_of
from sagadsl.engine.blocks.script import ScriptedCall
from sagadsl.engine.configuration import settings
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.live import alerts
from sagadsl.engine.live.runner import Runner
from sagadsl.engine.requests import locking
from sagadsl.store.location import Location

UNNAMED = "transaction"
LOCK_WAIT = 5.0
RAISE, JOIN = "raise", "join"
_SUCCESSES = (Status.COMPLETED, Status.COMPLETING)


@lru_cache(256)
def _usual_facts(name: str, scripted: bool) -> FixedFacts:
    return FixedFacts(name=name, run=True) if scripted else FixedFacts(name=name)


def _is_join(on_duplicate: object) -> bool:
    choice = on_duplicate.strip().lower() if isinstance(on_duplicate, str) else None
    if choice not in (RAISE, JOIN):
        raise UsageError(f'on_duplicate must be "{RAISE}" or "{JOIN}", not {on_duplicate!r}.')
    return choice == JOIN


def _scope_to_nest_in() -> Scope | None:
    outer = open_scope()
    # The loop closes an abandoned async generator in a task of its own, so its consumer is still inside.
    while outer is not None and outer.parent is None and outer.was_closed_as_generator and outer.step_out():
        outer = open_scope()
    # A task that outlives a successful block starts afresh. It must not after a failure, or after a pause,
    # which may yet end in one.
    return None if outer is None or _has_succeeded(outer) else outer


def _has_succeeded(scope: Scope) -> bool:
    if scope.parent is None:
        return scope.stage is Stage.ENDED and scope.runner.status in _SUCCESSES
    return scope.failure is None and _has_succeeded(scope.parent)


class Opening:
    """The checked options of one `transaction()`, `run()` or `submit()`."""

    def __init__(
        self,
        instance: Any,
        id: object = None,
        scripted: bool = False,
        *,
        store: Location | None = None,
        durable: bool | None = None,
        timeout: Duration | None = None,
        actor: str | None = None,
        independent: bool = False,
        lock: object = None,
        lock_wait: Duration = LOCK_WAIT,
        labels: object = None,
        on_duplicate: str = RAISE,
        name: str | None = None,
        policy: Policy = NO_POLICY,
        hand_off_after: float | None = None,
    ) -> None:
        """`scripted` says that it is for `run()`."""
        saga: SagaDefinition | None = None if instance is None else instance.__saga__
        self.settings = settings.active()
        self.saga = saga
        self._instance = instance
        self._scripted = scripted
        self._id = None if id is None else checked_name(id, "A transaction's id")
        self.store = store
        self._durable = None if durable is None else require_bool(durable, "durable")
        self.timeout = None if timeout is None else seconds(timeout, "timeout")
        self.actor = None if actor is None else checked_name(actor, "actor")
        self.independent = independent is not False and require_bool(independent, "independent")
        self._keys = None if lock is None else lock_keys(lock)
        self._lock_wait = LOCK_WAIT if lock_wait is LOCK_WAIT else seconds(lock_wait, "lock_wait", zero=True)
        self._labels = None if labels is None else label_pairs(labels)
        self.joins = on_duplicate is not RAISE and _is_join(on_duplicate)
        self._name = saga.name if saga else UNNAMED if name is None else checked_name(name, "name")
        self._policy = saga.policy if saga else policy
        self._hand_off_after = saga.hand_off_after if saga else hand_off_after
        if store is not None and durable is False:
            raise UsageError("A transaction with durable=False uses no store. Leave out one of the two.")
        self.is_flow = scripted and saga is not None and saga.flow is not None
        if scripted and saga and not self.is_flow:
            saga.script  # noqa: B018  # This raises if run() cannot fill a parameter.

    async def make_scope(self, runtime: Runtime) -> Scope:
        """Make a savepoint of the open block, or the root of a new transaction. Nothing knows of it yet."""
        outer = None if self.independent or inside.get() is None else _scope_to_nest_in()
        if outer is not None:
            self._check_savepoint(outer)
            scope = outer.new_savepoint(self._instance)
        else:
            runner = await self.new_runner(runtime)
            scope = (FlowScope if self.is_flow else Scope)(runner, None, self._instance)
        scope.set_limits(self._policy, self.timeout, awaited=not runtime.blocks)
        return scope

    async def new_runner(self, runtime: Runtime, submitted: bool = False) -> Runner:
        if self.independent:
            refuse_in_flow("An independent transaction")
        store = None
        if self.is_durable():
            signals.refuse_handler_above_the_library("A transaction")
            store = self.settings.open_store(self.store)
            if alerts.first_use(store) and not submitted:
                await runtime.offload(alerts.mention_waiting_work, store)
        elif self._keys or self.joins:
            option = "lock=" if self._keys else "on_duplicate="
            raise UsageError(f"{option} works through the store, so it does not go with durable=False.")
        runner = Runner.new(self.settings, store, self._id, self._name, self._instance, self._hand_off_after)
        place = inside.get()
        if place is not None and (outer := scope_of(place._made_in if isinstance(place, Attempt) else place)):
            runner.instances.note_opened_within(outer.runner.instances)
        if store is not None:
            runner.history.record(events.BEGAN, None, None, self._facts(runner, submitted))
        return runner

    async def begin(self, runtime: Runtime, scope: Scope) -> None:
        """Make the scope known. If this raises, the scope is ended like one whose block has raised."""
        if scope.parent is not None:
            place = scope.around
            scope.join_parent(type(place) is ScriptedCall and place.terms() is not None)
            return
        if self.is_flow:
            scope.runner.instances.freeze(self._instance)
        if self.joins:
            scope.runner.instances.save_all()  # A repeat is compared with these attributes.
        if self._keys:
            await locking.take_keys(runtime, scope, self._lock_wait)
        elif self._id is not None:
            await scope.runner.commit(runtime)  # This finds a duplicate before the block runs.

    def is_durable(self) -> bool:
        if self._durable is not None:
            return self._durable
        if self.store is not None:
            return True
        return self.settings.durable if self.saga is None or self.saga.durable is None else self.saga.durable

    def _facts(self, runner: Runner, submitted: bool) -> dict[str, Any]:
        """The facts of the event `began`. Most transactions have no option, and share theirs."""
        is_usual = not (self.actor or self.timeout or self._hand_off_after or runner.observer.traceparent)
        is_usual = is_usual and not (self.is_flow or submitted or self._keys or self._labels or self.joins)
        if is_usual and self.saga is not None:
            return _usual_facts(runner.name, self._scripted)
        facts = {
            "name": runner.name,
            "run": self._scripted,
            "flow": self.is_flow,
            "submitted": submitted,
            "joinable": self.joins,
            "lock": self._keys,
            "labels": self._labels,
            "actor": self.actor,
            "timeout": self.timeout,
            "trace": runner.observer.traceparent,
            "policy": self.saga is None and self._policy.stored,
            "hand_off_after": self._hand_off_after,
        }
        return {key: value for key, value in facts.items() if value}

    def _check_savepoint(self, outer: Scope) -> None:
        """Refuse what works only for a whole transaction, since this one is to be a savepoint of `outer`."""
        if self.is_flow:
            refuse_in_flow("Another flow")
            raise UsageError(
                f"{self._name} has a flow, which is replayed, so it cannot be a savepoint of a block. Pass "
                "independent=True for a transaction of its own."
            )
        if outer.in_flow and self.timeout is not None:
            raise UsageError(
                "A savepoint in a flow takes no timeout=, since replay could not run out of time at the same "
                "point. Give it to its steps, or to run() or submit()."
            )
        given: dict[str, object] = {"id": self._id, "store": self.store, "durable": self._durable}
        given |= {"lock": self._keys or None, "labels": self._labels or None}
        if self.saga and self.saga.durable and outer.runner.journal is None:
            given["durable"] = True
        if refused := [f"{option}=" for option, value in given.items() if value is not None]:
            raise UsageError(
                f"A transaction inside another is a savepoint of it, so it takes no {' or '.join(refused)}. "
                "Pass independent=True for a transaction of its own."
            )
        if signals.in_handler_above(outer.opener):
            raise UsageError(
                f"A signal handler has interrupted the block of transaction {outer.runner.id!r}, and what it "
                "does would be undone with that block. Pass independent=True for a transaction of its own."
            )
        if outer.partial_rollback.waiting:  # The savepoint's end would run those compensations.
            frameworks.refuse_open_database_transaction("A savepoint")
