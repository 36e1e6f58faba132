"""What happens when a block is left."""

import shlex
from asyncio import CancelledError
from threading import get_ident

from sagadsl.core import events
from sagadsl.core.errors import CompensationPending, NoTransaction, SagaError, UnstorableValue
from sagadsl.core.runtime import Runtime
from sagadsl.core.status import FAILED, Status
from sagadsl.core.text import printable
from sagadsl.engine.block import Block
from sagadsl.engine.debts import Debt, pending
from sagadsl.engine.execution import Abort, Execution, Postponed
from sagadsl.engine.release import let_go
from sagadsl.engine.reporting import report


def is_interruption(error: BaseException | None) -> bool:
    """Cancellation, KeyboardInterrupt and their like, which always come out as themselves."""
    return error is not None and not isinstance(error, Exception | Postponed)


def _first_interruption(*errors: BaseException | None) -> BaseException | None:
    """An abort on its way to an outer block gives way to one that comes from outside."""
    return min(filter(is_interruption, errors), key=lambda error: isinstance(error, Abort), default=None)


def _without_abort(block: Block, error: BaseException | None) -> BaseException | None:
    def is_own(error: BaseException) -> bool:
        return isinstance(error, Abort) and error.block is block

    if isinstance(error, BaseExceptionGroup) and error.subgroup(is_own):
        return error.split(is_own)[1]
    return None if error is None or is_own(error) else error


def abandoned(execution: Execution) -> NoTransaction:
    return NoTransaction(
        f"A generator was abandoned inside a block of transaction {execution.id!r}. What its consumer did "
        "since has joined that block, and fails with it. Close the generator with contextlib.aclosing()."
    )


def disown_abandoned(block: Block, innermost: Block) -> None:
    """The code that leaves `block` is still inside `innermost`, which a generator opened and never left.

    Call this under the lock.
    """
    inner: Block | None = innermost
    left = []
    while inner is not block:
        if inner is None:  # not a savepoint of this block
            return
        if not inner.closed or inner.step_out is not None:
            left.append(inner)
        inner = inner.parent
    for inner in left:
        block.fail(abandoned(block.execution))
        if not inner.closed:
            inner.closed = inner.disowned = True


async def _wait_for_stragglers(runtime: Runtime, block: Block) -> None:
    execution = block.execution
    for member, thread in list(block.busy.items()):
        # Blocking code would wait for ever for what began on its own thread: Ctrl-C has cut that short.
        cut_short = runtime.blocks and thread == get_ident()
        if cut_short or (isinstance(member, Block) and member.disowned):
            block.fail(SagaError("The block ended while a step or a nested block on its thread had not."))
            if isinstance(member, Block):
                member.closed = member.disowned = True
                await _wait_for_stragglers(runtime, member)
                block.calls += member.calls
            elif member.call is not None:
                execution.flights.pop(member.call.index, None)
            del block.busy[member]
    if block.busy:
        await execution.until(runtime, lambda: not block.busy)
    if block.deadline and not execution.history.past_pivot and (overdue := block.overdue()):
        block.fail(overdue)


async def finish(runtime: Runtime, execution: Execution) -> None:
    """Take the decision, if it is still open, and carry it out. What cannot be finished is released."""
    try:
        while True:
            try:
                return await _finish(runtime, execution)
            except (KeyboardInterrupt, SystemExit) as interrupt:
                earlier, execution.interrupt = execution.interrupt, interrupt
                execution.root.fail(interrupt)
                if earlier is not None:
                    raise
                if execution.journal:  # it may have struck between the two
                    execution.history.status = execution.journal.next_status
    except BaseException as error:
        await let_go(runtime, execution, error)
        raise


async def _finish(runtime: Runtime, execution: Execution) -> None:
    root, history = execution.root, execution.history
    if root.busy or root.deadline:
        await _wait_for_stragglers(runtime, root)
    if execution.halt is not None:
        raise execution.halt
    if history.status is Status.RUNNING:
        if root.debts.owed and root.failure is None:
            await root.debts.pay(runtime)
        _decide(execution)
        root.deadline = None  # steps after a pivot must not be cut off by it
    root.debts.owed.clear()  # from here on, the whole transaction's outcome covers them
    if history.status is Status.COMPENSATING or history.status is Status.COMPLETING:
        execution.start_hand_off_clock()
        await execution.conclude(runtime)
    if execution.journal is not None and execution.journal.events:
        await execution.commit(runtime, True)
    if execution.new_doubts or history.status in FAILED:
        await report(runtime, execution)


def _decide(execution: Execution) -> None:
    root = execution.root
    if root.pause is not None and root.failure is None and execution.fatal is None:
        assert execution.journal is not None and execution.instances is not None
        try:
            execution.instances.save_all()
        except UnstorableValue as error:
            root.fail(error)
        else:
            with execution.lock:
                execution.journal.due_in, name = root.pause
                execution.record(
                    events.STATUS, data={"to": Status.PAUSED} | ({"pause": name} if name else {})
                )
            return
    failure = root.failure if execution.fatal is None else execution.fatal
    if execution.trigger is None:
        execution.trigger = failure
    execution.decide(None if execution.trigger is None else execution.describe(execution.trigger))


