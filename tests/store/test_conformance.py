"""What the store interface promises, on SQLite, PostgreSQL and PgBouncer alike."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sagadsl import DuplicateTransaction, OwnershipLost, Status, StoreUnavailable
from sagadsl.core import events
from sagadsl.core.history import History
from sagadsl.core.operators.spelling import sagas_meant
from sagadsl.core.text import to_json
from sagadsl.store.journal import Journal, new_uid
from sagadsl.store.records import Query
from tests.support.servers import eventually

NEVER = 1e6  # as overdue_after


@pytest.fixture
def one(every_store, connect):
    return connect(every_store)


@pytest.fixture
def other(every_store, connect):
    return connect(every_store)


def draft(store, id, *statuses, saga="shop.Order", due_in=None, doubt=False):
    """With `due_in`, the transaction is paused for that long if its status says so, or else released."""
    journal = Journal(store, new_uid(), id, saga, History())
    journal.add(events.BEGAN)
    journal.add(events.STARTED, 0, events.FORWARD, {"name": "charge"})
    if doubt:
        journal.add(events.IN_DOUBT, 0, None, {"name": "charge"})
    for status in statuses:
        pause = {"timeout": due_in} if status is Status.PAUSED else {}
        journal.add(events.STATUS, facts={"to": status} | pause)
    if due_in is not None and Status.PAUSED not in statuses:
        journal.add(events.RELEASED, facts={"due_in": due_in})
    return journal


def begin(*args, **options):
    journal = draft(*args, **options)
    journal.commit()
    return journal


def take(store, header, kind=events.CLAIMED):
    journal = Journal.taking(store, header)
    journal.add(kind, facts={"by": store.owner})
    return journal


def set_state(journal, slot, text):
    journal.add(events.STATE, facts={"slot": slot, "saga": [f"ref{slot}"]}, value=text)


def lose_the_reply(journal):
    """The journal's next row lands, and the journal does not hear of it."""
    assert not journal.store.apply([journal.next_write()], True)


def lose_the_row(journal):
    """The journal hears that its next row has landed, and the store does not have it."""
    journal.landed(journal.next_write())


def a_time_between(store):
    """Later than every write so far and earlier than the next, even by a clock as coarse as Windows's."""
    start = store.now()
    middle = eventually(lambda: (now := store.now()) > start and now)
    eventually(lambda: store.now() > middle)
    return middle


def ids(headers):
    return [header.id for header in headers]


def test_what_is_written_is_read_back_exactly_by_another_process(one, other):
    id, saga = "o'; DROP TABLE saga_log; -- ?$1 %s \\ é🧾", 'shop."Order"'
    value = to_json(["\0", "\ud800", 1e23, -0.0, "x" * 2_000_000])
    journal = draft(one, id, saga=saga)
    journal.add(events.RETURNED, 0, events.FORWARD, {"error": "\0\ud800"}, value)
    set_state(journal, 0, '"first"')
    set_state(journal, 3, "1.0")
    journal.commit()
    set_state(journal, 0, value)
    journal.commit()

    stored = other.load(id)
    assert stored.replay().events == journal.events
    assert stored.states == {
        0: (["ref0"], value, False, False, True, {}),
        3: (["ref3"], "1.0", False, False, False, {}),
    }
    header = stored.header
    assert (header.id, header.saga, header.status, header.version) == (id, saga, Status.RUNNING, 2)
    assert (header.owner, header.due, header) == (one.owner, None, other.header(id))
    assert header.created == header.since <= header.updated <= other.now() < time.time() + 1
    assert other.load("unknown") is other.header(id.upper()) is None


def test_a_repeated_write_changes_nothing_and_its_journal_carries_on(one):
    journal = draft(one, "a")
    first = journal.next_write()
    lose_the_reply(journal)
    journal.commit()
    journal.add(events.STATUS, facts={"to": Status.COMPLETED})
    lose_the_reply(journal)
    before = one.load("a")
    journal.commit()

    assert list(one.apply([first], True)) == [first.writer]
    assert one.load("a") == before
    assert (before.header.status, before.header.owner, len(before.events)) == (Status.COMPLETED, None, 3)


@pytest.mark.parametrize("lost", [False, True])
def test_a_write_builds_on_an_unflushed_one_and_mends_it_if_it_was_lost(one, other, lost):
    journal = begin(one, "t")
    journal.add(events.RETURNED, 0, events.FORWARD, value="1")
    lose_the_row(journal) if lost else journal.commit()
    journal.add(events.STARTED, 1, events.FORWARD, {"name": "ship"})
    journal.commit()

    stored = other.load("t")
    assert [call.result for call in stored.replay().calls] == ["1", None]
    assert (stored.header.version, stored.header.owner) == (3, one.owner)


def test_flushed_rows_that_a_failover_forgot_are_written_again_with_their_status_and_flags(one, other):
    journal = begin(one, "t")
    journal.add(events.STATUS, facts={"to": Status.COMPENSATING})
    lose_the_row(journal)
    journal.add(events.IN_DOUBT, 0, None, {"name": "charge"})
    lose_the_row(journal)
    journal.add(events.STATUS, facts={"to": Status.COMPENSATED})
    journal.commit()

    assert other.load("t").replay().events == journal.events
    assert other.causes([journal.uid], NEVER) == [(journal.uid, "in_doubt", 0, "charge")]


