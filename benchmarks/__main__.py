"""Measure sagadsl beside its peers and a bare log, and print the figures of docs/reference/performance.md.

Every measurement has a new process and an empty store. A round takes each case once, so that a slow
minute falls on all contenders alike, and each figure is the median of the rounds.
"""

import argparse
import itertools
import json
import os
import platform
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.chart import NAMES, chart
from benchmarks.measure import Case
from tests.support.servers import ROOT, Postgres

STORES = {"sqlite": "SQLite", "postgres": "PostgreSQL"}
LOADS = list(itertools.product(STORES, (1, 32)))
CASES = [
    *(Case(contender, *load) for load in LOADS for contender in NAMES),
    *(Case(contender, *load, asyncio=True) for load in LOADS for contender in NAMES),
    *(Case(contender, *load, fails=True) for load in LOADS for contender in ("run", "with", "dbos")),
    *(Case("with", store, sdk=True) for store in STORES),
    *(Case(contender, None, fails=fails) for fails in (False, True) for contender in ("with", "simple-saga")),
]


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def child(module, *arguments):
    return python("-m", f"{__package__}.{module}", json.dumps(arguments))


@contextmanager
def empty_store(kind, postgres=None):
    if kind == "postgres":
        database = postgres.new_database()
        postgres.execute("CHECKPOINT")
        yield postgres.url(database)
        postgres.execute(f"DROP DATABASE {database} WITH (FORCE)")
    else:
        with tempfile.TemporaryDirectory(dir=ROOT, prefix=".benchmark-") as folder:  # /tmp may be in memory
            yield kind and f"{folder}/store.db"


def title(store, callers):
    return f"{STORES[store]}, {'alone' if callers == 1 else f'{callers} at once'}"


def table(heading, columns, rows):
    print(f"\n{heading}\n\n| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")


def report(figure):
    def rates(load, **variant):
        bare, run, block, dbos = (figure(Case(name, *load, **variant), "rate") for name in NAMES)
        plain = (f"{rate:,.0f}" for rate in (block, run, bare, dbos))
        return title(*load), *plain, f"{block / bare:.2f}", f"{run / bare:.2f}", f"{block / dbos:.1f}"

    def failing(load):
        names = ("with", "run", "dbos")
        return title(*load), *(f"{figure(Case(name, *load, fails=True), 'rate'):,.0f}" for name in names)

    def latency(load, asyncio):
        p50, p99, cpu = (figure(Case("with", *load, asyncio), name) * 1000 for name in ("p50", "p99", "cpu"))
        name = f"{title(*load)}, {'asyncio' if asyncio else 'threads'}"
        return name, f"{p50:.1f}", f"{p99:.1f}", f"{p99 / p50:.1f}", f"{cpu:.2f}"

    def compared(name, ours, theirs):
        ours, theirs = 1e6 / figure(ours, "rate"), 1e6 / figure(theirs, "rate")
        return name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}"

    columns = ["`with`", "`run()`", "Bare log", "DBOS", "`with` / bare", "`run()` / bare", "`with` / DBOS"]
    table("Clean path, threads, sagas a second", columns, map(rates, LOADS))
    table("Clean path, asyncio, sagas a second", columns, (rates(load, asyncio=True) for load in LOADS))
    table("Step 3 fails, threads, sagas a second", ["`with`", "`run()`", "DBOS"], map(failing, LOADS))
    latencies = itertools.starmap(latency, itertools.product(LOADS, (False, True)))
    table("A `with` block, ms", ["p50", "p99", "p99 / p50", "CPU"], latencies)
    pairs = [
        ("`durable=False`, against simple-saga", Case("with", None), Case("simple-saga", None)),
        ("The same, step 3 fails", Case("with", None, fails=True), Case("simple-saga", None, fails=True)),
        *((f"{STORES[s]}, SDK on against off", Case("with", s, sdk=True), Case("with", s)) for s in STORES),
    ]
    table("Alone, microseconds a saga", ["Time", "Against", "Ratio"], itertools.starmap(compared, pairs))


def report_footprint(rounds):
    script = "from time import perf_counter as now; t = now(); import {}; print(now() - t)"
    times = [[python("-c", script.format(name)) for name in ("sagadsl", "dbos")] for _ in range(rounds)]
    ours, dbos = map(median, zip(*times, strict=True))
    print(f"\nimport sagadsl: {ours * 1000:.0f} ms; import dbos: {dbos * 1000:.0f} ms")
    with empty_store("sqlite") as store:
        print(f"10,000 open at once: {child('footprint', 'open', store) / 1000:.1f} KB each")
        peaks = [round(peak / 1024, 1) for peak in child("footprint", "many", store)]
        print(f"Peak MiB after each 20,000 of 200,000: {peaks}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="the length of one measurement")
    parser.add_argument("--chart", type=Path, help="where to write an SVG chart")
    options = parser.parse_args()
    results, postgres = defaultdict(list), Postgres()
    try:
        [(server,)] = postgres.execute("SHOW server_version")
        for number in range(options.rounds):
            print(f"Round {number + 1} of {options.rounds}", file=sys.stderr)
            for case in CASES:
                with empty_store(case.store, postgres) as store:
                    results[case].append(child("measure", case, store, options.seconds))
    finally:
        postgres.stop()

    def figure(case, name):
        return median(result[name] for result in results[case])

    peers = ", ".join(f"{name} {version(name)}" for name in ("dbos", "simple-saga"))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(f"SQLite {sqlite3.sqlite_version}, PostgreSQL {server}, {peers}")
    report(figure)
    if options.chart:
        panels = {title(*load): {name: figure(Case(name, *load), "rate") for name in NAMES} for load in LOADS}
        options.chart.write_text(chart(panels))
    report_footprint(options.rounds)


if __name__ == "__main__":
    main()
