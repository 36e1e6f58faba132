"""Messages, as both stores keep them."""

import pytest

from sagadsl import flow, ops, recover, saga
from sagadsl.core.status import Status
from sagadsl.store.location import shared_store
from sagadsl.store.records import Delivery, Envelope


@saga
class Waiter:
    @flow
    def main(self):
        return flow.receive("go", timeout=None)


@pytest.fixture
def opened(every_store):
    Waiter().submit("job")
    recover()
    return shared_store(every_store)


def test_a_message_is_read_back_exactly_and_makes_its_flow_due(opened):
    before = opened.header("job")
    assert (before.due, before.has_flow) == (None, True)
    envelope = Envelope("job", "naïve 'name' ☃", 'key "1" \\', '"\\u0000"', "token")
    assert opened.send(envelope) == (Delivery.ACCEPTED, Status.SUSPENDED)
    [message] = opened.messages(before.uid)
    assert message[:4] == (1, *envelope[1:4])
    assert before.updated <= message.at == opened.header("job").due <= opened.now()
    assert opened.messages(before.uid, after=1) == []


def test_submitted_work_is_due_apart_from_what_recovery_owes(opened):
    saga.send("job", "go")
    assert (opened.due(opened.now(), None, 10), opened.waiting()) == ([], 0)
    assert [header.id for header in opened.due(opened.now(), None, 10, submitted=True)] == ["job"]


def test_prune_deletes_a_flows_messages(opened):
    uid = opened.header("job").uid
    saga.send("job", "go", key="event")
    recover()
    assert (ops.prune(0), opened.messages(uid)) == (1, [])


def test_a_message_without_a_key_is_accepted_once_although_its_reply_was_lost(proxy, database):
    location = proxy.url(database)
    handle = Waiter().submit("job", store=location)
    proxy.drop_reply(b"payload")
    assert saga.send("job", "go", "payload", store=location) is True
    recover(store=location)
    assert (proxy.dropped, handle.result(), ops.find(attention=True, store=location)) == (1, "payload", [])
