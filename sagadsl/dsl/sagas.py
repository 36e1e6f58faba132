"""`@saga`, the `Saga` base class and its metaclass."""

import dataclasses
from abc import ABCMeta
from collections.abc import Callable, Coroutine, Iterable, Mapping
from functools import partial
from types import MappingProxyType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Literal,
    Protocol,
    Self,
    TypedDict,
    TypeVar,
    Unpack,
    cast,
    overload,
)
from uuid import UUID

from sagadsl.core.backoff import Backoff, WaitFor
from sagadsl.core.concurrency.runtime import drive
from sagadsl.core.definitions import SAGAS, SagaDefinition, StepDefinition
from sagadsl.core.errors import DefinitionError, UsageError
from sagadsl.core.options import UNSET, Unset, checked_name, require_bool
from sagadsl.core.times import Duration, optional_seconds
from sagadsl.dsl import declarations
from sagadsl.dsl.collect import collect
from sagadsl.dsl.giving_way import GivesWay
from sagadsl.engine.configuration import settings
from sagadsl.engine.recovery.resume import Resuming
from sagadsl.engine.requests import sending, submitting
from sagadsl.engine.requests.handle import Handle, require_header
from sagadsl.engine.requests.opening import Opening
from sagadsl.engine.requests.result_types import HasAsyncMain, HasMain
from sagadsl.engine.requests.transaction import Transaction
from sagadsl.store.location import Location

C = TypeVar("C", bound=type)
R = TypeVar("R")
Id = str | int | UUID


class TransactionOptions(TypedDict, total=False):
    store: Location | None
    durable: bool | None
    timeout: Duration | None
    actor: str | None
    independent: bool
    lock: Id | Iterable[Id] | None
    lock_wait: Duration
    labels: Mapping[str, Id] | None


class RunOptions(TransactionOptions, total=False):
    on_duplicate: Literal["raise", "join"]


class SubmitOptions(RunOptions, total=False):
    delay: Duration | None
    connection: object


_OPTIONS = frozenset(TransactionOptions.__annotations__)


def _checked(options: Mapping[str, Any], *others: str) -> Mapping[str, Any]:
    if not _OPTIONS.issuperset(options):
        known = ("id", *TransactionOptions.__annotations__, *others)
        if unknown := options.keys() - known:
            declarations.refuse_unknown(dict.fromkeys(unknown), known)
    return options


def _submit(
    instance: object, id: Id | None, options: Mapping[str, Any], awaited: bool
) -> Coroutine[Any, Any, Handle[Any]]:
    given = dict(_checked(options, "on_duplicate", "delay", "connection"))
    delay, connection = given.pop("delay", None), given.pop("connection", None)
    opening = Opening(instance, id, True, **given)
    runtime = opening.settings.awaiting if awaited else opening.settings.blocking
    return submitting.submit(runtime, opening, delay, connection)


class _Steps:
    """The steps by name, in order of definition, base classes first.

    It gives way to a saga's own attribute or field of this name.
    """

    def __get__(self, cls: "SagaMeta", meta: type) -> Mapping[str, StepDefinition]:
        # A dataclass would take the registry for the field's default.
        if cls is None or "steps" in declarations.annotations_of(cls):
            raise AttributeError("steps")
        return MappingProxyType(cls.__saga__.steps)


class SagaMeta(ABCMeta):
    __saga__: SagaDefinition
    steps = cast("Mapping[str, StepDefinition]", _Steps())

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(name, bases, namespace, **kwargs)
        if "__saga__" in namespace:  # dataclass(slots=True) and attrs make the class a second time.
            cls.__saga__.cls = cls
            return
        inherited = getattr(cls, "__saga__", None)
        definition = SagaDefinition(cls, name)
        if inherited is not None:
            for option in ("policy", "durable", "hand_off_after", "resume_within"):
                setattr(definition, option, getattr(inherited, option))
        collect(definition)
        cls.__saga__ = definition
        definition.reference = SAGAS.add(definition, cls.__module__, cls.__qualname__, None, ())


class _ProtocolSagaMeta(SagaMeta, type(Protocol)):  # type: ignore[misc]
    """For a class that names a Protocol among its bases."""


