"""Attributes are recorded as edits, and always add up to what the instance holds."""

import sys
from dataclasses import dataclass, field
from enum import IntEnum

from hypothesis import given
from hypothesis import strategies as st

from sagadsl import Saga, ops, resource, saga, step
from sagadsl.values import codec, objects, state
from sagadsl.values.resources import Holder


class Stage(IntEnum):
    HELD = 1
    PAID = 2


class Delivery(IntEnum):
    SENT = 1


@dataclass
class Receipt:
    number: int
    stage: Stage = field(default=Stage.HELD, compare=False)
    lines: list = field(default_factory=list, compare=False)


class Refund(Receipt):
    pass


receipts = st.builds(Receipt, st.integers(0, 2), st.sampled_from(Stage)) | st.builds(Refund, st.just(0))
items = st.integers(0, 9) | st.text('aé$"', max_size=3) | st.fixed_dictionaries({"n": st.integers(0, 3)})
changes = st.one_of(
    items.map(lambda item: lambda box: box.rows.append(item)),
    st.integers(0, 60).map(lambda at: lambda box: box.rows.__setitem__(at, "replaced")),
    st.just(lambda box: box.rows.pop()),
    st.just(lambda box: box.rows[62].update(n="changed in place") if type(box.rows[62]) is dict else None),
    st.tuples(st.integers(0, 99) | st.text("k$", max_size=2), items).map(
        lambda pair: lambda box: box.seen.update([pair])
    ),
    items.map(lambda item: lambda box: setattr(box, "note", item)),
    st.just(lambda box: vars(box).pop("note", None)),
    (receipts | items).map(lambda item: lambda box: box.receipts.append(item)),
    receipts.map(lambda receipt: lambda box: box.receipts.__setitem__(0, receipt)),
    receipts.map(lambda receipt: lambda box: box.by_id.update({receipt.number * 69: receipt})),
    st.just(lambda box: box.receipts[1].lines.append("changed in place")),
    st.sampled_from([*Stage, *Delivery]).map(lambda to: lambda box: setattr(box.by_id[1], "stage", to)),
    st.just(lambda box: box.by_id.update({2: box.by_id.pop(2)})),
)


class Box:
    def __init__(self):
        self.rows = [{"n": n} for n in range(90)]
        self.seen = {f"key {n}": n for n in range(70)}
        self.receipts = [Receipt(n) for n in range(70)]
        self.by_id = {n: Receipt(n) for n in range(70)}


@given(st.lists(changes, max_size=20))
def test_the_edits_add_up_to_the_attributes(edits):
    box, records, recorder = Box(), [], state.State("Box", Holder())
    for edit in [lambda box: None, *edits]:
        edit(box)
        recorder.save(box, lambda *record: records.append(record))
        assert repr(codec.decode(state.latest(records))) == repr(objects.attributes(box))


def test_a_resource_in_a_long_list_is_told_from_an_equal_one():
    box, records, recorder = Box(), [], state.State("Box", Holder())
    for name in ("the first desk", "the second desk"):
        box.receipts[0] = resource(name, Receipt(0))
        recorder.save(box, lambda *record: records.append(record))
        assert codec.decode(state.latest(records))["receipts"][0] is box.receipts[0]


@saga
class Batch(Saga):
    def __init__(self):
        self.count, self.done, self.by_id, self.receipts = 0, [], {}, []

    @step
    def post(self, n):
        self.count += 1
        self.done.append(f"entry {n}")
        self.by_id[n] = {"cents": n}
        self.receipts.append(Receipt(n))


def test_a_saga_that_collects_something_in_each_step_does_work_in_step_with_their_number():
    def work(steps):
        lines = 0

        def count(frame, event, argument):
            nonlocal lines
            lines += 1
            return count

        batch, tracing = Batch(), sys.gettrace()
        sys.settrace(count)
        try:
            with batch.transaction() as tx:
                for n in range(steps):
                    batch.post(n)
        finally:
            sys.settrace(tracing)
        assert codec.decode(ops.get(tx.id).state[0][1]) == vars(batch)
        return lines

    assert work(1000) <= 10 * work(100)
