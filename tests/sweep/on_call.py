"""A person on call, who reads `sagadsl show` and does exactly as it says, and a judge of both.

The person knows nothing but the screen, and may ask the ledger only about a step whose keys the screen has
told them to look up. Told to work by hand on any other, they do so blindly.
"""

import re
import shlex
from dataclasses import replace

from click.testing import CliRunner

from sagadsl.cli import main
from sagadsl.engine.configuration.settings import using
from tests.sweep.programs import FLOWS, LEDGERS
from tests.sweep.simulation import UNFINISHED

THERE, UNSURE, GONE = {"stands"}, {"may stand"}, {"undone", "undone by hand", "no effect"}
MOST_ACTIONS = 30


class Screen:
    def __init__(self, text):
        self.text = text
        self.rows = dict(re.findall(r"(?m)^(\w[\w ]*?)  +(.*)", text.partition("\n\n")[0]))
        self.status = self.rows["status"].split()[0]
        self.choices = re.findall(r"(?m)^  # (.*):\n  sagadsl (.*)", text)
        look_ups = text.partition("ask the other side what these keys did\n")[2].partition("\n\n")[0]
        self.keys = set(re.findall(r"(?m)^    \w+ +(\S+)$", look_ups))

    def lists(self, rows):
        return {name for row in rows for name in names(self.rows.get(row, ""))}


def names(listed):
    return [title.partition("#")[0] for title in listed.split(", ") if title]


class OnCall:
    def __init__(self, simulation, chance):
        self.simulation, self.ledger, self.chance = simulation, simulation.ledger, chance
        self.objections = []
        self.followed = []  # the sentences
        self._keys = set()  # that they were told to look up
        self._to_stay = set()  # the steps that they have knowingly left standing
        self._undone = {}  # by hand: for each step, the length of the ledger at the time
        self._afterwards = None  # work by hand that has to wait for the command

    def attend(self):
        """Act until nothing needs attention, and return the objections."""
        simulation = self.simulation
        if simulation.place.onlooker.header(simulation.id) is None:
            return []
        LEDGERS[simulation.id], FLOWS[simulation.id] = self.ledger, simulation.caller
        self._blows, simulation.blows = simulation.blows, {}
        self._process = simulation._start()
        try:
            self._work()
        finally:
            self._process.die()
            simulation.blows = self._blows
            del LEDGERS[simulation.id], FLOWS[simulation.id]
        return self.objections

    def __str__(self):
        return f"{self.objections}\n  followed: {self.followed}\n{self.screen.text}\n{self.simulation}"

    def require(self, condition, objection):
        if not condition:
            self.objections.append(objection)

    def _command(self, *words):
        with using(replace(self._process.settings, store=self._process.store)):
            result = self._process.context.run(CliRunner().invoke, main, words, catch_exceptions=False)
        self.require(result.exit_code == 0, f"{words} was refused: {result.output}")
        return result.stdout

    def _work(self):
        for _ in range(MOST_ACTIONS):
            self._read()
            choices = [choice for choice in self.screen.choices if self._is_true(choice[0])]
            is_settled = "attention" not in self.screen.rows and self.screen.status not in UNFINISHED
            if self.objections or (is_settled and not choices):
                return self._judge_the_end()
            if choices:
                self._follow(*self.chance.choice(choices))
            else:
                self.require(self.screen.status in UNFINISHED, "no advice fits the facts")
            self._let_recovery_work()
        self.objections.append("it never stopped needing attention")

    def _follow(self, sentence, command):
        self.followed.append(sentence)
        work = next(filter(None, (self._work_for(pattern, sentence) for pattern in ADVICE)))
        work()
        if not command.startswith(("recover", "send")):  # A worker and the flow's senders see to those.
            self._command(*shlex.split(command))
        if skipped := re.match(r"skip \S+ --step '?(\w+)", command):
            self.ledger.note("skip", skipped[1])
        if self._afterwards:
            self._keys |= Screen(self._command("show", self.simulation.id, "--all")).keys
            self._afterwards()
            self._afterwards = None
        self._read()

    def _let_recovery_work(self):
        simulation = self.simulation
        for _ in range(20 + len(simulation.program.nodes)):
            status = simulation.place.onlooker.header(simulation.id).status
            if status not in UNFINISHED:
                return
            if status == "suspended":
                simulation.surroundings.end_the_wait()
            simulation._in(self._process, simulation.mode.drive, simulation.mode.recover())

    # The judge.

    def _read(self):
        self.screen = screen = Screen(self._command("show", self.simulation.id, "--all"))
        self._keys = screen.keys
        there, unsure, world = screen.lists(THERE), screen.lists(UNSURE), self.ledger.standing
        for name in there - world:
            self.objections.append(f"{name} is shown as standing, and does not")
        for name in world - there - unsure:
            shown = "as gone" if name in screen.lists(GONE) else "nowhere"
            self.objections.append(f"{name} stands, and is shown {shown}")
        for name, length in self._undone.items():
            self.require(("try undo", name) not in self.ledger.lines[length:], f"{name} was refunded twice")

    def _judge_the_end(self):
        if self.screen.status in ("compensated", "resolved"):
            for name in self.ledger.standing - self._to_stay:
                has_no_undo = self.ledger.steps[name].undo is None and name in self.screen.lists(THERE)
                self.require(has_no_undo, f"the refund of {name} was missed")

    # What the person can find out, and do.

    def can_look_up(self, name):
        used = {key for (_, step), key in self.ledger._keys.items() if step == name}
        return bool(self._keys) and used <= self._keys

    def finds(self, name):
        """Whether the step is in effect. Without a look-up, the screen is all there is to go by."""
        if self.can_look_up(name):
            return name in self.ledger.standing
        return name in self.screen.lists(THERE | UNSURE)

    def undo(self, *steps):
        for name in filter(self.finds, steps):
            self.require(name in self.ledger.standing, f"{name} was refunded by hand, and was not in effect")
            self.ledger.standing.discard(name)
            self._undone[name] = len(self.ledger.lines)

    def do(self, function):
        if function.startswith("confirm_"):
            name = function.removeprefix("confirm_")
            is_blind = not self.can_look_up(name)
            self.require(not (is_blind and name in self.ledger.did("confirm")), f"{name} was confirmed twice")
        elif not self.finds(function):
            self.require(function not in self.ledger.standing, f"{function} was done twice")
            self.ledger.standing.add(function)
            self._undone.pop(function, None)

    def leave(self, *steps):
        self._to_stay.update(steps)

    def mend(self):
        steps = self.ledger.steps
        steps.update({name: replace(do, service="works", handler_failures=0) for name, do in steps.items()})

    def take_back(self):
        self._to_stay.clear()

    def later(self, work, *steps):
        self._afterwards = lambda: work(*steps)

    def _work_for(self, pattern, sentence):
        if match := re.fullmatch(pattern.replace("STEPS", r"([\w#, ]+?)"), sentence):
            steps = [name for group in match.groups() for name in names(group)]
            return lambda: ADVICE[pattern](self, *steps)

    def _is_true(self, sentence):
        """Whether the condition of a piece of advice holds, as far as the person can tell."""
        is_known = any(self._work_for(pattern, sentence) for pattern in ADVICE)
        self.require(is_known, f"the person on call does not understand {sentence!r}")
        if match := re.fullmatch(r"If (\w+)\S* never took effect", sentence):
            return (
                self.can_look_up(match[1])
                and match[1] not in self.ledger.did("do")
                and not self.finds(match[1])
            )
        if match := re.fullmatch(r"If (\w+)\S* is in effect, and is to stay", sentence):
            return self.finds(match[1])
        return is_known


