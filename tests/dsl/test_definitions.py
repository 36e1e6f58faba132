"""What the decorators accept, and the mistakes that they refuse when the class is defined."""

import functools
import inspect
import json
from abc import ABCMeta, abstractmethod
from dataclasses import FrozenInstanceError, dataclass, field
from enum import Enum
from typing import Generic, Protocol, TypeVar
from unittest import mock

import pytest
import wrapt
from asgiref.sync import sync_to_async

from sagadsl import DefinitionError, NoTransaction, Saga, recover, saga, step
from tests.support.trips import Crashed, SoldOut, crash


def test_a_plain_class_comes_back_as_a_saga_of_the_same_name():
    class Plain:
        """Books a trip."""

        @step
        def hotel(self): ...

        @step(name="plane")
        def flight(self): ...

    made = saga(Plain)
    assert issubclass(made, Plain) and issubclass(made, Saga) and isinstance(made, ABCMeta)
    for name in ("__name__", "__qualname__", "__module__", "__doc__"):
        assert getattr(made, name) == getattr(Plain, name)
    assert list(made.steps) == ["hotel", "plane"]
    with pytest.raises(TypeError):
        made.steps["car"] = None


def test_a_saga_subclass_comes_back_as_itself():
    class Trip(Saga):
        @step
        def flight(self): ...

        @flight.compensate
        def cancel(self): ...

    assert saga(Trip) is saga(max_compensation_attempts=2)(Trip) is Trip
    assert Trip.steps["flight"].compensation.name == "cancel"


def test_a_generic_class_stays_generic():
    T = TypeVar("T")

    @saga
    class Batch(Generic[T]):
        @step
        def load(self):
            return 1

    assert Batch[int]().run().results == {"load": 1}


def test_a_saga_may_implement_a_protocol():
    class Loads(Protocol):
        def load(self): ...

    @saga
    class Batch(Loads):
        @step
        def load(self):
            return 1

    assert Batch().run().results == {"load": 1}


def test_an_abstract_step_must_be_overridden():
    class Payment(Saga):
        @step
        @abstractmethod
        def charge(self): ...

    class Card(Payment):
        def charge(self):
            return "paid"

    with pytest.raises(TypeError, match="abstract"):
        Payment()
    assert Card().run().results == {"charge": "paid"}


@pytest.mark.parametrize("base", [object, Saga])
@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"slots": True}, {"frozen": True, "slots": True}])
@pytest.mark.parametrize("outermost", ["saga", "dataclass"])
def test_a_dataclass_runs_and_is_rebuilt_for_recovery(ledger, base, options, outermost):
    decorators = [dataclass(**options), saga][:: 1 if outermost == "saga" else -1]

    @decorators[1]
    @decorators[0]
    class Trip(base):
        traveller: str
        seats: int = 1
        extras: list = field(default_factory=list)

        @step
        def flight(self):
            self.extras.append("meal")
            return ledger.do("flight")

        @flight.compensate
        def cancel(self):
            ledger.do("undo flight", self)

    trip = Trip("guest")
    assert (trip, list(Trip.steps)) == (Trip("guest", 1, []), ["flight"])
    if "frozen" in options:
        with pytest.raises(FrozenInstanceError):
            trip.seats = 2
    with pytest.raises(Crashed), trip.transaction():
        trip.flight()
        crash()
    assert len(recover().recovered) == 1
    [undo] = ledger.seen["undo flight"]
    assert undo.result is not trip and undo.result == Trip("guest", 1, ["meal"])


@pytest.mark.parametrize("base", [object, Saga])
def test_a_field_may_be_called_steps(base):
    @saga
    @dataclass
    class Plan(base):
        steps: list
        owner: str

        @step
        def count(self):
            return len(self.steps)

    assert Plan(["a", "b"], "guest").run().results == {"count": 2}


def test_a_step_keeps_its_signature_docstring_and_kind(mode):
    @saga
    class Trip:
        @step(max_attempts=2)
        @mode.function
        def hotel(self, city: str, *, nights: int = 1) -> str:
            """Book a room."""

    assert isinstance(vars(Trip.__base__)["hotel"], wrapt.FunctionWrapper)
    assert str(inspect.signature(Trip().hotel)) == "(city: str, *, nights: int = 1) -> str"
    assert (Trip.hotel.__name__, Trip().hotel.__doc__) == ("hotel", "Book a room.")
    assert inspect.iscoroutinefunction(Trip().hotel) is mode.is_async
    assert "Book a room" in inspect.getsource(Trip.hotel)
    with pytest.raises(TypeError):
        mock.create_autospec(Trip, instance=True).hotel()


def traced(calls, opaque=False):
    def decorate(function):
        def wrapper(*args, **kwargs):
            calls.append(function.__name__)
            return function(*args, **kwargs)

        return wrapper if opaque else functools.wraps(function)(wrapper)

    return decorate


