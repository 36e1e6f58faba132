"""The commands that run the application's code."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

import click

from sagadsl import ops, system
from sagadsl.cli import records
from sagadsl.cli.otel import export_telemetry
from sagadsl.cli.output import json_option, progress, say, say_json
from sagadsl.cli.target import Target, with_target
from sagadsl.core.status import SUBMITTED
from sagadsl.core.times import seconds
from sagadsl.engine.recovery.takeover import Takeover
from sagadsl.engine.workers.passes import LANES, RecoveryReport, Sweep, run_sweep
from sagadsl.engine.workers.worker import Worker
from sagadsl.ops.wording import count
from sagadsl.store.base import Store
from sagadsl.store.records import Header

HELD_ADVICE = "Find them with `sagadsl list --attention`. `sagadsl show ID` says what to check and to run."
_WAITING_ADVICE = "Run `sagadsl worker` to carry each on as soon as its time or its message comes."


def start_logging(level: int) -> None:
    """Log to stderr, unless the application has set logging up."""
    if not (logger := logging.getLogger("sagadsl")).hasHandlers():
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        logger.setLevel(level)


def log_actions() -> None:
    """For actions of which the log may be the only record. A quiet root logger must not hide them."""
    start_logging(logging.INFO)
    if (logger := logging.getLogger("sagadsl")).level == logging.NOTSET:
        logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))


@dataclass
class Report(RecoveryReport):
    suspended: list[str] = field(default_factory=list)  # flows that were brought as far as a wait


class _WatchedSweep(Sweep):
    report: Report

    def __init__(self, store: Store, only: Collection[str] | None, advance: Callable[[int], None]) -> None:
        super().__init__(store)
        self.report = Report()
        self._only = only
        self._advance = advance
        self._drawing = threading.Lock()

    def wants(self, header: Header) -> bool:
        return (self._only is None or header.id in self._only) and super().wants(header)

    def ended(self, id: str, well: bool) -> None:
        super().ended(id, well)
        with self._drawing:
            self._advance(1)

    def suspended(self, takeover: Takeover) -> None:
        self.report.suspended.append(takeover.id)
        with self._drawing:
            self._advance(1)


def _submitted(store: Store) -> int:
    return sum(store.counts(SUBMITTED).values())


def _expected(store: Store) -> int | None:
    """The length of the progress bar. With submitted work it has none, as the due part is not counted."""
    return None if _submitted(store) else store.waiting()


def run_recovery(store: Store, only: Collection[str] | None = None) -> Report:
    start_logging(logging.WARNING)
    export_telemetry()
    with progress("Recovering", _expected(store) if only is None else len(only)) as advance:
        sweep = _WatchedSweep(store, only, advance)
        run_sweep(sweep)
    return sweep.report


@click.command()
@json_option
@with_target
def recover(target: Target, as_json: bool) -> None:
    """Finish every transaction whose owner is dead or whose time has come, then exit.

    It takes each flow as far as its next wait. Needs --app. Exits with 1 if one failed or was skipped.
    """
    target.require_app()
    store = target.open()
    report = run_recovery(store)
    if as_json:
        say_json(vars(report))
    else:
        for id in (*report.recovered, *report.failed, *report.suspended):
            with suppress(ops.UnknownTransaction):  # It may have been pruned since.
                say(records.outcome(ops.get(id, store=store)))
        for id, cause in report.skipped.items():
            say(f"{id}: skipped. {cause}")
        totals = {name: len(ids) for name, ids in vars(report).items() if ids or name != "suspended"}
        say(", ".join(f"{total:,} {name}" for name, total in totals.items()) + ".")
    if waiting := _submitted(store):
        say(f"Still queued or suspended: {count(waiting)}. {_WAITING_ADVICE}", err=True)
    if held := sum(1 for _ in ops.scan(held=True, store=store)):
        say(f"Left {count(held, 'held transaction')} alone. {HELD_ADVICE}", err=True)
    if report.failed or report.skipped:
        raise SystemExit(1)


@click.command()
@click.option(
    "--concurrency", metavar="N", default=LANES, show_default=True, help="Transactions worked on at once."
)
@click.option("--poll", metavar="TIME", default="0.5s", show_default=True, help="Between looks for work.")
@click.option(
    "--grace", metavar="TIME", default="25s", show_default=True, help="For attempts in progress, on stopping."
)
@with_target
def worker(target: Target, concurrency: int, poll: str, grace: str) -> None:
    """Recover continuously, until SIGTERM or Ctrl-C.

    Needs --app. Exports traces and metrics as the OTEL_* variables say, such as OTEL_EXPORTER_OTLP_ENDPOINT.
    """
    target.require_app()
    running = Worker(
        concurrency=concurrency, poll=seconds(poll, "--poll"), grace=seconds(grace, "--grace", zero=True)
    )
    target.load()
    start_logging(logging.INFO)
    export_telemetry()
    has_started = is_asked_to_stop = False

    def on_signal(*_: object) -> None:
        """The first signal leaves the block, which waits for attempts in progress. A second cuts that short.

        If the first comes while the worker is starting, it takes effect once the start is complete.
        """
        nonlocal is_asked_to_stop
        if has_started or is_asked_to_stop:
            raise KeyboardInterrupt
        is_asked_to_stop = True

    for number in system.STOP_SIGNALS:
        signal.signal(number, on_signal)
    with suppress(KeyboardInterrupt), running:
        has_started = True
        while not is_asked_to_stop:
            time.sleep(1)


COMMANDS = [recover, worker]
