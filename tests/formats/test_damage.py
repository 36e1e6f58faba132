"""What was damaged in format 1 stays damaged, and does not stop the rest."""

import pytest

from sagadsl import ops, recover
from tests.formats.conftest import Database, use
from tests.formats.test_version_1 import RECOVERED, STORED
from tests.formats.v1 import app

# It is a rollback that is due. Events 2 to 7 are its three steps, and 9 and 10 are the operator's undo.
ID = "undone"
ITS = f"uid = (SELECT uid FROM saga_transactions WHERE id = '{ID}')"
FORGED = "\nstarted\t1\tcompensate\t\t\nreturned\t1\tcompensate\t\t"


def event(seq, change):
    return f"UPDATE saga_events SET {change} WHERE {ITS} AND seq = {seq}"


DAMAGE = {
    "a gap": f"DELETE FROM saga_events WHERE {ITS} AND seq = 5",
    "no first event": f"DELETE FROM saga_events WHERE {ITS} AND seq = 1",
    "no events": f"DELETE FROM saga_events WHERE {ITS}",
    "a lost end": f"UPDATE saga_transactions SET version = 11 WHERE {ITS}",
    "events past the header": f"UPDATE saga_transactions SET version = 9 WHERE {ITS}",
    "another status": f"UPDATE saga_transactions SET status = 'running' WHERE {ITS}",
    "a seq of zero": event(1, "seq = 0"),
    "the largest seq": event(10, "seq = 2147483647"),
    "bad JSON": event(4, "data = '{\"name\":'"),
    "a tab in the facts": event(5, "data = '{}\t1'"),
    "a line feed in a text": event(4, 'data = \'{"name":"char\nge"}\''),
    "events in a value": event(5, f"value = value || '{FORGED}'"),
    "events in a kind": event(9, f"kind = 'undo_requested\t\t\t\t{FORGED}'"),
    "a tab in a direction": event(5, "direction = 'forward\t'"),
    "an empty result": event(5, "value = ''"),
    "a kind that only format 2 has": event(9, "kind = 'state_mixed', data = '{\"slot\":7}'"),
    "an unknown kind that opens a call": event(4, "kind = 'stxrted'"),
    "events in a state": f"UPDATE saga_states SET attributes = attributes || '{FORGED}' WHERE {ITS}",
    "a broken name in a state": f"UPDATE saga_states SET saga = '[\"' WHERE {ITS}",
    "no state": f"DELETE FROM saga_states WHERE {ITS}",
}
ONLY_ON_SQLITE = {
    "invalid bytes in a value": event(5, "value = CAST(x'2280ff22' AS text)"),
    "invalid bytes in the facts": event(5, "data = CAST(x'7b2261223a22ff227d' AS text)"),
    "invalid bytes in a state": "UPDATE saga_states SET attributes = "
    f"replace(attributes, 'c-1', CAST(x'ff' AS text)) WHERE {ITS}",
    "a NUL": event(5, "value = CAST(x'22610022' AS text)"),
    "text for a seq": event(10, "seq = 'ten'"),
    "text for a step": event(5, "step = '0_1'"),
    "text for a time": event(10, "at = 'noon'"),
}


def assert_only_it_is_left_alone(cli):
    assert cli.json("migrate")["converted"] == len(STORED)
    assert [record.id for record in ops.find() if record.history] == list(STORED)[::-1]
    report = recover()
    assert (list(report.skipped), sorted(report.recovered)) == ([ID], sorted(RECOVERED.keys() - {ID}))
    assert [request for request in app.requests if request[0] == ID] == []
    assert "unloadable" in ops.get(ID).attention
    assert ops.resolve(ID, force=True, reason="settled by hand").status == "resolved"


@pytest.mark.parametrize("place", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)], indirect=True)
@pytest.mark.parametrize("damage", DAMAGE)
def test_recovery_lists_a_damaged_record_and_does_not_act_on_it(frozen, cli, damage):
    frozen.execute(DAMAGE[damage])
    assert_only_it_is_left_alone(cli)


@pytest.mark.parametrize("place", ["sqlite"], indirect=True)
@pytest.mark.parametrize("damage", ONLY_ON_SQLITE)
def test_so_it_does_with_what_only_sqlite_can_hold(frozen, cli, damage):
    frozen.execute(ONLY_ON_SQLITE[damage])
    assert_only_it_is_left_alone(cli)


@pytest.mark.slow
def test_so_it_does_with_invalid_bytes_in_a_database_that_has_no_encoding(postgres, monkeypatch, cli):
    postgres.execute("CREATE DATABASE no_encoding ENCODING 'SQL_ASCII' TEMPLATE template0")
    database = use(Database(postgres, name="no_encoding"), monkeypatch)
    database.restore()
    database.execute(event(5, "value = convert_from(decode('22ff22', 'hex'), 'SQL_ASCII')"))
    assert_only_it_is_left_alone(cli)


def test_json_that_was_laid_out_by_hand_is_no_damage(frozen, cli):
    frozen.execute(event(4, "data = replace(data, ',', ',\n\t'), value = '{\n\t\"cents\": 5\n}'"))
    frozen.execute(event(5, "value = '\"Zoë\"'"))
    cli("migrate")
    assert ID in recover().recovered
    assert [given for id, service, _, _, given in app.requests if (id, service) == (ID, "refund")] == [
        (5, "Zoë")
    ]
