"""Run 4 producers and 2 workers against PostgreSQL under faults, and judge the outcome by a ledger.

The seed fixes the order of the faults and each transaction's plan; timing is left to the machine.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psycopg

from chaos.ledger import SECRET, UNFINISHED, Ledger, Record, judge
from tests.store.standby import Standby, remove
from tests.support.proxy import Proxy
from tests.support.servers import ROOT, Postgres

LEASE = 1.5
SLOTS = [(role, style) for role in ("producer", "producer", "worker") for style in ("blocking", "async")]
ROUND = ["kill"] * 3 + ["freeze"] * 3 + ["drop_replies"] * 2 + ["interrupt", "rekey"]
ROUNDS = [[*ROUND, "restart"], [*ROUND, "promote"]]  # in turns, and each is shuffled
# Every process has both, and every other one writes under the second.
KEYS = [os.urandom(32).hex() for _ in range(2)]


class Process:
    """One life of a producer or a worker."""

    ready = killed = sleeps_until_replaced = False
    wake_at = retire_at = None

    def __init__(self, name, slot, environment, folder):
        self.name, self.slot = name, slot
        with open(folder / f"{name}.log", "w") as log:
            command = [sys.executable, "-m", "chaos.app", name, *slot]
            self.child = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)


class Chaos:
    def __init__(self, options, folder, postgres, proxy, stack):
        self.options, self.folder, self.postgres, self.proxy = options, folder, postgres, proxy
        self.stack = stack  # removes the servers at the end
        self.rekeying, self.in_clear = None, set()
        self.random = random.Random(options.seed)
        self.database = postgres.new_database()
        self.ledger, self.lines = Ledger(folder / "ledger"), []
        self.begun = set()  # the transactions that have had an effect
        self.faults = Counter()
        self.processes, self.lives = [], 0
        self.roles = {"producer", "worker"}  # those that are replaced when they end
        self.deadline = time.monotonic() + options.limit
        self.environment = os.environ | {
            "SAGADSL_STORE": proxy.url(self.database),
            "SAGADSL_KEYS": ",".join(KEYS),
            "CHAOS_LEDGER": str(folder / "ledger"),
            "CHAOS_SEED": str(options.seed),
            "CHAOS_LEASE": str(LEASE),
            "CHAOS_FENCING": "off" if options.without_fencing else "on",
        }

    def start(self, slot):
        self.lives += 1
        environment = self.environment | {"SAGADSL_KEYS": ",".join(KEYS if self.lives % 2 else KEYS[::-1])}
        self.processes.append(Process(f"{slot[0]}{self.lives}", slot, environment, self.folder))

    def tend(self):
        """Read the ledger, wake and retire processes whose time has come, and replace those that ended."""
        self.lines += (news := self.ledger.news())
        self.begun.update(line.id for line in news if line.verb == "do")
        ready, now = {line.id for line in news if line.verb == "ready"}, time.monotonic()
        for process in self.processes[:]:
            process.ready |= process.name in ready
            if process.wake_at and now > process.wake_at:
                self.wake(process)
            due = process.slot[0] not in self.roles or (process.retire_at and now > process.retire_at)
            if due and process.ready and not process.killed:
                process.ready = False
                process.child.terminate()
            if process.child.poll() is not None:
                if process.child.returncode and not process.killed:
                    log = (self.folder / f"{process.name}.log").read_text()
                    raise SystemExit(f"{process.name} failed by itself:\n{log[-3000:]}")
                self.processes.remove(process)
                if process.slot[0] in self.roles:
                    self.start(process.slot)

    def until(self, condition, what):
        while not (found := condition()):
            if time.monotonic() > self.deadline:
                raise SystemExit(f"Out of time while waiting for {what}: see {self.folder}")
            time.sleep(0.05)
            self.tend()
        return found

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, "a pause")

    def victim(self):
        # One that was frozen is not killed. Were it killed between a request that landed after its undo
        # and its report of that, only a barrier in the service could help, and the ledger has none.
        role = self.random.choices(["producer", "worker"], [3, 1])[0]
        draw = self.random.random()
        fit = self.until(
            lambda: [p for p in self.processes if p.slot[0] == role and p.ready and not p.retire_at],
            "a victim",
        )
        return fit[int(draw * len(fit))]

    def kill(self):
        process = self.victim()
        process.killed, process.ready = True, False
        process.child.kill()

    def freeze(self):
        process = self.victim()
        process.child.send_signal(signal.SIGSTOP)
        process.wake_at = time.monotonic() + LEASE + self.random.uniform(0.2, 2)
        process.retire_at = math.inf
        # The others wake when their time comes, which may be just before a takeover or during one.
        process.sleeps_until_replaced = self.random.random() < 0.7 and process.slot[0] == "producer"

    def wake(self, process):
        if process.sleeps_until_replaced and self.may_own_work(process):
            process.wake_at += 0.3
            return
        process.child.send_signal(signal.SIGCONT)
        process.wake_at, process.retire_at = None, time.monotonic() + 2  # it works on under a new lease

    def may_own_work(self, process):
        try:
            return self.query(
                f"SELECT 1 FROM sagadsl.saga_transactions WHERE owner LIKE '%-{process.child.pid}-%'"
            )
        except (psycopg.OperationalError, psycopg.errors.UndefinedTable):
            return True

    def drop_replies(self):
        goal = self.proxy.dropped + 5
        for _ in range(5):
            self.proxy.drop_reply()
        self.until(lambda: self.proxy.dropped >= goal, "commits to drop the replies of")

    def restart(self):
        if self.random.random() < 0.5:
            self.postgres.control("restart", "-m", "immediate")
        else:  # for so long that callers give up
            self.postgres.control("stop", "-m", "immediate")
            try:
                self.pause(LEASE * 1.5)
            finally:
                self.postgres.control("start")

    def interrupt(self):
        def targets():
            return [p for p in self.processes if p.slot == SLOTS[0] and p.ready and not p.retire_at]

        for _ in range(15):
            for process in self.until(targets, "a blocking producer"):
                process.child.send_signal(signal.SIGUSR1)
            time.sleep(self.random.uniform(0.005, 0.04))

    def rekey(self):
        """It runs beside the faults that follow, so it may well fail. Only the last one is judged."""
        if self.rekeying is None or self.rekeying.poll() is not None:
            self.look_for_the_secret()  # A rekey would cover it up.
            with open(self.folder / "rekey.json", "w") as out, open(self.folder / "rekey.log", "a") as log:
                command = [sys.executable, "-m", "sagadsl", "rekey", "--json"]
                self.rekeying = subprocess.Popen(
                    command, cwd=ROOT, env=self.environment, stdout=out, stderr=log
                )

    def promote(self):
        """Lose the server for good, and go on with a synchronous standby."""
        primary = self.postgres
        self.stack.callback(remove, standby := Standby(primary))
        self.until(
            lambda: standby.execute("SELECT 1 FROM pg_stat_wal_receiver WHERE status = 'streaming'"),
            "a standby",
        )
        with standby.frozen():
            primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            primary.control("reload")
            waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            self.until(lambda: primary.execute(waiting), "commits to wait for the standby")
        # Once this has been committed, the standby also has all from before it was synchronous.
        primary.execute("SELECT pg_logical_emit_message(true, 'chaos', '')")
        self.pause(0.3)
        with standby.stopped():  # What is not flushed in this time is lost.
            time.sleep(0.2)
            remove(primary)
        standby.control("promote")
        self.postgres = standby
        self.proxy.lead_to(standby)

    def run(self):
        transactions, faults = self.options.transactions, self.options.faults
        for slot in SLOTS:
            self.start(slot)
        plan = []
        while len(plan) < faults:
            for kinds in ROUNDS:
                plan += self.random.sample(kinds, len(kinds))
        for number, fault in enumerate(plan[:faults], 1):
            share = transactions * number / faults
            self.until(lambda share=share: len(self.begun) >= share, "transactions")
            self.pause(self.random.uniform(0.1, 0.5))
            getattr(self, fault)()
            self.faults[fault] += 1
        self.roles.remove("producer")
        self.until(lambda: all(p.slot[0] == "worker" for p in self.processes), "the producers to stop")
        self.deadline = min(self.deadline, (settled_by := time.monotonic() + 30) + 60)
        self.until(lambda: not self.unfinished() or time.monotonic() > settled_by, "the workers")
        self.roles.remove("worker")
        self.until(lambda: not self.processes, "the workers to stop")
        self.tend()
        if self.rekeying is not None:
            self.rekeying.wait()
        self.rekey()
        self.rekeying.wait()

    def stop(self):
        for child in filter(None, [self.rekeying, *(process.child for process in self.processes)]):
            child.kill()
            child.wait()

    def query(self, sql):
        return self.postgres.execute(sql, self.database)

    def unfinished(self):
        return self.query(
            f"""SELECT 1 FROM sagadsl.saga_transactions WHERE status IN {tuple(UNFINISHED)}
                AND uid NOT IN (SELECT uid FROM sagadsl.saga_flags WHERE cause = 'unloadable')"""
        )

    def look_for_the_secret(self):
        self.in_clear.update(
            self.query(
                f"""SELECT id FROM sagadsl.saga_transactions WHERE uid IN (
                        SELECT uid FROM sagadsl.saga_log WHERE events LIKE '%{SECRET}%'
                        UNION SELECT uid FROM sagadsl.saga_messages WHERE value LIKE '%{SECRET}%')"""
            )
        )

    def broken_secrecy(self):
        unreadable = json.loads((self.folder / "rekey.json").read_text())["unreadable"]
        return [
            *(f"{id} (any): it was stored in clear" for (id,) in self.in_clear),
            *(f"{id} (any): it cannot be decrypted" for id in unreadable),
        ]

    def verdict(self):
        rows = self.query(
            """SELECT id, status,
                      ARRAY(SELECT detail::json #>> '{}' FROM sagadsl.saga_flags f
                            WHERE f.uid = t.uid AND cause IN ('in_doubt', 'late_outcome')),
                      ARRAY(SELECT key FROM sagadsl.saga_flags f JOIN sagadsl.saga_messages m USING (uid)
                            WHERE uid = t.uid AND cause = 'unreceived' AND step = number)
               FROM sagadsl.saga_transactions t"""
        )
        records = {id: Record(status, *map(frozenset, lists)) for id, status, *lists in rows}
        fates, broken = judge(self.lines, records)
        broken += self.broken_secrecy()
        [(orphans, late)] = self.query(
            """SELECT count(DISTINCT uid) FILTER (WHERE events LIKE '%"dead":%'),
                      count(DISTINCT uid) FILTER (WHERE seq < 0 AND events LIKE '%late_outcome%')
               FROM sagadsl.saga_log"""
        )
        show("faults", self.faults, f"; {self.proxy.dropped} replies dropped")
        show("transactions", Counter(record.status for record in records.values()))
        print(f"taken from a lost owner: {orphans}; with a late outcome: {late}")
        verbs = ("submitted", "locks", "sent", "refused", "cancelled", "interrupted")
        show("requests", Counter(line.verb for line in self.lines if line.verb in verbs))
        show("effects", fates)
        examples = {fault.partition(" ")[2]: fault for fault in broken}  # one of each kind
        print(f"broken promises: {len(broken)}", *examples.values(), sep="\n  ")
        return broken


def show(title, counts, more=""):
    print(f"{title}: {counts.total()} ({', '.join(f'{n} {name}' for name, n in counts.most_common())}{more})")


def main():
    parser = argparse.ArgumentParser(prog="python -m chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--transactions", type=int, default=10_000, help="at least so many")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--short", action="store_true", help="1,000 transactions and 22 faults")
    parser.add_argument("--limit", type=float, default=900, help="seconds, after which the run fails")
    parser.add_argument("--without-fencing", action="store_true", help="remove fencing, so the run must fail")
    options = parser.parse_args()
    if options.short:
        options.transactions, options.faults = 1_000, 22
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Terminated."))
    folder, began = Path(tempfile.mkdtemp(prefix="sagadsl-chaos-")), time.monotonic()
    with ExitStack() as stack:
        stack.callback(remove, postgres := Postgres())
        stack.callback((proxy := Proxy(postgres)).close)
        stack.callback((chaos := Chaos(options, folder, postgres, proxy, stack)).stop)
        chaos.run()
        print(f"seed {options.seed}, {time.monotonic() - began:.0f} s")
        if chaos.verdict():
            print(f"The ledger and the logs are in {folder}")
            sys.exit(3)  # not 1, which is a run that could not be judged
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