def traced_by_wrapt(calls):
    @wrapt.decorator
    def wrapper(wrapped, instance, args, kwargs):
        calls.append(wrapped.__name__)
        return wrapped(*args, **kwargs)

    return wrapper


@pytest.mark.parametrize(
    ("tracer", "where"),
    [
        (traced, "above"),
        (traced, "below"),
        (traced_by_wrapt, "above"),
        (traced_by_wrapt, "below"),
        (functools.partial(traced, opaque=True), "above"),
    ],
)
async def test_other_decorators_run_above_or_below(mode, ledger, tracer, where):
    calls = []
    above, below = [tracer(calls), lambda function: function][:: 1 if where == "above" else -1]

    @saga
    class Trip:
        @above
        @step
        @below
        @mode.function
        def flight(self, seat="1A"):
            return ledger.do("flight")

        @above
        @step.compensate
        @below
        @mode.function
        def cancel(self, booking, seat):
            ledger.do("undo flight", (booking, seat))

        @step
        def hotel(self, flight):
            raise SoldOut(flight)

    with pytest.raises(SoldOut, match="flight booking"):
        await mode.run(Trip())
    assert calls == ["flight", "cancel"]
    assert ledger.seen["undo flight"][0].result == ("flight booking", "1A")
    with pytest.raises(NoTransaction):
        await mode.result(Trip().flight())


def test_a_step_under_a_decorator_can_still_be_paired_by_name():
    class Trip(Saga):
        @traced([])
        @step
        def flight(self): ...

        @flight.compensate
        def cancel(self): ...

    assert Trip.steps["flight"].compensation.name == "cancel"


async def test_sync_to_async_makes_an_async_step(ledger):
    @saga
    class Trip:
        @step
        @sync_to_async
        def flight(self):
            return ledger.do("flight")

        @flight.compensate
        @sync_to_async
        def cancel(self, booking):
            ledger.do("undo flight", booking)

    async with saga.transaction() as tx:
        assert await Trip().flight() == "flight booking"
        tx.abort("no")
    assert (ledger.calls, ledger.standing) == (["flight", "undo flight"], [])


@pytest.mark.parametrize("decorator", [lambda function: function, traced([]), traced([], opaque=True)])
def test_compensations_may_share_a_name(ledger, decorator):
    @saga
    class Trip:
        @step
        def flight(self):
            ledger.do("flight")

        @decorator
        @flight.compensate
        def _(self):
            ledger.do("undo flight")

        @step
        def hotel(self):
            ledger.do("hotel")

        @decorator
        @hotel.compensate
        def _(self):
            ledger.do("undo hotel")

    with saga.transaction() as tx:
        Trip().run()
        tx.abort("no")
    assert ledger.undos == ["hotel", "flight"]


def test_class_attributes_that_are_not_methods_are_left_alone():
    class Lazy:
        def __getattr__(self, name):
            raise AssertionError(f"{name} was looked up")

    @saga
    class Trip:
        settings, client = Lazy(), mock.MagicMock()

        @step
        def flight(self): ...

    assert list(Trip.steps) == ["flight"]


