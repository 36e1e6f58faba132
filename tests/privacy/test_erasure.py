"""What `forget` and `prune` remove is gone from the store's files while it is open."""

import random
import re
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import pytest

import sagadsl
from sagadsl import (
    DuplicateTransaction,
    NotReceiving,
    StoreUnavailable,
    Unloadable,
    UsageError,
    ops,
    recover,
    saga,
)
from sagadsl.core.operators import actions
from sagadsl.engine.configuration import settings
from sagadsl.store.location import new_store
from sagadsl.store.records import Beginning, Position, Write
from sagadsl.store.sqlite import erasing
from tests.privacy import app
from tests.privacy.app import OLD, SECRET, Order, Purchase


def finish_everything():
    ids = app.fill()
    ops.retry("parked", reason="mended")
    ops.undo("paused", reason="returned")
    recover()
    app.complete("labelled", labels={"customer": SECRET}, lock=SECRET)
    return [*ids, "labelled"]


def outline(record):
    steps = [(step.name, step.state, step.attempts, step.key) for step in record.steps]
    return (
        record.status,
        record.created_at,
        steps,
        [(entry.at, entry.kind, entry.actor) for entry in record.history],
    )


@pytest.mark.parametrize("keys", [None, [OLD]], ids=["clear", "encrypted"])
def test_forget_erases_the_values_and_keeps_the_trail(store, keys):
    sagadsl.configure(keys=keys)
    ids = finish_everything()
    app.complete("kept", "bob")
    sagadsl.configure(keys=None)  # It needs no key.
    for id in ids:
        before = outline(ops.get(id))
        record = ops.forget(id, reason="request 17", actor="privacy")
        *rest, trail = outline(record)
        assert (*rest, trail[:-1]) == before
        last = record.history[-1]
        assert (last.kind, last.actor, last.reason) == ("forgotten", "privacy", "request 17")
        assert (record.forgotten, record.damage, record.unopened, record.actions) == (True, None, None, [])
        assert (record.state, record.messages, record.labels, record.lock) == ([], [], {}, [])
        assert {record.result, record.trigger, *(entry.value for entry in record.history)} == {None}
        assert {part for s in record.steps for part in (s.arguments, s.result, s.error)} == {None}
    assert SECRET not in app.everything_in(store)
    assert ops.find(labels={"customer": SECRET}) == []
    sagadsl.configure(keys=keys)
    assert "bob" in ops.get("kept").steps[0].result and not ops.get("kept").forgotten


def test_the_old_ciphertext_goes_too(sqlite_store, keyed):
    app.complete("order")
    sealed = re.findall(r"!\w{8}:\S{20}", "".join(app.rows(sqlite_store, "order").values()))
    ops.forget("order", reason="asked")
    left = app.everything_in(sqlite_store)
    assert sealed and not any(text in left for text in sealed)


def test_prune_leaves_nothing_either(store):
    assert ops.prune(0) == 0
    ids = finish_everything()
    assert ops.prune(0) == len(ids)
    assert SECRET not in app.everything_in(store)


def test_no_copy_stays_in_the_unused_part_of_a_page(sqlite_store):
    """Rows of mixed sizes that are written in turns make pages split, which leaves such copies."""
    store, chance = settings.active().open_store(), random.Random(1)

    def row(number, seq):
        text = f'state\t\t\t\t"<{number}>{"x" * chance.randint(20, 300)}"'
        begins = Beginning(str(number), "Order") if seq == 1 else None
        position = Position(sagadsl.Status.COMPLETED, None, None)
        return Write(f"{number:032x}", seq, "writer", "writer", text, False, position, False, begins)

    for start in range(0, 600, 10):
        for seq in range(1, 8):
            assert not store.apply([row(number, seq) for number in range(start, start + 10)], False)
    gone = chance.sample(range(600), 300)
    app.execute(sqlite_store, f"UPDATE saga_transactions SET updated = 0 WHERE id + 0 IN {tuple(gone)}")
    assert ops.prune("1d") == len(gone)
    left = {int(number) for number in re.findall(r"<(\d+)>x", app.everything_in(sqlite_store))}
    assert left == set(range(600)) - set(gone)


@pytest.mark.parametrize("command", ["forget", "prune"])
def test_a_reader_that_keeps_the_old_bytes_is_reported(sqlite_store, command):
    erase = (lambda: ops.forget("order", reason="asked")) if command == "forget" else lambda: ops.prune(0)
    app.complete("order")
    sagadsl.configure(lease=0.2)
    with closing(sqlite3.connect(sqlite_store, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM saga_log")
        with pytest.raises(StoreUnavailable, match=r"old bytes are still in its files.*Run this again"):
            erase()
    sagadsl.configure(lease=15)
    erase()
    assert SECRET not in app.everything_in(sqlite_store)


def test_a_disk_without_room_for_the_rewrite_is_not_filled(sqlite_store, monkeypatch):
    app.complete("order")
    app.pause("paused", "bob")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1e6))
        with pytest.raises(StoreUnavailable, match=r"is pruned, but.*its disk has 1 MB.*Run this again"):
            ops.prune(0)
    assert [record.id for record in ops.find()] == ["paused"]
    assert ops.prune(0) == 0
    assert SECRET not in app.everything_in(sqlite_store)


