"""Only `sagadsl migrate`, its printed SQL and an application's own default store are ever converted."""

import shutil
import subprocess
import uuid

import pytest

from sagadsl import StoreUnavailable, ops, recover, saga
from sagadsl.store.location import close_stores
from tests.engine.configuration.machine import MAIN, SAGAS
from tests.formats.conftest import V1, Database, Sqlite
from tests.formats.test_version_1 import RECOVERED, STORED
from tests.formats.v1 import app
from tests.support.servers import PASSWORD, free_port, program


def test_a_named_store_is_refused_with_the_command_and_left_unchanged(frozen, cli):
    before = frozen.dump()
    for use in (lambda: app.Order().run("new"), recover, ops.find, ops.stats):
        with pytest.raises(StoreUnavailable, match=r"`sagadsl migrate`\. The store was not changed\.$"):
            use()
    for words in (["list"], ["show", "parked"], ["recover", "--app", app.__name__]):
        assert "`sagadsl migrate`" in cli.error(*words, exit=1)
    assert (app.requests, frozen.dump()) == ([], before)


def test_the_command_says_what_it_did_and_can_be_repeated(frozen, cli):
    assert "Converted 17 transactions" in cli("migrate").stdout
    before = frozen.dump()
    assert "has format 2 already" in cli("migrate").stdout
    assert frozen.dump() == before


@pytest.mark.slow
def test_a_database_that_publishes_all_its_tables_is_converted_and_used(frozen_database, cli):
    frozen_database.execute("CREATE PUBLICATION everything FOR ALL TABLES")
    assert cli.json("migrate")["converted"] == len(STORED)
    assert app.Order().run("new").status == "completed"
    unpublishable = """SELECT relname FROM pg_class c
        WHERE relnamespace = 'sagadsl'::regnamespace AND relkind = 'r'
          AND NOT EXISTS (SELECT 1 FROM pg_index WHERE indrelid = c.oid AND indisprimary)"""
    assert frozen_database.server.execute(unpublishable, frozen_database.name) == []


def test_the_command_creates_no_store(place, cli):
    assert "Check the" in cli.error("migrate", exit=1)
    assert "Check the" in cli.error("list", exit=1)


@pytest.mark.parametrize("place", ["sqlite"], indirect=True)
def test_a_copy_that_is_made_after_the_migration_is_held(frozen, cli, tmp_path):
    cli("migrate")
    subprocess.run(["cp", frozen.location, tmp_path / "copy.db"], check=True)
    assert recover(store=tmp_path / "copy.db").recovered == []
    assert ops.get("undone", store=tmp_path / "copy.db").held
    assert not ops.get("undone").held


@pytest.mark.slow
def test_so_is_a_clone_of_a_migrated_database(frozen_database, postgres, cli):
    cli("migrate")
    close_stores()
    clone = f"{frozen_database.name}_clone"
    postgres.execute(f"CREATE DATABASE {clone} TEMPLATE {frozen_database.name}")
    assert ops.get("undone", store=postgres.url(clone)).held
    assert not ops.get("undone").held


@pytest.mark.slow
def test_a_url_with_a_schema_does_not_hide_migrated_work_until_it_is_finished(frozen_database, cli):
    cli("migrate")
    named = f"{frozen_database.location}?schema=shop"
    with pytest.raises(StoreUnavailable, match="ignored the URL's schema"):
        app.Order().run("new", store=named)
    frozen_database.execute("DELETE FROM saga_flags; DELETE FROM saga_transactions")
    with app.Order().transaction(id="later") as tx:
        tx.pause(timeout=60)
    assert app.Order().run("new", store=named).status == "completed"


# The default store.


def old_store_in(folder):
    (folder / ".sagadsl").mkdir(parents=True, exist_ok=True)
    return Sqlite(shutil.copyfile(V1 / "store.db", folder / ".sagadsl/store.db"))


def test_an_application_migrates_its_default_store(machine):
    old_store_in(machine.root / "shop")
    machine.python(machine.write("shop/main.py", SAGAS, MAIN), "new", cwd="shop")
    assert machine.listed(cwd="shop") == {id: STORED[id][1] for id in STORED} | {"new": "completed"}


@pytest.mark.slow
def test_commands_and_scripts_without_sagas_leave_a_default_store_alone(machine):
    store = old_store_in(machine.root / "shop")
    before = store.dump()
    machine.write("shop/main.py", SAGAS, MAIN)
    report = machine.write("shop/report.py", "from sagadsl import ops; ops.find()")
    command = ["-m", "sagadsl"]
    machine.write("shop/eager.py", SAGAS, "sagadsl.recover()")
    assert "`sagadsl migrate`" in machine.refusal(report, cwd="shop")
    for words in ("list", "recover --app main", "worker --app main", "list --app eager"):
        assert "`sagadsl migrate`" in machine.refusal(*command, *words.split(), cwd="shop")
    assert store.dump() == before
    machine.python(*command, "migrate", cwd="shop")
    assert machine.listed(cwd="shop").keys() == STORED.keys()


