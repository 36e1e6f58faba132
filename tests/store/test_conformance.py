"""What the store interface promises, on SQLite, PostgreSQL and PgBouncer alike."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sagadsl import DuplicateTransaction, OwnershipLost, Status, StoreUnavailable
from sagadsl.core import events
from sagadsl.store.journal import Journal, new_uid, to_json
from sagadsl.store.records import Query

NEVER = 1e6  # as overdue_after


@pytest.fixture
def one(every_store, connect):
    return connect(every_store)


@pytest.fixture
def other(every_store, connect):
    return connect(every_store)


def draft(store, id, *statuses, saga="shop.Order", due_in=None, doubt=False):
    journal = Journal(store, new_uid(), id, saga)
    journal.add(events.BEGAN)
    journal.add(events.STARTED, 0, events.FORWARD, {"name": "charge"})
    if doubt:
        journal.add(events.IN_DOUBT, 0, None, {"name": "charge"})
    for status in statuses:
        journal.add(events.STATUS, data={"to": status})
    journal.due_in = due_in
    return journal


def begin(*args, **options):
    journal = draft(*args, **options)
    journal.commit(True)
    return journal


def take(store, header, kind=events.CLAIMED):
    journal = Journal.taking(store, header)
    journal.add(kind, data={"by": store.owner})
    return journal


def ids(headers):
    return [header.id for header in headers]


def test_what_is_written_is_read_back_exactly_by_another_process(one, other):
    id, saga = "o'; DROP TABLE saga_events; -- ?$1 %s \\ é🧾", 'shop."Order"'
    value = to_json(["\0", "\ud800", 1e23, -0.0, "x" * 2_000_000])
    journal = draft(one, id, saga=saga)
    journal.add(events.RETURNED, 0, events.FORWARD, {"error": "\0\ud800"}, value)
    journal.set_state(0, "ref", "first")
    journal.set_state(3, "other", "1.0")
    written = list(journal.events)
    journal.commit(False)
    journal.set_state(0, "ref", value)
    journal.commit(True)

    stored = other.load(id)
    assert [event[:-1] for event in stored.events] == written
    assert stored.states == {0: ("ref", value), 3: ("other", "1.0")}
    header = stored.header
    assert (header.id, header.saga, header.status, header.version) == (id, saga, Status.RUNNING, 3)
    assert (header.owner, header.due, header) == (one.owner, None, other.header(id))
    assert header.created == header.since <= header.updated <= other.now() < time.time() + 1
    assert other.load("unknown") is other.header(id.upper()) is None


def test_a_repeated_write_changes_nothing_and_an_older_one_is_refused(one):
    journal = draft(one, "a")
    first = journal.prepare()
    assert one.apply([first], False) == one.apply([first], True) == [None]
    journal.add(events.STATUS, data={"to": Status.COMPLETED})
    last = journal.prepare()
    assert one.apply([last], True) == one.apply([last], True) == [None]

    assert [type(refusal) for refusal in one.apply([first], True)] == [OwnershipLost]
    stored = one.load("a")
    assert (stored.header.status, stored.header.owner, len(stored.events)) == (Status.COMPLETED, None, 3)


@pytest.mark.parametrize("lost", [False, True])
def test_a_write_builds_on_an_unflushed_one_and_mends_it_if_it_was_lost(one, other, lost):
    journal = begin(one, "t")
    journal.add(events.RETURNED, 0, events.FORWARD, value="1")
    unflushed = journal.prepare()
    if not lost:
        assert one.apply([unflushed], False) == [None]
    journal.written(unflushed, False)
    journal.add(events.STARTED, 1, events.FORWARD, {"name": "ship"})
    journal.commit(True)

    stored = other.load("t")
    assert [call.result for call in stored.replay().calls] == ["1", None]
    assert (stored.header.version, stored.header.owner) == (4, one.owner)


def test_a_refused_write_leaves_no_trace_and_spares_the_rest_of_its_batch(one, other):
    first = begin(other, "taken", Status.COMPLETED)
    twin = draft(one, "taken")
    twin.set_state(0, "ref", "{}")
    batch = [draft(one, "a"), twin, draft(one, "b"), draft(one, "b")]

    refusals = one.apply([journal.prepare() for journal in batch], True)

    assert [refusal and (type(refusal), refusal.status) for refusal in refusals] == [
        None,
        (DuplicateTransaction, Status.COMPLETED),
        None,
        (DuplicateTransaction, Status.RUNNING),
    ]
    assert sorted(ids(one.find(Query(), NEVER))) == ["a", "b", "taken"]
    assert (one.load("taken").header.uid, one.load("taken").states) == (first.uid, {})


def test_of_rivals_who_read_the_same_header_exactly_one_takes_it(every_store, one, connect):
    begin(one, "a", due_in=0)
    rivals = [take(connect(every_store), one.header("a")) for _ in range(6)]
    with ThreadPoolExecutor(6) as threads:
        refusals = list(threads.map(lambda rival: rival.store.apply([rival.prepare()], True)[0], rivals))

    [winner] = [rival.store.owner for rival, refusal in zip(rivals, refusals, strict=True) if not refusal]
    stored = one.load("a")
    assert stored.header.owner == stored.events[-1].facts()["by"] == winner
    assert (len(stored.events), stored.header.due) == (3, None)


def test_the_fence_stops_an_owner_that_was_replaced_and_a_claim_from_a_stale_header(one, other):
    owner = begin(one, "a")
    stale = take(other, other.header("a"))
    owner.add(events.RETURNED, 0, events.FORWARD)
    owner.commit(True)
    with pytest.raises(OwnershipLost):
        stale.commit(True)

    take(other, other.header("a")).commit(True)
    before = one.load("a")
    owner.add(events.STATUS, data={"to": Status.COMPLETED})
    owner.set_state(0, "ref", "{}")
    with pytest.raises(OwnershipLost):
        owner.commit(True)
    assert one.load("a") == before


def test_a_last_write_that_landed_is_confirmed_after_another_process_has_moved_on(one, other):
    last = draft(one, "a", Status.COMPLETED).prepare()
    one.apply([last], True)
    undo = Journal.taking(other, other.header("a"))
    undo.add(events.STATUS, data={"to": Status.COMPENSATING})
    undo.commit(True)

    assert one.apply([last], True) == [None]
    assert one.header("a").status is Status.COMPENSATING


def test_only_a_dead_owner_has_its_unfinished_transactions_released(every_store, one, other, connect):
    dying = connect(every_store)
    begin(one, "live"), begin(other, "own")
    orphan = begin(dying, "running")
    begin(dying, "undoing", Status.COMPENSATING), begin(dying, "done", Status.COMPLETED)
    begin(dying, "paused", Status.PAUSED, due_in=1000)
    other.release_orphans()
    assert (other.waiting(), other.due(other.now(), None, 10)) == (0, [])

    dying.close()
    assert other.waiting() == 2
    other.release_orphans()

    assert sorted(ids(other.due(other.now(), None, 10))) == ["running", "undoing"]
    assert other.waiting() == 2
    orphan.add(events.RETURNED, 0, events.FORWARD)
    assert [type(refusal) for refusal in one.apply([orphan.prepare()], True)] == [OwnershipLost]


def test_what_is_due_comes_in_pages_oldest_first_even_when_times_are_equal(one):
    begin(one, "later", Status.PAUSED, due_in=1000)
    one.apply([draft(one, f"n{number}", due_in=0).prepare() for number in range(7)], True)
    begin(one, "last", Status.PAUSED, due_in=0)

    pages, until = [], one.now()
    while page := one.due(until, pages[-1][-1] if pages else None, 3):
        pages.append(page)
        assert len(pages) <= 3
    found = [id for page in pages for id in ids(page)]
    assert (sorted(found[:-1]), found[-1]) == ([f"n{number}" for number in range(7)], "last")
    assert ids(one.due(until + 1000, pages[-1][-1], 3)) == ["later"]


def test_a_note_needs_no_token_and_does_not_disturb_the_owner(one, other):
    owner = begin(one, "a")
    late = (-1, events.LATE_OUTCOME, 0, None, '{"name":"charge"}', '"receipt"')
    assert [other.note(uid, late) for uid in (owner.uid, owner.uid, new_uid())] == [True, False, False]
    owner.add(events.STATUS, data={"to": Status.COMPLETED})
    owner.commit(True)

    assert [note[:-1] for note in one.load("a").notes] == [late]
    assert one.causes([owner.uid], NEVER) == [(owner.uid, "late_outcome", 0, "charge")]
    other.note(owner.uid, (-2, events.DOUBT_CLOSED, 0, None, None, None))
    assert one.causes([owner.uid], NEVER) == one.causes([], NEVER) == []


def test_attention_is_for_the_failed_the_doubtful_the_unloadable_and_the_overdue(one, other):
    begin(one, "failed", Status.COMPENSATING, Status.COMPENSATION_FAILED)
    begin(one, "doubtful", Status.COMPENSATING, Status.COMPENSATED, doubt=True)
    begin(one, "strange", due_in=1000), begin(one, "ownerless", due_in=0)
    begin(one, "slow", Status.COMPENSATING), begin(one, "busy"), begin(one, "done", Status.COMPLETED)
    for why in ("first reason", "unknown saga"):
        other.flag_unloadable(other.header("strange"), why)
    other.flag_unloadable(other.header("busy")._replace(token="stale"), "outdated")

    def causes(overdue_after):
        return {(header.id, *cause[1:]) for header, cause in other.unannounced(overdue_after, 10)}

    timeless = {
        ("failed", "failed", -1, ""),
        ("doubtful", "in_doubt", 0, "charge"),
        ("strange", "unloadable", -1, "unknown saga"),
    }
    assert causes(NEVER) == timeless
    assert causes(0) == timeless | {("ownerless", "overdue", -1, ""), ("slow", "overdue", -1, "")}
    assert ids(other.find(Query(attention=True), NEVER)) == ["strange", "doubtful", "failed"]
    assert ids(other.find(Query(attention=False), 0)) == ["done", "busy"]
    attention, age = other.pressure(0)
    assert attention == 5 and 0 < age <= other.now() - other.header("slow").since

    take(other, other.header("strange")).commit(True)
    assert other.pressure(NEVER)[0] == 2


def test_an_alert_is_claimed_once_until_an_operator_acts(one, other):
    uid = begin(one, "a", Status.COMPENSATING, Status.COMPENSATION_FAILED, doubt=True).uid
    for cause in ("failed", "in_doubt"):
        assert [store.claim_alert(uid, cause) for store in (one, other)] == [True, False]
    assert one.unannounced(NEVER, 10) == []

    take(other, other.header("a"), events.RETRIED).commit(True)
    assert [cause.cause for _, cause in one.unannounced(NEVER, 10)] == ["failed"]


def test_an_alert_that_was_claimed_and_never_sent_comes_up_again(one, other):
    uid = begin(one, "a", Status.COMPENSATING, Status.COMPENSATION_FAILED, doubt=True).uid
    assert one.claim_alert(uid, "in_doubt", NEVER) and one.claim_alert(uid, "failed", 0)
    assert [cause.cause for _, cause in other.unannounced(NEVER, 10)] == ["failed"]
    assert [other.claim_alert(uid, cause, 0) for cause in ("in_doubt", "failed")] == [False, True]

    other.alert_sent(uid, "failed")
    assert one.unannounced(NEVER, 10) == [] and not one.claim_alert(uid, "failed", 0)


def test_filters_combine_and_pages_run_newest_first(one):
    begin(one, "a", Status.COMPLETED), begin(one, "b", saga="shop.BackOrder")
    middle = one.now()
    begin(one, "c", saga="Order"), begin(one, "d", Status.COMPLETED, saga="shop.Or_er")

    def find(**filters):
        return "".join(ids(one.find(Query(**filters), NEVER)))

    assert (find(), find(limit=2), find(before=one.header("c").uid)) == ("dcba", "dc", "ba")
    assert [find(saga=name) for name in ("ORDER", "shop:Order", "or_er", "%", "!")] == [
        "ca",
        "a",
        "d",
        "",
        "",
    ]
    assert find(statuses=[Status.COMPLETED], changed_since=middle) == "d"
    assert one.counts([Status.RUNNING, Status.PAUSED]) == {Status.RUNNING: 2, Status.PAUSED: 0}


def test_pruning_takes_only_what_is_finished_old_and_unflagged_and_frees_the_id(one):
    old = draft(one, "a", Status.COMPLETED)
    old.set_state(5, "ref", "{}")
    old.commit(True)
    one.claim_alert(old.uid, "overdue")
    begin(one, "running"), begin(one, "doubtful", Status.COMPLETED, doubt=True)
    begin(one, "failed", Status.COMPLETION_FAILED), begin(one, "paused", Status.PAUSED, due_in=0)
    begin(one, "b", Status.COMPENSATING, Status.COMPENSATED), begin(one, "c", Status.COMPLETED)
    before = one.now()
    begin(one, "young", Status.COMPLETED)

    deleted, after = one.prune(before, "", 2)
    assert (deleted, one.prune(before, after, 2)[0], one.prune(before, "", 2)) == (2, 1, (0, None))
    assert ids(one.find(Query(), NEVER)) == ["young", "paused", "failed", "doubtful", "running"]
    assert one.claim_alert(old.uid, "overdue")
    begin(one, "a")
    assert (len(one.load("a").events), one.load("a").states) == (2, {})


def test_many_threads_share_one_store_and_lose_nothing(one, other):
    def work(number):
        journal = begin(one, f"n{number}")
        journal.add(events.STATUS, data={"to": Status.COMPLETED})
        journal.commit(True)
        return one.header(f"n{number}").status

    with ThreadPoolExecutor(16) as threads:
        assert set(threads.map(work, range(80))) == {Status.COMPLETED}
    assert other.counts([Status.COMPLETED]) == {Status.COMPLETED: 80}


def test_a_missing_store_is_not_created_unasked_and_a_closed_one_refuses(one, other):
    with pytest.raises(StoreUnavailable, match="SAGADSL_STORE"):
        one.open(create=False)
    other.open()
    one.open(create=False)
    one.close()
    for use in (lambda: one.header("a"), lambda: begin(one, "a")):
        with pytest.raises(StoreUnavailable, match="closed"):
            use()
