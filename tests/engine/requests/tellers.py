"""A program: 16 processes move money at the bank, while their parent kills and freezes them."""

import itertools
import logging
import multiprocessing
import os
import random
import signal
import time
from contextlib import suppress
from dataclasses import dataclass

from bank import ACCOUNTS, Book

from sagadsl import ActionRefused, Rejected, SagaError, Worker, configure, current, flow, ops, saga, step

TELLERS, LEASE, FREEZE = 16, 1.0, 1.8
BLOWS = [signal.SIGKILL, signal.SIGSTOP, signal.SIGKILL] * 2
TRANSFERS_BETWEEN_BLOWS = 15
FINISHED = ("completed", "compensated")
processes = multiprocessing.get_context("fork")


@saga
@dataclass
class Transfer:
    id: str
    source: str
    target: str
    amount: int
    trouble: str | None

    @step(effect=False)
    def read(self, account):
        return Book().catch_up().balances[account]

    @step
    def write(self, account, seen, new):
        time.sleep(0.002)
        Book().add("write", self.id, current().key, account, seen, new)
        time.sleep(0.002)
        if self.trouble == "lost reply" and account == self.target:
            raise TimeoutError

    @write.compensate(tolerant=True)
    def put_back(self, account):
        Book().add("undo", self.id, current().step_key, account)

    @flow
    def main(self):
        self.move()

    def move(self):
        for account, change in (self.source, -self.amount), (self.target, self.amount):
            balance, written_by = self.read(account)
            Book().add("saw", self.id, written_by)
            if balance + change < 0:
                raise Rejected("not enough money")
            self.write(account, balance, balance + change)
        if self.trouble == "refusal":
            raise Rejected("refused")


def tell(locks, closing):
    chance = random.Random()
    for number in itertools.count():
        if closing.value:
            return
        accounts, id = chance.sample(ACCOUNTS, 2), f"{os.getpid()}-{number}"
        trouble = chance.choice([None, None, None, "refusal", "lost reply"])
        transfer = Transfer(id, *accounts, chance.randint(1, 60), trouble)
        options = {"lock": accounts if locks else None, "lock_wait": 1, "labels": {"from": accounts[0]}}
        with suppress(SagaError, Rejected, TimeoutError):
            way = chance.choice(["block"] * 5 + ["run"] * 4 + ["submit"])
            if way == "block":
                with transfer.transaction(id, **options):
                    transfer.move()
            elif way == "run":
                transfer.run(id, **options)
            else:
                transfer.submit(id, **options).result(timeout=1)


def work(locks, closing):
    with Worker(poll=0.05):
        while closing.value < 2:
            time.sleep(0.05)


class Crew:
    def __init__(self, locks):
        self.closing = processes.RawValue("i", 0)  # It has no lock for a killed process to keep.
        self.locks = locks
        self.members = {}
        self.thaw_at = {}
        self.book = Book()
        for job in [tell] * TELLERS + [work] * 2:
            self.hire(job)

    def hire(self, job):
        (process := processes.Process(target=job, args=(self.locks, self.closing))).start()
        self.members[process.pid] = process, job

    def strike(self, blow):
        """The last process to have been at the bank most likely holds keys."""
        pid = self.book.catch_up().last_pid
        if pid not in self.members or pid in self.thaw_at:
            return False
        os.kill(pid, blow)
        if blow == signal.SIGSTOP:
            self.thaw_at[pid] = time.monotonic() + FREEZE
        else:
            process, job = self.members.pop(pid)
            process.join()
            self.hire(job)
        return True

    def wait_until(self, condition, *args):
        while not condition(*args):
            time.sleep(0.003)
            for pid in [pid for pid, moment in self.thaw_at.items() if moment < time.monotonic()]:
                os.kill(pid, signal.SIGCONT)
                del self.thaw_at[pid]

    def has_written(self, count):
        return self.book.catch_up().lines["write"] >= count

    def are_gone(self, job):
        return not any(process.is_alive() for process, own in self.members.values() if own is job)


def operate(closing):
    """A frozen process's late write keeps its keys until a person has looked. The bank has ignored it."""
    while True:
        tellers_are_gone = closing.value
        with suppress(SagaError):
            for record in ops.find(attention=True):
                if record.status in FINISHED:
                    with suppress(ActionRefused):
                        ops.resolve(record.id, reason="the bank obeys each key once")
            if tellers_are_gone and all(record.status in FINISHED for record in ops.find(limit=10_000)):
                return
        time.sleep(0.1)


def main(locks):
    logging.disable()
    configure(lease=LEASE)
    crew, tellers_are_gone = Crew(locks), processes.RawValue("i", 0)
    (operator := processes.Process(target=operate, args=(tellers_are_gone,))).start()
    for blow in [*BLOWS, None]:
        crew.wait_until(crew.has_written, crew.book.catch_up().lines["write"] + 2 * TRANSFERS_BETWEEN_BLOWS)
        if blow is not None:
            crew.wait_until(crew.strike, blow)
    crew.closing.value = 1
    crew.wait_until(crew.are_gone, tell)
    tellers_are_gone.value = 1
    crew.wait_until(lambda: not operator.is_alive())
    crew.closing.value = 2
    crew.wait_until(crew.are_gone, work)
    assert {operator.exitcode, *(process.exitcode for process, _ in crew.members.values())} == {0}
