"""Workflows that release 0.1.0 begins during the test, and that a worker of this release finishes."""

import asyncio
from pathlib import Path

import pytest

from sagadsl import ActionRefused, configure
from tests.formats.conftest import release, release_folder  # noqa: F401
from tests.temporal.begun_by_the_release import CASES, SAGAS, Order
from tests.temporal.engines import OnTemporal, soon

pytestmark = pytest.mark.slow


async def test_they_finish_with_their_keys_and_replay(on_temporal, release, tmp_path):  # noqa: F811
    script = f"""
        import asyncio, tests.temporal
        tests.temporal.__path__.append({str(Path(__file__).parent)!r})
        from tests.temporal.begun_by_the_release import begin
        asyncio.run(begin({on_temporal.address!r}, {on_temporal.queue!r}, {str(tmp_path)!r}))
        """
    old_worker = asyncio.create_task(asyncio.to_thread(release.run, script))
    cases = {name: OnTemporal(on_temporal.address) for name in CASES}
    for name, case in cases.items():
        case.id, case.client = f"{on_temporal.queue}-{name}", await on_temporal.connect()
    try:
        await soon(lambda: (tmp_path / "ready").exists() or old_worker.done())
        configure(lease=4)
        cases["new-caller"].queue, ledger = on_temporal.queue, tmp_path / "new-caller"
        (await cases["new-caller"].start(Order(ledger))).cancel()
        await soon(lambda: ledger.exists() and "release" in ledger.read_text())
        with pytest.raises(ActionRefused, match="Replace all of them first"):
            await cases["parked"].act("skip", step="no such step")
    finally:
        (tmp_path / "die").touch()
        await old_worker
    on_temporal.id = cases["parked"].id
    async with on_temporal.serving(*SAGAS):
        assert (await cases["parked"].get()).attention == ["failed"]
        await cases["parked"].act("retry")
        assert (await cases["in-doubt"].get()).in_doubt == ["charge"]
        await cases["in-doubt"].act("resolve", step="charge")
        await asyncio.gather(*(case.settled() for case in cases.values()))
    records = {name: await case.get() for name, case in cases.items()}
    assert {name: (record.status, record.in_doubt) for name, record in records.items()} == {
        "in-a-step": ("compensated", ["charge"]),
        "resumable": ("completed", []),
        "undoing": ("compensated", []),
        "parked": ("compensated", []),
        "in-doubt": ("compensated", []),
        "new-caller": ("compensated", []),
    }
    lines = {name: [line.split() for line in (tmp_path / name).read_text().splitlines()] for name in CASES}
    assert {name: " ".join(what for what, _, _ in lines[name]) for name in CASES} == {
        "in-a-step": "reserve charge release(r-1)",
        "resumable": "reserve charge charge ship",
        "undoing": "reserve charge ship refund refund release(r-1)",
        "parked": "reserve charge ship refund refund refund release(r-1)",
        "in-doubt": "reserve charge release(r-1)",
        "new-caller": "reserve charge ship refund release(r-1) release(r-1)",
    }
    for name, case in cases.items():
        keys = {(what, key) for what, _, key in lines[name]}
        assert len(keys) == len(dict(keys)), "a function was given two keys"
        await case.replay()
