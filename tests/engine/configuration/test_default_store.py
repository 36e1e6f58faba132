import os
import stat
import subprocess
import tempfile
import zipapp

import pytest

from sagadsl import ops
from tests.engine.configuration.machine import MAIN, SAGAS, machine  # noqa: F401

# ruff: noqa: F811

pytestmark = pytest.mark.slow  # Each case starts several processes.

SHOP = "shop/.sagadsl/store.db"


@pytest.fixture
def shop(machine):
    return machine.write("shop/main.py", SAGAS, MAIN)


def test_it_needs_no_set_up_is_for_its_owner_only_and_is_ignored_by_git(machine):
    show = "print(*(oct(p.stat().st_mode) for p in pathlib.Path('.sagadsl').glob('store.db*')))"
    script = machine.write("shop/main.py", SAGAS, "import pathlib; os.umask(0); order('a')", show)
    modes = [stat.S_IMODE(int(mode, 8)) for mode in machine.python(script, cwd="shop").stdout.split()]
    assert sorted(modes) == [0o600, 0o600, 0o600, 0o700]
    assert stat.S_IMODE((script.parent / ".sagadsl").stat().st_mode) == 0o700
    subprocess.run(["git", "init", "-q"], cwd=script.parent, check=True)
    status = subprocess.check_output(["git", "status", "--porcelain", "--ignored"], cwd=script.parent)
    assert status == b"?? main.py\n!! .sagadsl/\n"


@pytest.mark.parametrize("blank", ["", " "])
def test_a_blank_variable_counts_as_unset(machine, shop, blank):
    machine.python(shop, "a", SAGADSL_STORE=blank)
    assert machine.stores == [SHOP]


def test_a_script_finds_its_records_from_any_directory(machine, shop):
    machine.crash(shop, "a", cwd="here")
    assert "DuplicateTransaction" in machine.refusal(shop, "a", cwd="there")
    machine.python(shop, "recover", cwd="there")
    assert machine.ledger == ["charge a", "refund a"]
    assert machine.stores == [SHOP]


def test_two_applications_that_start_in_one_directory_share_nothing(machine, shop):
    billing = machine.write("billing/main.py", SAGAS.replace('"refund"', '"billing refunds"'), MAIN)
    machine.crash(shop, "a")
    machine.python(billing, "recover")
    assert machine.ledger == ["charge a"]
    machine.python(shop, "recover")
    assert machine.ledger == ["charge a", "refund a"]


def test_an_application_may_start_in_the_folder_of_another_that_has_work_in_hand(machine, shop):
    machine.crash(shop, "a")
    machine.python(machine.write("billing/main.py", SAGAS, MAIN), "a", cwd="shop")
    assert machine.stores == ["billing/.sagadsl/store.db", SHOP]


IMPORT = "from orders.eu.sagas import order; order('a')"


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        ("shop", ["-c", IMPORT]),
        ("shop/src", ["-c", IMPORT]),
        ("shop", ["-m", "orders.eu.sagas", "a"]),
        ("shop", ["../shop/orders/eu/sagas.py", "a"]),
        ("shop", ["-m", "cProfile", "-o", "profile", "../shop/orders/eu/sagas.py", "a"]),
        ("shop", ["link.py", "a"]),
    ],
    ids=["imported", "src", "module", "script", "profiled", "linked"],
)
def test_the_store_is_beside_the_top_level_package(machine, folder, words):
    machine.write(f"{folder}/orders/__init__.py")
    machine.write(f"{folder}/orders/eu/__init__.py")
    file = machine.write(f"{folder}/orders/eu/sagas.py", SAGAS, MAIN)
    (machine.root / "elsewhere").mkdir()
    (machine.root / "elsewhere/link.py").symlink_to(file)
    machine.python(*words, cwd="elsewhere", path=folder)
    assert machine.stores == [SHOP]


def test_a_zipped_application_has_its_store_beside_the_file(machine, shop):
    machine.write("build/__main__.py", SAGAS, MAIN)
    zipapp.create_archive(machine.root / "build", shop.with_name("shop.pyz"))
    machine.python("shop/shop.pyz", "a")
    assert machine.stores == [SHOP]


def test_a_borrowed_function_is_a_step_of_the_application_that_borrows_it(machine):
    machine.write("env/site-packages/bank.py", "def pay(): pass")
    script = machine.write("shop/main.py", SAGAS, "import bank; pay = sagadsl.step(bank.pay)", MAIN)
    machine.python(script, "a", path="env/site-packages")
    assert machine.stores == [SHOP]


