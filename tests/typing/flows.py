# pyright: reportUnnecessaryTypeIgnoreComment=true
"""Only type-checked, by mypy and pyright. Both report an ignore comment that silences nothing."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, assert_type
from uuid import uuid4

from sagadsl import Handle, Saga, Status, flow, saga, step


@saga
@dataclass
class Onboard(Saga):
    tenant: str

    @step
    def bucket(self) -> str:
        return "bucket"

    @step(effect=False)
    def port(self, offset: int = 0) -> int:
        return 80 + offset

    @flow
    def main(self) -> str:
        assert_type(flow.parallel(self.bucket, self.port), tuple[str, int])
        assert_type(flow.parallel(self.bucket, lambda: self.port(1), self.bucket), tuple[str, int, str])
        assert_type(flow.parallel(self.port, self.bucket, self.port, self.bucket), tuple[int, str, int, str])
        assert_type(flow.parallel(*(partial(self.port, n) for n in range(9)), limit=2), tuple[int, ...])
        assert_type(flow.parallel(*[partial(self.port, n) for n in range(9)]), tuple[int, ...])
        assert_type(flow.patched("queue"), bool)
        assert_type(flow.receive_any("paid", "cancelled", timeout="1d"), tuple[str, Any])
        assert_type(flow.receive_any("paid", timeout=5, default=None), tuple[str, Any] | None)
        flow.sleep(timedelta(days=1))
        flow.receive("approval", timeout=datetime.now(UTC))
        return self.bucket()


class Renamed(Onboard):
    def main(self) -> str:
        return super().main().upper()


@saga
class Count(Saga):
    @step
    async def rows(self) -> int:
        return 1

    @step
    async def table(self) -> str:
        return "rows"

    @step
    def inline(self) -> bool:
        return True

    @flow
    async def main(self) -> int:
        assert_type(await flow.parallel_async(self.rows, self.table), tuple[int, str])
        assert_type(await flow.parallel_async(self.rows, self.table, self.rows), tuple[int, str, int])
        four = await flow.parallel_async(self.rows, self.table, self.rows, self.table)
        assert_type(four, tuple[int, str, int, str])
        assert_type(await flow.parallel_async(*[self.rows] * 9), tuple[int, ...])
        assert_type(await flow.receive_any_async("paid", timeout=None), tuple[str, Any])
        await flow.parallel_async(self.rows, self.inline)
        return await self.rows()


@saga
class OtherName(Saga):
    @flow
    def provision(self) -> str:
        return "done"


async def handles_know_what_main_returns() -> None:
    assert_type(Onboard("acme").submit(), Handle[str])
    assert_type(Renamed("acme").submit(id=7, delay="1h").result(timeout=5), str)
    assert_type(Count().submit(uuid4()).result(), int)
    assert_type(await (await Count().submit_async()).result_async(), int)
    assert_type(await Onboard("acme").submit_async(), Handle[str])
    assert_type(OtherName().submit(), Handle[Any])
    assert_type(saga.handle("acme").status, Status)
    elsewhere: Handle[str] = saga.handle("acme")
    assert_type(elsewhere.result(), str)
    assert_type(saga.send(7, "approval", key=uuid4()), bool)


async def transactions_know_what_main_returns() -> None:
    assert_type(Onboard("acme").run().result, str)
    assert_type((await Count().run_async()).result, int)
    assert_type(OtherName().run().result, Any)
    with saga.transaction() as tx:
        assert_type(tx.result, Any)


class Mistaken(Saga):
    @flow  # type: ignore[type-var]
    def main(self, tenant: str) -> None: ...


def mistakes_are_caught(onboard: Onboard) -> None:
    flow.parallel(onboard.bucket(), onboard.port())  # type: ignore[call-overload]
    flow.receive("approval")  # type: ignore[call-arg]
    flow.sleep(None)  # type: ignore[arg-type]
    onboard.submit(retries=3)  # type: ignore[call-overload]
    saga.send("acme", "approval", True, "key")  # type: ignore[call-arg]
