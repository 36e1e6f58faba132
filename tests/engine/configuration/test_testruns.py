import pytest

from sagadsl import ops
from tests.engine.configuration.machine import MAIN, SAGAS, machine  # noqa: F401

# ruff: noqa: F811

PLAIN_TESTS = """
import subprocess, sys
import main, sagadsl

main.order("collected")

def test_a_subprocess():
    subprocess.run([sys.executable, "main.py", "child"], check=True)
    assert sagadsl.ops.get("child").status == "completed"

def test_without_the_variable(monkeypatch):
    monkeypatch.delenv("SAGADSL_STORE", raising=False)
    main.order("test")
"""


@pytest.mark.parametrize(
    "options", [[], pytest.param(["-n", "2"], marks=pytest.mark.slow)], ids=["one", "xdist"]
)
@pytest.mark.slow
def test_pytest_and_its_subprocesses_never_use_the_default_store(machine, options):
    machine.write("main.py", SAGAS, MAIN)
    machine.write("conftest.py", "import main; main.order('conftest')")
    machine.write("test_it.py", PLAIN_TESTS)
    (temporary := machine.root / "tmp").mkdir()
    assert "2 passed" in machine.python("-m", "pytest", *options, TMPDIR=str(temporary)).stdout
    assert machine.stores == []
    assert not list(temporary.glob("sagadsl*"))


@pytest.mark.slow
def test_a_subprocess_without_the_variable_reaches_no_default_store_but_a_temporary_applications(machine):
    machine.write("shop/main.py", SAGAS, MAIN)
    test = """
        import os, shutil, subprocess, sys
        import main, sagadsl

        def test_it(tmp_path, monkeypatch):
            monkeypatch.delenv("SAGADSL_STORE", raising=False)
            for script in (main.__file__, shutil.copy(main.__file__, tmp_path)):
                subprocess.run([sys.executable, script, "a"], cwd=tmp_path, check=True)
            assert sagadsl.ops.get("a").status == "completed"
            assert (tmp_path / ".sagadsl/store.db").exists()
    """
    machine.write("shop/test_it.py", test)
    (temporary := machine.root / "tmp").mkdir()
    machine.python("-m", "pytest", cwd="shop", TMPDIR=str(temporary))
    assert not (machine.root / "shop/.sagadsl").exists()


@pytest.mark.slow
def test_pytest_uses_a_store_that_a_conftest_names(machine):
    machine.write("main.py", SAGAS)
    machine.write("conftest.py", "import os; os.environ.setdefault('SAGADSL_STORE', 'named.db')")
    machine.write("test_it.py", "import main", "def test_it(): main.order('a')")
    machine.python("-m", "pytest")
    assert machine.stores == ["named.db"]


SETTINGS = """
SECRET_KEY = "test"
INSTALLED_APPS = ["shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite3"}}
"""
MODELS = """
import os
from django.db import models

class Booking(models.Model):
    id = models.AutoField(primary_key=True)

import sagadsl

if store := os.environ.get("CONFIGURED"):
    sagadsl.configure(store=store)

@sagadsl.step
def book():
    return Booking.objects.create().pk

@book.compensate
def cancel(pk):
    Booking.objects.filter(pk=pk).delete()

def hold(id, *steps):
    with sagadsl.saga.transaction(id=id, store=os.environ.get("ARGUMENT")) as tx:
        for step in steps:
            step()
        tx.pause(timeout=0.001)

def status(id):
    return sagadsl.ops.get(id, store=os.environ.get("ARGUMENT")).status
"""
TESTS = """
import os, subprocess, sys
import django; django.setup()
from django.test import TestCase
from sagadsl import ops
from sagadsl.testing import isolated
from shop.models import book, hold, status

class First(TestCase):
    def test_1_a_subprocess(self):
        code = "import django; django.setup(); from shop.models import hold; hold('child')"
        subprocess.run([sys.executable, "-c", code], check=True)
        assert status("child") == "paused"

    def test_2_a_pause(self):
        hold("booking", book)
        assert status("booking") == "paused"

class Second(TestCase):
    def test_isolation(self):
        with isolated() as path:
            import sagadsl, sqlite3
            with sagadsl.saga.transaction(id="own"):
                pass
            assert sqlite3.connect(path).execute("SELECT id FROM saga_transactions").fetchall() == [("own",)]
"""
MANAGE = """
if __name__ == "__main__":
    from django.core.management import execute_from_command_line
    execute_from_command_line()
"""
RUN_TESTS = """
import django; django.setup()
from django.test.runner import DiscoverRunner
raise SystemExit(DiscoverRunner().run_tests(["shop"]))
"""
RUNNERS = {
    "manage.py": ["manage.py", "test"],
    "parallel": ["manage.py", "test", "--parallel", "2"],
    "parallel by spawn": ["spawning.py", "test", "--parallel", "2"],
    "script": ["runtests.py"],
    "pytest-django": ["-m", "pytest", "shop/tests.py"],
}