class Saga(metaclass=SagaMeta):
    """The base of every saga. `@saga` adds it by itself; naming it lets a type checker see these methods."""

    __slots__ = ()
    __saga__: ClassVar[SagaDefinition]

    def transaction(self, id: Id | None = None, **options: Unpack[TransactionOptions]) -> Transaction[Self]:
        """Open a transaction with `with` or `async with`. Steps called inside are undone if it fails."""
        return Transaction(Opening(self, id, **_checked(options)))

    def run(self, id: Id | None = None, **options: Unpack[RunOptions]) -> Transaction[Self]:
        """Run its flow, or without one take every step in order. The options are those of `transaction()`."""
        transaction: Transaction[Self] = Transaction(
            Opening(self, id, True, **_checked(options, "on_duplicate"))
        )
        if (error := drive(transaction._run(settings.active().blocking))) is not None:
            raise error
        return transaction

    async def run_async(self, id: Id | None = None, **options: Unpack[RunOptions]) -> Transaction[Self]:
        """Like `run`, with async functions on this loop and sync ones in threads."""
        transaction: Transaction[Self] = Transaction(
            Opening(self, id, True, **_checked(options, "on_duplicate"))
        )
        if (error := await transaction._run(settings.active().awaiting)) is not None:
            raise error
        return transaction

    @overload
    def submit(
        self: HasAsyncMain[R], id: Id | None = None, **options: Unpack[SubmitOptions]
    ) -> Handle[R]: ...
    @overload
    def submit(self: HasMain[R], id: Id | None = None, **options: Unpack[SubmitOptions]) -> Handle[R]: ...
    @overload
    def submit(self, id: Id | None = None, **options: Unpack[SubmitOptions]) -> Handle[Any]: ...
    def submit(self, id: Id | None = None, **options: Unpack[SubmitOptions]) -> Handle[Any]:
        """Leave it in the store for a worker to run. It takes `run()`'s options, `delay` and `connection`."""
        return drive(_submit(self, id, options, awaited=False))

    @overload
    async def submit_async(
        self: HasAsyncMain[R], id: Id | None = None, **options: Unpack[SubmitOptions]
    ) -> Handle[R]: ...
    @overload
    async def submit_async(
        self: HasMain[R], id: Id | None = None, **options: Unpack[SubmitOptions]
    ) -> Handle[R]: ...
    @overload
    async def submit_async(self, id: Id | None = None, **options: Unpack[SubmitOptions]) -> Handle[Any]: ...
    async def submit_async(self, id: Id | None = None, **options: Unpack[SubmitOptions]) -> Handle[Any]:
        return await _submit(self, id, options, awaited=True)

    if not TYPE_CHECKING:
        submit, submit_async = GivesWay(submit), GivesWay(submit_async)


def _as_saga(cls: Any) -> SagaMeta:
    """The class itself if it is a saga already, and otherwise a subclass of it that is one."""
    if isinstance(cls, SagaMeta):
        return cls
    if not isinstance(cls, type):
        raise DefinitionError(
            f"@saga decorates a class, not {cls!r}. Options go by keyword; functions take @step."
        )
    meta = SagaMeta if issubclass(SagaMeta, type(cls)) else _ProtocolSagaMeta
    if not issubclass(meta, type(cls)):
        raise DefinitionError(
            f"{cls.__name__} has a metaclass of its own ({type(cls).__name__}), so it cannot be a saga. "
            "Use a plain class or a dataclass, and keep the model in an attribute."
        )
    namespace = {name: getattr(cls, name) for name in ("__module__", "__qualname__", "__doc__")}
    if "__slots__" in vars(cls):
        namespace["__slots__"] = ()
    if "__dataclass_fields__" not in vars(cls):  # A @dataclass above @saga reads only the subclass.
        namespace["__annotations__"] = declarations.annotations_of(cls)
        namespace |= {name: v for name, v in vars(cls).items() if type(v) is dataclasses.Field}
    made = meta(cls.__name__, (cls, Saga), namespace)
    if issubclass(cls, Generic):
        made.__parameters__ = cls.__parameters__  # type: ignore[attr-defined]
    return made


