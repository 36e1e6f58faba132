"""The options of `transaction()`, and the transaction or savepoint that they begin."""

from typing import Any

from sagadsl.core import events
from sagadsl.core.definitions import NO_POLICY, Policy, SagaDefinition
from sagadsl.core.errors import UsageError
from sagadsl.core.options import Duration, label, seconds
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import Status
from sagadsl.engine import alerts, frameworks, settings
from sagadsl.engine.block import Block
from sagadsl.engine.execution import Execution
from sagadsl.engine.instances import Instances
from sagadsl.store.journal import Journal, new_uid
from sagadsl.store.location import Location
from sagadsl.telemetry import Observer

UNNAMED = "transaction"


class Opening:
    scripted = False  # whether it is for run()

    def __init__(
        self,
        instance: Any,
        *,
        id: object = None,
        store: Location | None = None,
        durable: bool | None = None,
        timeout: Duration | None = None,
        actor: str | None = None,
        independent: bool = False,
        name: str | None = None,
        policy: Policy = NO_POLICY,
        hand_off_after: float | None = None,
    ) -> None:
        self.settings = settings.active()
        self._instance = instance
        self.id = None if id is None else label(id, "A transaction's id")
        self.store = store
        self._durable = None if durable is None else settings.switch(durable, "durable")
        self.timeout = None if timeout is None else seconds(timeout, "timeout")
        self.actor = None if actor is None else label(actor, "actor")
        self.independent = independent
        self._name = None if name is None else label(name, "name")
        self.saga: SagaDefinition | None = None if instance is None else instance.__saga__
        self.policy = self.saga.policy if self.saga else policy
        self._hand_off_after = self.saga.hand_off_after if self.saga else hand_off_after
        if store is not None and durable is False:
            raise UsageError("A transaction with durable=False uses no store. Leave out one of the two.")

    async def begin(self, runtime: Runtime, outer: Block | None) -> Block:
        """Return the block to enter: a savepoint of `outer`, or the root of a new transaction."""
        # A task that has outlived a successful transaction starts afresh. After a failed one it must not.
        if outer is not None and not (outer.execution.ended and _succeeded(outer.execution)):
            return self._nest(outer)
        saga, config = self.saga, self.settings
        uid, name = new_uid(), saga.name if saga else self._name or UNNAMED
        id, journal = self.id or uid, None
        if self._is_durable():
            store = config.open_store(self.store)
            if alerts.first_use(store):
                await runtime.offload(alerts.mention_waiting_work, store)
            journal = Journal(store, uid, id, saga.reference[0] if saga else name)
        execution = Execution(config, journal, uid, id, name)
        execution.observer = Observer(config.telemetry, name, id)
        execution.hand_off_after = self._hand_off_after
        if self.scripted:
            execution.script, execution.threaded = saga, True
        if journal is not None:
            execution.instances = Instances(journal, self._instance, {})
            execution.record(events.BEGAN, data=self._facts(execution))
        execution.root = Block(execution, None, self._instance)
        return execution.root

    def _is_durable(self) -> bool:
        if self._durable is not None:
            return self._durable
        if self.store is not None:
            return True
        return self.settings.durable if self.saga is None or self.saga.durable is None else self.saga.durable

    def _facts(self, execution: Execution) -> dict[str, Any]:
        facts = {
            "name": execution.name,
            "run": self.scripted,
            "actor": self.actor,
            "timeout": self.timeout,
            "trace": execution.observer.traceparent,
            "policy": self.saga is None and self.policy.stored,
            "hand_off_after": self._hand_off_after,
        }
        return {key: value for key, value in facts.items() if value}

    def _nest(self, outer: Block) -> Block:
        given = {"id": self.id, "store": self.store, "durable": self._durable}
        if self.saga and self.saga.durable and outer.execution.journal is None:
            given["durable"] = True
        if refused := [f"{option}=" for option, value in given.items() if value is not None]:
            raise UsageError(
                f"A transaction inside another is a savepoint of it, so it takes no {' or '.join(refused)}. "
                "Pass independent=True for a transaction of its own."
            )
        if outer.debts.owed:  # which the savepoint's end would pay
            frameworks.refuse_open_database_transaction("A savepoint")
        block = Block(outer.execution, outer, self._instance)
        outer.admit(block)
        return block


def _succeeded(execution: Execution) -> bool:
    return execution.status in (Status.COMPLETED, Status.COMPLETING, Status.PAUSED)
