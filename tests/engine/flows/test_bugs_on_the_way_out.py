"""Under a worker, no step starts for a slip of the flow's own code that is on its way out."""

from contextlib import ExitStack, contextmanager, suppress

import pytest

from sagadsl import flow, ops, recover
from tests.engine.flows.kit import AsyncJob, Job, deploy, work, world


def misspell():
    return typo  # noqa: F821


def call_none():
    return None.upper()


def with_finally(job, body):
    try:
        body()
    finally:
        job.tell("closed")


def with_a_context_manager(job, body):
    @contextmanager
    def ticket():
        try:
            yield
        finally:
            job.tell("closed")

    with ticket():
        body()


def with_an_exit_stack(job, body):
    with ExitStack() as stack:
        stack.callback(job.tell, "closed")
        body()


def with_branches(job, body):
    try:
        body()
    finally:
        flow.parallel(lambda: job.tell("closed"))


@pytest.mark.parametrize("slip", [misspell, call_none])
@pytest.mark.parametrize(
    "clean_up", [with_finally, with_a_context_manager, with_an_exit_stack, with_branches]
)
def test_a_bad_deploy_refunds_nobody_and_its_fix_goes_on(clean_up, slip):
    def release(in_between):
        def order(job):
            with job.transaction():
                job.do("pay")
                in_between()
                job.do("deliver")

        deploy(lambda job: clean_up(job, lambda: order(job)))

    release(slip)
    Job().submit("job")
    assert "taken for a bug" in work().unloadable
    assert world.ledger == ["pay"]
    release(lambda: None)
    assert (work().status, world.ledger) == ("completed", ["pay", "deliver", "closed"])


def test_nor_does_it_in_an_async_flow_with_a_catch_all():
    @deploy
    async def body(job):
        try:
            async with job.transaction():
                await job.do_async("pay")
                misspell()
        except Exception:
            await job.do_async("apologise")

    AsyncJob().submit("job")
    assert ("NameError" in work().unloadable, world.ledger) == (True, ["pay"])


def by_name(job):
    with suppress(AttributeError):
        with_finally(job, call_none)


def by_a_catch_all(job):
    try:
        call_none()
    except Exception:
        job.tell("closed")


MISSING = (AttributeError, KeyError)


def by_a_tuple(job):
    try:
        call_none()
    except MISSING:
        job.tell("closed")


def by_a_bare_except(job):
    try:
        call_none()
    except:  # noqa: E722
        job.tell("closed")


def around_branches(job):
    with suppress(AttributeError):
        flow.parallel(lambda: with_finally(job, call_none))


@pytest.mark.parametrize("body", [by_name, by_a_catch_all, by_a_tuple, by_a_bare_except, around_branches])
def test_a_flow_goes_on_from_an_error_that_it_expects(body):
    deploy(body)
    Job().submit("job")
    assert (work().status, world.ledger) == ("completed", ["closed"])


def test_a_steps_error_is_no_slip():
    world.faults["pay"] = [TypeError()]
    deploy(lambda job: with_finally(job, lambda: job.do("pay")))
    Job().submit("job")
    assert (work().status, world.ledger) == ("compensated", ["-pay", "closed"])


def test_an_error_that_the_workers_caller_is_handling_is_none_of_the_flows():
    deploy(lambda job: job.do("pay"))
    Job().submit("job")
    try:
        misspell()
    except BaseException:
        recover()
    assert ops.get("job").status == "completed"


def test_the_caller_of_run_gets_its_clean_up():
    deploy(lambda job: with_finally(job, misspell))
    with pytest.raises(NameError):
        Job().run()
    assert world.ledger == ["closed"]
