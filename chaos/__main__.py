"""Run 4 producers and 4 workers against PostgreSQL under faults, and judge the outcome by a ledger.

The seed fixes the order of the faults and each transaction's plan; timing is left to the machine.
"""

import argparse
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import psycopg

from chaos import vitals
from chaos.ledger import SECRET, UNFINISHED, Ledger, Record, judge
from chaos.processes import Process
from tests.store.standby import Standby, remove
from tests.support.proxy import Proxy
from tests.support.servers import ROOT, Postgres

LEASE = 1.5
ROLES = ["producer", "producer", "worker", "survivor"]
SLOTS = [(role, style) for role in ROLES for style in ("blocking", "async")]
ROUND = ["kill"] * 3 + ["freeze"] * 3 + ["drop_replies"] * 2 + ["interrupt"]
# These stop everybody or go through the whole store. They join the first two rounds, and then one in so many.
RARE = {"restart": 4, "rekey": 12, "promote": 12}
SIZES = {
    "short": {"transactions": 1_000, "faults": 24, "at_once": 6, "limit": 900},
    "usual": {"transactions": 10_000, "faults": 100, "at_once": 6, "limit": 900},
    "long": {"transactions": 100_000, "faults": 1_000, "at_once": 16, "limit": 3600},
}
REKEY_LIFE = 5  # seconds, which is enough for the newest transactions: those that others are writing to
WARMED_UP = 10_000  # In a run of fewer transactions, a worker's pools are still filling at the end.
PROGRESS_EVERY = 15  # seconds
# Every process has both, and every other one writes under the second.
KEYS = [os.urandom(32).hex() for _ in range(2)]


def plan(chance):
    """Faults without end, in shuffled rounds."""
    for number in itertools.count():
        kinds = ROUND + [kind for kind, every in RARE.items() if number < 2 or number % every == 0]
        yield from chance.sample(kinds, len(kinds))