@pytest.mark.slow
def test_an_application_waits_its_turn_while_the_release_owns_work_in_its_default_store(
    machine, release, monkeypatch
):
    monkeypatch.setenv("SAGADSL_STORE", old_store_in(machine.root / "shop").location)
    process = release.start("with saga.transaction(id='live'): app.keep(1); print('open'); input()")
    assert process.stdout.readline() == "open\n"
    script = machine.write("shop/main.py", SAGAS, MAIN)
    assert "0.1.0 still has transactions in progress" in machine.refusal(script, "new")
    assert machine.ledger == []
    process.communicate("\n")
    machine.python(script, "new")
    assert machine.listed(cwd="shop")["live"] == "completed"


@pytest.mark.slow
def test_work_of_the_release_under_the_working_directory_is_noticed_and_not_migrated(machine):
    store = old_store_in(machine.root / "elsewhere")
    before, script = store.dump(), machine.write("shop/main.py", SAGAS, MAIN)
    refusal = machine.refusal(script, "new", cwd="elsewhere")
    assert "holds 13 transaction(s)" in refusal and f"`sagadsl migrate --store {store.location}`" in refusal
    assert (machine.ledger, store.dump()) == ([], before)
    store.execute("DELETE FROM saga_flags; DELETE FROM saga_transactions WHERE status NOT LIKE 'comp%ted'")
    before = store.dump()
    machine.python(script, "new", cwd="elsewhere")
    assert (machine.ledger, store.dump()) == (["charge new"], before)


# Roles on PostgreSQL.


def new_role(database):
    name = f"role_{uuid.uuid4().hex}"
    database.execute(
        f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'; GRANT USAGE ON SCHEMA sagadsl TO {name}"
    )
    return name, database.location.replace("//saga:", f"//{name}:")


def psql(url, script, *options):
    command = [program("psql"), "-X", "-v", "ON_ERROR_STOP=1", *options, url]
    subprocess.run(command, input=script, text=True, check=True)


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--single-transaction"]])
def test_a_role_that_may_not_alter_tables_gets_the_sql_and_keeps_its_grants(frozen_database, cli, options):
    (role, url), (reader, readers_url) = new_role(frozen_database), new_role(frozen_database)
    frozen_database.execute(
        f"""GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA sagadsl TO {role};
            GRANT SELECT ON ALL TABLES IN SCHEMA sagadsl TO {reader};
            REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA sagadsl FROM PUBLIC;
            GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA sagadsl TO {role}"""
    )
    refusal = cli.error("migrate", "--store", url, exit=1)
    assert "`sagadsl schema`" in refusal and PASSWORD not in refusal
    script = cli("schema", "--store", url).stdout
    for _ in range(2):
        psql(frozen_database.location, script, *options)
    assert len(ops.find(store=readers_url)) == len(STORED)
    with pytest.raises(StoreUnavailable, match="permission denied"):
        ops.retry("parked", reason="not mine to do", store=readers_url)
    assert sorted(recover(store=url).recovered) == sorted(RECOVERED)
    done = app.Order().run("new", store=url)
    assert saga.handle("new", store=readers_url).result() == done.results
    assert ops.prune(0, store=url) > 0
    assert cli("schema", "--store", url).stdout == cli("schema", "--create").stdout != script


@pytest.mark.slow
@pytest.mark.parametrize("by_administrator", [False, True])
def test_the_role_that_owned_the_tables_owns_the_new_ones(postgres, cli, by_administrator):
    database = Database(postgres)
    database.execute("CREATE SCHEMA sagadsl")
    role, url = new_role(database)
    database.execute(f"GRANT CREATE ON SCHEMA sagadsl TO {role}")
    psql(url, (V1 / "store.sql").read_text().replace("CREATE SCHEMA sagadsl;", ""))
    cli("migrate", "--store", database.location if by_administrator else url)
    owners = "SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'sagadsl'"
    assert postgres.execute(owners, database.name) == [(role,)]
    assert sorted(recover(store=url).recovered) == sorted(RECOVERED)


@pytest.mark.slow
def test_somebodys_view_of_the_old_tables_stops_it_and_is_named(frozen_database, cli):
    frozen_database.execute("CREATE VIEW public.report AS SELECT kind FROM saga_events")
    before = frozen_database.dump()
    assert "view public.report" in cli.error("migrate", exit=1)
    assert frozen_database.dump() == before


def test_the_sql_can_be_printed_without_reaching_the_store(cli):
    url = f"postgresql://saga:{PASSWORD}@127.0.0.1:{free_port()}/shop"
    asked, guessed = cli("schema", "--migrate", "--store", url), cli("schema", "--store", url)
    assert "RENAME TO old_events" in asked.stdout and asked.stderr == ""
    assert guessed.stdout == cli("schema", "--create").stdout
    assert "--migrate" in guessed.stderr and PASSWORD not in guessed.stderr