@pytest.mark.parametrize("way", ["-c", "-", "-i"])
def test_code_with_no_file_keeps_the_directory_in_which_it_first_ran(machine, way):
    later = "os.chdir('..'); sagadsl.configure(lease=20)\n@sagadsl.step\ndef other(): pass\n\norder('b')\n"
    code = f"{SAGAS}\norder('a')\n{later}"
    machine.python(*([way, code] if way == "-c" else [way]), cwd="shop", input=code)
    assert machine.ledger == ["charge a", "charge b"]
    assert machine.stores == [SHOP]


@pytest.mark.parametrize("state", [None, "state"])
def test_each_installed_package_has_a_store_in_the_users_state_folder(machine, state):
    options = {"path": "env/site-packages"} | ({"XDG_STATE_HOME": str(machine.root / state)} if state else {})
    for package in ("shop", "acme.billing"):
        machine.write(f"env/site-packages/{package.replace('.', '/')}/__init__.py")
        machine.write(f"env/site-packages/{package.replace('.', '/')}/sagas.py", SAGAS, MAIN)
        machine.python("-m", f"{package}.sagas", package, **options)
    folder = f"{state or 'home/.local/state'}/sagadsl"
    assert machine.stores == [f"{folder}/acme.billing/store.db", f"{folder}/shop/store.db"]
    assert machine.listed("--app", "shop.sagas", cwd="elsewhere", **options) == {"shop": "completed"}


def test_a_package_of_the_same_name_in_another_environment_gets_the_store_only_once_the_first_is_gone(
    machine,
):
    for application in ("shop", "billing"):
        machine.write(f"{application}/site-packages/app.py", SAGAS, MAIN)
    machine.crash("-m", "app", "a", path="shop/site-packages")
    assert "SAGADSL_STORE" in machine.refusal("-m", "app", "recover", path="billing/site-packages")
    assert machine.ledger == ["charge a"]
    (machine.root / "shop").rename(machine.root / "moved")
    machine.python("-m", "app", "recover", path="moved/site-packages")
    assert machine.ledger == ["charge a", "refund a"]
    assert "moved/site-packages" in machine.refusal("-m", "app", "b", path="billing/site-packages")


@pytest.mark.parametrize(
    ("code", "ledger"),
    [("import extra; order('b')", []), ("order('a'); import extra; order('b')", ["charge a"])],
    ids=["at once", "later"],
)
def test_sagas_from_several_folders_need_a_named_store(machine, code, ledger):
    machine.write("library/extra.py", SAGAS)
    script = machine.write("shop/main.py", SAGAS, code)
    refusal = machine.refusal(script, path="library")
    assert all(part in refusal for part in ("UsageError", SHOP, "library/.sagadsl", "SAGADSL_STORE"))
    assert machine.ledger == ledger
    machine.python(script, path="library", SAGADSL_STORE="named.db")
    assert machine.ledger[-1] == "charge b"


def test_a_worker_that_starts_before_the_sagas_are_imported_is_not_left_on_another_store(machine, shop):
    code = "import sagadsl\nwith sagadsl.Worker():\n    import main\n    main.order('a')"
    assert "Import them first" in machine.refusal("-c", code, path="shop", cwd="billing")
    assert machine.ledger == []
    machine.python(machine.write("shop/serve.py", code), cwd="elsewhere")
    assert ops.get("a", store=machine.root / SHOP).status == "completed"


def test_such_a_worker_never_runs_its_code_on_the_store_that_it_found_around_it(machine, shop):
    machine.crash(shop, "a")
    machine.write("billing/main.py", SAGAS)
    script = machine.write("billing/serve.py", "import sagadsl\nwith sagadsl.Worker():\n    import main")
    assert "Import them first" in machine.refusal(script, cwd="shop")
    assert machine.ledger == ["charge a"]


@pytest.mark.parametrize("folder", ["shop", "shop/src"])
def test_commands_find_the_store_and_the_code_from_any_folder_below(machine, folder):
    machine.crash(machine.write(f"{folder}/main.py", SAGAS, MAIN), "a")
    assert machine.listed(cwd="shop/docs/images") == {"a": "running"}
    machine.python("-m", "sagadsl", "recover", "--app", "main", cwd="shop/docs/images")
    assert machine.ledger == ["charge a", "refund a"]
    assert machine.stores == [SHOP]


def test_a_command_finds_the_store_of_its_app_from_outside(machine, shop):
    machine.crash(shop, "a")
    machine.python("-m", "sagadsl", "recover", "--app", "shop/main.py")
    assert machine.ledger == ["charge a", "refund a"]


