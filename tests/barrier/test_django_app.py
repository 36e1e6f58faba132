"""A new Django project, as its author would make it."""

import json
import os
import signal

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.servers import ROOT, eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

MODELS = """
from django.db import models

class Product(models.Model):
    free = models.IntegerField()
"""
SAGAS = """
from dataclasses import dataclass
from django.db.models import F
from sagadsl import Rejected, Saga, saga, step
from sagadsl.django import atomic
from shop.models import Product

@saga
@dataclass
class Order(Saga):
    product_id: int
    card: str

    @step
    @atomic
    def take(self):
        Product.objects.filter(pk=self.product_id).update(free=F("free") - 1)

    @take.compensate
    @atomic
    def put_back(self):
        Product.objects.filter(pk=self.product_id).update(free=F("free") + 1)

    @step
    def charge(self):
        if self.card == "expired":
            raise Rejected("declined")
"""
TESTS = """
import asyncio
from unittest import mock
from django.db import IntegrityError, connection, transaction
from django.db.models import F
from django.test import TestCase, TransactionTestCase
import sagadsl
from sagadsl import Rejected, UsageError, ops, saga, step
from sagadsl.django import atomic
from sagadsl.testing import inject, verify
from shop.models import Product
from shop.sagas import Order

@step
@atomic(using="default")
async def make(free, then=None):
    product = await Product.objects.acreate(free=free)
    if then == "raise":
        raise KeyError
    if then == "hang":
        await asyncio.sleep(100)
    return product.pk

@make.compensate
@atomic
async def unmake(pk):
    await (await Product.objects.aget(pk=pk)).adelete()

@step
@atomic
def careless():
    try:
        Product.objects.create(free=None)
    except IntegrityError:
        pass

class Cases:
    def setUp(self):
        self.pk = Product.objects.create(free=5).pk

    def stock(self):
        return list(Product.objects.values_list("free", flat=True))

    def test_run(self):
        Order(self.pk, "good").run()
        self.assertRaises(Rejected, Order(self.pk, "expired").run)
        self.assertEqual(self.stock(), [4])

    def test_submit(self):
        handle = Order(self.pk, "good").submit()
        sagadsl.recover()
        self.assertEqual((handle.status, self.stock()), ("completed", [4]))

    def test_a_swallowed_error(self):
        with self.assertRaisesRegex(UsageError, "savepoint"), saga.transaction():
            careless()

    def test_another_database_is_refused(self):
        with mock.patch.object(connection, "vendor", "mysql"):
            self.assertRaisesRegex(UsageError, "this database is mysql", Order(self.pk, "good").run)
        self.assertEqual((self.stock(), ops.find(attention=True)), ([5], []))

    async def test_async_steps(self):
        with self.assertRaises(KeyError):
            async with saga.transaction():
                await make(1)
                await make(2, "raise")
        with inject(make, when="after"), self.assertRaises(ConnectionError):
            async with saga.transaction() as tx:
                await make(3)
        self.assertEqual((await Product.objects.acount(), tx.in_doubt), (1, []))

    def test_verify(self):
        reset = lambda: Product.objects.update(free=5) and None
        verify(reset, lambda _: Order(self.pk, "good").run(), lambda _: self.stock(), late=True)

    def test_submit_with_the_rows(self):
        if connection.vendor != "postgresql":
            return self.assertRaises(UsageError, Order(self.pk, "good").submit, connection=connection)
        with self.assertRaises(KeyError), transaction.atomic():
            dropped = Order(self.pk, "good").submit(connection=connection)
            raise KeyError
        with transaction.atomic():
            with transaction.atomic():
                kept = Order(self.pk, "good").submit(connection=connection)
            self.assertRaises(sagadsl.UnknownTransaction, ops.get, kept.id)
        self.assertRaises(sagadsl.UnknownTransaction, ops.get, dropped.id)
        Order(self.pk, "good").submit(kept.id, connection=connection, on_duplicate="join")
        self.assertEqual(sagadsl.recover().recovered, [kept.id])
        self.assertEqual(self.stock(), [4])

class InATransaction(Cases, TestCase): ...

class WithCommits(Cases, TransactionTestCase):
    def test_a_hooks_database_error_is_not_taken_for_a_lost_reply(self):
        @step(pivot=True)
        @atomic
        def ship():
            transaction.on_commit(lambda: Product.objects.create(free=None))

        with self.assertRaises(sagadsl.CompletionFailed) as raised, saga.transaction(durable=False):
            ship()
        self.assertIsInstance(raised.exception.__cause__, IntegrityError)
"""


class Project:
    def __init__(self, scripts, monkeypatch):
        self.scripts, self.folder = scripts, scripts.folder
        monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        for name in ("SAGADSL_STORE", "SAGADSL_TEST_STORE", "SAGADSL_TEST_FOLDER", "DJANGO_SETTINGS_MODULE"):
            monkeypatch.delenv(name, raising=False)
        scripts.run(arguments=["-m", "django", "startproject", "site_", "."])
        self.manage("startapp", "shop")
        self.set("INSTALLED_APPS += ['shop', 'sagadsl.django']")

    def set(self, line):
        with open(self.folder / "site_/settings.py", "a", encoding="utf-8") as settings:
            settings.write(f"{line}\n")

    def use(self, url, **options):
        given = conninfo_to_dict(url)
        database = {name.upper().removeprefix("DB"): value for name, value in given.items()}
        database |= {"ENGINE": "django.db.backends.postgresql", "OPTIONS": options}
        self.set(f"DATABASES['default'] = {database}")

    def start(self, *arguments):
        return self.scripts.start(arguments=["manage.py", *arguments])

    def manage(self, *arguments, status=0):
        return self.scripts.finish(self.start(*arguments), status)

    def shell(self, code):
        return self.manage("shell", "-v0", "-c", code).strip()


