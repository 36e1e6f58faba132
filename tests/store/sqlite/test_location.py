import os
from pathlib import Path

import pytest

from sagadsl import Saga, StoreUnavailable, UsageError, configure, ops, recover, saga, step
from tests.support.systems import posix_only


@saga
class Ping(Saga):
    @step
    def ping(self):
        return "pong"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working and home directory, and no store configured."""
    monkeypatch.delenv("SAGADSL_STORE")
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def test_changing_directory_does_not_move_the_store(folder, monkeypatch):
    configure(store="data/sagas.db")
    Ping().run("before")
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    configure(lease=20)
    Ping().run("after")
    assert [record.id for record in ops.find()] == ["after", "before"]
    assert os.listdir() == []


def test_the_narrowest_setting_names_the_store(folder, monkeypatch):
    monkeypatch.setenv("SAGADSL_STORE", "environment.db")
    Ping().run("environment")
    configure(store="configured.db")
    Ping().run("configured")
    Ping().run("argument", store="argument.db")
    for name in ("environment", "configured", "argument"):
        assert [record.id for record in ops.find(store=f"{name}.db")] == [name]


SPELLINGS = [
    "my data/s.db",
    "./my data//s.db",
    "{folder}/my data/s.db",
    "~/my data/s.db",
    " my data/s.db\r\n",
    '"my data/s.db"',
    "'sqlite:///my data/s.db'",
    "sqlite:///./my data/s.db",
    "sqlite:///{folder}/my data/s.db",
    "sqlite://my data/s.db",
    "sqlite:my data/s.db",
    "sqlite:{folder}/my data/s.db",
    "sqlite:///~/my data/s.db",
    "sqlite:///my%20data/s.db?timeout=30",
    "SQLite:///my data/s.db",
    "sqlite3:///my data/s.db",
    "sqlite+aiosqlite:///my data/s.db",
    "jdbc:sqlite:my data/s.db",
    "file://{folder}/my%20data/s.db",
    "file://localhost{url_path}/my%20data/s.db",
    "file:my data/s.db?mode=rwc",
    Path("my data/s.db"),
]


@pytest.mark.parametrize("spelling", SPELLINGS, ids=repr)
def test_a_path_may_be_spelled_as_people_do(folder, spelling):
    places = {"folder": folder, "url_path": folder.as_uri().removeprefix("file://")}
    configure(store=spelling.format(**places) if isinstance(spelling, str) else spelling)
    Ping().run("t")
    assert os.listdir() == ["my data"]
    assert ops.get("t", store=folder / "my data/s.db").status == "completed"


@pytest.mark.parametrize(
    "name",
    [
        "100%20.db",
        "sagas'",
        "é#1.db",
        *(pytest.param(name, marks=posix_only) for name in ("what?.db", "file:odd.db")),
    ],
)
def test_a_path_is_taken_literally(folder, name):
    configure(store=folder / name)
    Ping().run()
    assert (folder / name).stat().st_size > 0


@posix_only
def test_a_link_leads_to_the_same_store_and_its_locks(folder):
    (folder / "link.db").symlink_to("real.db")
    with saga.transaction(id="t", store="link.db"):
        assert recover(store="real.db").recovered == []
    assert ops.get("t", store="real.db").status == "completed"
    assert [path.name for path in folder.glob("link*")] == ["link.db"]


@pytest.mark.parametrize(
    ("location", "advice"),
    [
        (":memory:", "durable=False"),
        ("sqlite://", "durable=False"),
        ("sqlite:///:memory:", "durable=False"),
        ("file::memory:?cache=shared", "durable=False"),
        ("file:sagas?mode=memory", "durable=False"),
        ("", "durable=False"),
        ("data/", "Name a file in it"),
        ("${DATABASE_URL}", "nothing has expanded"),
        ("$HOME/sagas.db", "nothing has expanded"),
        ("mysql://app:hunter2@127.0.0.1/shop", "no known kind"),
        ("postgress://app:hunter2@127.0.0.1/shop", "no known kind"),
        ("postgresql//app:hunter2@127.0.0.1/shop", "no known kind"),
        ("app:hunter2@127.0.0.1/shop", "no known kind"),
        ("127.0.0.1:5432/shop", "no known kind"),
        ("DATABASE_URL=postgresql://app:hunter2@127.0.0.1/shop", "no known kind"),
        ("Host=127.0.0.1;Password=hunter2", "no known kind"),
        (Path("postgresql://app:hunter2@127.0.0.1/shop"), "no known kind"),
        (5432, "a path or a URL, not int"),
    ],
    ids=str,
)
def test_what_is_no_place_for_a_store_is_refused_and_makes_no_file(folder, location, advice):
    with pytest.raises(UsageError, match=advice) as caught:
        configure(store=location)
    assert "hunter2" not in str(caught.value)
    assert os.listdir() == []


def test_a_mistyped_path_is_an_error_for_an_operator_not_a_new_store(folder):
    with pytest.raises(StoreUnavailable, match=r"typo\.db cannot be used: there is no store there"):
        ops.find(store="typo.db")
    assert os.listdir() == []


@pytest.mark.parametrize("where", ["configure", "saga", "transaction"])
async def test_without_durability_no_file_is_touched_and_values_stay_live(folder, mode, where):
    undone, client = [], object()
    off = {where: {"durable": False}}
    configure(**off.get("configure", {}))

    @saga(**off.get("saga", {}))
    class Live(Saga):
        @step
        @mode.function
        def connect(self):
            return client

        @connect.compensate
        def disconnect(self, connection):
            undone.append(connection)

    live = Live()
    async with mode.block(live.transaction(**off.get("transaction", {}))) as tx:
        await mode.result(live.connect())
        tx.abort()
    assert undone == [client]
    assert os.listdir() == []