@pytest.mark.parametrize("words", [["list"], ["recover", "--app", "shop/main.py"]], ids=lambda w: w[0])
def test_a_command_creates_no_default_store(machine, shop, words):
    assert ".sagadsl/store.db" in machine.refusal("-m", "sagadsl", *words)
    assert not list(machine.root.rglob(".sagadsl"))


def test_a_worker_and_a_script_that_imports_no_saga_find_the_applications_store(machine, shop):
    machine.crash(shop, "a")
    work = """
        import time, main, sagadsl
        with sagadsl.Worker(poll=0.01):
            while sagadsl.ops.get("a").status != "compensated":
                time.sleep(0.01)
    """
    machine.python(machine.write("shop/work.py", work), cwd="elsewhere")
    report = machine.write("shop/tools/report.py", "from sagadsl import ops; print(ops.get('a').status)")
    assert machine.python(report, cwd="elsewhere").stdout == "compensated\n"
    assert machine.stores == [SHOP]


def test_unfinished_work_under_the_working_directory_stops_the_application_until_it_is_done(machine, shop):
    earlier = machine.root / "cron/.sagadsl/store.db"
    machine.crash(shop, "a", SAGADSL_STORE=str(earlier))
    for word in ("a", "recover"):
        assert f"sagadsl recover --app YOUR_MODULE --store {earlier}" in machine.refusal(
            shop, word, cwd="cron"
        )
    machine.python("-m", "sagadsl", "recover", "--app", shop, "--store", earlier, cwd="cron")
    machine.python(shop, "b", cwd="cron")
    assert machine.ledger == ["charge a", "refund a", "charge b"]


def test_a_doubt_under_the_working_directory_is_not_left_behind(machine):
    script = machine.write("shop/main.py", SAGAS.replace('note("charge", id)', "1 / (id != 'a')"), MAIN)
    assert (
        "ZeroDivisionError" in machine.python(script, "a", status=1, SAGADSL_STORE=".sagadsl/store.db").stderr
    )
    assert "holds 1 transaction(s)" in machine.refusal(script, "b")


def test_work_that_was_left_in_another_applications_folder_is_noticed_after_that_one_has_run(machine, shop):
    billing = machine.write("billing/invoices.py", SAGAS, MAIN)
    machine.crash(billing, "a", SAGADSL_STORE=SHOP)
    machine.python(shop, "b")
    assert "holds 1 transaction(s)" in machine.refusal(billing, "a", cwd="shop")


@pytest.mark.parametrize("variable", ["AWS_LAMBDA_FUNCTION_NAME", "K_SERVICE", "CLOUD_RUN_JOB", "DYNO"])
def test_it_is_refused_on_a_host_whose_disk_goes_with_the_process(machine, shop, variable):
    refusal = machine.refusal(shop, "a", **{variable: "shop"})
    assert "UsageError" in refusal and "SAGADSL_STORE" in refusal
    assert machine.ledger == machine.stores == []


def test_such_a_host_may_name_a_store_or_do_without(machine, shop):
    machine.python(shop, "a", DYNO="web.1", SAGADSL_STORE="named.db")
    machine.python("-c", f"{SAGAS}\nsagadsl.configure(durable=False); order('b')", DYNO="web.1")
    assert machine.ledger == ["charge a", "charge b"]


def test_a_containers_own_layer_gets_one_warning(machine):
    if machine.root.stat().st_dev != os.stat("/").st_dev:
        pytest.skip("The temporary folder is not on the root file system.")
    script = machine.write("shop/main.py", SAGAS, "order('a'); sagadsl.configure(lease=9); order('b')")
    done = machine.python(script, KUBERNETES_SERVICE_HOST="cluster")
    [warning] = done.stderr.splitlines()
    assert "container" in warning and "SAGADSL_STORE" in warning
    assert done.stdout == ""
    assert machine.python(script, KUBERNETES_SERVICE_HOST="cluster", SAGADSL_STORE="named.db").stderr == ""


@pytest.mark.skipif(not os.path.ismount("/dev/shm"), reason="It needs a second file system.")
def test_a_containers_volume_gets_no_warning(machine):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as volume:
        script = machine.write(f"{volume}/main.py", SAGAS, MAIN)
        assert machine.python(script, "a", KUBERNETES_SERVICE_HOST="cluster").stderr == ""
        assert (script.parent / ".sagadsl/store.db").exists()
