"""The rules that a saga can break, each with its fix. `{code}` is the function at fault."""

from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    fix: str


MISSING = Rule(
    "missing compensation",
    "Nothing undoes {step}. Give it a compensation; if it cannot be undone, mark it pivot=True or move it "
    "after the pivot.",
)
INEXACT = Rule(
    "does not undo what the step did",
    "Make {code} reverse the actual effect: take amounts and ids from the step's result, not from what "
    "was requested.",
)
IN_DOUBT = Rule(
    "not tolerant, so the effect is left in doubt",
    "{code} is not called when the step's outcome is unknown. Mark it tolerant=True, and have it find the "
    "effect by current().step_key.",
)
CAUGHT_PAST_THE_PIVOT = Rule(
    "goes on past the pivot as if it had not happened",
    "{step} may have acted although it raised, and nothing is undone past a pivot. Catch only its "
    "rejections. If it does not matter whether it acted, leave its effect out of observe().",
)
UNDOES_NOTHING = Rule(
    "not tolerant of a step that never happened",
    "{code} must look the effect up by current().step_key, and do nothing if there is none.",
)
UNDOES_ANOTHER = Rule(
    "undoes another transaction's effect",
    "{code} finds its target by the input, which an earlier transaction shares. Have {step} store "
    "current().key with its effect, and undo only what carries current().step_key.",
)
NEEDS_RESULT = Rule(
    "not tolerant of a missing result",
    "When the outcome is unknown, {code} gets None as the result. Have the step send current().key, and "
    "find the effect by current().step_key.",
)
REJECTS_TOO_MUCH = Rule(
    "takes a failure for a rejection",
    "The rejects= of {step} covers a timeout or a lost connection, which can come after the effect. List "
    "only errors that prove nothing happened.",
)
HANDLER_REPEATS = Rule(
    "not idempotent",
    "{code} may run more than once. Send current().key as its idempotency key, or check first whether "
    "the work is done.",
)
STEP_REPEATS = Rule(
    "not idempotent",
    "{code} is retried or resumed. Send current().key, which is the same on every attempt, as its "
    "idempotency key.",
)
MEMORY = Rule(
    "relies on memory",
    "Recovery runs in a new process, which has only what was recorded. Return what {code} needs from the "
    "step, or find it by current().step_key.",
)
AFTERWARDS = Rule(
    f"{MEMORY.name}, or on code after the transaction",
    "Recovery completes the transaction in a new process, which has only what was recorded and does not "
    "return to your code. Move later work into a step or a confirm.",
)
VARIABLE = Rule(
    MEMORY.name,
    "A crash erases {variables}. Return what {code} needs from the step, or find it by current().step_key. "
    "(If that variable stands for an outside system, make it part of what setup() returns.)",
)
OVERWRITTEN = Rule(
    "reads an attribute that has been overwritten",
    "When {code} runs, {attributes} no longer has the value that it had in that call of {step}. Pass what "
    "differs between calls as an argument, or return it from the step.",
)
OWN_KEY = Rule(
    "wrong key",
    "{code} looks for the step's effect under current().key, which is its own. The step's key is "
    "current().step_key.",
)
STEPS_KEY = Rule(
    "wrong key",
    "{code} sends current().step_key as its idempotency key, so it passes for a repeat of the step. "
    "Send current().key.",
)
GIVES_UP = Rule("gives up", "{code} fails on every attempt. Mend the error above.")
NO_RETRY = Rule("gives up", "{code} has no attempt left after one fault. Allow it more with max_attempts.")
LATE = Rule(
    "no barrier against a late call",
    "The service must remember the undo of a key, and refuse a forward call that comes after it: see "
    "sagadsl.barrier.",
)
UNLOADABLE = Rule(
    "cannot be recovered", "A new process must be able to load the saga, its values and its resources."
)
NOT_DETERMINISTIC = Rule(
    "not deterministic",
    "A replay must make the same calls with the same arguments. Get chance, the time and whatever can change "
    "from a @step(effect=False), and sort a set before you loop over it.",
)
CHANGES_ITS_INPUT = Rule(
    NOT_DETERMINISTIC.name,
    "A replay starts from the attributes that the flow began with. Keep what changes in the flow's local "
    "variables, and return it from steps.",
)
FLOW_RAISES = Rule(
    "raises an error that a worker takes for a bug",
    "The flow is left as it is, and nothing is undone. Mend the error, or raise Rejected to fail on purpose.",
)
HAS_AN_EFFECT = Rule(
    "has an effect, though it is marked effect=False",
    "{step} changes what observe() returns. Remove effect=False, and give it a compensation.",
)
OUTSIDE = Rule(
    "effect outside a step",
    "The world changed, and no step accounts for it. Move that work into a step with a compensation, or "
    "into setup().",
)
