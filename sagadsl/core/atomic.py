"""What the engine knows about `atomic`, which runs a function in one transaction of the user's database.

The decorator itself is in `sagadsl.barrier.atomic`. It leaves an `AtomicMark` on the function, from which
the step's intent and the rules of undo follow, and a `Receipt` on each attempt, which says how that one went.
"""

from dataclasses import dataclass
from typing import Any, Final

MARK: Final = "__saga_atomic__"


@dataclass(frozen=True, eq=False)
class AtomicMark:
    database: object  # a session factory, or the alias of one of Django's databases


class Receipt:
    is_running = True  # A thread may go on after its attempt has been given up.
    may_have_committed = False
    has_found_the_step = False  # whether a compensation has learnt from the barrier that its step committed
    has_asked_the_barrier = False  # whether the function has called `barrier.enter` all the same
    transaction: Any = None  # the database's, while the function runs in it
    returned: Any = object()  # what the step's caller was given
    recorded: Any = None  # the same after `record=`, as the barrier has it

    @property
    def was_rolled_back(self) -> bool:
        return not self.is_running and not self.may_have_committed

    def set_running(self, is_running: bool) -> None:
        self.is_running = is_running

    def set_transaction(self, transaction: Any) -> None:
        self.transaction = transaction

    def set_may_have_committed(self, may_have: bool) -> None:
        self.may_have_committed = may_have

    def note_result(self, returned: Any, recorded: Any) -> None:
        self.returned, self.recorded = returned, recorded

    def note_step_found(self) -> None:
        self.has_found_the_step = True

    def note_barrier_asked(self) -> None:
        self.has_asked_the_barrier = True
