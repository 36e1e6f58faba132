"""A process ends, or loses the store, while one of its steps has yet to take effect."""

import pytest

import sagadsl
from sagadsl import ops
from tests.engine.workers.shop import PATIENT
from tests.support.servers import eventually

APP = """
from kit import *

in_flight = threading.Event()

def send(request):
    note("sending", request, current().key)
    in_flight.set()
    wait_for("answer")
    note("landed", request)

@step
def charge(fails=False):
    send("charge")
    if fails:
        raise TimeoutError

@charge.compensate(tolerant=True)
def refund():
    note("refund")

@step
def reserve():
    pass

@reserve.compensate
def release():
    send("release")

def in_a_step(fails=False):
    with saga.transaction(id="t"):
        charge(fails)

def on_a_loop():
    async def main():
        async with saga.transaction(id="t"):
            await asyncio.to_thread(charge)

    asyncio.run(main())

def in_a_compensation():
    with saga.transaction(id="t") as tx:
        reserve()
        tx.abort()
"""
# Hooks run last first, so this one runs after the library's.
SLOW_EXIT = """
import atexit, os, time

@atexit.register
def flush_the_logs():
    open("exiting", "w").close()
    while not os.path.exists("flushed"):
        time.sleep(0.01)
"""


def recover(scripts):
    return scripts.run("import app; print(*recover().recovered)").split()


@pytest.mark.parametrize("work", ["in_a_step", "in_a_compensation"])
def test_an_exiting_process_owns_a_transaction_while_a_daemon_thread_is_in_its_attempt(store, scripts, work):
    scripts.write("app", APP)
    start = f"threading.Thread(target={work}, daemon=True).start()"
    owner = scripts.start(arguments=["-c", f"{SLOW_EXIT}\nfrom app import *\n{start}\nin_flight.wait()"])
    eventually((scripts.folder / "exiting").exists)

    assert ops.stats().waiting == 0
    assert recover(scripts) == []
    scripts.signal("answer")
    eventually(lambda: ops.get("t").status == ("completed" if work == "in_a_step" else "compensated"))
    scripts.signal("flushed")
    scripts.finish(owner)
    assert [line.split()[0] for line in scripts.ledger] == ["sending", "landed"]


def test_so_does_one_whose_worker_has_run_out_of_grace(scripts):
    scripts.write("app", APP)
    scripts.crash("from app import *\nwith saga.transaction(id='t'): reserve(); die()")
    code = f"{SLOW_EXIT}\nfrom app import *\nwith Worker(grace=0): in_flight.wait()"
    worker = scripts.start(arguments=["-c", code])
    eventually((scripts.folder / "exiting").exists)
    assert ops.stats().waiting == 0

    scripts.signal("flushed")
    scripts.finish(worker)
    scripts.signal("answer")
    assert recover(scripts) == ["t"]


@pytest.mark.slow
@pytest.mark.parametrize("work", ["in_a_step()", "in_a_step(fails=True)", "on_a_loop()"])
def test_a_step_that_lands_after_its_undo_is_named_though_the_store_stays_away(
    postgres, database, proxy, scripts, work
):
    scripts.write("app", APP)
    sagadsl.configure(store=postgres.url(database))
    owner = scripts.start(
        PATIENT,
        f"""
        from app import *
        configure(store={proxy.url(database)!r}, lease=0.4)
        configure(on_alert=lambda alert: print(alert.cause, alert.step, alert.message))
        try:
            {work}
        except StoreUnavailable as error:
            print(error)
        """,
    )
    [sending] = eventually(lambda: scripts.ledger)
    proxy.refusing = True
    eventually(lambda: recover(scripts))
    scripts.signal("answer")

    alert, error = scripts.finish(owner).splitlines()
    assert scripts.ledger[1:] == ["refund", "landed charge"]
    assert alert.startswith("unrecorded charge")
    for message in (alert, error):
        assert f"charge (key {sending.split()[-1]})" in message
