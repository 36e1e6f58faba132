"""With keys, nothing private rests in clear, and only what was stored reaches the user's code."""

import itertools
import logging
import re
from dataclasses import dataclass

import psycopg
import pytest

import sagadsl
from sagadsl import (
    DuplicateTransaction,
    Saga,
    Unloadable,
    UsageError,
    current,
    flow,
    ops,
    recover,
    saga,
    step,
)
from sagadsl.testing import verify
from tests.privacy import app
from tests.privacy.app import NEW, OLD, SECRET, Approval, Declined, Order, Purchase
from tests.support.servers import end_leases, eventually

RECEIPT = f"receipt of {SECRET}"


def undo(id):
    ops.undo(id, reason="returned")
    return recover()


def test_without_keys_the_secret_is_in_every_kind_of_place(store):
    """This shows that the tests which look for it can fail."""
    app.fill()
    lines = [
        line.split("\t")
        for (row,) in app.execute(store, "SELECT events FROM saga_log")
        for line in row.split("\n")
    ]
    assert {kind for kind, *_, value in lines if SECRET in value} == {
        *("state", "state_edited", "started", "returned", "rejected", "outcome")
    }
    assert {kind for kind, *_, facts, _ in lines if SECRET in facts} == {
        "started",
        "failed",
        "rejected",
        "status",
    }
    for sql in ("SELECT value FROM saga_messages", "SELECT detail FROM saga_flags"):
        assert SECRET in str(app.execute(store, sql))
    assert SECRET in app.everything_in(store)


def test_with_a_key_it_is_nowhere_and_all_reads_as_usual(store, keyed):
    app.fill()
    assert SECRET not in app.everything_in(store)
    parked = ops.get("parked")
    assert (parked.unopened, parked.steps[0].result) == (None, f'"{RECEIPT}"')
    assert SECRET in parked.trigger and SECRET in parked.failed_step.error
    assert ops.get("completed").state[0][1].count(SECRET) == 2
    assert SECRET in ops.get("stranded").unloadable and SECRET in ops.get("approved").messages[0].value
    assert saga.handle("approved").result() == [RECEIPT, f"yes, {SECRET}"]
    with pytest.raises(Declined) as raised:
        saga.handle("refused").result()
    assert raised.value.card == f"no, {SECRET}"
    assert sorted(undo("completed").recovered) == ["completed", "stranded"]
    assert app.undone == [(SECRET, RECEIPT)]
    assert SECRET not in app.everything_in(store)


async def test_blocking_and_async_code_write_and_recover_alike(store, keyed, mode):
    order = Order()
    async with mode.block(order.transaction(id="block")) as tx:
        order.charge(SECRET)
        tx.pause(timeout="1h")
    await mode.result((Approval().submit_async if mode.is_async else Approval().submit)("flow"))
    assert await mode.result((saga.send_async if mode.is_async else saga.send)("flow", "answer", "no"))
    ops.undo("block", reason="returned")
    assert sorted((await mode.recover()).recovered) == ["block", "flow"]
    assert app.undone == [(SECRET, RECEIPT)] * 2
    assert SECRET not in app.everything_in(store)


def test_a_killed_process_is_recovered_with_the_variable_alone(store, scripts, monkeypatch):
    monkeypatch.setenv("SAGADSL_KEYS", OLD)
    scripts.crash(
        """
        from tests.privacy.app import *
        with (order := Order()).transaction(id="killed"):
            order.charge(SECRET)
            die()
        """
    )
    assert SECRET not in app.everything_in(store)
    end_leases(store)
    assert recover().recovered == ["killed"]
    assert app.undone == [(SECRET, RECEIPT)]


def test_a_late_outcome_is_encrypted(store, keyed):
    app.complete("order")
    record = ops.get("order")
    note = "late_outcome", 0, None, {"name": "charge", "ending": "returned"}, f'"{SECRET}"'
    assert record._store.note(record.cursor, 1, note)
    assert SECRET not in app.everything_in(store)
    assert [entry.value for entry in ops.get("order").history if entry.kind == "late_outcome"] == [note[-1]]


# Tampering.


