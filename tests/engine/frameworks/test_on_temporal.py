"""An attempt on a Temporal worker gets the same care as one in the library's own engine."""

import pytest
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.orm import Session

from sagadsl import Saga, saga, step
from tests.temporal.engines import OnTemporal


@pytest.mark.slow
async def test_uncommitted_writes_are_rolled_back_and_leave_the_step_in_doubt(dev_server, tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path}/shop.db", poolclass=NullPool)
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE stock AS SELECT 5 AS free"))
    session, attempts = Session(engine), []

    @saga
    class Order(Saga):
        @step(rejects=Exception, max_attempts=3)
        def reserve(self):
            attempts.append(session.execute(text("UPDATE stock SET free = free - 1")).rowcount)

    temporal = OnTemporal(dev_server.address)
    async with temporal.serving(Order):
        rollback = await temporal.rolled_back(Order())
    assert (rollback.in_doubt, attempts) == (["reserve"], [1])
    assert "commit()" in rollback.trigger_text
    with session:
        session.commit()
        assert session.scalar(text("SELECT free FROM stock")) == 5