@pytest.fixture
def site(machine):
    machine.write("settings.py", SETTINGS)
    machine.write("manage.py", MANAGE)
    machine.write(
        "spawning.py", "import multiprocessing; multiprocessing.set_start_method('spawn', True)", MANAGE
    )
    machine.write("runtests.py", RUN_TESTS)
    machine.write("shop/__init__.py")
    machine.write("shop/models.py", MODELS)
    machine.write("shop/tests.py", TESTS)
    machine.environment["DJANGO_SETTINGS_MODULE"] = "settings"
    return machine


def cases():
    for runner in RUNNERS:
        for naming in ("DEFAULT", "SAGADSL_STORE", "CONFIGURED", "ARGUMENT"):
            quick = (runner, naming) in [("manage.py", "CONFIGURED"), ("pytest-django", "SAGADSL_STORE")]
            yield pytest.param(runner, naming, marks=() if quick else pytest.mark.slow)


@pytest.mark.parametrize(("runner", "naming"), list(cases()))
def test_a_django_test_run_never_writes_to_the_applications_store(site, runner, naming):
    done = site.python(*RUNNERS[runner], **{naming: str(site.root / "real.db")})
    assert "Ran 3 tests" in done.stderr or "3 passed" in done.stdout
    assert site.stores == []


@pytest.mark.slow
def test_the_real_worker_deletes_no_row_for_a_test(site):
    shell = ["manage.py", "shell", "-v", "0", "-c"]
    site.python("manage.py", "migrate", "--run-syncdb")
    site.python(*shell, "from shop.models import Booking; Booking.objects.create()")
    site.python("manage.py", "test")
    count = "import sagadsl, shop.models as m; sagadsl.recover(); print(m.Booking.objects.count())"
    assert site.python(*shell, count).stdout == "1\n"


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["manage.py", "pytest-django"])
def test_what_the_application_does_as_it_loads_is_kept_from_its_store_too(site, runner):
    site.write("shop/models.py", MODELS, "sagadsl.recover()")
    site.python(*RUNNERS[runner], CONFIGURED="real.db")
    assert site.stores == []


@pytest.mark.slow
def test_parallel_workers_have_a_store_each_as_they_have_a_database_each(site):
    tests = """
        import os, time
        from django.test import TestCase
        from shop.models import book, hold

        class First(TestCase):
            def test_it(self):
                hold("booking-1", book)
                open(f"ready-{os.getpid()}", "w").close()
                deadline = time.monotonic() + 30
                while sum(name.startswith("ready-") for name in os.listdir()) < 2:
                    assert time.monotonic() < deadline
                    time.sleep(0.01)

        class Second(First):
            pass
    """
    site.write("shop/tests.py", tests)
    assert "Ran 2 tests" in site.python(*RUNNERS["parallel"]).stderr


@pytest.mark.slow
def test_a_postgresql_store_is_left_alone(site, postgres):
    url = postgres.url(postgres.new_database())
    site.python("-c", "import sagadsl; sagadsl.recover()", SAGADSL_STORE=url)
    site.python("manage.py", "test", SAGADSL_STORE=url)
    assert ops.find(store=url) == []


def test_a_shell_that_borrows_the_test_client_keeps_the_real_store(site):
    code = (
        "from django.test.utils import setup_test_environment as s; s(); import shop.models as m; m.hold('a')"
    )
    site.python("manage.py", "shell", "-c", code)
    assert site.stores == [".sagadsl/store.db"]
