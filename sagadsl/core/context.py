"""What the running code is inside of: a block, an attempt, or nothing."""

from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from typing import Any

from sagadsl.core.atomic import Receipt
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import NoTransaction, UsageError
from sagadsl.core.events import COMPENSATE, FORWARD, Direction, idempotency_key
from sagadsl.core.history import DONE, Call

# A block and an attempt share this variable, so that an attempt hides its block from the code inside it.
inside: ContextVar[object] = ContextVar("sagadsl", default=None)


class Place:
    """Where steps can be called: a block, or the decorators above a step of `run()`.

    It is not an ABC, because every step call tests for it and `isinstance` is slower on one.
    """

    in_flow = False  # whether the code here is replayed
    settings: Any  # the engine's, which name the runtimes

    def check(self, step: StepDefinition) -> None:
        """Raise if the step cannot be called here."""
        raise NotImplementedError

    def run_step(
        self,
        runtime: Runtime,
        step: StepDefinition,
        instance: object,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Coroutine[Any, Any, ValueOrError]:
        raise NotImplementedError


class Attempt:
    """One attempt of a step, compensation or confirm, as `current()` shows it."""

    __slots__ = ("_made_in", "_receipt", "_trigger", "_uid", "attempt", "call", "direction", "id")

    def __init__(self, id: str, uid: str, call: Call, direction: Direction, trigger: str | None) -> None:
        self.id = id
        self.attempt = call.attempts[direction]
        self.direction = direction
        self.call = call
        self._uid = uid
        self._trigger = trigger
        self._made_in = inside.get()  # the block, or whatever else was running before this attempt

    @property
    def step(self) -> str:
        return self.call.definition.name

    @property
    def key(self) -> str:
        """An idempotency key: its own for each step call and direction, the same on every attempt."""
        return self.call.key(self._uid, self.direction)

    @property
    def step_key(self) -> str:
        """The forward call's key, in every direction."""
        return self.call.key(self._uid, FORWARD)

    @property
    def reason(self) -> str | None:
        """In a compensation, why the step is being undone."""
        return (self.call.reason or self._trigger) if self.direction is COMPENSATE else None

    @property
    def outcome_known(self) -> bool:
        """In a compensation, whether the step is known to have returned."""
        return self.call.effect is DONE or (self.receipt is not None and self.receipt.has_found_the_step)

    # For atomic functions.

    @property
    def barrier_key(self) -> str:
        """The step's key in the barrier.

        For an atomic step it ignores an operator's new key, which must not let the step take effect again.
        """
        is_atomic, index = self.call.is_atomic, self.call.first_index
        return idempotency_key(self._uid, index, FORWARD, 0) if is_atomic else self.step_key

    @property
    def receipt(self) -> Receipt | None:
        return getattr(self, "_receipt", None)

    def open_receipt(self) -> Receipt:
        self._receipt: Receipt = self.receipt or Receipt()
        return self._receipt

    def __repr__(self) -> str:
        return f"<{self.direction} attempt {self.attempt} of {self.step} in {self.id!r}>"


def refuse_in_flow(what: str) -> None:
    place = inside.get()
    if isinstance(place, Place) and place.in_flow:
        raise UsageError(
            f"{what} cannot be used in a flow's own code, because replay would repeat it. Put it in a step, "
            "with current().key as the id or key of what it starts or sends."
        )


def current() -> Attempt:
    """Return the attempt in progress."""
    attempt = inside.get()
    if not isinstance(attempt, Attempt):
        raise NoTransaction(
            "current() works only inside a step, a compensation or a confirm. "
            "In the block itself, use the transaction: `with ... as tx`."
        )
    return attempt
