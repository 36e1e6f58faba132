"""`recover()` in a new process, after a real SIGKILL."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from sagadsl import ops
from tests.support.servers import end_leases, eventually

RECOVERED = {"recovered": ["t"], "failed": [], "skipped": {}}


def write_app(scripts, mode, source):
    """In async mode every step and compensation of the source is async."""
    if mode.is_async:
        source = re.sub(r"(@[\w.]*(?:step|compensate)\b.*\n *)def ", r"\1async def ", source)
        source += "\ndef run(trip, id): asyncio.run(trip.run_async(id))"
    else:
        source += "\ndef run(trip, id): trip.run(id)"
    scripts.write("app", "from kit import *", source)


def owners_are_seen_dead(store, count=1):
    """At once on SQLite; on PostgreSQL, when their leases have run out."""
    end_leases(store)
    eventually(lambda: ops.stats().waiting == count)


TRIP = """
@saga(backoff=Backoff(base=0.001))
class Trip(Saga):
    def __init__(self, *plan):
        self.plan = plan

    def meet(self, place):
        note(place, current().attempt)
        if f"die in {place} {current().attempt}" in self.plan:
            die()
        if f"fail in {place} {current().attempt}" in self.plan:
            raise ConnectionError
        if f"reject in {place}" in self.plan:
            raise Rejected

    @step
    def flight(self):
        self.meet("flight")

    @flight.compensate
    def cancel_flight(self):
        self.meet("cancel_flight")

    @step
    def hotel(self):
        self.meet("hotel")

    @hotel.compensate(tolerant=True)
    def cancel_hotel(self):
        self.meet("cancel_hotel")

    @step
    def car(self):
        self.meet("car")

    @car.compensate
    def cancel_car(self):
        self.meet("cancel_car")
