import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from sagadsl import DuplicateTransaction, Rejected, Saga, StillRunning, UsageError, ops, recover, saga, step
from sagadsl.core.definitions import SAGAS
from sagadsl.values import objects
from tests.engine.flows.kit import Job, deploy, world


class Declined(Rejected):
    def __init__(self, code):
        super().__init__(f"declined with {code}")
        self.code = code


@saga
@dataclass
class Order(Saga):
    amount: int

    @step
    def charge(self):
        return world.act("charge")


async def test_a_repeat_gets_the_first_ones_results(store, mode):
    first, repeat = [await mode.run(Order(5), "order", on_duplicate="Join") for _ in range(2)]
    assert (repeat.id, repeat.status, repeat.results) == ("order", "completed", first.results)
    assert Order(5).submit("order", on_duplicate="join").result() == {"charge": "CHARGE"}
    assert world.ledger == ["charge"]


def test_a_repeat_is_still_one_after_a_deploy_that_renames_the_saga_and_adds_a_field():
    before = saga(name="Purchase")(type("Before", (Order,), {}))
    before(5).run("order", on_duplicate="join")
    SAGAS.remove(before.__saga__)

    @saga(name="Sale", aliases="Purchase")
    @dataclass
    class After(Order):
        note: str = ""

    assert After(5).run("order", on_duplicate="join").results == {"charge": "CHARGE"}
    assert ([record.id for record in ops.find(saga=After)], world.ledger) == (["order"], ["charge"])
    with pytest.raises(DuplicateTransaction, match="'note' has another value"):
        After(5, "gift").run("order", on_duplicate="join")


def test_a_handle_gives_the_error_without_an_attribute_whose_type_it_lacks(monkeypatch):
    world.faults["charge"] = [Declined(Order(51))]
    world.faults["charge"][0].args = ("declined",)
    handle = Order(5).submit()
    recover()
    find_class = objects.find_class
    monkeypatch.setattr(objects, "find_class", lambda name: find_class(name.replace(":Order", ":Gone")))
    with pytest.raises(Declined) as caught:
        handle.result()
    assert not hasattr(caught.value, "code")


@dataclass
class Array:
    items: list

    def __eq__(self, other):
        raise ValueError("The truth value of an array is ambiguous.")


def test_values_that_give_no_answer_to_equality_are_compared_as_stored():
    for _ in range(2):
        Order(Array([1])).run("order", on_duplicate="join")
    with pytest.raises(DuplicateTransaction):
        Order(Array([2])).run("order", on_duplicate="join")
    assert world.ledger == ["charge"]


def test_a_repeat_gets_the_first_ones_error(store):
    world.faults["charge"] = [Declined(51)]
    for _ in range(2):
        with pytest.raises(Declined, match="declined with 51") as caught:
            Order(5).run("order", on_duplicate="join")
        assert caught.value.code == 51
    assert world.ledger == []


def test_a_first_request_that_did_not_ask_to_join_leaves_its_errors_class_and_text():
    world.faults["charge"] = [Declined(51)]
    for options in {}, {"on_duplicate": "join"}:
        with pytest.raises(Declined, match="declined with 51") as caught:
            Order(5).run("order", **options)
    assert not hasattr(caught.value, "code")


def test_requests_at_the_same_time_run_once_and_all_get_the_flows_result(store):
    deploy(lambda job: job.do("a"))
    line = threading.Barrier(8)

    def request(_):
        line.wait()
        return Job().run("job", on_duplicate="join", lock="a").result

    with ThreadPoolExecutor(8) as pool:
        assert (list(pool.map(request, range(8))), world.ledger) == (["A"] * 8, ["a"])


@pytest.mark.parametrize("way", ["run", "submit"])
def test_other_attributes_another_saga_and_a_block_are_no_repeat(store, way):
    Order(5).submit("order")
    with Order(5).transaction("block"):
        pass
    for instance, id, why in (
        (Order(6), "order", "'amount'"),
        (Job(), "order", "another saga"),
        (Order(5), "block", "block"),
    ):
        with pytest.raises(DuplicateTransaction, match=why):
            getattr(instance, way)(id, on_duplicate="join")


def test_a_repeat_waits_no_longer_than_its_timeout():
    Order(5).submit("order")
    with pytest.raises(StillRunning):
        Order(5).run("order", on_duplicate="join", timeout=0.01)
    assert recover().recovered == ["order"]


def test_a_block_cannot_join():
    with pytest.raises(UsageError, match="on_duplicate"):
        Order(5).transaction("order", on_duplicate="join")
    with pytest.raises(UsageError, match='"raise" or "join"'):
        Order(5).run("order", on_duplicate="ignore")
