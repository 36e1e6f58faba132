"""What the decorators collect: steps, their handlers, and sagas."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from inspect import Parameter, Signature
from types import CoroutineType
from typing import Any

from sagadsl.core import self_use
from sagadsl.core.atomic import MARK, AtomicMark
from sagadsl.core.backoff import Backoff
from sagadsl.core.concurrency.signals import pass_on
from sagadsl.core.errors import DeadlineExceeded, DefinitionError, Rejected, Unloadable, UnstorableValue
from sagadsl.core.events import COMPENSATE, Direction, FixedFacts
from sagadsl.core.naming import Registry
from sagadsl.core.options import UNSET, Unset
from sagadsl.core.text import type_name

ErrorTest = Callable[[Exception], object]
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def layers(function: Any) -> Iterator[Any]:
    """A decorated function, and everything that it wraps."""
    for _ in range(100):  # A mock wraps itself without end.
        if not callable(function) and not isinstance(function, classmethod):
            return
        yield function
        function = getattr(function, "__wrapped__", None)


def atomic_mark(function: Any) -> AtomicMark | None:
    marks = (getattr(layer, MARK, None) for layer in layers(function))
    return next((mark for mark in marks if isinstance(mark, AtomicMark)), None)


def scope_of(function: Any) -> tuple[str, str]:
    """The module, and the class or function within it, in which a function was defined."""
    return function.__module__, function.__qualname__.rpartition(".")[0]


def _apply(function: Callable[..., Any], signature: Signature, values: dict[str, Any]) -> Callable[[], Any]:
    bound = inspect.BoundArguments(signature, values)
    return partial(function, *bound.args, **bound.kwargs)


def _passes(test: ErrorTest, error: Exception) -> bool:
    try:
        answer = test(error)
        # An answer that nobody has awaited says nothing.
        return not inspect.isawaitable(answer) and bool(answer)
    except Exception as failure:  # The predicate was written for another class of error.
        pass_on(failure)
        return False


@dataclass(frozen=True)
class Policy:
    """Retry options, each of which may be left to a wider scope."""

    max_attempts: int | Unset | None = UNSET
    backoff: Backoff | None = None

    def over(self, wider: Policy) -> Policy:
        """This policy, with the options that it leaves unset taken from a wider scope's."""
        if self is NO_POLICY:
            return wider
        attempts = wider.max_attempts if self.max_attempts is UNSET else self.max_attempts
        return Policy(attempts, self.backoff.over(wider.backoff) if self.backoff else wider.backoff)

    @cached_property
    def stored(self) -> dict[str, Any]:
        stored = _StoredPolicy({} if self.max_attempts is UNSET else {"max_attempts": self.max_attempts})
        stored.original = self
        # A function cannot be stored. Another process has the usual waits, or else the step's own saga's.
        if backoff := self.backoff and self.backoff.without_functions():
            stored["backoff"] = asdict(backoff)
        return stored

    @staticmethod
    def load(stored: Mapping[str, Any] | None) -> Policy:
        if isinstance(stored, _StoredPolicy):
            return stored.original
        if not stored:
            return NO_POLICY
        backoff = Backoff(**stored["backoff"]) if "backoff" in stored else None
        return Policy(stored.get("max_attempts", UNSET), backoff)


class _StoredPolicy(dict[str, Any]):
    """A policy as the store will have it. In the process that made it, nothing of it is lost."""

    original: Policy


NO_POLICY = Policy()


def _to_its_end(call: Callable[[], Any]) -> Any:
    """An async handler that ends in `return client.refund(...)`, without `await`, has yet to do its work."""

    async def finish(value: Any) -> Any:
        while type(value) is CoroutineType:
            value = await value
        return value

    value = call()
    return finish(value) if type(value) is CoroutineType else value