def nothing(person, *steps):
    pass


ADVICE = {
    "Unless a worker is running": nothing,
    "If the message that it waits for will not come by itself. Give the key that its sender would": nothing,
    "Once you have dealt with the message .*": nothing,
    "Once you have finished the block's work by hand": nothing,
    "Once you have checked that STEPS did not act twice. Do not undo it yourself, except .*": nothing,
    "To go on without the result of STEPS, which stands": nothing,
    "To close it for good": nothing,
    "To close STEPS, for which a later call under its key answers": nothing,
    "If STEPS never took effect": nothing,
    "Once the cause is fixed": OnCall.mend,
    "If it must be taken back": OnCall.take_back,
    "If STEPS is (?:in effect, and is )?to stay": OnCall.leave,
    "To close it for good, and leave what is in effect": lambda person: person.leave(*person.ledger.steps),
    "If STEPS is (?:not|no longer) in effect, or once you have undone it by hand": OnCall.undo,
    "Once you have undone STEPS by hand": OnCall.undo,
    "Once you have undone by hand what is in effect of STEPS": OnCall.undo,
    "If STEPS went through, or once you have done it by hand": OnCall.do,
    "If STEPS is in effect, or once you have done it by hand. Its result will be None": OnCall.do,
    "Once you have done STEPS by hand. Its result will be None": OnCall.do,
    "To stop these attempts. Only afterwards look it up, and undo STEPS by hand if it is in effect": (
        lambda person, name: person.later(person.undo, name)
    ),
    "To stop these attempts. Only afterwards look it up, and do STEPS by hand if it has not gone through": (
        lambda person, name: person.later(person.do, name)
    ),
    "To stop it for good. Only afterwards look up STEPS, and settle by hand what is in effect": (
        lambda person, *steps: person.later(person.undo, *steps)
    ),
}
