"""Plain `run()` on workers whose code has changed in the middle of a transaction."""

from uuid import uuid4

import pytest

from sagadsl import CompletionFailed, Rejected, register_type, saga, step, temporal
from sagadsl.temporal.attempts import ActivityAttempt
from tests.temporal.engines import NO_WAIT

pytestmark = pytest.mark.slow


def serve_from_now_on(monkeypatch, cls):
    """The running worker loads each further attempt with this release of its saga."""
    load = ActivityAttempt.__init__

    def load_the_release(self, settings, served, *rest):
        load(self, settings, [cls.__saga__], *rest)

    monkeypatch.setattr(ActivityAttempt, "__init__", load_the_release)


async def test_a_pivot_that_moves_to_a_step_that_has_run_is_not_lost(on_temporal, monkeypatch):
    def release(pivot):
        @saga(name=on_temporal.id, max_compensation_attempts=1)
        class Order:
            @step
            def charge(self): ...

            @charge.compensate
            def refund(self):
                calls.append("refund")

            @step(pivot=pivot == "label")
            def label(self):
                serve_from_now_on(monkeypatch, release(pivot="label"))

            @step(pivot=pivot == "ship")
            def ship(self):
                calls.append("ship")

            @step
            def receipt(self):
                raise Rejected

        return Order

    calls, first = [], release(pivot="ship")
    async with on_temporal.serving(first):
        with pytest.raises(CompletionFailed):
            await on_temporal.run(first())
    assert calls == ["ship"]


@pytest.mark.parametrize(("attempts", "expected"), [(1, [100, -100]), (2, [100, 100, -100])])
async def test_a_default_is_kept_although_its_worker_could_not_report_it(
    on_temporal, monkeypatch, attempts, expected
):
    def release(default):
        @saga(name=on_temporal.id)
        class Order:
            @step(max_attempts=attempts, backoff=NO_WAIT)
            def charge(self, cents=default):
                calls.append(cents)
                if default == 100:
                    serve_from_now_on(monkeypatch, release(default=120))
                raise TimeoutError

            @charge.compensate(tolerant=True)
            def refund(self, cents):
                calls.append(-cents)

        return Order

    async def lose_the_arguments(self, time_left):
        await run(self, time_left)
        self.reply.pop("arguments", None)

    calls, first, run = [], release(default=100), ActivityAttempt.run
    monkeypatch.setattr(ActivityAttempt, "run", lose_the_arguments)
    async with on_temporal.serving(first):
        with pytest.raises(temporal.RolledBack):
            await on_temporal.run(first())
    assert calls == expected


async def test_a_default_whose_text_differs_each_time_is_settled_by_the_first_worker(on_temporal):
    class Sealed:
        pass

    register_type(Sealed, dump=lambda sealed: uuid4().hex, load=lambda text: Sealed())

    @saga
    class Order:
        @step
        def charge(self, token=Sealed()):  # noqa: B008
            pass

        @charge.compensate
        def refund(self, token): ...

    async with on_temporal.serving(Order):
        assert (await on_temporal.run(Order())).status == "completed"
        assert len(await on_temporal.activities()) == 2