class Chaos:
    def __init__(self, options, folder, postgres, proxy, stack):
        self.options, self.folder, self.postgres, self.proxy = options, folder, postgres, proxy
        self.stack = stack  # removes the servers at the end
        self.rekeying, self.rekey_ends, self.in_clear = None, None, set()
        self.random = random.Random(options.seed)
        self.database = postgres.new_database()
        self.ledger, self.lines = Ledger(folder / "ledger"), []
        self.begun = set()  # the transactions that have had an effect
        self.faults = Counter()
        self.processes, self.lives = [], 0
        self.roles = set(ROLES)  # those that are replaced when they end
        self.failures = []  # of processes that ended by themselves
        self.readings = defaultdict(list)  # of each survivor, by its style
        self.began = self.next_reading = time.monotonic()
        self.next_progress = self.began + PROGRESS_EVERY
        self.faults_end = self.began + options.limit
        self.deadline = self.faults_end + 120
        self.environment = os.environ | {
            "SAGADSL_STORE": proxy.url(self.database),
            "SAGADSL_KEYS": ",".join(KEYS),
            "CHAOS_LEDGER": str(folder / "ledger"),
            "CHAOS_SEED": str(options.seed),
            "CHAOS_AT_ONCE": str(options.at_once),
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
            is_due = process.role not in self.roles or (process.retire_at and now > process.retire_at)
            if is_due and process.ready and not (process.killed or process.retiring or process.wake_at):
                process.retiring = True
                process.child.terminate()
                self.replace(process)
            if not process.child.is_alive():
                self.bury(process)
        if self.rekeying is not None and now > self.rekey_ends:
            self.rekeying.kill()
        self.watch(now)

    def replace(self, process):
        if process.role in self.roles:
            self.start(process.slot)

    def bury(self, process):
        self.processes.remove(process)
        if not process.killed and (process.child.exitcode or not process.retiring):
            failure = f"{process.name} failed by itself:\n{process.log.read_text()[-3000:]}"
            if not process.ready or process.role == "survivor":
                raise SystemExit(failure)
            self.failures.append(failure)
        process.child.close()
        if not process.retiring:
            self.replace(process)

    def watch(self, now):
        """Measure the survivors while there is load, and say how far the run is."""
        if now >= self.next_reading and "producer" in self.roles:
            self.next_reading = now + 1
            for process in self.processes:
                if process.role == "survivor" and process.ready:
                    self.readings[process.slot[1]].append(vitals.read(process.child.pid))
        if now >= self.next_progress:
            self.next_progress = now + PROGRESS_EVERY
            sizes = " and ".join(str(readings[-1].megabytes) for readings in self.readings.values())
            done = f"{len(self.begun)} transactions, {self.faults.total()} faults"
            print(f"{now - self.began:4.0f} s: {done}, survivors at {sizes} MB", file=sys.stderr)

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

    def fit(self, is_wanted):
        return self.until(lambda: [p for p in self.processes if p.may_be_struck and is_wanted(p)], "a victim")

    def victim(self, workers):
        roles = self.random.choices([["producer"], workers], [3, 1])[0]
        draw = self.random.random()
        fit = self.fit(lambda process: process.role in roles)
        return fit[int(draw * len(fit))]

    def kill(self):
        process = self.victim(["worker"])
        process.killed = True
        process.child.kill()

    def freeze(self):
        process = self.victim(["worker", "survivor"])
        process.signal(signal.SIGSTOP)
        process.wake_at = time.monotonic() + LEASE + self.random.uniform(0.2, 2)
        # The others wake when their time comes, which may be just before a takeover or during one.
        process.sleeps_until_replaced = self.random.random() < 0.7 and process.role == "producer"

    def wake(self, process):
        if process.sleeps_until_replaced and self.may_own_work(process):
            process.wake_at = time.monotonic() + 0.3
            return
        process.signal(signal.SIGCONT)
        process.wake_at = None
        # It works on under a new lease, and is never killed. Were it killed between a request that landed
        # after its undo and its report of that, only a barrier in the service could help, and there is none.
        if process.role != "survivor":
            process.retire_at = time.monotonic() + 2

    def may_own_work(self, process):
        try:
            return self.query(
                f"""SELECT 1 FROM sagadsl.saga_transactions WHERE owner LIKE '%-{process.child.pid}-%'
                    AND status IN ('running', 'completing', 'compensating')"""
            )
        except (psycopg.OperationalError, psycopg.errors.UndefinedTable):
            return True

    def drop_replies(self):
        for _ in range(5):
            self.proxy.drop_reply()
        self.until(lambda: not self.proxy.has_replies_to_drop, "commits to drop the replies of")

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
        for _ in range(15):
            for process in self.fit(lambda process: process.slot == ("producer", "blocking")):
                process.signal(signal.SIGUSR1)
            time.sleep(self.random.uniform(0.005, 0.04))

    def rekey(self):
        """It runs beside the faults that follow, and is killed if it lasts. Only the last one is judged."""
        if self.rekeying is None or self.rekeying.poll() is not None:
            self.rekey_ends = time.monotonic() + REKEY_LIFE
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

    def strike(self):
        """Spread the faults over the transactions, or over the time if that is going to run out first."""
        faults = self.options.faults
        for number, fault in enumerate(list(itertools.islice(plan(self.random), faults)), 1):
            self.until(lambda share=number / faults: self.share_done() >= share, "transactions")
            if time.monotonic() > self.faults_end:
                return
            self.pause(self.random.uniform(0.05, 0.2))
            getattr(self, fault)()
            self.faults[fault] += 1

    def share_done(self):
        of_the_time = (time.monotonic() - self.began) / (self.options.limit * 0.95)
        return max(len(self.begun) / self.options.transactions, of_the_time)

    def run(self):
        for slot in SLOTS:
            self.start(slot)
        self.strike()
        if self.faults.total() < self.options.faults or len(self.begun) < self.options.transactions:
            self.failures.append("The time was up before the run had reached its size.")
        self.roles.remove("producer")
        self.deadline = time.monotonic() + 180  # A producer that takes longer to stop is hung.
        self.until(lambda: all(p.role != "producer" for p in self.processes), "the producers to stop")
        settled_by = time.monotonic() + 30
        self.deadline = settled_by + 60
        self.until(lambda: not self.unfinished() or time.monotonic() > settled_by, "the workers")
        self.roles.clear()
        self.until(lambda: not self.processes, "the workers to stop")
        self.tend()
        if self.rekeying is not None:
            self.rekeying.wait()
        print("A last rekey reads every value, and then the run is judged.", file=sys.stderr)
        self.rekey()
        self.rekeying.wait()

    def stop(self):
        if self.rekeying is not None:
            self.rekeying.kill()
            self.rekeying.wait()
        for process in self.processes:
            process.child.kill()
            process.child.join()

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

    def show_survivors(self):
        for style, readings in self.readings.items():
            print(f"the {style} survivor, as the median of each quarter of {len(readings)} readings:")
            for name, values in vitals.series(readings).items():
                print(f"  {name}: {', '.join(map(str, vitals.quarters(values)))} (at most {max(values)})")
            if len(self.begun) >= WARMED_UP:
                grown = [f"The {style} survivor is not flat: {what}." for what in vitals.growth(readings)]
                print(f"  flat: {'no' if grown else 'yes'}")
                self.failures += grown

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
        print(f"with an effect: {len(self.begun)}; processes: {self.lives}")
        print(f"taken from a lost owner: {orphans}; with a late outcome: {late}")
        verbs = ("submitted", "locks", "sent", "refused", "cancelled", "interrupted")
        show("requests", Counter(line.verb for line in self.lines if line.verb in verbs))
        show("effects", fates)
        self.show_survivors()
        examples = {fault.partition(" ")[2]: fault for fault in broken}  # one of each kind
        print(f"broken promises: {len(broken)}", *examples.values(), sep="\n  ")
        return broken


def show(title, counts, more=""):
    print(f"{title}: {counts.total()} ({', '.join(f'{n} {name}' for name, n in counts.most_common())}{more})")


def read_options():
    parser = argparse.ArgumentParser(prog="python -m chaos", description=__doc__)
    for size in ("short", "long"):
        about = "{transactions:,} transactions and {faults:,} faults".format(**SIZES[size])
        parser.add_argument(f"--{size}", dest="size", action="store_const", const=size, help=about)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--transactions", type=int, help="at least so many that have an effect")
    parser.add_argument("--faults", type=int)
    parser.add_argument("--at-once", type=int, help="transactions in each producer")
    parser.add_argument("--limit", type=float, help="seconds, after which it is judged as it is, and fails")
    parser.add_argument("--without-fencing", action="store_true", help="remove fencing, so the run must fail")
    parser.set_defaults(**SIZES[parser.parse_args().size or "usual"])
    return parser.parse_args()


def main():
    options = read_options()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Terminated."))
    folder, began = Path(tempfile.mkdtemp(prefix="sagadsl-chaos-")), time.monotonic()
    with ExitStack() as stack:
        stack.callback(remove, postgres := Postgres())
        postgres.execute("ALTER SYSTEM SET max_connections = 200")  # Lives overlap, and each takes six.
        postgres.control("restart")
        stack.callback((proxy := Proxy(postgres)).close)
        stack.callback((chaos := Chaos(options, folder, postgres, proxy, stack)).stop)
        chaos.run()
        print(f"seed {options.seed}, {time.monotonic() - began:.0f} s")
        if (broken := chaos.verdict()) or chaos.failures:
            print(*chaos.failures, f"The ledger and the logs are in {folder}", sep="\n")
            sys.exit(3 if broken else 1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