"""


async def test_killed_between_attempts_two_and_three_it_goes_on_at_three(mode, store, scripts, recovery):
    write_app(scripts, mode, TRIP)
    scripts.crash(
        """
        from app import *
        Backoff.delay = lambda self, n: 0 if n == 0 else 100

        def watch():
            while "cancel_hotel 2" not in open("ledger").read() or ops.get("t").history[-1].kind != "failed":
                time.sleep(0.01)
            die()

        open("ledger", "w")
        threading.Thread(target=watch, daemon=True).start()
        run(Trip("reject in car", "fail in cancel_hotel 1", "fail in cancel_hotel 2"), "t")
        """
    )
    owners_are_seen_dead(store)
    assert recovery(on_loop=mode.is_async) == RECOVERED
    assert scripts.ledger[3:] == ["cancel_hotel 1", "cancel_hotel 2", "cancel_hotel 3", "cancel_flight 1"]
    assert ops.get("t").status == "compensated"


@pytest.mark.parametrize(
    ("place", "undone", "in_doubt"),
    [("hotel", ["hotel", "flight"], []), ("car", ["hotel", "flight"], ["car"])],
    ids=["tolerant", "not tolerant"],
)
async def test_killed_in_a_step_it_is_undone_or_in_doubt(mode, scripts, recovery, place, undone, in_doubt):
    write_app(scripts, mode, TRIP)
    scripts.crash(f"from app import *; run(Trip('die in {place} 1'), 't')")
    before = len(scripts.ledger)
    # The other kind of recovery than the one that fits the code: both must cope with either.
    assert recovery(on_loop=not mode.is_async) == RECOVERED
    assert scripts.ledger[before:] == [f"cancel_{name} 1" for name in undone]
    assert (ops.get("t").status, ops.get("t").in_doubt) == ("compensated", in_doubt)
    assert (await mode.recover()).recovered == []


def test_a_compensation_that_kills_its_process_uses_up_its_attempts(scripts, recovery):
    scripts.write("app", "from kit import *", TRIP)
    scripts.run(
        """
        from app import *
        trip = Trip("reject in car", *(f"die in cancel_hotel {n}" for n in range(1, 9)))
        assert join(fork(trip.run, "t")) == [-9]
        assert [join(fork(recover))[0] for _ in range(4)] == [-9] * 4
        """
    )
    assert recovery() == {"recovered": [], "failed": ["t"], "skipped": {}}
    assert scripts.ledger[3:] == [f"cancel_hotel {n}" for n in range(1, 6)]
    assert ops.get("t").status == "compensation_failed"


def test_a_tolerant_compensation_gets_the_arguments_the_key_and_no_result(scripts, recovery):
    scripts.write(
        "app",
        """
        from kit import *

        @step
        def charge(card, cents=100):
            note(card, cents, current().key, None, False)
            die()

        @charge.compensate(tolerant=True)
        def refund(receipt, card, cents):
            note(card, cents, current().step_key, receipt, current().outcome_known)
        """,
    )
    scripts.crash("from app import *\nwith saga.transaction(id='t'): charge('visa')")
    assert recovery() == RECOVERED
    charged, refunded = scripts.ledger
    assert charged == refunded


@pytest.mark.slow
def test_undo_data_has_the_same_values_and_types_live_and_recovered(store, scripts, recovery):
    scripts.write(
        "app",
        """
        from kit import *
        from dataclasses import dataclass
        from datetime import datetime
        from decimal import Decimal
        from zoneinfo import ZoneInfo

        @dataclass
        class Receipt:
            lines: dict

        AT = datetime(2025, 10, 26, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))
        DATA = Receipt({7: (Decimal("1.10"), AT, 1e23, "\\0\\udc80")})

        @step
        def charge(order):
            note(ascii([order, DATA]))
            return DATA

        @charge.compensate
        def refund(receipt, order):
            note(ascii([order, receipt]))
        """,
    )
    scripts.crash(
        """
        from app import *
        with saga.transaction() as tx:
            charge(DATA)
            tx.abort()
        with saga.transaction(id="t"):
            charge(DATA)
            die()
        """
    )
    owners_are_seen_dead(store)
    assert recovery() == RECOVERED
    assert scripts.ledger == scripts.ledger[:1] * 4


@pytest.mark.parametrize("model", ["", "@dataclasses.dataclass(slots=True)", "@attrs.define"])
@pytest.mark.slow
def test_state_is_rebuilt_without_init_and_clients_are_the_new_process_s_own(scripts, recovery, model):
    scripts.write(
        "app",
        f"""
        from kit import *
        import attrs, dataclasses, functools

        class Client:
            def __init__(self):
                self.pid = os.getpid()

        AIRLINE = resource("airline", Client())

        @saga
        {model}
        class Trip:
            seats: list
            airline: Client

            def __init__(self):
                note("__init__")
                self.seats, self.airline = [], AIRLINE

            @functools.cached_property
            def bank(self):
                return Client()

            @step
            def seat(self, number):
                self.seats.append(number)
                assert self.bank

            @seat.compensate
            def release(self):
                note(self.seats.pop(), self.airline is AIRLINE, self.bank.pid == os.getpid())
                if current().attempt == 1 and self.seats == ["1A"]:
                    die()
        """.replace("@attrs.define", "@attrs.define(init=False)")
        .replace("slots=True)", "slots=True, init=False)")
        .replace(
            "functools.cached_property", "property" if "slots" in model else "functools.cached_property"
        ),
    )
    scripts.crash(
        """
        from app import *
        trip = Trip()
        with trip.transaction(id="t"):
            for number in ("1A", "1B", "1C"):
                trip.seat(number)
            trip.seats.append("changed outside any step")
            die()
        """
    )
    scripts.crash("import app; recover()")
    assert recovery() == RECOVERED
    # The compensation that was killed starts again from the state that the one before it left.
    assert scripts.ledger == ["__init__", *(f"{seat} True True" for seat in ("1C", "1B", "1B", "1A"))]


SLOW = """
from kit import *

@step
def book():
    note("book", current().id)
    wait_for("go on")

@book.compensate(tolerant=True)
def cancel():
    note("cancel", current().id)

def recover_in_eight_processes():
    at_once(8, lambda n: note("recovered", *recover().recovered))