@pytest.fixture
def project(scripts, monkeypatch):
    return Project(scripts, monkeypatch)


def test_one_line_in_installed_apps_is_all_that_a_new_project_needs(project, books, scripts):
    if books.is_postgres:
        project.use(books.location, pool=True, sslmode="disable")
    else:
        books.location = str(project.folder / "db.sqlite3")
    for module, code in {"models": MODELS, "sagas": SAGAS, "tests": TESTS}.items():
        scripts.write(f"shop/{module}", code)
    assert "sagadsl" not in project.manage("makemigrations")
    assert "sagadsl.0001_barrier... OK" in project.manage("migrate")
    assert books.sql("SELECT result FROM sagadsl_barrier") == []
    assert json.loads(project.manage("sagadsl", "list", "--json")) == []

    worker = project.start("sagadsl", "worker")
    project.shell(
        "from shop.sagas import *; pk = Product.objects.create(free=5).pk\n"
        "for card in ('good', 'expired'): Order(pk, card).submit(id=card)"
    )

    def statuses():
        listed = project.manage("sagadsl", "list", "--json", "--settings", "site_.settings")
        return {record["id"]: record["status"] for record in json.loads(listed)}

    eventually(lambda: statuses() == {"good": "completed", "expired": "compensated"}, timeout=200)
    project.manage("test")  # The worker is running, and must not see what the tests leave.
    worker.send_signal(signal.SIGTERM)
    scripts.finish(worker)
    assert (len(statuses()), books.sql("SELECT free FROM shop_product")) == (2, [(4,)])
    assert (project.folder / ".sagadsl/store.db").exists() is not books.is_postgres


def test_settings_and_the_command(project, scripts, monkeypatch):
    scripts.write("shop/alerts", "def page(alert): ...")
    database = {"ENGINE": "django.db.backends.postgresql", "NAME": "a b", "HOST": str(project.folder)}
    database |= {"PASSWORD": "p@ +&'", "OPTIONS": {"assume_role": "clerk", "pool": True}}
    project.set(f"DATABASES['default'] = {database}")
    project.set("SAGADSL = {'LEASE': '1m', 'on_alert': 'shop.alerts.page', 'store': None}")
    look = """import json; from sagadsl.engine.configuration.settings import active
from sagadsl.store.address import parse
now = active()
print(json.dumps([now.lease, now.on_alert.__name__, parse(now.named_store())], default=str))"""
    lease, hook, store = json.loads(project.shell(look))
    assert (lease, hook) == (60, "page")
    assert {"dbname": "a b", "password": "p@ +&'", "options": "-c role=clerk"}.items() <= store.items()

    monkeypatch.setenv("SAGADSL_STORE", str(named := project.folder / "named.db"))
    assert json.loads(project.shell(look))[2] == str(named)
    assert "manage.py sagadsl [OPTIONS] COMMAND" in project.manage("help", "sagadsl")
    called = project.shell(
        "import io, sagadsl; from django.core.management import call_command; sagadsl.recover()\n"
        "call_command('sagadsl', 'recover', '--json', stdout=(out := io.StringIO()))\n"
        "print('got', out.getvalue())"
    )
    assert called.startswith("got {")
    project.manage("sagadsl", "show", "missing", status=1)
    project.shell(
        "from sagadsl import saga\nwith saga.transaction(id='paused') as tx: tx.pause(timeout='1h')"
    )
    assert "python manage.py sagadsl undo paused" in project.manage("sagadsl", "show", "paused")
    undone = project.manage("sagadsl", "undo", "paused", "--reason", "cancelled", "--json")
    assert json.loads(undone)["status"] == "compensated"  # No --app is needed to carry it out.

    project.set("SAGADSL = {'keys': ''}")  # A variable that is not set must not turn encryption off.
    project.manage("check", status=1)
    assert "is empty" in scripts.stderr
    project.set("SAGADSL = {'stor': 'typo.db'}")
    project.manage("check", status=1)
    assert "ImproperlyConfigured: settings.SAGADSL: There is no option 'stor'" in scripts.stderr


def test_the_migration_upgrades_a_table_that_was_made_on_first_use(project, books):
    if books.is_postgres:
        project.use(books.location)
    else:
        books.location = str(project.folder / "db.sqlite3")
    books.sql("CREATE TABLE sagadsl_barrier (step_key TEXT PRIMARY KEY, direction TEXT, at DOUBLE PRECISION)")
    books.sql("INSERT INTO sagadsl_barrier VALUES ('old', 'forward', 1)")
    project.manage("migrate", "sagadsl")
    assert books.sql("SELECT step_key, result FROM sagadsl_barrier") == [("old", None)]
