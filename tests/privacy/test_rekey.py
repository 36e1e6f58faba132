"""`sagadsl rekey` brings a store under the first key, beside the processes that use it."""

import signal
import threading

import pytest

import sagadsl
from sagadsl import Worker, ops, recover, saga, step
from sagadsl.cli.records import as_dict
from sagadsl.core.errors import StoreUnavailable
from sagadsl.engine.configuration import settings
from sagadsl.values.encryption import new_key
from tests.formats.conftest import frozen, place  # noqa: F401
from tests.formats.test_version_1 import STORED
from tests.privacy import app
from tests.privacy.app import NEW, OLD, SECRET, Order
from tests.support.servers import eventually
from tests.support.systems import posix_only


@step(effect=False)
def reserve():
    return "reserved"


def records():
    return [as_dict(record, values=True) for record in ops.find()]


@pytest.mark.parametrize("earlier", [None, [OLD]], ids=["from clear", "from another key"])
def test_all_reads_the_same_under_the_new_key_alone(store, earlier, cli, monkeypatch):
    sagadsl.configure(keys=earlier)
    ids, before = app.fill(), records()
    sagadsl.configure(keys=[NEW, OLD])
    monkeypatch.setenv("SAGADSL_KEYS", f"{NEW},{OLD}")
    assert f"Rewrote {len(ids)} transactions" in cli("rekey").stdout
    assert cli.json("rekey")["rewritten"] == 0
    assert SECRET not in app.everything_in(store)
    sagadsl.configure(keys=[NEW])
    assert records() == before
    ops.undo("paused", reason="returned")
    assert sorted(recover().recovered) == ["paused", "stranded"]


def test_a_block_that_was_made_before_a_rotation_does_not_bring_the_old_key_back(store):
    sagadsl.configure(keys=[OLD])
    block = saga.transaction(id="order")
    sagadsl.configure(keys=[NEW, OLD])
    with block:
        reserve()
    sagadsl.configure(keys=[NEW])
    assert ops.get("order").steps[0].result == '"reserved"'


def test_a_rotation_while_the_old_key_is_being_announced_is_announced_too(store, monkeypatch):
    def rotate_first(keys):
        monkeypatch.setattr(opened, "_announce", announce)
        sagadsl.configure(keys=[NEW, OLD])
        announce(keys)

    sagadsl.configure(keys=[OLD])
    announce = (opened := settings.active().open_store())._announce
    monkeypatch.setattr(opened, "_announce", rotate_first)
    opened.announce_key()
    assert opened.other_writers(opened.keys) == ({}, {})


def test_a_store_from_format_1(frozen, cli):  # noqa: F811
    cli("migrate")
    before, secrets = records(), ("receipt-1", "says no", '"c-1"')
    assert all(secret in app.everything_in(frozen.location) for secret in secrets)
    sagadsl.configure(keys=[NEW])
    assert (ops.rekey().rewritten, records()) == (len(STORED), before)
    assert not any(secret in app.everything_in(frozen.location) for secret in secrets)
    assert recover().skipped == {}


def test_a_damaged_row_is_encrypted_too(sqlite_store):
    app.pause("order")
    app.put_row(sqlite_store, "order", 2, b"\xff no event " + SECRET.encode())
    sagadsl.configure(keys=[NEW])
    assert ops.rekey().is_complete and ops.get("order").damage
    assert SECRET not in app.everything_in(sqlite_store)


def test_it_needs_a_key(cli):
    app.pause("order")
    assert "SAGADSL_KEYS" in cli.error("rekey", exit=2)


def test_what_it_cannot_open_is_named_and_kept(store, keyed, cli, monkeypatch):
    app.pause("order")
    monkeypatch.setenv("SAGADSL_KEYS", NEW)
    assert "order was left as it is" in cli("rekey", exit=1).stderr
    assert ops.get("order").unopened is None


OWNER = """
    from tests.privacy.app import *
    configure(keys={keys!r})
    with (order := Order()).transaction(id="live"):
        order.charge("first")
        note("charged")
        wait_for("rekeyed")
        order.charge("second")
"""