def assert_stranded(id, why):
    report = undo(id)
    assert (report.recovered, app.undone) == ([], [])
    assert why in report.skipped[id] and why in ops.get(id).unloadable and why in ops.get(id).unopened


def sealed_rows(store, id):
    return {seq: text for seq, text in app.rows(store, id).items() if text.startswith("!")}


def test_no_character_of_a_sealed_row_can_be_changed(sqlite_store, keyed):
    app.pause("order")
    seq, text = max(sealed_rows(sqlite_store, "order").items())
    store = ops.get("order")._store
    for at in range(len(text)):
        app.put_row(sqlite_store, "order", seq, text[:at] + chr(ord(text[at]) ^ 1) + text[at + 1 :])
        with pytest.raises(Unloadable):
            store.load("order").replay()


def test_a_row_cannot_be_moved_to_another_transaction(store, keyed):
    app.pause("order")
    app.pause("other", "mallory")
    seq, text = max(sealed_rows(store, "other").items())
    app.put_row(store, "order", seq, text)
    assert_stranded("order", "altered, or moved")


def test_a_row_cannot_be_moved_within_its_transaction(store, keyed):
    order = Order()
    with order.transaction(id="order"):
        order.charge("one")
        order.charge("two")
    first, second = (seq for seq, text in sorted(app.rows(store, "order").items()) if "\nreturned" in text)
    rows = app.rows(store, "order")
    app.put_row(store, "order", first, rows[second].split("\n")[0] + "\n" + rows[first].split("\n")[1])
    assert_stranded("order", "altered, or moved")


@pytest.mark.parametrize("began", ["encrypted", "clear"])
def test_a_clear_value_cannot_take_the_place_of_an_encrypted_one(store, began):
    sagadsl.configure(keys=[OLD] if began == "encrypted" else None)
    app.pause("order")
    sagadsl.configure(keys=[OLD])
    ops.rekey()
    app.put_row(store, "order", max(sealed_rows(store, "order")), 'returned\t0\tforward\t\t"forged"')
    assert "A clear value" in ops.rekey().unreadable["order"]
    assert_stranded("order", "A clear value")


@pytest.mark.parametrize("forgery", ["clear", "moved"])
def test_a_forged_message_never_reaches_a_flow(store, keyed, forgery):
    for id, answer in (("flow", "yes"), ("other", "no")):
        Approval().submit(id)
        saga.send(id, "answer", answer)
    [(theirs,)] = app.execute(store, "SELECT value FROM saga_messages WHERE uid = ?", ops.get("other").cursor)
    forged = '"no"' if forgery == "clear" else theirs
    app.execute(store, "UPDATE saga_messages SET value = ? WHERE uid = ?", forged, ops.get("flow").cursor)
    report = recover()
    assert (report.recovered, list(report.skipped), len(app.undone)) == (["other"], ["flow"], 1)
    assert list(ops.rekey().unreadable) == ["flow"]


# A process without the key.


@pytest.mark.parametrize("keys", [None, [NEW]], ids=["no key", "another key"])
def test_without_the_key_one_can_list_show_and_act(store, keyed, keys, cli, monkeypatch):
    ids = app.fill()
    sagadsl.configure(keys=keys)
    monkeypatch.setenv("SAGADSL_KEYS", ",".join(keys or ()))
    assert sorted(record["id"] for record in cli.json("list")) == sorted(ids)
    for id, options in itertools.product(ids, ([], ["--json"])):
        shown = cli("show", id, "--values", *options).stdout
        assert "<encrypted>" in shown and "Add that key" in shown and SECRET not in shown
    parked = ops.get("parked")
    assert (parked.damage, parked.failed_step.name, parked.trigger) == (None, "charge", "<encrypted>")
    assert (parked.steps[0].arguments, parked.steps[1].result) == ("<encrypted>", None)
    cli("retry", "parked", "--reason", "mended")
    cli("undo", "paused", "--reason", "returned")
    report = recover()
    assert (report.recovered, sorted(report.skipped)) == ([], ["parked", "paused", "stranded"])
    assert "SAGADSL_KEYS" in ops.get("parked").unloadable
    with pytest.raises(Unloadable, match="SAGADSL_KEYS"):
        saga.handle("approved").result()
    sagadsl.configure(keys=[OLD])
    assert sorted(recover().recovered) == ["parked", "paused", "stranded"]
    assert app.undone == [(SECRET, RECEIPT)] * 2