def test_a_claim_that_was_lost_gives_way_to_a_rival_who_took_its_place(one, other):
    begin(one, "a", due_in=0)
    loser = take(one, one.header("a"))
    lose_the_row(loser)
    take(other, other.header("a")).commit()

    loser.add(events.STATUS, facts={"to": Status.COMPENSATING})
    with pytest.raises(OwnershipLost):
        loser.commit()
    assert (one.header("a").owner, one.header("a").version) == (other.owner, 2)


@pytest.mark.parametrize("reply_lost", [False, True])
def test_an_owner_cannot_bring_back_what_another_finished_and_pruned(one, other, reply_lost):
    owner = draft(one, "a")
    if reply_lost:
        lose_the_reply(owner)
    owner.commit()
    rescuer = take(other, other.header("a"))
    for status in (Status.COMPENSATING, Status.COMPENSATED):
        rescuer.add(events.STATUS, facts={"to": status})
    rescuer.commit()
    assert other.prune(other.now(), "", 10)[0] == 1

    owner.add(events.RETURNED, 0, events.FORWARD)
    with pytest.raises(OwnershipLost, match="no longer in the store"):
        owner.commit()
    assert one.header("a") is None


def test_a_refused_write_leaves_no_trace_and_spares_the_rest_of_its_batch(one, other):
    first = begin(other, "taken", Status.COMPLETED)
    twin = draft(one, "taken", doubt=True)
    set_state(twin, 0, "{}")
    batch = [draft(one, "a"), twin, draft(one, "b"), draft(one, "b")]
    writes = [journal.next_write() for journal in batch]

    assert sorted(one.apply(writes, True)) == sorted([writes[1].writer, writes[3].writer])

    for journal, status in ((twin, Status.COMPLETED), (batch[3], Status.RUNNING)):
        with pytest.raises(DuplicateTransaction) as refusal:
            journal.commit()
        assert refusal.value.status is status
    assert sorted(ids(one.find(Query(), NEVER))) == ["a", "b", "taken"]
    assert (one.load("taken").header.uid, one.load("taken").states) == (first.uid, {})
    assert one.pressure(NEVER)[0] == 0


async def test_a_write_that_the_database_rejects_fails_only_its_own_transaction(one):
    batch = [draft(one, "a"), draft(one, "bad", "no such status"), draft(one, "b")]
    with one.committer.turn:  # so that all three share a batch
        commits = [journal.commit_async() for journal in batch]
    outcomes = await asyncio.gather(*commits, return_exceptions=True)

    assert [outcome and type(outcome) for outcome in outcomes] == [None, StoreUnavailable, None]
    assert sorted(ids(one.find(Query(), NEVER))) == ["a", "b"]


def test_of_rivals_who_read_the_same_header_exactly_one_takes_it(every_store, one, connect):
    begin(one, "a", due_in=0)
    rivals = [take(connect(every_store), one.header("a")) for _ in range(6)]
    with ThreadPoolExecutor(6) as threads:
        refusals = list(threads.map(lambda rival: rival.store.apply([rival.next_write()], True), rivals))

    [winner] = [rival.store.owner for rival, refusal in zip(rivals, refusals, strict=True) if not refusal]
    stored = one.load("a")
    assert stored.header.owner == stored.events[-1].facts()["by"] == winner
    assert (len(stored.events), stored.header.due) == (4, None)


def test_the_fence_stops_an_owner_that_was_replaced_and_a_claim_from_a_stale_header(one, other):
    owner = begin(one, "a")
    stale = take(other, other.header("a"))
    owner.add(events.RETURNED, 0, events.FORWARD)
    owner.commit()
    with pytest.raises(OwnershipLost):
        stale.commit()

    take(other, other.header("a")).commit()
    before = one.load("a")
    owner.add(events.STATUS, facts={"to": Status.COMPLETED})
    set_state(owner, 0, "{}")
    with pytest.raises(OwnershipLost):
        owner.commit()
    assert one.load("a") == before


def test_a_last_write_that_landed_is_confirmed_after_another_process_has_moved_on(one, other):
    last = draft(one, "a", Status.COMPLETED)
    lose_the_reply(last)
    undo = Journal.taking(other, other.header("a"))
    undo.add(events.STATUS, facts={"to": Status.COMPENSATING})
    undo.commit()

    last.commit()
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
    write = orphan.next_write()
    assert list(one.apply([write], True)) == [write.writer]


