"""What cannot work on Temporal is refused, with the reason."""

import functools

import pytest
from temporalio import workflow
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

import sagadsl
from sagadsl import DefinitionError, UnknownTransaction, UsageError, flow, saga, step, temporal
from sagadsl.values.encryption import new_key


@saga
class Order:
    @step
    def charge(self):
        pass


@saga
class ForBlocks:
    @step
    def charge(self, amount):
        pass


@saga
class WithFlow(Order):
    @flow
    def main(self):
        self.charge()


@saga(durable=False)
class InMemory(Order):
    pass


@pytest.mark.parametrize(
    ("make", "error", "reason"),
    [
        (lambda: Order().transaction(), UsageError, "`with` block cannot run on Temporal, nor pause"),
        (lambda: saga.resume("paused"), UsageError, "nor pause"),
        (ForBlocks, DefinitionError, "'amount'.* Only run.* works on Temporal"),
        (InMemory, UsageError, "durable=False"),
        (lambda: Order, UsageError, "not the class Order"),
        (object, UsageError, "instance of object"),
    ],
)
async def test_run_refuses_before_it_reaches_the_server(make, error, reason):
    with pytest.raises(error, match=reason):
        await temporal.run(None, make(), task_queue="orders")


async def test_run_is_refused_inside_a_block_that_could_not_undo_it():
    with pytest.raises(UsageError, match="cannot join"):
        async with saga.transaction():
            await temporal.run(None, Order(), task_queue="orders")


@pytest.mark.parametrize(
    ("sagas", "reason"), [([], "empty"), ([Order()], "@saga"), ([ForBlocks], "`with` block")]
)
def test_a_worker_refuses_what_it_could_not_serve(sagas, reason):
    with pytest.raises(UsageError, match=reason):
        temporal.worker(None, task_queue="orders", sagas=sagas)


@pytest.mark.slow
async def test_a_step_of_a_flow_cannot_open_a_block(in_turns):
    class Nested(WithFlow):
        @step
        def charge(self):
            Order().run("inner", independent=True)
            Order().run()

    async with in_turns.serving(Nested):
        assert "cannot open a `with` block" in (await in_turns.rolled_back(Nested())).trigger_text
    assert [record.id for record in sagadsl.ops.find()] == ["inner"]


@pytest.mark.slow
async def test_a_step_cannot_submit_to_a_store_that_it_has_not_asked_for(in_turns):
    class Parent(WithFlow):
        @step
        def charge(self):
            WithFlow().submit("meant", independent=True)
            WithFlow().submit("lost")

    async with in_turns.serving(Parent):
        assert "Use sagadsl.temporal.submit()" in (await in_turns.rolled_back(Parent())).trigger_text
    assert [record.id for record in sagadsl.ops.find()] == ["meant"]


async def test_a_flow_with_once_per_is_refused():
    class Agent(WithFlow):
        @step(once_per="call")
        def charge(self, call=1): ...

    with pytest.raises(DefinitionError, match="charge has once_per="):
        await temporal.submit(None, Agent(), task_queue="orders")


@pytest.mark.slow
async def test_a_step_cannot_open_a_block_or_pause_unless_the_block_is_independent(on_temporal):
    @saga
    class Approval:
        @step
        def own_store(self):
            Order().run("inner", independent=True)

        @step
        def ask(self):
            with saga.transaction() as tx:
                tx.pause("1d")

    async with on_temporal.serving(Approval):
        ending = await on_temporal.rolled_back(Approval())
    assert "cannot open a `with` block or pause" in ending.trigger_text
    assert [record.id for record in sagadsl.ops.find()] == ["inner"]


@workflow.defn(sandboxed=False)
class Handwritten:
    @workflow.run
    async def run(self) -> str:
        try:
            async with Order().transaction():
                raise ApplicationError("the block ran")
        except UsageError as error:
            return str(error)