STEP = "@step\ndef pay(self, amount): ...\n"
IN_A_CLASS = {
    "two compensations: a and b": STEP
    + "@pay.compensate\ndef a(self): ...\n@step.compensate\ndef b(self): ...",
    "two confirms: a and b": STEP + "@pay.confirm\ndef a(self): ...\n@pay.confirm\ndef b(self): ...",
    "no step above it": "@step.compensate\ndef refund(self): ...\n" + STEP,
    "cannot be filled: a, b": STEP + "@pay.compensate\ndef refund(self, amount, a, b): ...",
    "has the name of its step": STEP + "@pay.compensate\ndef pay(self): ...",
    "defines pay twice": STEP + "def pay(self, amount): ...",
    "defined twice": STEP + "@pay.compensate\ndef refund(self): ...\n" + STEP,
    "pay is a generator": "@step\ndef pay(self): yield",
    "pay is a generator, so": "@step\nasync def pay(self): yield",
    "refund is a generator": STEP + "@pay.compensate\ndef refund(self): yield",
    "step named run,": "@step\ndef run(self): ...",
    "step named run_async": "@step\ndef run_async(self): ...",
    "step named transaction": "@step\ndef transaction(self): ...",
    "field named transaction": "transaction: str",
    "both go by 'pay'": STEP + "@step(aliases='pay')\ndef charge(self): ...",
    "first parameter must be self": "@step\ndef pay(): ...",
    "no static or class method": "@step\n@staticmethod\ndef pay(amount): ...",
    "must be a plain method": "@classmethod\n@step\ndef pay(cls): ...",
    "functools.wraps": "@step\n@opaque\ndef pay(self): ...",
    "pay is sync.*no timeout=": "@step(timeout=1)\ndef pay(self): ...",
    "refund is sync.*no timeout=": STEP + "@pay.compensate(timeout=1)\ndef refund(self): ...",
    "cannot also be a compensation": STEP + "@pay.compensate\n@step\ndef refund(self): ...",
    "a confirm already": STEP + "@step\n@pay.compensate\ndef refund(self): ...",
    "takes no tolerant=": STEP + "@pay.confirm(tolerant=True)\ndef capture(self): ...",
    "tolerant must be True or False": STEP + "@pay.compensate(tolerant='no')\ndef refund(self): ...",
    "no option 'retries'.*max_attempts": "@step(retries=3)\ndef pay(self): ...",
    "no option 'tolerent'.*tolerant": STEP + "@pay.compensate(tolerent=True)\ndef refund(self): ...",
    "Options go by keyword": "@step('charge')\ndef pay(self): ...",
    "max_attempts counts the first": "@step(max_attempts=0)\ndef pay(self): ...",
    "timeout must be a time": "@step(timeout=-1)\nasync def pay(self): ...",
    "rejects takes exception classes": "@step(rejects=KeyError())\ndef pay(self): ...",
    "retry_on takes exception classes": "@step(retry_on=[int])\ndef pay(self): ...",
    "rejects takes a plain function": "async def test(error): ...\n@step(rejects=test)\ndef pay(self): ...",
    "record takes a plain function": "async def keep(result): ...\n@step(record=keep)\ndef pay(self): ...",
    "record takes a function": "@step(record='id')\ndef pay(self): ...",
    "must be a sagadsl.Backoff": "@step(backoff=2)\ndef pay(self): ...",
}
IN_A_MODULE = {
    "two compensations": "@step\ndef f(): ...\n@f.compensate\ndef a(): ...\n@f.compensate\ndef b(): ...",
    "no step above it": "@step.compensate\ndef refund(): ...",
    "cannot be filled": "@step\ndef pay(): ...\n@pay.compensate\ndef refund(a, b): ...",
    "has the name of its step": "@step\ndef pay(): ...\n@pay.compensate\ndef pay(): ...",
    "both be methods": "@step\ndef pay(): ...\nclass A:\n @pay.compensate\n def refund(self): ...",
    "hides the parameters of f": "@step\n@opaque\ndef f(amount): ...\n@f.compensate\ndef g(amount): ...",
    "hides the parameters of g": "@step\ndef f(amount): ...\n@f.compensate\n@opaque\ndef g(amount): ...",
    "lambda has no name": "step(lambda: 1)",
    "bound method": "step(json.JSONEncoder().encode)",
    "a step before": "def pay(): ...\na, b = step(pay), step(pay)",
    "decorates a class": "@saga\ndef trip(): ...",
    "metaclass of its own": "@saga\nclass A(Enum): ...",
    "no option 'retries'.*max_compensation_attempts": "@saga(retries=3)\nclass A: ...",
    "max_compensation_attempts counts": "@saga(max_compensation_attempts=0)\nclass A: ...",
    "resume_within needs a store": "@saga(durable=False, resume_within=60)\nclass A: ...",
}


def define(source, module):
    names = {"saga": saga, "step": step, "Saga": Saga, "Enum": Enum, "json": json}
    exec(source, names | {"opaque": traced([], opaque=True), "__name__": module})


@pytest.mark.parametrize(
    "header", ["@saga\nclass Order:", "class Order(Saga):"], ids=["decorated", "subclass"]
)
@pytest.mark.parametrize("message", IN_A_CLASS)
def test_a_mistake_in_a_class_is_refused_when_it_is_defined(header, message):
    with pytest.raises(DefinitionError, match=message):
        define("\n    ".join([header, *IN_A_CLASS[message].splitlines()]), f"mistake {header} {message}")


@pytest.mark.parametrize("message", IN_A_MODULE)
def test_a_mistake_in_a_module_is_refused_when_it_is_defined(message):
    with pytest.raises(DefinitionError, match=message):
        define(IN_A_MODULE[message], f"mistake {message}")


def test_a_refused_class_leaves_nothing_behind_for_its_corrected_form():
    source = "class Order(Saga):\n @step\n def pay(self): ...\n @step.compensate\n def refund(self): ...\n"
    with pytest.raises(DefinitionError):
        define(source + " @step.compensate\n def again(self): ...", "corrected")
    define(source + "assert Order.steps['pay'].compensation.name == 'refund'", "corrected")


def test_a_step_of_an_undecorated_class_does_not_run(ledger):
    class Trip:
        @step
        def flight(self):
            ledger.do("flight")

    with pytest.raises(DefinitionError, match="Decorate the class with @saga"), saga.transaction():
        Trip().flight()
    assert ledger.calls == []