async def end_transaction(runtime: Runtime, root: Block, error: BaseException | None) -> BaseException | None:
    """End the outermost block, which raised `error`, and return what its caller gets."""
    execution = root.execution
    stopped: BaseException | None = None
    try:
        earlier = execution.interrupt  # which a savepoint has rolled back for
        execution.interrupt = error if isinstance(error, KeyboardInterrupt | SystemExit) else None
        if isinstance(error, KeyboardInterrupt) and earlier not in (None, error):
            await let_go(runtime, execution, error)
            raise error
        await runtime.shield(finish(runtime, execution), root.fail)
    except GeneratorExit:
        raise
    except BaseException as raised:
        stopped = raised
    if error is None and stopped is None and root.failure is None and execution.status is Status.COMPLETED:
        result = None
    else:
        own = _without_abort(root, root.failure if error is None else error)
        result = _for_the_caller(root, own, stopped)
    if result is not None and not isinstance(result, Abort):
        _add_note(execution, result)
    execution.observer.end(execution.status, execution.history, result)
    return result


def _for_the_caller(
    root: Block, own: BaseException | None, stopped: BaseException | None
) -> BaseException | None:
    execution = root.execution
    if (interruption := _first_interruption(execution.interrupt, own, stopped)) is not None:
        return interruption
    if isinstance(stopped, Postponed):
        # Once the decision to complete is flushed, the caller's work has succeeded.
        if execution.history.status is Status.COMPLETING:
            return None
        return execution.fatal if isinstance(execution.fatal, CompensationPending) else pending(execution)
    if stopped is not None:
        return stopped
    if execution.status is Status.COMPLETED:  # run() went on past its pivot
        return None
    if (verdict := execution.verdict()) is not None:
        return execution.fatal if type(execution.fatal) is type(verdict) else verdict
    return execution.fatal if own is None else own


def _add_note(execution: Execution, error: BaseException) -> None:
    failed = execution.status in FAILED
    if isinstance(error, SagaError) and hasattr(error, "saga_id") and not failed:
        return
    note = f"sagadsl: {execution.name} {execution.id!r} is {execution.status}"
    if doubts := execution.history.names(events.IN_DOUBT):
        note += f"; in doubt: {', '.join(doubts[:10])}"
    if failed and execution.journal is not None:
        note += f". To see what to do next: sagadsl show {shlex.quote(printable(execution.id))}"
    elif failed:
        standing = ", ".join([call.name for call in execution.history.calls if call.stands][:10])
        note += f". With durable=False no operator can retry it, so settle by hand: {standing}"
    try:  # noqa: SIM105
        error.add_note(note)
    except Exception:  # a frozen dataclass, for one
        pass


async def end_savepoint(
    runtime: Runtime, block: Block, error: BaseException | None
) -> tuple[Debt | None, BaseException | None]:
    """End a nested block. Return its rollback, if it had one, and what its caller gets."""
    execution, parent = block.execution, block.parent
    assert parent is not None
    debt: Debt | None = None
    result = error

    def hand_over() -> Debt | None:
        with execution.lock:
            if block.failure is not None:
                block.debts.owed.append(debt := Debt(block.calls, block.failure, of_savepoint=True))
                return debt
            parent.calls += block.calls
            parent.pause = block.pause or parent.pause
            return None

    async def pay() -> None:
        # If blocking code cannot pay, the debt stays, and stops the next step.
        if block.debts.owed and not (runtime.blocks and block.debts.need_loop(block.on_loop())):
            await block.debts.pay(runtime)

    async def settle() -> None:
        await _wait_for_stragglers(runtime, block)
        if block.failure is None:
            await pay()

    if isinstance(error, KeyboardInterrupt):
        execution.interrupt = execution.interrupt or error
    try:
        can_pay = True
        try:
            await (runtime.shield(settle(), block.fail) if block.busy or block.debts.owed else settle())
        except BaseException as raised:
            block.fail(raised)
            can_pay = isinstance(raised, CancelledError)
            raise
        finally:
            # Not under the shield: a caller who is told of a cancellation must keep none of the steps.
            if (debt := hand_over()) is not None and can_pay:
                await runtime.shield(pay())
        result = _without_abort(block, block.failure if error is None else error)
        if not is_interruption(result):
            result = execution.halt or execution.fatal or result
        if result is None and parent.step_out is not None:  # its caller may take it for a whole transaction
            result = abandoned(execution)
    except BaseException as raised:
        earlier = None if isinstance(raised, KeyboardInterrupt) else _without_abort(block, error)
        result = _first_interruption(earlier, raised) or raised
    finally:
        with execution.lock:
            parent.dismiss(block, result)
    return debt, result