@pytest.mark.slow
@pytest.mark.parametrize("keys", [None, [OLD]], ids=["no key", "another key"])
def test_a_live_owner_goes_on_and_is_reported(store, keys, scripts, cli, monkeypatch):
    owner = scripts.start(OWNER.format(keys=keys))
    eventually(lambda: scripts.ledger)
    monkeypatch.setenv("SAGADSL_KEYS", f"{NEW},{OLD}")
    for _ in range(2):
        refused = cli("rekey", exit=1)
        assert ops.get("live").owner in refused.stderr and "Rewrote 0 " in refused.stdout
    scripts.signal("rekeyed")
    scripts.finish(owner)
    assert cli.json("rekey")["rewritten"] == 1
    monkeypatch.setenv("SAGADSL_KEYS", NEW)
    ops.undo("live", reason="returned")
    assert recover().recovered == ["live"]
    assert [card for card, _ in app.undone] == ["second", "first"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "work", ["Approval().submit()", "Worker().__enter__()"], ids=["a submitter", "an idle worker"]
)
def test_a_process_that_owns_nothing_is_reported_until_it_changes_its_key(store, work, scripts):
    sagadsl.configure(keys=[NEW, OLD])
    app.pause("order")
    other = scripts.start(
        f"""
        from tests.privacy.app import *
        configure(keys={[OLD, NEW]!r})
        {work}
        wait_for("change")
        configure(keys={[NEW, OLD]!r})
        note("changed")
        wait_for("end")
        """
    )
    eventually(lambda: ops.rekey().writers)
    scripts.signal("change")
    eventually(lambda: scripts.ledger)
    assert ops.rekey().is_complete
    scripts.signal("end")
    scripts.finish(other)


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_a_worker_that_was_taken_for_dead_is_reported_again_once_it_wakes(store, scripts):
    sagadsl.configure(keys=[NEW, OLD])
    app.pause("order")
    other = scripts.start(f"configure(keys={[OLD, NEW]!r}, lease=1); Worker().__enter__(); wait_for('end')")
    reported = eventually(lambda: ops.rekey().writers)
    other.send_signal(signal.SIGSTOP)
    eventually(lambda: ops.rekey().is_complete)
    other.send_signal(signal.SIGCONT)
    assert eventually(lambda: ops.rekey().writers) == reported


def test_a_row_whose_reply_was_lost_is_sent_again_after_a_rekey(store, keyed, monkeypatch):
    opened = settings.active().open_store()
    apply, lost = opened.apply, set()

    def lose_each_reply_once(writes, flush):
        refused = apply(writes, flush)
        if writes[0].seq not in lost:
            lost.add(writes[0].seq)
            keys.insert(0, new_key())
            sagadsl.configure(keys=keys)
            assert opened.rekey(opened.keys, opened.headers([writes[0].uid])).rewritten == 1
            raise StoreUnavailable("The reply was lost.", transient=True)
        return refused

    keys, order = [OLD], Order()
    with monkeypatch.context() as patch:
        patch.setattr(opened, "apply", lose_each_reply_once)
        with order.transaction(id="order"):
            order.charge(SECRET)
    sagadsl.configure(keys=keys[:1])
    record = ops.get("order")
    assert (record.status, record.unopened, [step.attempts for step in record.steps]) == (
        "completed",
        None,
        [1],
    )


@pytest.mark.parametrize("rival", ["forget", "prune"])
def test_it_brings_back_nothing_that_was_erased_meanwhile(store, rival, monkeypatch):
    app.approve("flow", "yes")
    sagadsl.configure(keys=[NEW])
    opened = settings.active().open_store()
    replace = opened._replace

    def after_the_rival(column, changes):
        monkeypatch.setattr(opened, "_replace", replace)
        ops.forget("flow", reason="asked") if rival == "forget" else ops.prune(0)
        return replace(column, changes)

    monkeypatch.setattr(opened, "_replace", after_the_rival)
    assert ops.rekey().rewritten == 0
    assert SECRET not in str(records())


@pytest.mark.slow
def test_it_can_be_killed_after_any_commit(store, scripts):
    app.fill()
    before, kills = records(), 0
    program = f"""
        from sagadsl import ops
        from sagadsl.engine.configuration import settings
        configure(keys={NEW!r})
        ops.rekeying.PAGE, store = 4, settings.active().open_store()
        replace = store._replace
        store._replace = lambda *change: (replace(*change), die())
        ops.rekey()
    """
    sagadsl.configure(keys=[NEW])
    while (process := scripts.start(program)).wait():
        kills += 1
        assert process.returncode == -9 and records() == before
    assert kills == 4 and SECRET not in app.everything_in(store)


@pytest.mark.slow
def test_rotation_under_load(store, keyed):
    keys, stop, done = [OLD], threading.Event(), []

    def work(name):
        while not stop.is_set():
            id = f"{name}-{len(done)}"
            handle = app.Approval().submit(id)
            saga.send(id, "answer", "yes")
            app.complete(f"block-{id}")
            done.append(handle.result(timeout=60))

    threads = [threading.Thread(target=work, args=(name,)) for name in "abc"]
    with Worker(poll=0.05):
        for thread in threads:
            thread.start()
        try:
            for _ in range(4):
                goal = len(done) + 5
                eventually(lambda goal=goal: len(done) >= goal)
                sagadsl.configure(keys=(keys := [new_key(), *keys]))
                assert ops.rekey().is_complete
        finally:
            stop.set()
            for thread in threads:
                thread.join()
    assert ops.rekey().is_complete
    sagadsl.configure(keys=keys[:1])
    found = ops.find()
    assert {(record.status, record.unopened) for record in found} == {("completed", None)}
    assert len(found) == 2 * len(done)


@pytest.mark.slow
def test_rekey_and_forget_through_pgbouncer(postgres, pgbouncer):
    database = postgres.new_database()
    sagadsl.configure(store=pgbouncer.url(database))
    ids = app.fill()
    assert ops.forget("approved", reason="asked").forgotten
    sagadsl.configure(keys=[NEW])
    assert ops.rekey().rewritten == len(ids) - 1
    assert SECRET not in app.everything_in(postgres.url(database))
