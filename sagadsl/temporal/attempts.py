"""One attempt of the user's code, on a worker. Whatever that code does comes back as a reply."""

import threading
from collections.abc import Callable, Collection
from functools import partial
from traceback import format_tb
from typing import Any

from sagadsl.core import events, script
from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, drive, unwrap
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import SAGAS, Handler, SagaDefinition, StepDefinition
from sagadsl.core.errors import NoTransaction, Unloadable, UnstorableValue
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.text import MAX_TEXT, describe, to_json
from sagadsl.core.undo import Fate, fate
from sagadsl.dsl.steps import Host
from sagadsl.engine import frameworks
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.instances.tracking import save_if_possible
from sagadsl.engine.live import attempts
from sagadsl.engine.live.calls import with_recorded_defaults
from sagadsl.telemetry import Observer
from sagadsl.temporal import messages
from sagadsl.temporal.messages import Reply, Request
from sagadsl.temporal.refusals import unserved
from sagadsl.values import codec, objects, state
from sagadsl.values.refusals import Role

TRACEBACK_FRAMES = 8
Live = tuple[object, Any]  # an instance and a result, of which one cannot be stored


class TemporalAttempt(Attempt):
    __slots__ = ()
    on_temporal = True


class ActivityAttempt(Host):
    """Loads all that the attempt needs, so that a worker which lacks something has started nothing."""

    on_temporal = True
    live: Live | None = None  # to hold for the compensation

    def __init__(
        self,
        settings: Settings,
        served: Collection[SagaDefinition],
        id: str,
        request: Request,
        live: Live | None,
    ) -> None:
        self._settings = settings
        self.request = request
        self._room = request["room"]
        self.saga = saga = SAGAS.find(request["saga"])
        if saga not in served:
            raise Unloadable(unserved(saga))
        self.step = saga.step(request["call"]["name"])
        self.direction = Direction(request["direction"])
        self._call = Call.restored(request["call"])
        instance = live[0] if live else objects.rebuild(saga.cls, codec.decode(request["state"]))
        self._call.bind(self.step, instance)
        self._attempt = TemporalAttempt(id, request["uid"], self._call, self.direction, request["trigger"])
        self.observer = Observer.joining(settings.telemetry, saga.name, id, request["trace"])
        self.reply = Reply(ending=events.WITHDRAWN)
        self._entered = False
        self._claim = threading.Lock()  # taken by the step as it begins, or once it is too late for that
        self._step_ended = Latch()
        self._target: StepDefinition | Handler = self.step
        if self.direction is FORWARD:
            self._function = self.step.prepare(instance, self._earlier_results())
            self._kept_defaults = self._defaults() if messages.keeps_defaults(request) else {}
        else:
            self._target = self._handler()
            self._function = self._target.prepare(
                self.step, self._call.instance, self._arguments(), self._result(live)
            )
        self.is_async, self._timeout = self._target.is_async, self._target.timeout

    def _handler(self) -> Handler:
        """The workflow asks for the handler that the step had when it ran. A deploy may have changed it."""
        handler, undoes = self.step.handler(self.direction), self.direction is COMPENSATE
        if handler is None:
            raise self.step.lost_handler("a compensation" if undoes else "a confirm")
        if undoes and fate(self.step, self._call.effect) is not Fate.COMPENSATE:
            raise self.step.lost_handler("a tolerant compensation")
        return handler

    def _earlier_results(self) -> dict[str, Any]:
        recorded, left_out = self.request["results"], self.request.get("left_out", ())
        names = {
            source: name
            for source in self.saga.script[self.step].values()
            for name in (*source.aliases, source.name)
            if name in recorded
        }
        script.require_results(self.step, names)
        taken = {source: recorded[name] for source, name in names.items() if name not in left_out}
        return script.arguments(self.step, taken, lambda text: codec.decode(text or "null"))

    def _arguments(self) -> dict[str, Any]:
        text = self._call.arguments
        if text is not None:
            return codec.decode(text)  # type: ignore[no-any-return]
        return self._defaults() | self._earlier_results()

    def _defaults(self) -> dict[str, Any]:
        return dict(codec.decode(self.request["rules"].get("defaults", "{}")))

    def _result(self, live: Live | None) -> Any:
        if live is not None:
            return live[1]
        return codec.decode(self._call.result) if self._call.effect is DONE else None

    async def run(self, time_left: float | None) -> None:
        runtime = self._settings.awaiting
        if time_left is not None and self.is_async:
            self._timeout = min(time_left, self._timeout or time_left)
        if self.direction is not FORWARD:
            await self._perform(runtime, self._function, threaded=not self.is_async)
            return
        # The call goes through any decorators above the step, and arrives at `call`.
        inside.set(self)
        function = self._function if self.is_async else frameworks.on_our_thread(self._function)
        _, error = await runtime.call(function, threaded=not self.is_async)
        # A decorator may walk away from the step. If it has begun it is waited for, and if not it never will.
        if not (self._claim.acquire(blocking=False) or self._step_ended.is_open):
            await runtime.wait(self._step_ended)
        if error is not None:
            self.reply["error"] = describe(error)

    def call(self, step: StepDefinition, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if step is not self.step or self._entered:
            raise NoTransaction(
                f"{step.title} was called by a decorator above {self.step.name}, and on Temporal that call "
                "would not be recorded. For retries, use @step(max_attempts=), or put the decorator below."
            )
        if self._kept_defaults:
            args, kwargs = with_recorded_defaults(step, self._kept_defaults, args, kwargs)
        arguments = codec.encode_fields(step.bind(args, kwargs), step.argument_prefix, Role.ARGUMENT)
        if arguments != codec.encode_fields(self._earlier_results(), ""):
            room = self._room - messages.size(self.request["state"])
            self.reply["arguments"] = messages.within(room, arguments, f"An argument of {step.title}")
        self._room -= messages.size(self.reply.get("arguments", self._call.arguments))
        self._entered, invoke = True, partial(function, *args, **kwargs)
        if step.is_async:
            return self._call_async(invoke)
        return unwrap(drive(self._take(self._settings.blocking, invoke)))

    async def _take(self, runtime: Runtime, invoke: Callable[[], Any]) -> ValueOrError:
        if not self._claim.acquire(blocking=False):
            raise NoTransaction(
                f"{self.step.title} was called after the decorator above it had returned, so it would not "
                "be recorded. Have the decorator wait for it."
            )
        try:
            return await self._perform(runtime, invoke)
        finally:
            self._step_ended.open()

    async def _call_async(self, invoke: Callable[[], Any]) -> Any:
        return unwrap(await self._take(self._settings.awaiting, invoke))

    async def _perform(
        self, runtime: Runtime, invoke: Callable[[], Any], threaded: bool = False
    ) -> ValueOrError:
        reply, attempt, forward = self.reply, self._attempt, self.direction is FORWARD
        reply["ending"] = events.FAILED  # From here on it may have an effect, whatever else goes wrong.
        invoke = frameworks.around_attempt(invoke, attempt, self.is_async)
        if threaded:
            invoke = frameworks.on_our_thread(invoke)
        token = inside.set(attempt)
        begun = self.observer.begin_attempt(attempt)
        if forward and self.is_async:
            value, error = await attempts.call_async_step(runtime, self.step, invoke, self._timeout)
        else:
            value, error = await runtime.call(invoke, self._timeout, threaded)
        inside.reset(token)
        rejected = error is not None and attempts.is_rejection(attempt, error)
        self.observer.end_attempt(attempt, begun, error, rejected, self.request.get("past_pivot", False))
        if error is None and forward:
            self._record_result(value)
        else:
            save_if_possible(self._save_state, self.observer)
        if error is None:
            reply["ending"] = events.RETURNED
        else:
            reply["ending"] = events.REJECTED if rejected else events.FAILED
            reply["error"] = describe(error)
            may_be_retried = forward and not rejected and not frameworks.was_cut_short(error)
            reply["retryable"] = may_be_retried and self.step.is_retryable(error)
            reply["traceback"] = "".join(format_tb(error.__traceback__, -TRACEBACK_FRAMES))[-MAX_TEXT:]
        return value, error

    def _save_state(self) -> None:
        values = objects.attributes(self._call.instance)
        try:
            self._reply_with_state(codec.encode_each(values, f"{self.saga.name}."))
        except UnstorableValue:
            self._reply_with_state(self._texts_that_fit(values))
            raise

    def _texts_that_fit(self, values: dict[str, Any]) -> dict[str, str]:
        """An attribute that does not fit beside the others counts as one that cannot be stored."""
        trees = codec.trees_of_fields(self.request["state"])
        last = {name: to_json(tree) for name, tree in trees.items() if name in values}
        fitting = dict(last)

        def text_of(name: str, value: Any) -> str:
            text = codec.encode(value, name)
            messages.within(self._room, codec.join(fitting | {name: text}), name)
            fitting[name] = text
            return text

        return state.texts_or_last_copies(values, last, text_of)[0]

    def _reply_with_state(self, texts: dict[str, str]) -> None:
        text = codec.join(texts)
        if text != self.request["state"]:
            self.reply["state"] = messages.within(self._room, text, f"The state of {self.saga.name}")

    def _record_result(self, value: Any) -> None:
        try:
            self.reply["result"] = attempts.result_to_record(self._attempt, value, self._encode_result)
        except attempts.Unstored as unstored:
            self.reply["error"] = describe(unstored.failure)
            save_if_possible(self._save_state, self.observer)
            if unstored.is_in_memory:
                self.reply["live"] = True
                self.live = (self._call.instance, unstored.result) if self.step.compensation else None

    def _encode_result(self, call: Call, value: Any) -> str:
        self._save_state()
        room = self._room - messages.size(self.reply.get("state", self.request["state"]))
        name = call.definition.result_name
        return messages.within(room, codec.encode(value, name, Role.RESULT), name)
