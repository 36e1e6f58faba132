"""How `@flow` and `@step(effect=False)` may be declared, and the mistakes that they refuse."""

import functools
from dataclasses import dataclass

import pytest
import wrapt

from sagadsl import DefinitionError, Saga, UsageError, flow, recover, saga, step


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return f"logged {function(*args, **kwargs)}"

    return wrapper


def passed_on(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def opaque(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@wrapt.decorator
def proxied(function, instance, args, kwargs):
    return f"logged {function(*args, **kwargs)}"


class Base(Saga):
    @step
    def first(self):
        return "first"

    @step
    def second(self):
        return "second"

    @flow
    def main(self):
        return self.second()


def result_under_a_worker(instance):
    handle = instance.submit()
    recover()
    return handle.result(timeout=0)


def test_two_flows_are_refused():
    with pytest.raises(DefinitionError, match="two flows, main and other"):

        class Twice(Saga):
            @flow
            def main(self): ...

            @flow
            def other(self): ...


def test_a_second_flow_in_a_subclass_is_refused_unless_the_first_is_dropped():
    with pytest.raises(DefinitionError, match="two flows"):

        class Twice(Base):
            @flow
            def other(self): ...

    class Replaced(Base):
        main = None

        @flow
        def other(self):
            return self.first()

    assert Replaced().run().result == "first"


def test_a_flow_that_a_later_method_of_its_name_hides_is_refused():
    """Otherwise run() would take every step in order, whatever the flow says."""
    with pytest.raises(DefinitionError, match="defines main twice"):

        class Hidden(Saga):
            @flow
            def main(self): ...

            def main(self): ...  # noqa: F811


class Parameters:
    def plain(self, tenant): ...
    def default(self, tenant="acme"): ...
    def keyword(self, *, tenant): ...


@pytest.mark.parametrize("function", [Parameters.plain, Parameters.default, Parameters.keyword])
def test_a_flow_or_its_override_with_a_parameter_is_refused(function):
    with pytest.raises(DefinitionError, match="no parameter but self"):
        flow(function)
    with pytest.raises(DefinitionError, match="no parameter but self"):
        type("Onboard", (Base,), {"main": function})


def test_a_flow_outside_a_class_is_refused():
    with pytest.raises(DefinitionError, match="method of a saga"):

        @flow
        def main(): ...


def test_a_generator_is_refused():
    with pytest.raises(DefinitionError, match="generator"):

        class Yielding(Saga):
            @flow
            def main(self):
                yield


@pytest.mark.parametrize("options", [{}, {"timeout": "1h"}])
def test_a_flow_takes_no_parentheses_and_no_options(options):
    with pytest.raises(DefinitionError, match="no parentheses"):
        flow(**options)


@pytest.mark.parametrize("kind", [staticmethod, classmethod, property, functools.cached_property])
@pytest.mark.parametrize("is_above", [True, False])
def test_a_flow_must_be_a_plain_method(kind, is_above):
    outer, inner = (kind, flow) if is_above else (flow, kind)
    with pytest.raises(DefinitionError):

        class Odd(Saga):
            @outer
            @inner
            def main(self): ...


@pytest.mark.parametrize("role", ["step", "compensate", "confirm"])
@pytest.mark.parametrize("is_above", [True, False])
def test_a_flow_cannot_also_be_a_step_or_a_handler(role, is_above):
    other = step if role == "step" else getattr(step, role)
    outer, inner = (other, flow) if is_above else (flow, other)
    with pytest.raises(DefinitionError, match="cannot also be a flow"):

        class Both(Saga):
            @step
            def book(self): ...

            @outer
            @inner
            def main(self): ...


@pytest.mark.parametrize("name", ["run", "run_async", "transaction", "submit", "submit_async"])
def test_a_flow_cannot_hide_a_way_to_start_it(name):
    class Holder:
        @flow
        def main(self): ...

    with pytest.raises(DefinitionError, match=f"would hide {name}"):
        type("Hiding", (Saga,), {name: Holder.main})


def test_a_subclass_inherits_the_flow():
    class Child(Base): ...

    assert Child().run().results == {"second": "second"}


@pytest.mark.parametrize("mark", [flow, lambda function: function], ids=["marked", "plain"])
def test_an_override_is_the_flow_and_may_call_the_base(mark):
    class Child(Base):
        @mark
        def main(self):
            return f"{self.first()}, {super().main()}"

    assert result_under_a_worker(Child()) == "first, second"
    assert Base().run().result == "second"


def test_an_override_may_be_async():
    class Child(Base):
        async def main(self):
            await flow.sleep_async(0)
            return self.first()

    assert result_under_a_worker(Child()) == "first"


def test_without_its_flow_a_subclass_takes_every_step_in_order():
    class Straight(Base):
        main = None

    tx = Straight().run()
    assert (list(tx.results), tx.result) == (["first", "second"], None)


def test_an_override_that_is_no_method_is_refused():
    with pytest.raises(DefinitionError, match="must be a plain method"):

        class Child(Base):
            main = "first"


@pytest.mark.parametrize("slots", [False, True])
def test_a_flow_may_come_from_a_plain_mixin_and_go_on_a_dataclass(slots):
    class Mixin:
        @flow
        def main(self):
            return self.tenant

    @saga
    @dataclass(frozen=True, slots=slots)
    class Onboard(Mixin):
        tenant: str

    assert result_under_a_worker(Onboard("acme")) == "acme"


@pytest.mark.parametrize("decorator", [logged, proxied])
@pytest.mark.parametrize("is_above", [True, False])
def test_a_decorator_may_go_above_or_below(decorator, is_above):
    outer, inner = (decorator, flow) if is_above else (flow, decorator)

    class Decorated(Saga):
        @outer
        @inner
        def main(self):
            return "done"

    assert Decorated().run().result == "logged done"


def test_a_sync_decorator_may_go_around_an_async_flow():
    class Decorated(Saga):
        @passed_on
        @flow
        async def main(self):
            return "done"

    assert result_under_a_worker(Decorated()) == "done"


@pytest.mark.parametrize("base", [Saga, object])
def test_a_decorator_without_wraps_above_it_does_not_turn_a_flow_into_a_straight_line(base):
    with pytest.raises(DefinitionError, match=r"functools\.wraps"):

        @saga
        class Decorated(base):
            @step
            def refund_everyone(self): ...

            @opaque
            @flow
            def main(self): ...


def test_a_decorator_without_wraps_below_it_is_refused():
    with pytest.raises(DefinitionError, match=r"functools\.wraps"):

        class Decorated(Saga):
            @flow
            @opaque
            def main(self): ...


def test_calling_a_flow_directly_names_the_ways_to_start_it():
    class Waiting(Saga):
        @flow
        def main(self):
            flow.sleep(0)

    with pytest.raises(UsageError, match=r"run\(\) or submit\(\)"):
        Waiting().main()


# Steps that only read.


@pytest.mark.parametrize("role", ["compensate", "confirm"])
def test_a_read_takes_no_compensation_and_no_confirm(role):
    with pytest.raises(DefinitionError, match="effect=False"):

        class Reader(Saga):
            @step(effect=False)
            def look(self): ...

            @getattr(look, role)
            def afterwards(self): ...

    @step(effect=False)
    def look(): ...

    with pytest.raises(DefinitionError, match="effect=False"):

        @getattr(look, role)
        def afterwards(): ...


def test_an_override_that_only_reads_must_drop_the_inherited_compensation():
    class Writer(Saga):
        @step
        def quote(self): ...

        @quote.compensate
        def withdraw(self): ...

    with pytest.raises(DefinitionError, match="nothing for withdraw to undo"):

        class Mistaken(Writer):
            @step(effect=False)
            def quote(self): ...

    class Reader(Writer):
        withdraw = None

        @step(effect=False)
        def quote(self): ...

    with Reader().transaction() as tx:
        tx.saga.quote()
        tx.abort()
    assert (tx.status, tx.not_undone) == ("compensated", [])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"effect": False, "pivot": True}, "cannot be a pivot"),
        ({"effect": "no"}, "effect"),
        ({"effect": None}, "effect"),
    ],
)
def test_bad_options_of_a_read_are_refused(options, complaint):
    with pytest.raises(DefinitionError, match=complaint):

        @step(**options)
        def look(): ...