async def test_a_block_is_refused_in_the_users_own_workflow(on_temporal):
    client, queue = await on_temporal.connect(), on_temporal.queue
    with pytest.raises(UsageError, match="another task queue"):
        temporal.worker(client, task_queue=queue, sagas=[Order], workflows=[Handwritten])
    async with Worker(client, task_queue=queue, workflows=[Handwritten]):
        said = await client.execute_workflow(Handwritten.run, id=on_temporal.id, task_queue=queue)
    assert "workflow code is replayed" in said
    with pytest.raises(UnknownTransaction):
        await on_temporal.get()
    with pytest.raises(sagadsl.DuplicateTransaction, match="no transaction"):
        await on_temporal.run(Order())


async def test_a_decorator_cannot_call_a_step_beyond_its_budget(on_temporal):
    calls = []

    def twice(function):
        return functools.wraps(function)(lambda self: [function(self), function(self)])

    @saga
    class Eager:
        @twice
        @step
        def charge(self):
            calls.append("charge")

        @charge.compensate
        def refund(self):
            calls.append("refund")

    async with on_temporal.serving(Eager):
        assert "would not be recorded" in (await on_temporal.rolled_back(Eager())).trigger_text
    assert calls == ["charge", "refund"]


async def test_an_action_needs_a_reason_and_a_transaction(on_temporal):
    client = await on_temporal.connect()
    with pytest.raises(UsageError, match="reason"):
        await temporal.retry(client, "any", reason=" ")
    for call in (on_temporal.act("skip"), temporal.wait(client, on_temporal.id)):
        with pytest.raises(UnknownTransaction):
            await call


@pytest.mark.parametrize(
    ("option", "instead"),
    [
        ("lock", "takes no lock=.* whose id is that key"),
        ("labels", "takes no labels=.*WorkflowId"),
        ("on_duplicate", "takes no on_duplicate=.*temporal.wait"),
        ("connection", "takes no connection=.*table of your own"),
        ("keys", "takes no keys=.*PayloadCodec"),
        ("timout", "no option 'timout'.*timeout"),
    ],
)
@pytest.mark.parametrize(("start", "cls"), [("run", Order), ("run", WithFlow), ("submit", WithFlow)])
async def test_an_option_is_refused_by_name(start, cls, option, instead):
    with pytest.raises(UsageError, match=instead):
        await getattr(temporal, start)(None, cls(), task_queue="orders", **{option: "x"})


@pytest.mark.parametrize("given", ["configured", "in the environment"])
async def test_a_process_with_keys_sends_temporal_nothing_in_clear(given, monkeypatch):
    if given == "configured":
        sagadsl.configure(keys=[new_key()])
    else:
        monkeypatch.setenv("SAGADSL_KEYS", new_key())
    with pytest.raises(UsageError, match=r"keys=.*PayloadCodec"):
        temporal.worker(None, task_queue="orders", sagas=[Order])
    for call in (
        temporal.run(None, Order(), task_queue="orders"),
        temporal.submit(None, WithFlow(), task_queue="orders"),
        temporal.send(None, "order-1", "paid"),
    ):
        with pytest.raises(UsageError, match=r"keys=.*PayloadCodec"):
            await call


def retry_after(error):
    return 1


@pytest.mark.parametrize(
    ("where", "options", "reason"),
    [
        ("step", {"once_per": "token"}, "charge has once_per="),
        ("step", {"ignore": "token"}, "charge has ignore=.*resource"),
        ("step", {"backoff": retry_after}, "charge has a function as backoff="),
        ("compensate", {"backoff": retry_after}, "refund has a function as backoff="),
        ("confirm", {"backoff": retry_after}, "capture has a function as backoff="),
        ("saga", {"backoff": retry_after}, "Payment has a function as backoff="),
    ],
)
async def test_a_declaration_that_would_be_dropped_is_refused_by_name(where, options, reason):
    given = {"saga": {}, "step": {}, "compensate": {}, "confirm": {}, where: options}

    @saga(**given["saga"])
    class Payment:
        @step(**given["step"])
        def charge(self, token="t"):
            pass

        @charge.compensate(**given["compensate"])
        def refund(self):
            pass

        @charge.confirm(**given["confirm"])
        def capture(self):
            pass

    with pytest.raises(DefinitionError, match=reason):
        temporal.worker(None, task_queue="orders", sagas=[Payment])
    with pytest.raises(DefinitionError, match=reason):
        await temporal.run(None, Payment(), task_queue="orders")
