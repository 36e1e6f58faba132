"""Telling whether a block that has succeeded has only added to a saga since that was last saved.

An operator may undo the transaction later. The undos need what the block's last lines have filled in, such as
a reference. They must not get what those lines have tidied up, such as a cart that is now empty.
"""

from collections.abc import Mapping

from sagadsl.core.history import History
from sagadsl.core.undo import awaits_confirm

_BLANKS = frozenset({"null", '""', "[]", "{}", "0", "0.0", "false"})


def may_be_tidied_up(
    history: History, at_its_step: Mapping[str, str], before: Mapping[str, str], now: Mapping[str, str]
) -> bool:
    """Judge by the texts of a saga's attributes: at its own last step, as last recorded, and now.

    To put back what it had at its own last step is to end a temporary change, which must not stay. If a
    confirm is due, nothing counts as tidying up, since that confirm needs every change.
    """
    changed = (name for name, text in before.items() if not _is_kept(text, now.get(name, "")))
    if all(now.get(name) == at_its_step.get(name) for name in changed):
        return False
    return not any(map(awaits_confirm, history.calls))


def _is_kept(before: str, now: str) -> bool:
    """Whether an attribute is the same, was blank, or is a list or dict that has gained items at its end."""
    if before == now or before in _BLANKS:
        return True
    return before.endswith(("]", "}")) and now.startswith(f"{before[:-1]},")
