import signal
import subprocess
import sys
from contextlib import suppress

from opentelemetry.sdk.trace import TracerProvider

from sagadsl import Saga, configure, ops, recover, saga, step
from sagadsl.dashboard import create_app, listing
from tests.dashboard import shop
from tests.dashboard.shop import HTML, IDS
from tests.dashboard.visitor import Visitor
from tests.ops.damage import damage
from tests.support.servers import ROOT


def counts(page):
    return {link.one("span").text: link.one("b").text for link in page.one(id="statuses").all("a")}


def test_it_opens_on_what_needs_attention(store, visitor):
    assert "No transactions yet" in visitor.open("/").text
    shop.complete("fine")
    assert "Nothing needs attention" in visitor.open("/").text
    shop.park("parked")
    shop.doubt("doubtful")
    page = visitor.open("/")
    assert page.ids == ["doubtful", "parked"]
    assert page.one("title").text.startswith("(2) Needs attention")
    assert "refund gave up · 1 step stands, 1 may ConnectionError: payments answered 503" in page.text
    assert "Compensated In doubt charge may stand" in page.text
    assert {name: count for name, count in counts(page).items() if count != "0"} == {
        "Needs attention": "2",
        "All": "3",
        "Compensation failed": "1",
        "Completed": "1",
        "Compensated": "1",
    }
    assert visitor.open(page.link("Completed")).ids == ["fine"]


def test_filters_hold_through_the_pages(store, visitor, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 2)
    for number in range(4):
        shop.complete(f"order-{number}")
        shop.run(shop.Payout(), f"payout-{number}")
    first = visitor.open("/", status="Completed", saga=" checkout ", since="2 H")
    second = visitor.open(first.link("Older"))
    assert (first.ids, second.ids) == (["order-3", "order-2"], ["order-1", "order-0"])
    assert not second.all("a", rel="next")
    assert visitor.open(second.link("Newest")).ids == first.ids
    assert "Nothing matches" in visitor.open("/", status="all", since="2999-01-01").text


def test_a_bad_filter_is_explained_and_kept(visitor):
    page = visitor.open("/", since="lately")
    assert page.code == 400
    assert "'2h'" in page.one(role="alert").text
    assert page.one("input", name="since")["value"] == "lately"
    for query in [{"status": HTML}, {"saga": "\0"}, {"before": "x" * 999}]:
        assert visitor.open("/", **query).code == 400
    assert visitor.open("/retry-all", since="lately").code == 400


def test_a_bare_number_in_the_time_filter_is_not_taken_for_seconds(visitor):
    page = visitor.open("/", since="24")
    assert page.code == 400 and "bare number 24" in page.text


def test_search_finds_a_pasted_id(visitor):
    shop.complete("order-1")
    for typed in ["order-1", " order-1\n", "'order-1'"]:
        assert visitor.open("/search", id=typed).one("h1").text == "order-1"
    assert visitor.open("/search", id="DER-").ids == ["order-1"]
    elsewhere = visitor.open("/", search="DER-")
    assert not elsewhere.one(id="statuses").all("b")
    assert visitor.open(elsewhere.link("Search all")).ids == ["order-1"]
    for typed in ["order-2", "%", "_" * 7]:
        assert "Nothing matches" in visitor.open("/search", id=typed).text
    for typed in ["\0", "x" * 999]:
        assert visitor.open("/search", id=typed).one(role="alert")
    missing = visitor.transaction("er-1")
    assert (missing.code, visitor.open(missing.link("Search for it")).ids) == (404, ["order-1"])


def test_any_legal_id_has_a_page_that_works(store, visitor):
    for id in IDS:
        shop.park(id)
    links = [row.one("a")["href"] for row in visitor.open("/").all("th", scope="row")]
    for id, link in zip(reversed(IDS), links, strict=True):
        assert visitor.act(visitor.open(link), "Retry").code == 200
        assert ops.get(id).status == "compensating"


def test_stored_text_stays_text(visitor):
    shop.park(HTML, error=HTML + "\u202e\x1b\ud800", note=HTML + "\ud800")
    pages = [visitor.open("/"), visitor.open("/retry-all"), visitor.open("/", saga=HTML)]
    pages.append(visitor.act(visitor.transaction(HTML), "Retry", reason=HTML, actor=HTML))
    pages += [visitor.transaction(HTML, values=1), visitor.transaction(HTML + "?")]
    for page in pages:
        assert "&lt;img src=x" in page.response.text
        assert len(page.all("script")) == len(page.all("img")) == 1  # the page's own
        assert not {"\u202e", "\x1b"} & set(page.response.text)


def test_a_page_tells_what_stands_what_was_undone_and_why(store, visitor):
    shop.park("order-1")
    page = visitor.transaction("order-1")
    verdict = page.one(cls="summary").text
    assert "The rollback stopped: refund gave up after 2 attempts." in verdict
    assert "ConnectionError: payments answered 503" in verdict and "NoCourier: no courier" in verdict
    assert (page.group("Known to stand"), page.group("May stand")) == (["reserve"], ["charge"])
    assert page.group("Undone") == ["award"]
    assert page.group("Had no effect") == ["ship"]
    assert ops.get("order-1").steps[1].key in page.text


