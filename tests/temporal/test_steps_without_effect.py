"""A step with effect=False never stands, on the library's own engine or on Temporal."""

import pytest
from temporalio import workflow

from sagadsl import CompletionFailed, saga, step
from tests.temporal.engines import NO_WAIT


def reads_then_fails():
    @saga
    class Quote:
        @step(effect=False)
        def rate(self):
            return 2

        @step
        def tell(self, rate):
            assert rate == 2

        @step(effect=False, max_attempts=2, backoff=NO_WAIT)
        def stock(self):
            raise TimeoutError

    return Quote


@pytest.mark.slow
async def test_it_is_neither_in_doubt_nor_left_standing(engine):
    cls = reads_then_fails()
    async with engine.serving(cls):
        await engine.rolled_back(cls())
        record = await engine.get()
    assert (record.in_doubt, record.not_undone, record.attention) == ([], ["tell"], [])


@pytest.mark.slow
async def test_that_holds_in_a_workflow_that_is_continued_as_new(on_temporal, monkeypatch):
    monkeypatch.setattr(workflow.Info, "is_continue_as_new_suggested", lambda self: True)
    cls = reads_then_fails()
    async with on_temporal.serving(cls):
        await on_temporal.rolled_back(cls())
        record = await on_temporal.get()
        assert len(await on_temporal.histories()) > 2
    assert (record.in_doubt, record.standing) == ([], ["tell"])


@pytest.mark.slow
async def test_one_that_gives_up_past_the_pivot_can_be_skipped(engine):
    @saga(max_compensation_attempts=2, backoff=NO_WAIT)
    class Order:
        @step(pivot=True)
        def ship(self):
            pass

        @step(effect=False)
        def track(self):
            raise TimeoutError

    async with engine.serving(Order):
        with pytest.raises(CompletionFailed):
            await engine.run(Order())
        assert (await engine.get()).in_doubt == []
        await engine.act("skip", step="track")
        assert await engine.settled() == "completed"