async def test_with_no_key_nothing_starts_or_is_sent_in_an_encrypted_store(store, mode):
    app.pause("paused")
    Approval().submit("queued")
    app.complete("clear")  # This process has used the store before it was encrypted.
    sagadsl.configure(keys=[OLD])
    app.complete("encrypted")
    sagadsl.configure(keys=None)

    async def block(**options):
        order = Order()
        async with mode.block(order.transaction(**options)):
            order.charge("leak")
            raise AssertionError("the step has run")

    for options in ({}, {"id": "new"}, {"lock": "account"}):
        with pytest.raises(UsageError, match=r"no key.*SAGADSL_KEYS") as raised:
            await block(**options)
        assert not hasattr(raised.value, "__notes__")  # A note would say that it is running.
        with pytest.raises(UsageError, match="no key"):
            await mode.run(Purchase("leak"), **options)
        with pytest.raises(UsageError, match="no key"):
            Approval("leak").submit(**options)
    with pytest.raises(UsageError, match="no key"):
        saga.send("queued", "answer", "leak")
    with pytest.raises(Unloadable, match="no key"), saga.resume("paused"):
        pass
    assert "no key" in recover().skipped["queued"]
    assert undo("clear").recovered == ["clear"]  # A rollback is owed all the same.
    assert len(ops.find()) == 4 and "leak" not in app.everything_in(store)


def test_a_transaction_that_began_in_clear_goes_on_with_a_key(store):
    app.pause("order")
    sagadsl.configure(keys=[OLD])
    with saga.resume("order") as tx:
        tx.saga.charge("second card")
    assert "second card" not in app.everything_in(store)
    assert undo("order").recovered == ["order"]
    assert [card for card, _ in app.undone] == ["second card", SECRET]


def test_a_transaction_stays_encrypted_if_its_process_drops_the_key(sqlite_store, keyed):
    order = Order()
    with order.transaction(id="order"):
        sagadsl.configure(keys=None)
        order.charge(SECRET)
    assert SECRET not in app.everything_in(sqlite_store)


# Other features.


def test_a_repeat_joins_across_a_change_of_key(store, keyed):
    first = Purchase().run("purchase", on_duplicate="join")
    sagadsl.configure(keys=[NEW, OLD])
    assert Purchase().run("purchase", on_duplicate="join").results == first.results
    with pytest.raises(DuplicateTransaction, match="'customer'"):
        Purchase("bob").run("purchase", on_duplicate="join")
    sagadsl.configure(keys=[NEW])
    with pytest.raises(Unloadable, match="Add that key"):
        Purchase().run("purchase", on_duplicate="join")


def test_an_operator_with_the_wrong_key_cannot_send_what_no_worker_could_read(store, keyed):
    Approval().submit("flow")
    sagadsl.configure(keys=[NEW])
    with pytest.raises(sagadsl.ActionRefused, match="Add that key"):
        ops.send("flow", "answer", "yes", reason="approved by phone")
    sagadsl.configure(keys=[OLD])
    ops.send("flow", "answer", "yes", reason="approved by phone")
    assert (recover().recovered, ops.get("flow").status) == (["flow"], "completed")


def test_a_messages_key_finds_a_repeat_across_a_change_of_key(store, keyed):
    Approval().submit("flow")
    assert saga.send("flow", "answer", "yes", key="event") is True
    sagadsl.configure(keys=[NEW, OLD])
    assert saga.send("flow", "answer", "yes", key="event") is False


@step(once_per="call_id")
def book(call_id):
    app.undone.append(call_id)
    return SECRET


def test_once_per_knows_a_call_from_before_a_pause(sqlite_store, keyed):
    with saga.transaction(id="agent") as tx:
        book("call-1")
        tx.pause(timeout="1h")
    with saga.resume("agent"):
        assert book("call-1") == SECRET
    assert app.undone == ["call-1"]


def test_check_replays_with_the_key_and_names_what_it_cannot_open(sqlite_store, keyed, cli, monkeypatch):
    Approval().submit("flow")
    recover()
    assert "SAGADSL_KEYS" in cli("check", "--app", "tests.privacy.app", exit=1).output
    monkeypatch.setenv("SAGADSL_KEYS", OLD)
    cli("check", "--app", "tests.privacy.app")