"""


def test_a_live_owner_is_not_robbed(store, scripts):
    scripts.write("app", SLOW)
    owner = scripts.start("from app import *\nwith saga.transaction(id='t'): book()")
    eventually(lambda: scripts.ledger)
    scripts.run("import app; app.recover_in_eight_processes()")
    scripts.signal("go on")
    scripts.finish(owner)
    assert scripts.ledger == ["book t"] + ["recovered"] * 8
    assert ops.get("t").status == "completed"


def test_of_eight_recoverers_exactly_one_takes_each_transaction(store, scripts):
    scripts.write("app", SLOW)
    ids = [f"t{n}" for n in range(20)]
    owner = scripts.start(
        f"""
        from app import *

        def transact(id):
            with saga.transaction(id=id):
                book()

        for id in {ids}:
            threading.Thread(target=transact, args=[id]).start()
        """
    )
    eventually(lambda: len(scripts.ledger) == 20)
    owner.kill()
    scripts.finish(owner, -9)
    owners_are_seen_dead(store, 20)
    scripts.run("import app; app.recover_in_eight_processes()")
    lines = [line.split() for line in scripts.ledger]
    for word in ("cancel", "recovered"):
        assert Counter(id for line in lines if line[0] == word for id in line[1:]) == Counter(ids)


FIFTY = """
from kit import *

@saga
class Order(Saga):
    def __init__(self):
        self.shop = "Lisbon"

    @step
    def reserve(self, n):
        return {"n": n}

    @reserve.compensate
    def release(self, reservation, n):
        note("release", reservation["n"], n, self.shop)

async def open_fifty():
    line = asyncio.Barrier(50)

    async def order(n):
        async with Order().transaction(id=str(n)) as tx:
            tx.saga.reserve(n)
            await line.wait()
            die()

    await asyncio.gather(*map(order, range(50)))
"""


def field(kind, number, text):
    """Damage that puts this text into one of the five fields of each event of a kind."""
    return lambda row: re.sub(
        rb"(?m)^(?=%b\t)((?:[^\t\n]*\t){%d})[^\t\n]*" % (kind, number), lambda match: match[1] + text, row
    )


def without(kind):
    """Damage that takes out each event of a kind, and so perhaps its whole row."""
    return lambda row: b"\n".join(line for line in row.split(b"\n") if not line.startswith(kind + b"\t"))


KIND, STEP, FACTS, VALUE = 0, 1, 3, 4
DAMAGE = [
    field(b"returned", VALUE, b'{"n": hunter2'),
    field(b"returned", VALUE, b'{"$object": ["os:system", {}]}'),
    field(b"returned", VALUE, b'"\xffhunter2"'),
    field(b"returned", VALUE, b"\x00\xff"),
    field(b"returned", VALUE, b""),
    field(b"started", VALUE, b"[]"),
    field(b"started", FACTS, b"{"),
    field(b"began", FACTS, b"[]"),
    field(b"returned", KIND, b"retruned"),
    field(b"returned", STEP, b"9"),
    field(b"returned", STEP, b"hunter2"),
    without(b"started"),
    lambda row: row if b"started" in row else b"hunter2",
    lambda row: b"" if b"started" in row else row,
    field(b"state", VALUE, b"7"),
    without(b"state"),
    bytes,  # The same bytes, stored as a blob.
]


def spoil(connection, id, damage):
    of_it = "uid = (SELECT uid FROM saga_transactions WHERE id = ?)"
    kind = "BLOB" if damage is bytes else "TEXT"
    for seq, row in connection.execute(
        f"SELECT seq, CAST(events AS BLOB) FROM saga_log WHERE {of_it}", [id]
    ).fetchall():
        connection.execute(
            f"UPDATE saga_log SET events = CAST(? AS {kind}) WHERE {of_it} AND seq = ?",
            [damage(row), id, seq],
        )
    connection.execute("DELETE FROM saga_log WHERE events = ''")


def test_one_damaged_record_in_fifty_is_reported_and_the_others_finish(scripts, sqlite_store, tmp_path):
    scripts.write("app", FIFTY)
    scripts.crash("import app; asyncio.run(app.open_fifty())")
    for number, damage in enumerate(DAMAGE):
        path = tmp_path / f"{number}.db"
        with (
            closing(sqlite3.connect(sqlite_store)) as original,
            closing(sqlite3.connect(path, isolation_level=None)) as copy,
        ):
            original.backup(copy)
            if number:  # the first keeps all fifty
                copy.execute("DELETE FROM saga_transactions WHERE id NOT IN ('6', '7', '8')")
            assert ops.find(attention=True, store=path)  # A copy is held.
            copy.execute("UPDATE saga_transactions SET held = NULL")
            spoil(copy, "7", damage)
    printed = scripts.run(
        f"""
        import app
        for number in range({len(DAMAGE)}):
            path = f"{{number}}.db"
            report = asyncio.run(recover_async(store=path)) if number % 2 else recover(store=path)
            print(json.dumps(vars(report)))
        """
    )
    assert "hunter2" not in printed + scripts.stderr
    released = []
    for number, report in enumerate(map(json.loads, printed.splitlines())):
        others = ["6", "8"] if number else [str(n) for n in range(50) if n != 7]
        assert sorted(report["recovered"], key=int) == others, number
        assert re.search("damaged|Unknown type|wants the argument", report["skipped"]["7"]), number
        [record] = ops.find(attention=True, store=tmp_path / f"{number}.db")
        assert (record.id, record.status, record.attention) == ("7", "running", ["unloadable"])
        released += [f"release {n} {n} Lisbon" for n in others]
    assert Counter(scripts.ledger) == Counter(released)


ONBOARDING = """
@saga(resume_within=WINDOW)
class Onboarding(Saga):
    @step
    def account(self):
        note("account")
        return "acct-1"

    @account.compensate
    def close(self, account_id):
        note("close", account_id)

    @step
    def card(self, account):
        note("card", account, current().key)
        if current().attempt == 1:
            die()

    @card.compensate(tolerant=True)
    def void(self, account):
        note("void", account, current().step_key)

    @step
    def welcome(self, account):
        note("welcome", account)
