"""Old and new code side by side, and a `run()` that must go forward under new code."""

import pytest

from sagadsl import ops
from tests.support.servers import eventually

STEP = """
    @step(pivot={name!r} == "pay")
    def {name}(self):
        if {name!r} == sys.argv[-1]:
            die()
        note({name!r})
"""


def release(scripts, module, steps, options=""):
    header = f"from kit import *\n@saga(name='order'{options})\nclass Order(Saga):"
    scripts.write(module, header + "".join(STEP.format(name=name) for name in steps.split()))


def crash(scripts, module, step):
    scripts.crash(f"from {module} import *\nsys.argv.append({step!r})\nOrder().run(id='a')")


@pytest.mark.parametrize("interrupted", ["pack", "ship"])
@pytest.mark.slow
def test_steps_reordered_past_a_pivot_are_neither_skipped_nor_repeated(scripts, interrupted):
    release(scripts, "old", "pay pack ship")
    release(scripts, "new", "pay ship pack")
    crash(scripts, "old", interrupted)
    for module in ("new", "old"):  # the new code may leave it to the old
        scripts.run(f"from {module} import *\nrecover()")
    assert (ops.get("a").status, sorted(scripts.ledger)) == ("completed", ["pack", "pay", "ship"])


@pytest.mark.slow
def test_an_old_worker_leaves_what_it_cannot_load_to_a_new_one(scripts):
    release(scripts, "old", "pay ship")
    release(scripts, "new", "check pay ship")
    crash(scripts, "new", "ship")
    work = "from {} import *\nwith Worker(poll=0.02):\n    wait_for('stop')"
    workers = [scripts.start(work.format("old"))]
    assert "has no step 'check'" in eventually(lambda: ops.get("a").unloadable)

    workers.append(scripts.start(work.format("new")))
    eventually(lambda: ops.get("a").status == "completed")
    scripts.signal("stop")
    for worker in workers:
        scripts.finish(worker)
    assert (scripts.ledger, ops.get("a").attention) == (["check", "pay", "ship"], [])


def test_submitted_work_is_left_to_code_that_fits_and_a_check_says_so(scripts):
    for module, steps in (("old", "pack ship"), ("new", "label pack ship")):
        release(scripts, module, steps, options=", resume_within='1h'")
    scripts.crash("from old import *\nOrder().submit('a')\nsys.argv.append('ship')\nrecover()")
    verdict = scripts.finish(scripts.start(arguments=["-m", "sagadsl", "check", "--app", "new"]), 1)
    assert "no longer begin with those that it has taken: pack, ship" in verdict
    scripts.run("from new import *\nrecover()")
    assert ops.get("a").attention == ["unloadable"]
    scripts.run("from old import *\nrecover()")
    assert (ops.get("a").status, scripts.ledger) == ("completed", ["pack", "ship"])


@pytest.mark.slow
def test_a_rollback_that_a_new_order_of_steps_has_caused_says_so(scripts):
    for module, steps in (("old", "pack label ship"), ("new", "label pack ship")):
        release(scripts, module, steps, options=", resume_within='1h'")
    crash(scripts, "old", "ship")
    scripts.run("from new import *\nrecover()")
    assert "the order of its steps has changed" in ops.get("a").trigger
