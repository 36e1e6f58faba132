"""A step call in progress, and how it reaches the user's function."""

import time
from collections.abc import Callable, Mapping
from types import CoroutineType
from typing import Any, Protocol

from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import DefinitionError
from sagadsl.core.events import NO_FACTS
from sagadsl.core.history import Call
from sagadsl.engine.instances.left_overs import LeftOvers
from sagadsl.values import codec
from sagadsl.values.comparing import are_alike
from sagadsl.values.copying import Copier
from sagadsl.values.refusals import Role
from sagadsl.values.resources import Holder


class Bounds(Protocol):
    """What the block around a call has to say about its attempts."""

    deadline: float | None

    def obstacle(self) -> BaseException | None:
        """Why no further attempt may start."""


class ActiveCall:
    """What the history does not have about a call: the caller's own objects, and the block that waits."""

    call: Call | None = None  # until its intent is about to be recorded
    facts: Mapping[str, Any] = NO_FACTS  # what its intent has beyond that of its step and its block
    left_overs: LeftOvers | None = None  # if its step passes attributes to a tolerant compensation
    _recorded: dict[str, str] | None = None  # each argument as the store has it

    def __init__(
        self,
        bounds: Bounds,
        step: StepDefinition,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> None:
        self.bounds = bounds
        self.step = step
        self._function = function
        self._args = args
        self._kwargs = kwargs

    def arguments_to_record(self, holder: Holder | None, may_retry: bool) -> Any:
        """The arguments by name: as text, or as they are if there is no store and so no `holder`."""
        arguments = self.step.bind(self._args, self._kwargs)
        if holder is None:
            return arguments
        if not arguments:
            return None
        if text := codec.simple_dict_text(arguments):  # None of these can change, so a retry needs no copy.
            return text
        texts = codec.encode_each(arguments, self.step.argument_prefix, Role.ARGUMENT, holder)
        if may_retry:
            self._recorded = texts
        return codec.join(texts)

    def use_copies(self) -> None:
        """Keep the step from changing its caller's objects. Call this once they are known to be storable."""
        if not codec.IMMUTABLE.issuperset(map(type, (*self._args, *self._kwargs.values()))):
            arguments, copier = self.step.bind(self._args, self._kwargs), Copier()
            self._replace_given({name: copier.copy(value) for name, value in arguments.items()})

    def _replace_given(self, copies: dict[str, Any]) -> None:
        """Each stays positional or keyword, since a decorator below the step may look for it there."""
        given = self.step.signature.bind(*self._args, **self._kwargs).arguments
        given = {name: copies.get(name, value) for name, value in given.items()}
        args, kwargs = self.step.unbind(given)
        by_name = given | kwargs
        self._args, self._kwargs = args[: len(self._args)], {name: by_name[name] for name in self._kwargs}

    def keep_defaults_of(self, call: Call) -> None:
        recorded = codec.decode(call.arguments or "{}")
        self._args, self._kwargs = with_recorded_defaults(self.step, recorded, self._args, self._kwargs)

    def add_facts(self, facts: Mapping[str, Any]) -> None:
        self.facts = {**self.facts, **facts}

    def watch_left_overs(self, instance: object) -> None:
        self.left_overs = LeftOvers(self.step, instance, (*self._args, *self._kwargs.values()))
        if self.left_overs.were_found:
            self.add_facts({"left_overs": True})

    def stand_for(self, call: Call) -> None:
        self.call = call

    def invoke(self) -> Any:
        value = self._function(*self._args, **self._kwargs)
        if type(value) is CoroutineType and not self.step.is_async:
            value.close()
            raise DefinitionError(
                f"{self.step.title} is not async, yet it returned a coroutine, which was not run. "
                "Write it with `async def`, and use functools.wraps in decorators below @step."
            )
        return value

    def invoke_again(self) -> Any:
        """Make a retry. It has the same key, so it gets the recorded arguments, even if they were changed."""
        if self._recorded:
            arguments = self.step.bind(self._args, self._kwargs)
            if copies := codec.copies_of_changed(arguments, self._recorded):
                self._replace_given(copies)
                self._args, self._kwargs = with_recorded_defaults(self.step, copies, self._args, self._kwargs)
        return self.invoke()

    def timeout(self) -> float | None:
        """The time that an attempt of an async step has. A sync step has none, since it cannot be cut off."""
        own, deadline = self.step.timeout, self.bounds.deadline
        return own if deadline is None else min(deadline - time.monotonic(), own or float("inf"))


def with_recorded_defaults(
    step: StepDefinition, recorded: dict[str, Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Another attempt of a call has the defaults in its record, even if a deploy has changed them."""
    today, given = step.bind(args, kwargs), step.signature.bind(*args, **kwargs).arguments
    changed = {
        name: value
        for name, value in recorded.items()
        if name in today and name not in given and not are_alike(value, today[name])
    }
    if not changed:
        return args, kwargs
    # Other defaults are left out where they can be, since a decorator below the step may pass them.
    parameters = step.signature.parameters.values()
    by_position = {each.name: each.default for each in parameters if each.kind is each.POSITIONAL_ONLY}
    return step.unbind(by_position | given | changed)


def arguments_as_text(step: StepDefinition, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    bound = step.bind(args, kwargs)
    return codec.encode_fields(bound, step.argument_prefix, Role.ARGUMENT) if bound else "{}"


def other_argument(call: Call, text: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str | None:
    """The name of an argument that is not as recorded. One that is left to its default is not compared."""
    if text == (call.arguments or "{}"):
        return None
    step = call.definition
    recorded, now = codec.decode(call.arguments or "{}"), codec.decode(text)
    given, parameters = step.signature.bind(*args, **kwargs).arguments, step.signature.parameters
    for name in now.keys() | recorded.keys():
        if name not in parameters or name in step.ignored or (name not in given and name in now):
            continue
        before, after = (values.get(name, parameters[name].default) for values in (recorded, now))
        is_stored = name in recorded and name in now  # A default need not be storable.
        if not (are_alike(before, after) if is_stored else before == after):
            return str(name)
    return None
