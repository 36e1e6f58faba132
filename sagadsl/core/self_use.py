"""Reading off a method's bytecode what it does with `self`. What its helpers do is not seen."""

import dis
from types import CodeType

_USES = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")
_LOADS_OF_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_GLOBAL")
_READ, _SET, _SET_TO_A_CONSTANT = "read", "set", "set to a constant"


def passed_through_self(step: CodeType, compensation: CodeType) -> tuple[str, ...]:
    """The attributes by which a step tells its compensation what to undo, such as `self.charge_id`.

    A constant names no effect. An attribute that the step reads first, such as a counter or a cached token,
    is meant to outlast a call. And a compensation that asks for the step's key finds its effect by that.
    """
    if "step_key" in compensation.co_names:
        return ()
    reads = {name for name, use in _first_uses(compensation).items() if use == _READ}
    if "getattr" in compensation.co_names:
        reads |= {text for text in compensation.co_consts if isinstance(text, str)}
    return tuple(name for name, use in _first_uses(step).items() if use == _SET and name in reads)


def _first_uses(code: CodeType) -> dict[str, str]:
    """What the code first does with each attribute of `self` that it names."""
    uses: dict[str, str] = {}
    listing = [each for each in dis.get_instructions(code) if each.opname not in ("EXTENDED_ARG", "COPY")]
    for value, owner, instruction in zip(listing, listing[1:], listing[2:], strict=False):
        if instruction.opname not in _USES or not _loads_self(owner, code):
            continue
        if instruction.opname != "STORE_ATTR":
            use = _READ
        elif value.opname in _LOADS_OF_CONSTANTS and not isinstance(owner.argval, tuple):
            use = _SET_TO_A_CONSTANT
        else:
            use = _SET
        uses.setdefault(instruction.argval, use)
    return uses


def _loads_self(instruction: dis.Instruction, code: CodeType) -> bool:
    """From Python 3.13, one instruction can stand for two, and then it has two names."""
    if "LOAD_FAST" not in instruction.opname and instruction.opname != "LOAD_DEREF":
        return False
    name = instruction.argval[-1] if isinstance(instruction.argval, tuple) else instruction.argval
    return code.co_argcount > 0 and bool(name == code.co_varnames[0])