@dataclass(eq=False)
class Handler:
    """A compensation or a confirm."""

    function: Callable[..., Any]
    signature: Signature  # without self
    is_async: bool
    tolerant: bool
    policy: Policy
    timeout: float | None
    attribute: str | None = None  # where an instance has it, with overrides and outer decorators
    atomic: AtomicMark | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    def result_parameter(self, step: StepDefinition) -> str | None:
        """The one parameter that is not named like one of the step's."""
        others = [
            p
            for p in self.signature.parameters.values()
            if p.name not in step.signature.parameters and p.kind not in _VARIADIC
        ]
        names = [p.name for p in others]
        if len(others) > 1:
            others = [p for p in others if p.default is p.empty]
            if len(others) != 1:
                raise DefinitionError(
                    f"{self.function.__qualname__} has parameters that cannot be filled: {', '.join(names)}. "
                    f"One may take the result; name the others like parameters of the step {step.name}."
                )
        return others[0].name if others else None

    def prepare(
        self, step: StepDefinition, instance: object, arguments: Mapping[str, Any], result: Any
    ) -> Callable[[], Any]:
        """Return the call to make, with its parameters filled by name."""
        values = {}
        for name in self.signature.parameters.keys() & step.signature.parameters.keys():
            parameter = step.signature.parameters[name]
            if name in arguments:
                values[name] = arguments[name]
            elif parameter.default is not parameter.empty:
                values[name] = parameter.default
            elif parameter.kind in _VARIADIC:
                values[name] = () if parameter.kind is parameter.VAR_POSITIONAL else {}
            else:
                raise Unloadable(
                    f"{self.name} wants the argument {name!r}, which the step {step.name} did not have "
                    "when it ran. Restore the parameter's old name, or give it a default in the step."
                )
        if taker := self.result_parameter(step):
            values[taker] = result
        call = _apply(self._target(instance), self.signature, values)
        return partial(_to_its_end, call) if self.is_async else call

    def _target(self, instance: object) -> Any:
        if instance is not None:
            return getattr(instance, self.attribute) if self.attribute else partial(self.function, instance)
        outermost = getattr(sys.modules.get(self.function.__module__), self.name, None)
        return outermost if any(layer is self.function for layer in layers(outermost)) else self.function


