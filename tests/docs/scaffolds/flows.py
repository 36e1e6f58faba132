from unittest.mock import Mock

cloud = Mock()
cloud.create.side_effect = lambda kind, key: kind

# page: class Onboard

from sagadsl import NotReceiving, UnknownTransaction

payments = Mock()

# page: class Order

import sagadsl

assert payment_arrived("order-1", "payment-1") == 503
Order().submit(id="order-1")
assert payment_arrived("order-1", "payment-1") == 204
sagadsl.recover()
assert payment_arrived("order-1", "payment-1") == payment_arrived("order-1", "payment-2") == 204
assert [call.args for call in payments.refund.call_args_list] == [("payment-1",), ("payment-2",)]

# The mistakes in the table of rules.
import asyncio
from uuid import uuid4


class Wrong(Onboard):
    def main(self):
        self.create(f"bucket-{uuid4()}")
        flow.receive("approval", timeout="3d")


class Right(Onboard):
    @step(effect=False)
    def new_name(self):
        return f"bucket-{uuid4()}"

    def main(self):
        self.create(self.new_name())
        flow.receive("approval", timeout="3d")


def replayed(cls):
    """Run it to its wait and, by a replay, to its end. Return its status, or why it was skipped."""
    handle = cls("acme").submit()
    if handle.id not in (skipped := sagadsl.recover().skipped) and handle.status == "suspended":
        saga.send(handle.id, "approval", True)
        skipped = sagadsl.recover().skipped
    return skipped.get(handle.id, handle.status)


assert "another value for 'kind'" in replayed(Wrong)
assert replayed(Right) == "completed"


class Chatty(Onboard):
    def main(self):
        cloud.email("Please approve")
        flow.receive("approval", timeout="3d")


assert (replayed(Chatty), cloud.email.call_count) == ("completed", 2)


class Stateful(Onboard):
    def main(self):
        self.bucket = self.create("bucket")


assert "UsageError" in replayed(Stateful)


class Racing(Onboard):
    async def main(self):
        await asyncio.gather(asyncio.to_thread(self.create, "bucket"))


assert "flow.parallel" in replayed(Racing)


class Nosy(Onboard):
    def main(self):
        try:
            self.create("bucket")
        except ConnectionError as error:
            error.socket.close()


import socket

refusal = ConnectionError()
with socket.socket() as refusal.socket:
    cloud.create.side_effect = refusal
    assert "AttributeError" in replayed(Nosy)
cloud.create.side_effect = lambda kind, key: kind

# page: class NextRelease

assert replayed(NextRelease) == "completed"