@saga
@dataclass
class Booking(Saga):
    seats: set

    @step
    def hold(self):
        self.seats.add(current().key)

    @hold.compensate(tolerant=True)
    def free(self):
        self.seats.discard(current().step_key)

    @flow
    def main(self):
        self.hold()
        return flow.receive("paid", timeout=None)


@pytest.mark.slow
def test_verify_works_with_keys(keyed):
    def run(seats):
        handle = Booking(seats).submit()
        saga.send(handle.id, "paid", SECRET)
        assert handle.result() == SECRET

    verify(setup=set, run=run, observe=lambda seats: {"seats": len(seats)})


def test_the_fixture_keeps_the_keys(keyed, saga_store):
    app.approve("flow", "yes")
    assert saga.handle("flow").result()[0] == RECEIPT
    assert SECRET not in app.everything_in(saga_store)


@pytest.mark.slow
def test_submitting_through_a_connection(postgres, keyed):
    url = postgres.url(postgres.new_database())
    sagadsl.configure(store=url)
    with psycopg.connect(url) as connection:
        Purchase().submit("purchase", connection=connection)
        Purchase().submit("purchase", connection=connection, on_duplicate="join")
        with pytest.raises(DuplicateTransaction, match="'customer'"):
            Purchase("bob").submit("purchase", connection=connection, on_duplicate="join")
        sagadsl.configure(keys=None)
        with pytest.raises(UsageError, match="no key"):
            Purchase().submit("clear", connection=connection)
    sagadsl.configure(keys=[OLD])
    assert recover().recovered == ["purchase"]
    assert SECRET not in app.everything_in(url)


@pytest.mark.parametrize("error_messages", [False, True])
@pytest.mark.parametrize("is_replayed", [False, True], ids=["bug", "divergence"])
@pytest.mark.parametrize("text", [SECRET, f'" saying "\\{SECRET}\n' * 200], ids=["short", "cut short"])
def test_a_flows_error_text_is_logged_only_on_request(keyed, caplog, error_messages, is_replayed, text):
    alerts = []
    sagadsl.configure(error_messages=error_messages, on_alert=alerts.append)

    @saga
    class Greeting(Saga):
        @flow
        def main(self):
            if app.faults:
                raise sagadsl.Rejected(text)
            flow.receive("go", timeout=None)
            raise ValueError(text)

    Greeting().submit("greeting")
    recover()
    app.faults.update(["deployed"] * is_replayed)
    saga.send("greeting", "go")
    with caplog.at_level(logging.DEBUG):
        assert SECRET in recover().skipped["greeting"]
    [alert] = alerts
    logged = [str(vars(record)) + record.getMessage() for record in caplog.records]
    assert ("Rejected" if is_replayed else "ValueError") in alert.message
    assert (SECRET in alert.message, sum(SECRET in line for line in logged)) == (
        (True, 2) if error_messages else (False, 0)
    )


def test_no_key_is_logged_or_stored(store, keyed, caplog):
    with caplog.at_level(logging.DEBUG):
        app.fill()
        sagadsl.configure(keys=[NEW])
        undo("completed")
        ops.rekey()
    said = caplog.text + str([vars(record) for record in caplog.records]) + app.everything_in(store)
    assert "Add that key" in said and OLD[:20] not in said and NEW[:20] not in said


@pytest.mark.slow
def test_a_live_flow_with_no_key_hands_an_encrypted_message_on(store, scripts):
    caller = scripts.start(
        """
        from tests.privacy.app import *
        try:
            Approval("bob").run("flow")
        except SagaError as error:
            print(type(error).__name__, error)
        """
    )
    eventually(lambda: any(record.wait for record in ops.find()))
    sagadsl.configure(keys=[OLD])
    saga.send("flow", "answer", f"yes, {SECRET}")
    assert re.match("Unloadable .*SAGADSL_KEYS.*left to recovery", scripts.finish(caller))
    assert recover().recovered == ["flow"]
    assert saga.handle("flow").result() == ["receipt of bob", f"yes, {SECRET}"]