@dataclass(eq=False)
class StepDefinition:
    name: str
    function: Callable[..., Any]
    signature: Signature  # without self
    is_async: bool
    aliases: tuple[str, ...] = ()
    rejects: ErrorTest | None = None
    record: Callable[[Any], Any] | None = None
    max_attempts: int | None = 1
    retry_on: ErrorTest | None = None
    backoff: Backoff | None = None
    timeout: float | None = None
    pivot: bool = False
    effect: bool = True  # False if it only reads
    ignored: frozenset[str] = frozenset()  # the parameters whose arguments are passed and not stored
    once_per: str | None = None  # the parameter by which a repeat of a call is known
    compensation: Handler | None = None
    confirm: Handler | None = None
    saga: SagaDefinition | None = field(default=None, repr=False)  # None at module level
    attribute: str = ""  # in that saga's class
    reference: list[str] | None = None  # of a module-level step

    @cached_property
    def title(self) -> str:
        return f"{self.saga.name}.{self.name}" if self.saga else self.name

    @cached_property
    def argument_prefix(self) -> str:
        return f"{self.title}'s argument "

    @cached_property
    def result_name(self) -> str:
        return f"The result of {self.title}"

    @property
    def usual_policy(self) -> Policy:
        """The policy that a call need not record, because its code has it."""
        return self.saga.policy if self.saga else NO_POLICY

    @cached_property
    def handlers(self) -> list[Handler]:
        return [handler for handler in (self.compensation, self.confirm) if handler]

    @cached_property
    def needs_loop(self) -> bool:
        return self.is_async or any(handler.is_async for handler in self.handlers)

    @cached_property
    def atomic(self) -> AtomicMark | None:
        return atomic_mark(self.function)

    @cached_property
    def passed_through_self(self) -> tuple[str, ...]:
        """The attributes that it sets for a tolerant compensation."""
        handler = self.compensation
        if self.saga is None or handler is None or not handler.tolerant or self.atomic:
            return ()
        undo = getattr(self.saga.cls, handler.attribute) if handler.attribute else handler.function
        own, of_undo = (getattr([*layers(each)][-1], "__code__", None) for each in (self.function, undo))
        return self_use.passed_through_self(own, of_undo) if own and of_undo else ()

    @property
    def is_final(self) -> bool:
        """Whether no compensation would run for it, whatever its outcome."""
        return self.pivot or self.compensation is None

    @property
    def retries_interruptions(self) -> bool:
        """Whether `max_attempts` covers an attempt whose process died. It left no error for `retry_on`."""
        return self.retry_on is None

    @cached_property
    def intent(self) -> dict[str, Any]:
        """What a call of this step records about it, for readers that lack the code."""
        facts = {
            "code": self.reference,
            "pivot": self.pivot,
            "reads_only": not self.effect,
            "atomic": self.atomic is not None,
            "once_per": self.once_per,
            "compensation": self.compensation and self.compensation.name,
            "confirm": self.confirm and self.confirm.name,
        }
        return FixedFacts(name=self.name, **{key: value for key, value in facts.items() if value})

    def handler(self, direction: Direction) -> Handler | None:
        return self.compensation if direction is COMPENSATE else self.confirm

    def lost_handler(self, what: str) -> Unloadable:
        return Unloadable(
            f"{self.title} had {what} when it ran, and has none now. "
            "Put it back until this transaction has finished."
        )

    def attach(self, direction: Direction, handler: Handler) -> None:
        if not self.effect:
            raise DefinitionError(
                f"{self.title} has effect=False, so there is nothing for {handler.name} to undo or confirm. "
                "Remove one of the two."
            )
        if wanted := sorted(self.ignored & handler.signature.parameters.keys()):
            raise DefinitionError(
                f"{handler.name} has the parameter {wanted[0]!r}, which {self.title} ignores, so it is not "
                "stored and recovery could not fill it. Take it out of one of the two."
            )
        self._require_same_barrier(handler)
        self._refuse_names_of_other_steps(handler)
        handler.result_parameter(self)
        setattr(self, "compensation" if direction is COMPENSATE else "confirm", handler)
        for derived in ("handlers", "needs_loop", "intent", "passed_through_self"):
            vars(self).pop(derived, None)

    def _require_same_barrier(self, handler: Handler) -> None:
        if self.atomic and handler.atomic:
            if self.atomic.database != handler.atomic.database:
                raise DefinitionError(
                    f"{self.title} and {handler.name} are atomic on different databases or session "
                    "factories, so one could miss the other's row in the barrier. Give both the same."
                )
        elif self.atomic or handler.atomic:
            one, other = (self.title, handler.name) if self.atomic else (handler.name, self.title)
            raise DefinitionError(
                f"{one} is atomic and {other} is not, so the barrier would guard only one of them. Put "
                "atomic on a step, its compensation and its confirm alike, below their own decorators."
            )

    def _neighbours(self) -> Iterable[StepDefinition]:
        """The steps of its saga, or those that were defined beside it in a module."""
        if self.saga is not None:
            return self.saga.steps.values()
        return [step for step in FUNCTION_STEPS if scope_of(step.function) == scope_of(self.function)]

    def _spellings(self) -> set[str]:
        return {self.name, self.attribute or self.function.__name__}

    def _refuse_names_of_other_steps(self, handler: Handler) -> None:
        """Under `run()` such a name gives a step the other's result, but a handler would get its own."""
        unfilled = handler.signature.parameters.keys() - self.signature.parameters.keys() - self._spellings()
        for other in self._neighbours() if unfilled else ():
            if names := sorted(unfilled & other._spellings()):
                raise DefinitionError(
                    f"{handler.function.__qualname__} has the parameter {names[0]!r}, which is named after "
                    f"the step {other.name} but would not get that step's result. To get it, give the step "
                    f"{self.name} a parameter {names[0]!r} too. For the result of {self.name}, rename it."
                )

    @cached_property
    def _plain_parameters(self) -> tuple[str, ...] | None:
        parameters = self.signature.parameters
        plain = all(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters.values())
        return tuple(parameters) if plain and not self.ignored else None

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """The arguments to record, by name."""
        names = self._plain_parameters
        if not kwargs and names is not None and len(args) == len(names):
            return dict(zip(names, args)) if args else {}  # noqa: B905
        try:
            arguments = self.signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{self.title}(): {error}") from None
        for name in self.ignored:
            arguments.pop(name, None)
        for name, default in self.defaults_to_record().items():
            arguments.setdefault(name, default)
        return arguments

    def defaults_to_record(self) -> dict[str, Any]:
        """Those that a handler or `once_per` asks for, since a deploy may have changed them by then."""
        return {
            name: parameter.default
            for name, parameter in self.signature.parameters.items()
            if parameter.default is not parameter.empty and name not in self.ignored
            if name == self.once_per or any(name in handler.signature.parameters for handler in self.handlers)
        }

    def lacking(self, given: Container[str]) -> list[str]:
        """The parameters that are not among `given` and have no default."""
        return [
            name
            for name, parameter in self.signature.parameters.items()
            if name not in given and parameter.default is parameter.empty and parameter.kind not in _VARIADIC
        ]

    def unbind(self, arguments: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The reverse of `bind`: the positional and the keyword arguments of a call."""
        bound = inspect.BoundArguments(self.signature, arguments)
        return bound.args, bound.kwargs

    def prepare(self, instance: object, arguments: dict[str, Any]) -> Callable[[], Any]:
        """Return the call that `run()` makes, through any decorators above the step."""
        method = getattr(instance, self.attribute)
        return _apply(method, self.signature, arguments) if arguments else method

    def projected(self, result: Any) -> Any:
        """What is to be stored of a result."""
        try:
            return result if self.record is None else self.record(result)
        except Exception as error:
            pass_on(error)
            raise UnstorableValue(f"The record= of {self.title} raised {type_name(error)}.") from error

    def is_rejection(self, error: BaseException) -> bool:
        if isinstance(error, Rejected):
            return True
        if self.rejects is None or not isinstance(error, Exception) or isinstance(error, DeadlineExceeded):
            return False
        return _passes(self.rejects, error)

    def is_retryable(self, error: BaseException) -> bool:
        return isinstance(error, Exception) and (self.retry_on is None or _passes(self.retry_on, error))


@dataclass(frozen=True)
class FlowDefinition:
    attribute: str
    is_async: bool


@dataclass(eq=False)
class SagaDefinition:
    cls: type
    name: str  # for people; the store goes by `reference`
    policy: Policy = NO_POLICY
    durable: bool | None = None
    hand_off_after: float | None = None
    resume_within: float | None = None
    flow: FlowDefinition | None = None
    has_decorated_steps: bool = False  # A decorator above a step may leave it out, or call others.
    steps: dict[str, StepDefinition] = field(default_factory=dict)
    by_declaration: dict[StepDefinition, StepDefinition] = field(default_factory=dict, repr=False)
    reference: list[str] = field(default_factory=list)

    @property
    def stored_names(self) -> list[str]:
        """The names that its transactions may have in a store: its own, and those that it had before."""
        return [self.reference[0], *SAGAS.former_names(self)]

    @cached_property
    def state_facts(self) -> dict[str, Any]:
        """What the record of an instance's attributes says about it, if it opened the transaction."""
        return FixedFacts(slot=0, saga=self.reference)

    def step(self, name: str) -> StepDefinition:
        found = self.steps.get(name) or next((s for s in self.steps.values() if name in s.aliases), None)
        if found is None:
            raise Unloadable(
                f"{self.name} has no step {name!r}. If it was renamed, give it aliases=[{name!r}]."
            )
        return found

    @cached_property
    def script(self) -> dict[StepDefinition, dict[str, StepDefinition]]:
        """The steps of `run()` in order, each with the earlier steps whose results fill its parameters."""
        script = {}
        earlier: dict[str, StepDefinition] = {}
        for step in self.steps.values():
            parameters = step.signature.parameters
            if lacking := step.lacking(earlier):
                raise DefinitionError(
                    f"run() cannot fill the parameter {lacking[0]!r} of {step.title}. Name it after an "
                    "earlier step, give it a default, or call the steps in a `with` block."
                )
            script[step] = {
                n: earlier[n] for n, p in parameters.items() if n in earlier and p.kind not in _VARIADIC
            }
            earlier[step.attribute] = earlier[step.name] = step
        return script


SAGAS: Registry[SagaDefinition] = Registry("saga")
FUNCTION_STEPS: Registry[StepDefinition] = Registry("step")
