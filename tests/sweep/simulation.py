"""One program, run to its end through numbered faults, by as many processes as that takes."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum
from pathlib import Path
from unittest.mock import patch

import sagadsl
from sagadsl import ActionRefused, SagaError, StoreUnavailable, ops
from sagadsl.core.status import OVER
from sagadsl.engine.configuration.settings import Settings, using
from sagadsl.engine.live import hand_off
from sagadsl.store.location import new_store
from sagadsl.store.records import from_lines
from sagadsl.testing.faults import Died, Fault, Process
from tests.sweep.flows import FAILURES, FlowCaller, Surroundings
from tests.sweep.ledger import Ending, Ledger
from tests.sweep.others import BesideAnOperator, Others
from tests.sweep.programs import FLOWS, LEDGERS, Caller, Together

EXPECTED = (Died, SagaError, *FAILURES)
UNFINISHED = ("queued", "running", "suspended", "completing", "compensating")
_ids = itertools.count()


class Blow(Enum):
    """A fault, and what kind of trouble is behind it."""

    DIE_BEFORE = Fault.DIE_BEFORE, None
    DIE_AFTER = Fault.DIE_AFTER, None
    FAIL_BEFORE = Fault.FAIL_BEFORE, None
    FAIL_AFTER = Fault.FAIL_AFTER, None
    POWER_CUT_BEFORE = Fault.DIE_BEFORE, "power"  # and the unflushed writes are lost
    POWER_CUT_AFTER = Fault.DIE_AFTER, "power"
    OUTAGE_BEFORE = Fault.FAIL_BEFORE, "outage"  # the store stays down for longer than the caller waits
    OUTAGE_AFTER = Fault.FAIL_AFTER, "outage"
    FREEZE = None, "freeze"  # another process takes over, and then this one wakes
    CANCEL = None, "cancel"  # an operator asks for the undo

    def __init__(self, fault, trouble):
        self.fault, self.trouble = fault, trouble

    def __repr__(self):
        return f"Blow.{self.name}"


class Place:
    """A store that many simulations share."""

    def __init__(self, location):
        self.location = location
        self.onlooker = new_store(location)
        self.onlooker.open()

    def take_for_dead(self, owner):
        """Do from outside what the passing of a lease does."""
        if "://" in self.location:
            import psycopg

            with psycopg.connect(self.location, autocommit=True, prepare_threshold=None) as connection:
                connection.execute("DELETE FROM sagadsl.saga_leases WHERE owner = %s", [owner])
        else:
            lock = Path(f"{self.location}-locks/{owner}")  # A file that nobody holds proves a death.
            lock.unlink(missing_ok=True)
            lock.touch()


class SimulatedProcess(Process):
    woke = False
    _robbed = _doomed = False

    def __init__(self, simulation):
        settings = Settings(lease=600, on_alert=simulation.alerts.append, waiting=simulation.surroundings)
        super().__init__(simulation.place.location, settings)
        self.settings = BesideAnOperator.like(self.settings)
        simulation.surroundings.join(self.store)
        self.simulation = simulation
        self.loses_unflushed = simulation.cuts_power

    def fault_at_write(self, writes, flush):
        *_, last = from_lines(0, writes[0].text, 0)
        return self._fault("write", writes[0].position and writes[0].position.status, last.kind, flush)

    def fault_at_attempt(self, attempt):
        simulation = self.simulation
        if not simulation.is_concurrent:
            simulation.ledger.require(not self._robbed, f"the woken owner started {attempt.step}")
            is_late = simulation.others.has_cancelled and attempt.direction != "compensate"
            simulation.ledger.require(not is_late, f"{attempt.step} started after the request for an undo")
        if not self.woke:
            simulation.others.try_the_key(f"during {attempt.step}")
        return self._fault("call", str(attempt.direction), attempt.step)

    def around_commit(self):
        super().around_commit()
        for watcher in self.simulation.caller.commit_watchers:
            watcher()

    def _fault(self, *point):
        # What a woken owner lands and then dies with, only a barrier on the other side can stop.
        blow = None if self.woke else self.simulation.blow_at(point)
        if blow is Blow.OUTAGE_AFTER and self.loses_unflushed and not point[-1]:
            blow = Blow.OUTAGE_BEFORE  # Its sender would look for the row, which is held back here.
        self._doomed |= blow is not None and blow.fault in (Fault.DIE_BEFORE, Fault.DIE_AFTER)
        if blow is Blow.FREEZE and not self._doomed:
            self.woke = True
            self._robbed = self.simulation.rob(self)
        if blow is Blow.CANCEL and not self.loses_unflushed:  # The operator would not see what is unflushed.
            self.simulation.others.cancel()
        self.store_comes_back = blow is None or blow.trouble != "outage"
        return blow and blow.fault


class Simulation:
    _has_waited = False

    def __init__(self, place, program, mode, blows=None):
        self.place, self.program, self.mode, self.blows = place, program, mode, blows or {}
        self.id = f"case-{next(_ids)}"
        self.ledger = LEDGERS[self.id] = Ledger(program.steps)
        self.surroundings = Surroundings(place, program, self.id)
        self.caller = (FlowCaller if program.is_flow else Caller)(
            program, mode, self.ledger, self.id, self.surroundings
        )
        self.others = Others(place.onlooker, program, self.ledger, self.id)
        self.points = []
        self.alerts = []
        self.wreck = None  # what the first fault left for recovery
        self.cuts_power = any(blow.trouble == "power" for blow in self.blows.values())
        self.is_concurrent = any(isinstance(node, Together) for node in program.nodes)
        self._processes = []
        self._lock = threading.Lock()
        try:
            # `_play` does that thread's work, so that no fault strikes between two processes' turns.
            with patch.object(hand_off._Backlog, "keep_trying", lambda backlog: None):
                self._play()
            self.ending = self._read_the_ending()
            self.others.judge(self.ending)
            # The ledger objects to a transaction that is not over. Its repeat would wait for ever.
            if program.joins and self.ending.status in OVER:
                self._repeat_the_request()
        finally:
            for process in self._processes:
                process.die()
            del LEDGERS[self.id]
            FLOWS.pop(self.id, None)
        self.objections = self.ledger.judge(self.ending)

    def __str__(self):
        struck = {n: (blow, self.points[n]) for n, blow in self.blows.items() if n < len(self.points)}
        history = [(e.kind, e.step, e.direction) for e in getattr(self._stored(), "events", ())]
        return f"{self.objections}\n  blows: {struck}\n  ledger: {self.ledger.lines}\n  store: {history}"

    def blow_at(self, point):
        with self._lock:
            self.points.append(point)
            return self.blows.get(len(self.points) - 1)

    def rob(self, owner):
        """Return whether the frozen process had anything to lose."""
        header = self.place.onlooker.header(self.id)
        if header is None or header.owner != owner.store.owner:
            owner.woke = False
            return False
        self.place.take_for_dead(header.owner)
        with ThreadPoolExecutor(1) as thread:
            thread.submit(self._in, self._start(), self.mode.drive, self.mode.recover()).result()
        self.ledger.note("wake")
        # An operator's request may have taken the place of the row that would have replaced it.
        return self.place.onlooker.header(self.id).owner != header.owner

    def _start(self):
        self._processes.append(SimulatedProcess(self))
        return self._processes[-1]

    def _in(self, process, function, *args, **kwargs):
        with using(process.settings):
            try:
                process.context.run(function, *args, **kwargs)
            except BaseExceptionGroup as group:
                if group.split(EXPECTED)[1]:
                    raise
            except EXPECTED as error:
                self.ledger.require(not self._is_refused_unfairly(error), f"the caller got {error!r}")

    def _is_refused_unfairly(self, error):
        """A sync step on the loop cannot wait while another task undoes a failure of its own branch."""
        if self.mode.is_async and self.program.sync_steps and "cannot start before" in str(error):
            return False
        return isinstance(error, sagadsl.UsageError)

    def _stored(self):
        return self.place.onlooker.load(self.id)

    def _play(self):
        program, mode = self.program, self.mode
        caller, process = self.caller, self._start()
        self._in(process, mode.drive, caller.next_block())
        for _ in range(20 + len(program.nodes)):
            for _, each in itertools.product(self.blows, self._processes):  # each blow could fail one try
                hand_off.retry_releases(each.store)
            header = self.place.onlooker.header(self.id)
            if process.dead or process.woke:
                self._note_the_wreck(process)
                if header is not None and self._must_have_its_key(header.status):
                    self.others.try_the_key("after a death")
                self.after_a_death()
                process = self._start()
                if program.joins and program.submitted:  # The client has had no answer, for all it knows.
                    self._in(process, mode.drive, caller.submit())
                    continue
            if header is None:
                return
            if header.status == "queued" and program.is_delayed:
                self._wait_out_the_delay(process)
            self.surroundings.send_early_messages()
            if header.status == "suspended" and not self._needs_the_operator(header.status):
                self.surroundings.end_the_wait()
            if header.status == "paused" and caller.entered < len(program.blocks):
                self._in(process, mode.drive, caller.next_block())
            elif self._needs_the_operator(header.status):
                self._in(process, self._operate)
            elif header.status in (*UNFINISHED, "paused") or self._is_unannounced():
                self._in(process, mode.drive, mode.recover())
            else:
                return

    def _must_have_its_key(self, status):
        """One that was cancelled while it was queued has never had it."""
        if status == "compensating" and self.program.submitted:
            return any(event.facts().get("to") == "running" for event in self._stored().events)
        return status in ("running", "compensating", "completing")

    def _wait_out_the_delay(self, process):
        if self.surroundings.can_skip and not self._has_waited:
            self._in(process, self.mode.drive, self.mode.recover())
            self.ledger.require(not self.ledger.attempts, "it did not wait for its delay")
        self._has_waited = True
        self.surroundings.let_a_while_pass()

    def _repeat_the_request(self):
        """This comes after the last fault point."""
        attempts, answers, points, blows = self.ledger.attempts, [], self.points, self.blows
        self.points, self.blows, self.cuts_power = [], {}, False
        self._in(self._start(), lambda: answers.append(self.mode.drive(self.caller.run()).status))
        self.points, self.blows = points, blows
        expected = ["completed"] if self.ending.status == "completed" else []
        self.ledger.require(answers == expected, f"it is {self.ending.status}, and its repeat got {answers}")
        self.ledger.require(self.ledger.attempts == attempts, "its repeat ran a step")

    def after_a_death(self):
        """A subclass may do something before the next process starts."""

    def _note_the_wreck(self, process):
        if self.wreck is None:
            events = tuple(event[1:4] for event in getattr(self._stored(), "events", ()))
            self.wreck = process.woke, events, frozenset(self.ledger.standing), self.cuts_power

    def _needs_the_operator(self, status):
        fits = {
            "undo": ("completed", "paused"),
            "retry": ("compensation_failed", "completion_failed"),
            "cancel": ("suspended",),
        }
        return status in fits.get(self.program.operator, ()) and not self.ledger.did("operator")

    def _operate(self):
        version = self.place.onlooker.header(self.id).version
        try:
            with suppress(StoreUnavailable):
                action = ops.retry if self.program.operator == "retry" else ops.undo
                action(self.id, reason="a test", actor="the sweep")
        except ActionRefused:
            version = None
        finally:
            if self.place.onlooker.header(self.id).version != version:
                self.ledger.note("operator")
                self.ledger.budgets += 1

    def _is_unannounced(self):
        return any(header.id == self.id for header, _ in self.place.onlooker.unannounced(3600, 100))

    def _read_the_ending(self):
        if self.place.onlooker.header(self.id) is None:
            return Ending(None)
        record = ops.get(self.id, store=self.place.onlooker)
        alerts = tuple(alert.cause for alert in self.alerts if alert.id == self.id)
        if self.program.is_flow:
            self.surroundings.report(self.ledger, record)
        attention = frozenset(record.attention) - {"unreceived"}
        return Ending(str(record.status), frozenset(record.in_doubt), attention, alerts)
