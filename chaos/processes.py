"""The producers and workers, as the run sees them from outside."""

import importlib
import multiprocessing
import os

# A long run starts hundreds of processes. Forks of one that has done the imports leave the cores to the work.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["sagadsl", "sagadsl.store.postgres.store", "tests.support.modes"])


def _live(name, slot, environment, log):
    os.environ.update(environment)
    with open(log, "w") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    importlib.import_module("chaos.app").main(name, *slot)


class Process:
    """One life of a producer, a worker, or a survivor: a worker that is never killed or replaced."""

    ready = killed = retiring = sleeps_until_replaced = False
    wake_at = retire_at = None

    def __init__(self, name, slot, environment, folder):
        self.name, self.slot, self.role = name, slot, slot[0]
        self.log = folder / f"{name}.log"
        self.child = _FORKS.Process(target=_live, args=(name, slot, environment, self.log))
        self.child.start()

    @property
    def may_be_struck(self):
        return self.ready and not (self.killed or self.retiring or self.wake_at or self.retire_at)

    def signal(self, number):
        if self.child.is_alive():
            os.kill(self.child.pid, number)
