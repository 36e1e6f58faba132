"""An address means what it means where it was copied from, or it is refused."""

import os
import sqlite3
import subprocess
from pathlib import Path

import pytest

from sagadsl import StoreUnavailable, UsageError, Worker, configure, ops, saga
from tests.support.servers import PASSWORD, Postgres, free_port, program


def transact(store=None):
    with saga.transaction(store=store) as tx:
        pass
    return tx.id


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    "address",
    [
        "app@db.internal/shop",
        "postgresql//host/x",
        "%DATABASE_URL%",
        "{{ db_url }}",
        "Server=h;Pwd=hunter2",
        "host=h;port=5432;Password=hunter2",
        "user=app;password=hunter2",
        "Data Source=sagas.db",
        "SAGADSL_STORE=sagas.db",
        "DATABASE_URL",
        "None",
        "db.internal/shop",
        "<your database>.db",
        "%APPDATA%/sagas.db",
        "//db.internal/shop",
        "//app:hunter2@db.internal/shop",
        "~nobody-of-that-name/sagas.db",
        "\u200bsagas.db",
        "sqlite:///{{ path }}",
        "sqlite://app:hunter2@db.internal/shop",
        "C:\\data\\sagas.db",
        "psql 'postgresql://app:hunter2@db.internal/shop'",
        "postgresql://app:hunter2@${DB_HOST}/shop",
        "postgresql://app:hunter2@/cloudsql/project:region:instance/shop",
        "postgresql://app:hunter2@db.internal/shop?sslmode=verify-full&sslmode=disable",
        "postgresql://app:hunter2@db.internal/shop?schema=a&currentSchema=b",
        "postgresql://app:hunter2@/shop?host=one:5432&host=two:5432&port=5433",
        Path("/srv", "postgresql://app:hunter2@db.internal/shop"),
    ],
    ids=ascii,
)
def test_what_is_neither_a_path_nor_a_url_is_refused_with_the_fix(folder, address):
    with pytest.raises(UsageError, match="postgresql://user:password@host") as caught:
        configure(store=address)
    assert "hunter2" not in str(caught.value)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("my data/sagas (2).db", "my data/sagas (2).db"),
        ("donne\u0301es/注文.SQLite3", "donne\u0301es/注文.SQLite3"),
        ("./odd name", "odd name"),
        ("./{{ 100% }}", "{{ 100% }}"),
        ("./user=ann", "user=ann"),
        ("~/ann@example.com/store", "ann@example.com/store"),
        ("{folder}/ann@example.com/12:30", "ann@example.com/12:30"),
        ("/{folder}/sagas", "sagas"),
        ("sqlite:///sagas", "sagas"),
        ("\ufeffsagas.db\r\n", "sagas.db"),
        ("\u201csagas.db\u201d", "sagas.db"),
        (Path("./ann@example.com/store"), "ann@example.com/store"),
    ],
    ids=ascii,
)
def test_a_real_path_names_its_file(folder, address, file):
    id = transact(address.replace("{folder}", str(folder)) if isinstance(address, str) else address)
    assert ops.get(id, store=folder / file).status == "completed"


def test_a_store_that_exists_needs_no_suffix(folder):
    assert ops.get(transact("./sagas"), store="sagas").status == "completed"


def test_a_sqlite_that_is_too_old_is_refused_by_its_version(folder, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.22.0")
    with pytest.raises(StoreUnavailable, match=r"SQLite 3\.22\.0.*3\.24 or later"):
        transact("sagas.db")
    assert os.listdir() == []


@pytest.mark.parametrize(
    "query",
    [
        "host=127.0.0.1:{port}&host=127.0.0.1:{unused}",
        "host=127.0.0.1:{unused}&host=127.0.0.1:{port}",
        "host=127.0.0.1&host=127.0.0.1&port={port}&port={unused}",
        "host=127.0.0.1:{port}",
    ],
)
def test_every_server_in_a_query_is_tried(postgres, database, query):
    query = query.format(port=postgres.port, unused=free_port())
    id = transact(f"postgresql+psycopg://saga:{PASSWORD}@/{database}?{query}")
    assert ops.get(id).status == "completed"


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("postgresql://app@/shop?host=A&host=B", "postgresql://app@A,B/shop"),
        (
            "postgres://app:pw@//cloudsql/project:region:instance/shop",
            "postgresql://app@%2Fcloudsql%2Fproject%3Aregion%3Ainstance/shop",
        ),
    ],
)
def test_a_stores_name_shows_how_its_servers_were_read(connect, address, name):
    assert connect(address).name == connect(name).name == name


@pytest.mark.parametrize(
    ("scheme", "query", "application"),
    [
        ("postgresql", "options=-c+statement_timeout%3D5000+-c+timezone%3DUTC+3&application_name=a+b", "a+b"),
        ("postgresql", "application_name=c+d", "c+d"),
        ("postgresql+psycopg", "options=-c+statement_timeout%3D5000&application_name=e+f", "e f"),
        ("jdbc:postgresql", "application_name=g+h%2B", "g h+"),
    ],
)
def test_a_plus_is_a_space_where_its_source_means_one(postgres, database, scheme, query, application):
    url = postgres.url(database).replace("postgresql", scheme, 1)
    transact(f"{url}?{query}")
    names = postgres.execute(f"SELECT application_name FROM pg_stat_activity WHERE datname = '{database}'")
    assert (application,) in names


@pytest.mark.parametrize("options", ["-c%20colour%3Dred", "-c%20statement_timeout%3Dsoon", "nonsense", "-cx"])
def test_a_mistake_in_the_options_is_not_taken_for_an_outage(postgres, database, options):
    with (
        pytest.raises(StoreUnavailable) as caught,
        Worker(store=f"{postgres.url(database)}?options={options}"),
    ):
        pass
    assert not caught.value.transient


@pytest.fixture(scope="module")
def private_server():
    """A server with a self-signed certificate and a socket in a folder named as Cloud SQL names it."""
    openssl, server = program("openssl"), Postgres()
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout data/server.key -out data/server.crt"
    )
    subprocess.run([openssl, *request.split()], check=True, capture_output=True, **server.as_user)
    subprocess.run(["mkdir", "project:region:instance"], check=True, **server.as_user)
    with open(server.folder / "data/postgresql.conf", "a") as conf:
        conf.write(f"ssl = on\nunix_socket_directories = '{server.folder}/project:region:instance'\n")
    server.control("restart")
    yield server
    server.stop()


@pytest.mark.slow
@pytest.mark.parametrize(
    "query", ["ssl=true", "sslmode=verify-full&ssl=true", "ssl=true&sslmode=verify-full"]
)
def test_a_jdbc_url_with_ssl_checks_the_certificate(private_server, folder, query):
    url = f"jdbc:{private_server.url('postgres')}?{query}"
    with pytest.raises(StoreUnavailable, match="certificate"):
        transact(url)
    trusting = f"{url}&sslrootcert={private_server.folder}/data/server.crt"
    assert ops.get(transact(trusting), store=trusting).status == "completed"


@pytest.mark.slow
def test_an_explicit_sslmode_beats_ssl(private_server, folder):
    url = f"jdbc:{private_server.url('postgres')}?sslmode=require&ssl=true"
    assert ops.get(transact(url), store=url).status == "completed"


@pytest.mark.slow
def test_a_cloud_sql_url_reaches_its_socket(private_server):
    place = f"/{private_server.folder}/project:region:instance/postgres?port={private_server.port}"
    id = transact(f"postgres://saga:{PASSWORD}@{place}")
    assert ops.get(id, store=private_server.url("postgres")).status == "completed"