def test_a_hold_outlasts_an_owner_that_lets_go_and_ends_with_its_transaction(one, other):
    leaving, finishing = begin(one, "left", Status.COMPENSATING), begin(one, "finished")
    assert other.hold("a snapshot") == 2
    leaving.add(events.RELEASED)
    finishing.add(events.STATUS, facts={"to": Status.COMPLETED})
    leaving.commit(), finishing.commit()
    assert [other.header(id).held for id in ("left", "finished")] == ["a snapshot", None]
    assert other.due(other.now(), None, 10) == []

    assert other.claim_alert(leaving.uid, "held") and other.lift_hold(leaving.uid)
    assert ids(other.due(other.now(), None, 10)) == ["left"]
    other.hold("another")
    assert [cause.cause for _, cause in other.unannounced(NEVER, 10)] == ["held"]


def test_what_is_due_comes_in_pages_oldest_first_even_when_times_are_equal(one):
    begin(one, "later", Status.PAUSED, due_in=1000)
    one.apply([draft(one, f"n{number}", due_in=0).next_write() for number in range(7)], True)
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
    late = (events.LATE_OUTCOME, 0, None, {"name": "charge"}, '"receipt"')
    assert [other.note(uid, 1, late) for uid in (owner.uid, owner.uid, new_uid())] == [True, False, False]
    owner.add(events.STATUS, facts={"to": Status.COMPLETED})
    owner.commit()

    assert [(*note[:4], note.facts(), note.value) for note in one.load("a").notes] == [(-1, *late)]
    assert one.causes([owner.uid], NEVER) == [(owner.uid, "late_outcome", 0, "charge")]
    other.note(owner.uid, 2, (events.DOUBT_CLOSED, 0, None, {}, None))
    assert one.causes([owner.uid], NEVER) == one.causes([], NEVER) == []


def test_attention_is_for_the_failed_the_doubtful_the_unloadable_and_the_overdue(one, other):
    begin(one, "failed", Status.COMPENSATING, Status.COMPENSATION_FAILED)
    begin(one, "doubtful", Status.COMPENSATING, Status.COMPENSATED, doubt=True)
    begin(one, "strange", due_in=1000), begin(one, "ownerless", due_in=0)
    begin(one, "slow", Status.COMPENSATING), begin(one, "busy"), begin(one, "done", Status.COMPLETED)
    for why in ("first reason", "unknown saga"):
        other.flag_unloadable(other.header("strange"), why)
    other.flag_unloadable(other.header("busy")._replace(version=0), "outdated")

    def causes(overdue_after):
        return {(header.id, *cause[1:]) for header, cause in other.unannounced(overdue_after, 10)}

    timeless = {
        ("failed", "failed", -1, ""),
        ("doubtful", "in_doubt", 0, "charge"),
        ("strange", "unloadable", -1, "unknown saga"),
    }
    a_time_between(other)
    assert causes(NEVER) == timeless
    assert causes(0) == timeless | {("ownerless", "overdue", -1, ""), ("slow", "overdue", -1, "")}
    assert ids(other.find(Query(attention=True), NEVER)) == ["strange", "doubtful", "failed"]
    assert ids(other.find(Query(attention=False), 0)) == ["done", "busy"]
    attention, age, *_ = other.pressure(0)
    assert attention == 5 and 0 < age <= other.now() - other.header("slow").since

    take(other, other.header("strange")).commit()
    assert other.pressure(NEVER)[0] == 2


def test_an_alert_is_claimed_once_until_an_operator_acts(one, other):
    uid = begin(one, "a", Status.COMPENSATING, Status.COMPENSATION_FAILED, doubt=True).uid
    for cause in ("failed", "in_doubt"):
        assert [store.claim_alert(uid, cause) for store in (one, other)] == [True, False]
    assert one.unannounced(NEVER, 10) == []

    take(other, other.header("a"), events.RETRIED).commit()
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
    middle = a_time_between(one)
    begin(one, "c", saga="Order"), begin(one, "d", Status.COMPLETED, saga="shop.Or_er")

    def find(**filters):
        return "".join(ids(one.find(Query(**filters), NEVER)))

    assert (find(), find(limit=2), find(before=one.header("c").uid)) == ("dcba", "dc", "ba")
    assert [
        find(sagas=sagas_meant(name, one.sagas())) for name in ("ORDER", "shop:Order", "or_er", "%", "!")
    ] == [
        "c",
        "a",
        "d",
        "",
        "",
    ]
    assert find(statuses=[Status.COMPLETED], changed_since=middle) == "d"
    assert one.counts([Status.RUNNING, Status.PAUSED]) == {Status.RUNNING: 2, Status.PAUSED: 0}


def test_pruning_takes_only_what_is_finished_old_and_unflagged_and_frees_the_id(one):
    old = draft(one, "a", Status.COMPLETED)
    set_state(old, 5, "{}")
    old.commit()
    one.claim_alert(old.uid, "overdue")
    begin(one, "running"), begin(one, "doubtful", Status.COMPLETED, doubt=True)
    begin(one, "failed", Status.COMPLETION_FAILED), begin(one, "paused", Status.PAUSED, due_in=0)
    begin(one, "b", Status.COMPENSATING, Status.COMPENSATED), begin(one, "c", Status.COMPLETED)
    before = a_time_between(one)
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
        journal.add(events.STATUS, facts={"to": Status.COMPLETED})
        journal.commit()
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
