import gc
import time

import pytest

from sagadsl import configure, ops, saga
from tests.engine.configuration.machine import MAIN, SAGAS, machine  # noqa: F401

# ruff: noqa: F811

START = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

def start(target, *args):
    child = multiprocessing.get_context(os.environ["METHOD"]).Process(target=target, args=args)
    child.start()
    child.join()
    assert child.exitcode == 0
"""


def run(machine, method, top, guarded):
    script = machine.write("main.py", SAGAS, START, top, f"if __name__ == '__main__':\n    {guarded}")
    machine.python(script, METHOD=method)
    return {store: [record.id for record in ops.find(store=machine.root / store)] for store in machine.stores}


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
@pytest.mark.slow
def test_a_child_and_its_own_child_use_the_store_of_the_main_guard(machine, method):
    guarded = "sagadsl.configure(store='own.db'); start(order, 'child'); start(start, order, 'grandchild')"
    assert run(machine, method, "", guarded) == {"own.db": ["grandchild", "child"]}


@pytest.mark.slow
def test_a_pool_uses_the_store_of_the_main_guard(machine):
    pool = "ProcessPoolExecutor(1, multiprocessing.get_context('spawn'))"
    guarded = f"sagadsl.configure(store='own.db'); pool = {pool}; pool.submit(order, 'a').result()"
    assert run(machine, "spawn", "", guarded) == {"own.db": ["a"]}


def test_the_parents_last_word_beats_what_the_child_repeats_on_import(machine):
    machine.write("late.py", "import sagadsl; sagadsl.configure(store='late.db')", "def call(f): f('a')")
    guarded = "import late; sagadsl.configure(store='own.db'); start(late.call, order)"
    assert run(machine, "spawn", "sagadsl.configure(store='top.db')", guarded) == {"own.db": ["a"]}


def test_a_child_may_choose_another_store(machine):
    top = "def work(): sagadsl.configure(store='child.db'); order('a')"
    assert run(machine, "spawn", top, "sagadsl.configure(store='own.db'); start(work)") == {"child.db": ["a"]}


@pytest.mark.parametrize(
    "naming", ["sagadsl.configure(store='own.db')", "os.environ['SAGADSL_STORE'] = 'own.db'"]
)
@pytest.mark.slow
def test_a_store_that_is_named_after_the_fork_server_began_reaches_the_child(machine, naming):
    assert run(machine, "forkserver", "", f"start(print); {naming}; start(order, 'a')") == {"own.db": ["a"]}


def test_a_relative_variable_leads_a_child_to_the_parents_file_after_a_chdir(machine):
    guarded = (
        "os.environ['SAGADSL_STORE'] = 'own.db'; order('a'); os.mkdir('b'); os.chdir('b'); start(order, 'b')"
    )
    assert run(machine, "spawn", "", guarded) == {"own.db": ["b", "a"]}


def test_another_program_does_not_inherit_a_configured_store(machine):
    machine.write("billing/main.py", SAGAS, MAIN)
    guarded = "sagadsl.configure(store='own.db'); subprocess.run([sys.executable, 'billing/main.py', 'a'])"
    assert run(machine, "spawn", "import subprocess", guarded) == {"billing/.sagadsl/store.db": ["a"]}


def test_a_replaced_store_is_closed_and_one_that_is_named_again_is_not(tmp_path):
    log = tmp_path / "first.db-wal"  # SQLite removes it when the last connection closes.
    configure(store=tmp_path / "first.db")
    with saga.transaction():
        pass
    configure(store=f"sqlite:///{tmp_path}/first.db")
    assert log.exists()
    configure(store=tmp_path / "second.db")
    deadline = time.monotonic() + 30
    while log.exists():
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.01)