@contextmanager
def in_the_middle_of_a_rewrite(path):
    """A connection of its own stands for another process."""
    begun, may_end = threading.Event(), threading.Event()

    def hold_up(statement):
        if statement == "VACUUM":
            begun.set()
            may_end.wait(60)

    with closing(new_store(path)) as other, ThreadPoolExecutor() as pool:
        other._file.read(lambda connection: connection.set_trace_callback(hold_up), 60)
        scrubbing = pool.submit(other.scrub)
        try:
            assert begun.wait(60)
            yield pool
        finally:
            may_end.set()
        scrubbing.result()


def test_live_transactions_wait_out_a_rewrite_that_outlasts_the_lease(sqlite_store):
    app.complete("first")
    sagadsl.configure(lease=0.2)
    with in_the_middle_of_a_rewrite(sqlite_store) as pool:
        live = pool.submit(Purchase().run, "second")
        assert not wait([live], timeout=0.7).done
        sagadsl.configure(lease=60)  # What follows must not depend on this machine's speed.
        settings.active().open_store()
    assert live.result().status == "completed"


def test_but_not_one_whose_process_is_frozen(sqlite_store, monkeypatch):
    app.complete("first")
    monkeypatch.setattr(erasing, "LEAST_TIME", 0)
    sagadsl.configure(lease=0.1)
    with in_the_middle_of_a_rewrite(sqlite_store), pytest.raises(StoreUnavailable, match="write lock"):
        Purchase().run("second")


def test_only_what_is_finished_and_needs_nobody_can_be_forgotten(store):
    app.fill()
    order = Order()
    with suppress(TimeoutError), order.transaction(id="in doubt"):
        order.time_out(SECRET)
    app.Approval().submit("unreceived")
    saga.send("unreceived", "payment", SECRET)
    ops.undo("unreceived", reason="too late")
    recover()
    refusals = {
        "paused": "not finished",
        "parked": "not finished",
        "in doubt": "doubt",
        "unreceived": "message",
    }
    for id, why in refusals.items():
        with pytest.raises(ops.ActionRefused, match=why):
            ops.forget(id, reason="asked")
        assert not ops.get(id).forgotten and ops.get(id).state
    with pytest.raises(ops.UnknownTransaction):
        ops.forget("nobody", reason="asked")
    with pytest.raises(UsageError, match="reason"):
        ops.forget("completed", reason=" ")


def test_nothing_acts_on_what_is_forgotten(store):
    Purchase().run("purchase")
    app.approve("flow", "yes")
    for id in ("purchase", "flow"):
        ops.forget(id, reason="asked")
        with pytest.raises(ops.ActionRefused, match="forgotten"):
            ops.undo(id, reason="returned")
        with pytest.raises(Unloadable, match="forgotten"):
            saga.handle(id).result()
    for on_duplicate in ("raise", "join"):
        with pytest.raises(DuplicateTransaction):
            Purchase().run("purchase", on_duplicate=on_duplicate)
    assert ops.prune(0) == 2


def test_a_repeated_message_is_still_known_so_that_nobody_refunds_it(store):
    app.approve("flow", "yes")
    for _ in range(2):
        ops.forget("flow", reason="asked")
        assert "event-1" not in app.everything_in(store)
        assert saga.send("flow", "answer", "yes", key="event-1") is False
    with pytest.raises(NotReceiving):
        saga.send("flow", "answer", "yes", key="event-2")


def test_an_undo_that_comes_first_keeps_its_values(store, monkeypatch):
    app.complete("order")
    plan = actions.plan

    def plan_and_be_overtaken(*arguments):
        monkeypatch.setattr(actions, "plan", plan)
        ops.undo("order", reason="returned")
        return plan(*arguments)

    monkeypatch.setattr(actions, "plan", plan_and_be_overtaken)
    with pytest.raises(ops.ActionRefused, match="changed"):
        ops.forget("order", reason="asked")
    assert recover().recovered == ["order"] and app.undone[-1][0] == SECRET


def test_one_that_was_interrupted_is_finished_by_the_next(store, monkeypatch):
    app.complete("order")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(settings.active().open_store(), "_replace", lambda *change: 1 / 0)
        ops.forget("order", reason="asked")
    record = ops.forget("order", reason="asked again")
    assert [entry.reason for entry in record.history if entry.kind == "forgotten"] == ["asked"]
    assert SECRET not in app.everything_in(store)


def test_a_damaged_record_can_be_forgotten(sqlite_store):
    app.complete("order")
    app.put_row(sqlite_store, "order", 2, b"\xff no event " + SECRET.encode())
    assert ops.forget("order", reason="asked").forgotten
    assert SECRET not in app.everything_in(sqlite_store)


def test_the_command(store, cli):
    app.complete("order")
    assert "--reason" in cli.error("forget", "order", exit=2)
    assert "forgotten" in cli("forget", "order", "--reason", "request 17").stdout
    assert "request 17" in cli("show", "order", "--values").stdout
    assert cli.json("show", "order")["forgotten"] is True
    assert SECRET not in app.everything_in(store)


def test_the_command_forgets_a_customer_by_a_label(store, cli):
    app.complete("first", labels={"customer": "c-17"})
    app.pause("second", labels={"customer": "c-17"})
    app.complete("other", "bob", labels={"customer": "c-18"})
    assert "--label" in cli.error("forget", "--all", "--reason", "asked", exit=2)
    command = "forget", "--all", "--label", "customer=c-17", "--reason", "asked"
    assert "Cannot forget 'second'" in cli(*command, exit=1).stderr
    ops.undo("second", reason="asked")
    recover()
    assert [record["id"] for record in cli.json(*command)] == ["second"]
    assert SECRET not in app.everything_in(store) and not ops.get("other").forgotten