def test_a_step_in_doubt_is_never_shown_as_undone(visitor):
    shop.doubt("order-1")
    page = visitor.transaction("order-1")
    assert "1 step may stand" in page.one(id="verdict").text
    assert (page.group("May stand"), page.group("Undone")) == (["charge"], ["reserve"])


def assert_rows(page, expected):
    rows = page.timeline
    assert len(rows) == len(expected), rows
    assert [row[: len(start)] for row, start in zip(rows, expected, strict=True)] == expected


def test_the_timeline_runs_forward_and_back_with_a_bar_per_attempt(visitor):
    shop.park("order-1")
    forward = ["forward reserve Done", "forward charge Done", "forward award Done", "forward ship Rejected"]
    back = ["Rollback began", "compensate revoke Undone", "compensate refund Failed · 2 attempts"]
    assert_rows(visitor.transaction("order-1"), [*forward, *back, "compensate release Not attempted"])
    ops.retry("order-1", reason="fixed", actor="on-call")
    recover()
    page = visitor.transaction("order-1")
    again = ["on-call retried refund", "compensate refund Undone", "compensate release Undone"]
    assert_rows(page, forward + back + again)
    bars = page.all("rect")
    assert [bar["class"] for bar in bars] == ["good"] * 3 + [
        "quiet",
        "undone",
        "bad",
        "bad",
        "undone",
        "undone",
    ]
    edges = [edge for b in bars for edge in (float(b["x"][:-1]), float(b["x"][:-1]) + float(b["width"][:-1]))]
    assert edges == sorted(edges) and edges[0] >= 0 and edges[-1] <= 100


def test_a_step_in_flight_is_running_and_offers_only_an_undo(visitor):
    @saga
    class Watched(Saga):
        @step
        def look(self):
            pages.append(visitor.transaction("live"))

    pages = []
    Watched().run(id="live")
    assert_rows(pages[0], ["forward look Running"])
    assert pages[0].offers == ["undo"]
    assert pages[0].one(cls="frame")["data-live"] == "yes"


CRASH = """
import os, signal
from tests.dashboard import shop
shop.provider.call = lambda name: name == "charge" and os.kill(os.getpid(), signal.SIGKILL)
shop.complete("crashed")
"""


def test_an_attempt_cut_off_by_a_crash_has_no_outcome(visitor):
    assert subprocess.run([sys.executable, "-c", CRASH], cwd=ROOT).returncode == -signal.SIGKILL
    configure(alert_after=0)
    page = visitor.transaction("crashed")
    assert page.one(id="verdict").text == "It is waiting for recovery to take it over."
    assert "Check that a worker is running" in page.text
    recover()
    forward = ["forward reserve Done", "forward charge No outcome"]
    back = ["Another process took over", "Rollback began", "compensate release Undone"]
    assert_rows(visitor.transaction("crashed"), forward + back)


def test_stored_values_are_shown_only_when_asked_for(visitor):
    shop.park("order-1")
    page = visitor.transaction("order-1")
    for shown in [page, visitor.open("/"), visitor.open("/retry-all")]:
        assert "a-stored-" not in shown.response.text
    values = " ".join(pre.text for pre in visitor.open(page.link("Show stored values")).all("pre"))
    for value in ['"card": "a-stored-argument"', '"receipt for a-stored', '"note": "a-stored-attribute"']:
        assert value in values


def test_a_long_history_is_abridged_around_what_matters(visitor):
    checkout = shop.Checkout("x" * 30_000)
    with checkout.transaction(id="long"):
        checkout.charge()
        for number in range(130):
            shop.provider.down = {"award": TimeoutError("the one in doubt")} if number == 64 else {}
            with suppress(TimeoutError):
                checkout.award()
    page = visitor.transaction("long", values=1)
    assert "the one in doubt" in page.one("ol", "steps").text
    assert "more characters" in page.text
    assert len(page.all(cls="index")) == 8
    assert len(visitor.open(page.link("more steps")).all(cls="index")) == 131


def test_the_trace_id_is_shown_and_can_link_to_a_backend():
    configure(tracer_provider=TracerProvider())
    shop.complete("order-1")
    trace_id = ops.get("order-1").trace_id
    assert trace_id in Visitor(create_app(require_token=False)).transaction("order-1").text
    linked = Visitor(create_app(require_token=False, trace_url="http://localhost/trace/{trace_id}"))
    assert linked.transaction("order-1").link(trace_id) == f"http://localhost/trace/{trace_id}"


def test_a_damaged_record_can_be_read_and_resolved(visitor, sqlite_store):
    shop.park("order-1")
    damage(sqlite_store, ["returned"], facts="{broken")
    assert "Damaged record" in visitor.open("/").text
    assert "Nothing to retry" in visitor.open("/retry-all").text
    page = visitor.transaction("order-1")
    assert (page.one(id="verdict").text, page.offers) == ("Its record is damaged.", ["resolve"])
    visitor.act(page, "Resolve", outcome="")
    assert ops.get("order-1").status == "resolved"
