"""The same work, written with DBOS and with simple-saga, each with its default settings."""

import logging
from contextlib import suppress
from functools import partial


class Refused(Exception):
    pass


def act(number, fails=False):
    if fails:
        raise Refused
    return {"id": number, "state": "reserved"}


def undo(result): ...


def prepare_dbos(case, store):
    from dbos import DBOS

    url = f"sqlite:///{store}" if case.store == "sqlite" else store
    DBOS(config={"name": "benchmark", "system_database_url": url, "log_level": "CRITICAL"})
    act_step, undo_step = DBOS.step()(act), DBOS.step()(undo)

    @DBOS.step()
    async def act_async(number, fails):
        return act(number, fails)

    @DBOS.step()
    async def undo_async(result): ...

    @DBOS.workflow()
    def order(fails):
        done = []
        try:
            for number in (1, 2, 3):
                done.append(act_step(number, fails and number == 3))
        except Refused:
            for result in reversed(done):
                undo_step(result)

    @DBOS.workflow()
    async def order_async(fails):
        done = []
        try:
            for number in (1, 2, 3):
                done.append(await act_async(number, fails and number == 3))
        except Refused:
            for result in reversed(done):
                await undo_async(result)

    async def on_a_loop():
        await order_async(case.fails)

    DBOS.launch()
    return on_a_loop if case.asyncio else partial(order, case.fails)


def prepare_simple_saga(case, store):
    from simple_saga import SyncSaga

    logging.getLogger("simple_saga").setLevel(logging.CRITICAL)
    fails = case.fails

    def order():
        with suppress(Refused), SyncSaga() as saga:
            saga.step(action=lambda: act(1), compensation=undo)
            saga.step(action=lambda: act(2), compensation=undo)
            saga.step(action=lambda: act(3, fails), compensation=undo)

    return order
