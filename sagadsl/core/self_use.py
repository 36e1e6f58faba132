"""Reading off a method's bytecode what it does with `self`. What its helpers do is not seen."""

import dis
from itertools import pairwise
from types import CodeType


def passed_through_self(step: CodeType, compensation: CodeType) -> tuple[str, ...]:
    """The attributes that a step sets for its compensation to read, such as `self.charge_id`.

    One that the step reads first, such as a counter or a cached token, is meant to outlast a call.
    """
    reads = {name for name, is_set in _first_uses(compensation).items() if not is_set}
    if "getattr" in compensation.co_names:
        reads |= {text for text in compensation.co_consts if isinstance(text, str)}
    return tuple(name for name, is_set in _first_uses(step).items() if is_set and name in reads)


def _first_uses(code: CodeType) -> dict[str, bool]:
    """For each attribute of `self` that the code names, whether it first assigns that."""
    uses: dict[str, bool] = {}
    instructions = [
        each for each in dis.get_instructions(code) if each.opname not in ("EXTENDED_ARG", "COPY")
    ]
    for before, instruction in pairwise(instructions):
        if instruction.opname in ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR") and _loads_self(before, code):
            uses.setdefault(instruction.argval, instruction.opname == "STORE_ATTR")
    return uses


def _loads_self(instruction: dis.Instruction, code: CodeType) -> bool:
    """From Python 3.13, one instruction can stand for two, and then it has two names."""
    if "LOAD_FAST" not in instruction.opname and instruction.opname != "LOAD_DEREF":
        return False
    name = instruction.argval[-1] if isinstance(instruction.argval, tuple) else instruction.argval
    return code.co_argcount > 0 and bool(name == code.co_varnames[0])
