"""Making one step, compensation or confirm fail in an everyday test."""

from contextlib import ExitStack
from typing import Any, Literal, Self

from sagadsl.core.concurrency.runtime import ValueOrError
from sagadsl.core.context import Attempt
from sagadsl.core.errors import UsageError
from sagadsl.core.options import checked_attempts
from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.configuration import settings
from sagadsl.testing.faults import InjectedFailure, Interceptor, Proceed
from sagadsl.testing.targets import Target

Error = BaseException | type[BaseException]


class Injector(Interceptor):
    def __init__(self, *, waits: bool = False) -> None:
        self.waits = waits
        outer = _injector()  # What was injected around `isolated()` strikes within it too.
        self.injections: list[Injection] = list(outer.injections) if outer else []

    async def attempt(self, attempt: Attempt, proceed: Proceed) -> ValueOrError:
        injection = next((one for one in reversed(self.injections) if one.applies_to(attempt)), None)
        if injection is None:
            return await proceed()
        return await injection.fail(proceed)


def _injector() -> Injector | None:
    found = getattr(settings.active().blocking, "interceptor", None)
    return found if isinstance(found, Injector) else None


class Injection:
    count = 0  # how many attempts it has failed

    def __init__(self, target: Target, error: Error, when: str, times: int | None) -> None:
        self.when = when
        self._target = target
        self._error = error
        self._times = times
        self._exits = ExitStack()
        if injector := _injector():  # The fixture ends it, so it needs no `with`.
            self._join(injector)

    def error(self) -> BaseException:
        if isinstance(self._error, BaseException):
            return self._error
        try:
            return self._error()
        except TypeError:  # Its constructor wants arguments.
            return self._error.__new__(self._error)

    def applies_to(self, attempt: Attempt) -> bool:
        target, call = self._target, attempt.call
        return (
            (self._times is None or self.count < self._times)
            and target.is_code_of(call.definition, attempt.direction)
            and (target.instance is None or target.instance is call.instance)
        )

    async def fail(self, proceed: Proceed) -> ValueOrError:
        self.count += 1
        if self.when == "after" and (outcome := await proceed())[1] is not None:
            self.count -= 1
            return outcome  # It has failed by itself, and hiding that would hide a bug.
        return None, self.error()

    def _join(self, injector: Injector) -> None:
        if self not in injector.injections:
            injector.injections.append(self)
            self._exits.callback(injector.injections.remove, self)

    def __enter__(self) -> Self:
        injector = _injector()
        if injector is None:
            if open_scope() is not None or hasattr(settings.active().blocking, "interceptor"):
                raise UsageError(
                    "inject() cannot reach a transaction that is open already, or one under verify(). "
                    "Put it around the transaction, or use the saga_store fixture."
                )
            injector = Injector(waits=True)
            self._exits.enter_context(settings.changing(**injector.runtimes()))
        self._join(injector)
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()


def inject(
    target: Any,
    error: Error = InjectedFailure,
    when: Literal["before", "after"] = "before",
    *,
    times: int | None = None,
) -> Injection:
    """Make a step, compensation or confirm raise `error`, instead of running or after it has run.

    Use it with `with`. Every attempt fails, or only the first `times`.
    """
    if not issubclass(error if isinstance(error, type) else type(error), BaseException):
        raise UsageError(f"inject takes an exception or an exception class, not {error!r}.")
    moment = str(when).strip().lower()
    if moment not in ("before", "after"):
        raise UsageError(f'when must be "before" or "after" the effect, not {when!r}.')
    return Injection(Target(target), error, moment, checked_attempts(times, "times"))