"""


async def test_within_resume_within_a_run_goes_on_with_the_same_key(mode, scripts, recovery):
    write_app(scripts, mode, ONBOARDING.replace("WINDOW", "3600"))
    scripts.crash("from app import *; run(Onboarding(), 't')")
    assert recovery(on_loop=mode.is_async) == RECOVERED
    card = scripts.ledger[1]
    assert scripts.ledger == ["account", card, card, "welcome acct-1"]
    assert (ops.get("t").status, ops.get("t").in_doubt) == ("completed", [])


async def test_after_resume_within_a_run_rolls_back(mode, scripts, recovery):
    write_app(scripts, mode, ONBOARDING.replace("WINDOW", "0.001"))
    scripts.crash("from app import *; run(Onboarding(), 't')")
    assert recovery(on_loop=mode.is_async) == RECOVERED
    card = scripts.ledger[1]
    assert scripts.ledger == ["account", card, card.replace("card", "void"), "close acct-1"]
    assert ops.get("t").status == "compensated"


def test_a_block_rolls_back_even_within_resume_within(scripts, recovery):
    scripts.write("app", "from kit import *", ONBOARDING.replace("WINDOW", "3600"))
    scripts.crash("from app import *\nwith Onboarding().transaction(id='t') as tx: tx.saga.account(); die()")
    assert recovery() == RECOVERED
    assert scripts.ledger == ["account", "close acct-1"]


async def test_a_process_that_finds_waiting_work_says_so_once(mode, scripts, sqlite_store):
    write_app(scripts, mode, TRIP)
    scripts.crash("from app import *; run(Trip('die in hotel 1'), 't')")
    assert scripts.stderr == ""
    assert scripts.run("from app import *; run(Trip(), 'a'); run(Trip(), 'b')") == ""
    [notice] = scripts.stderr.splitlines()
    assert "1 unfinished transaction" in notice
    assert f"sagadsl recover --app YOUR_MODULE --store {sqlite_store}" in notice
    assert ops.get("t").status == "running"

    scripts.run("from app import *; recover(); run(Trip(), 'c')")
    assert "unfinished" not in scripts.stderr