def _declare(
    cls: Any,
    *,
    name: str | None = None,
    aliases: str | Iterable[str] = (),
    max_compensation_attempts: int | Unset | None = UNSET,
    backoff: Backoff | WaitFor | None = None,
    durable: bool | None = None,
    hand_off_after: Duration | Unset | None = UNSET,
    resume_within: Duration | Unset | None = UNSET,
    **unknown: object,
) -> SagaMeta:
    made = _as_saga(cls)
    definition = made.__saga__
    with declarations.defining(f"@saga on {made.__name__}"):
        if unknown:
            declarations.refuse_unknown(unknown, declarations.keywords(_declare))
        own = declarations.policy(max_compensation_attempts, backoff, "max_compensation_attempts")
        definition.policy = own.over(definition.policy)
        if durable is not None:
            definition.durable = require_bool(durable, "durable")
        for option, value in (("hand_off_after", hand_off_after), ("resume_within", resume_within)):
            if value is not UNSET:
                setattr(definition, option, optional_seconds(value, option))
                if value is not None and definition.durable is False:
                    raise UsageError(f"{option} needs a store, so it does not go with durable=False.")
        if name is not None:
            definition.name = name = checked_name(name, "name")
        former = declarations.names(aliases)
    if name is not None or former:
        SAGAS.remove(definition)
        definition.reference = SAGAS.add(definition, made.__module__, made.__qualname__, name, former)
    return made


class _SagaDecorator:
    """Makes a class a saga. It also opens transactions that belong to no class, and resumes paused ones."""

    @overload
    def __call__(self, cls: C, /) -> C: ...
    @overload
    def __call__(
        self,
        *,
        name: str | None = None,
        aliases: str | Iterable[str] = (),
        max_compensation_attempts: int | None = 5,
        backoff: Backoff | WaitFor | None = None,
        durable: bool | None = None,
        hand_off_after: Duration | None = None,
        resume_within: Duration | None = None,
    ) -> Callable[[C], C]: ...
    def __call__(self, cls: Any = None, **options: Any) -> Any:
        return partial(_declare, **options) if cls is None else _declare(cls, **options)

    def transaction(
        self,
        id: Id | None = None,
        *,
        name: str | None = None,
        max_compensation_attempts: int | Unset | None = UNSET,
        backoff: Backoff | None = None,
        hand_off_after: Duration | None = None,
        **options: Unpack[TransactionOptions],
    ) -> Transaction[None]:
        """Open a transaction that any step can join."""
        if callable(backoff):
            raise UsageError(
                "A transaction's backoff is stored for recovery, so it cannot be a function. Give the "
                "function to the step, the compensation or the @saga."
            )
        policy = declarations.policy(max_compensation_attempts, backoff, "max_compensation_attempts")
        patience = optional_seconds(hand_off_after, "hand_off_after")
        _checked(options, "name", "max_compensation_attempts", "backoff", "hand_off_after")
        if patience is not None and options.get("durable") is False:
            raise UsageError("hand_off_after needs a store, so it does not go with durable=False.")
        return Transaction(Opening(None, id, name=name, policy=policy, hand_off_after=patience, **options))

    def resume(
        self,
        id: Id,
        *,
        pause: str | None = None,
        wait: Duration = 5,
        store: Location | None = None,
        timeout: Duration | None = None,
        actor: str | None = None,
    ) -> Transaction[Any]:
        """Carry on a paused transaction, waiting up to `wait` for a pause that is about to commit.

        `pause` must be the name that `tx.pause()` was given, if it was given one.
        """
        return Transaction(Resuming(id, pause, wait, store=store, timeout=timeout, actor=actor))

    def handle(self, id: Id, *, store: Location | None = None) -> Handle[Any]:
        """The handle of a transaction that is in the store, or raise UnknownTransaction."""
        active = settings.active()
        opened = active.open_store(store)
        return Handle(active, opened, require_header(opened, checked_name(id, "A transaction's id")).id)

    def send(
        self, id: Id, name: str, value: Any = None, *, key: Id | None = None, store: Location | None = None
    ) -> bool:
        """Give a flow a message. Return True once it is on disk, or False if this `key` is a repeat."""
        return drive(sending.send(settings.active().blocking, id, name, value, key, store))

    async def send_async(
        self, id: Id, name: str, value: Any = None, *, key: Id | None = None, store: Location | None = None
    ) -> bool:
        return await sending.send(settings.active().awaiting, id, name, value, key, store)


saga = _SagaDecorator()
