"""Subclasses, overrides, super() and mixins."""

import pytest

from sagadsl import CompensationExhausted, DefinitionError, NoTransaction, Saga, ops, saga, step
from tests.support.trips import Boom, Crashed, crash


@pytest.fixture
def Order(mode, ledger):
    @saga(max_compensation_attempts=2)
    class Order:
        @step
        @mode.function
        def reserve(self):
            return ledger.do("reserve")

        @reserve.compensate
        @mode.function
        def release(self):
            ledger.do("undo reserve")

        @step(rejects=KeyError)
        @mode.function
        def charge(self, reserve, amount=10):
            return ledger.do("charge", (reserve, amount))

        @charge.compensate
        @mode.function
        def refund(self, amount):
            ledger.do("undo charge", amount)

    return Order


@pytest.fixture(params=["live", "recovered"])
def run_and_undo(request, mode):
    async def run_and_undo(instance):
        with pytest.raises((Boom, Crashed)):
            async with mode.block(saga.transaction()) as tx:
                await mode.run(instance)
                raise Boom if request.param == "live" else crash()
        await mode.recover()
        assert ops.get(tx.id).status == "compensated"
        return [step.name for step in ops.get(tx.id).steps]

    return run_and_undo


async def test_a_subclass_adds_steps_after_its_bases(mode, Order, ledger, run_and_undo):
    class Gift(Order):
        @step
        def wrap(self):
            ledger.do("wrap")

        @step.compensate
        def unwrap(self):
            ledger.do("undo wrap")

    assert await run_and_undo(Gift()) == list(Gift.steps) == ["reserve", "charge", "wrap"]
    assert ledger.undos == ["wrap", "charge", "reserve"]
    assert list(Order.steps) == ["reserve", "charge"]


@pytest.mark.parametrize("decorator", [step, lambda function: function], ids=["decorated", "plain"])
async def test_super_runs_as_part_of_the_override(mode, Order, ledger, run_and_undo, decorator):
    class Discounted(Order):
        @decorator
        @mode.function
        def reserve(self):
            return ledger.do("reserve") + " at a discount"

    if mode.is_async:

        class Loyal(Discounted):
            @decorator
            async def reserve(self):
                return await super().reserve() + " with points"

    else:

        class Loyal(Discounted):
            @decorator
            def reserve(self):
                return super().reserve() + " with points"

    assert await run_and_undo(Loyal()) == ["reserve", "charge"]
    assert ledger.seen["charge"][0].result == ("reserve booking at a discount with points", 10)
    assert (ledger.undos, ledger.standing) == (["charge", "reserve"], [])


async def test_a_plain_override_keeps_the_options_and_needs_a_transaction(mode, Order, ledger):
    class Declined(Order):
        def charge(self, reserve, amount=10):
            raise KeyError

    with pytest.raises(NoTransaction):
        Declined().charge("r")
    with pytest.raises(KeyError):
        await mode.run(Declined(), "t")
    assert (ledger.undos, ops.get("t").in_doubt) == (["reserve"], [])


async def test_the_overridden_step_cannot_be_called_from_the_block(mode, Order, ledger):
    class Quiet(Order):
        def reserve(self): ...

    with pytest.raises(NoTransaction, match=r"super\(\)"):
        async with mode.block(saga.transaction()):
            await mode.result(Order.reserve(Quiet()))
    assert ledger.calls == []


@pytest.mark.parametrize("how", ["by name", "by pairing", "with its step"])
async def test_a_subclass_replaces_a_compensation_for_itself_only(mode, Order, ledger, run_and_undo, how):
    class Voucher(Order):
        if how == "with its step":

            @step
            def charge(self):
                return ledger.do("charge")

        def refund(self, receipt):
            ledger.do("undo charge", f"voucher for {receipt}")

        if how != "by name":
            pay_back = (Order.charge if how == "by pairing" else charge).compensate(refund)

    await run_and_undo(Voucher())
    await run_and_undo(Order())
    assert [seen.result for seen in ledger.seen["undo charge"]] == ["voucher for charge booking", 10]


@pytest.mark.parametrize("mode", ["blocking"], indirect=True)
async def test_overrides_that_pass_everything_on_keep_the_parameters(mode, Order, ledger, run_and_undo):
    class Logged(Order):
        def charge(self, *args, **kwargs):
            return super().charge(*args, **kwargs)

        def refund(self, *args, **kwargs):
            return super().refund(*args, **kwargs)

    await run_and_undo(Logged())
    assert ledger.seen["charge"][0].result == ("reserve booking", 10)
    assert ledger.seen["undo charge"][0].result == 10


def test_an_override_may_not_change_what_an_inherited_compensation_gets(mode, Order):
    with pytest.raises(
        DefinitionError, match=r"refund would get the wrong value for amount.*override refund"
    ):

        class Renamed(Order):
            def charge(self, reserve, cents=1000): ...

    class RenamedInBoth(Order):
        def charge(self, reserve, cents=1000): ...

        def refund(self, cents): ...

    class Further(RenamedInBoth):
        def charge(self, reserve, cents=1000, note=""): ...

    assert list(Further.steps["charge"].compensation.signature.parameters) == ["cents"]


async def test_none_drops_a_step_or_a_compensation(mode, Order, ledger, run_and_undo):
    class Free(Order):
        charge = None

    class Final(Order):
        refund = None

    assert await run_and_undo(Free()) == ["reserve"]
    assert await run_and_undo(Final()) == ["reserve", "charge"]
    assert (ledger.undos, ledger.standing) == (["reserve", "reserve"], ["charge"])


def test_a_step_cannot_be_overridden_by_a_value(mode, Order):
    with pytest.raises(DefinitionError, match="must be a method, or None"):

        class Fixed(Order):
            charge = 10


async def test_a_subclass_inherits_the_sagas_options(mode, Order, ledger):
    class Gift(Order):
        pass

    ledger.before("charge", KeyError())
    ledger.before("undo reserve", Boom(), times=9)
    with pytest.raises(CompensationExhausted, match="Gift"):
        await mode.run(Gift())
    assert len(ledger.undos) == 2


async def test_a_plain_mixin_brings_its_steps_to_each_saga(mode, Order, ledger, run_and_undo):
    class Notifies:
        @step
        def notify(self):
            ledger.do("notify")

        @notify.compensate
        def release(self):  # also the name of a compensation of Order's
            ledger.do("undo notify")

    class Both(Notifies, Order):
        pass

    class Alone(Notifies, Saga):
        pass

    assert await run_and_undo(Both()) == ["reserve", "charge", "notify"]
    assert await run_and_undo(Alone()) == ["notify"]
    assert ledger.undos == ["notify", "charge", "reserve", "notify"]


async def test_sagas_with_steps_of_one_name_keep_their_own_compensations(mode, Order, ledger, run_and_undo):
    @saga
    class Table:
        @step
        def reserve(self):
            ledger.do("table")

        @reserve.compensate
        def release(self):
            ledger.do("undo table")

    await run_and_undo(Table())
    await run_and_undo(Order())
    assert ledger.undos == ["table", "charge", "reserve"]
