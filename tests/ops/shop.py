"""An application for an operator to repair. Its world is a folder, so that processes can share it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sagadsl import Backoff, Rejected, Saga, SagaError, current, saga, step

AT_ONCE = Backoff(base=0, cap=0, jitter=False)


class SoldOut(Rejected): ...


def _file(name):
    return Path(os.environ["SHOP"], name)


def set_fault(service, fault="down"):
    """`down` raises, `refuses` rejects, `kills` ends the process, and `hangs` waits to be mended."""
    _file(f"fault-{service}").write_text(fault)


def mend(*services):
    for service in services:
        _file(f"fault-{service}").unlink()


def _note(book, service):
    with _file(book).open("a") as file:
        file.write(f"{current().id!a}\t{service}\t{current().key}\n")


def _read(book, id):
    lines = _file(book).read_text().splitlines() if _file(book).exists() else []
    return [line.split("\t")[1:] for line in lines if line.startswith(f"{id!a}\t")]


def effects(id):
    return [service for service, _ in _read("effects", id)]


def keys(id, service):
    """The idempotency key of every request, served or not."""
    return [key for asked, key in _read("requests", id) if asked == service]


def _fault(service):
    with suppress(FileNotFoundError):
        return _file(f"fault-{service}").read_text()


def call(service):
    _note("requests", service)
    while (fault := _fault(service)) == "hangs":
        time.sleep(0.01)
    if fault == "kills":
        mend(service)
        os.kill(os.getpid(), signal.SIGKILL)
    if fault is not None:
        raise SoldOut(service) if fault == "refuses" else ConnectionError(f"{service} is {fault}")
    _note("effects", service)


@saga(max_compensation_attempts=2, backoff=AT_ONCE)
@dataclass
class Order(Saga):
    card: str = "card-4242"

    @step
    def reserve(self):
        call("reserve")

    @step.compensate
    def release(self):
        call("release")

    @step
    def charge(self, cents=1999):
        call("charge")
        return "receipt-77"

    @step.compensate
    def refund(self, receipt):
        call("refund")

    @step
    def ship(self):
        call("ship")


@saga(max_compensation_attempts=2, backoff=AT_ONCE)
class Ticket(Saga):
    @step
    def hold(self):
        call("hold")

    @hold.compensate(tolerant=True)
    def free(self):
        call("free")

    @hold.confirm
    def take(self):
        call("take")

    @step(pivot=True)
    def issue(self):
        call("issue")

    @step
    def mail(self):
        call("mail")


def run(instance, id, **faults):
    """Run a saga with these faults in force, whatever comes of it."""
    for service, fault in faults.items():
        set_fault(service, fault)
    with suppress(SagaError, SoldOut, ConnectionError):
        instance.run(id)
    mend(*faults)


def park(*ids):
    """Orders that could not be shipped, and then not be refunded."""
    for id in ids:
        run(Order(), id, ship="refuses", refund="down")


def run_until_killed(name, id):
    """Run a saga in a process that a fault kills. On PostgreSQL, its lease ends with it."""
    # The processes that load this module as their application must not import pytest with it.
    from tests.support.servers import ROOT, end_leases

    program = f"import tests.ops.shop as shop; shop.{name}().run({id!r})"
    process = subprocess.Popen([sys.executable, "-c", program], cwd=ROOT)
    assert process.wait() == -signal.SIGKILL
    end_leases(os.environ["SAGADSL_STORE"], process.pid)


def crash(id):
    """An order whose process is killed while it ships."""
    set_fault("ship", "kills")
    run_until_killed("Order", id)


def pause(id):
    order = Order()
    with order.transaction(id=id) as tx:
        order.reserve()
        tx.pause(timeout=3600)
