import time
from functools import partial

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from sagadsl import UsageError, ops, recover
from sagadsl.dashboard import access, create_app
from sagadsl.ops.queries import open_store
from tests.dashboard import shop
from tests.dashboard.visitor import TOKEN, Visitor

PAGES = ["/", "/?status=all", "/transaction?id=order-1", "/search?id=order-1", "/retry-all", "/nowhere"]


def is_parked():
    return ops.get("order-1").status == "compensation_failed"


@pytest.fixture(autouse=True)
def _parked(sqlite_store):
    shop.park("order-1")


def test_a_stranger_sees_and_changes_nothing(stranger):
    for url in PAGES:
        page = stranger.open(url)
        assert page.code == 401
        assert "order-1" not in page.response.text and "store.db" not in page.response.text
    fields = {"action": "retry", "revision": ops.get("order-1").revision, "reason": "r", "actor": "a"}
    assert stranger.client.post("/transaction?id=order-1", data=fields).status_code == 401
    assert is_parked()


def test_signing_in_leads_to_the_page_that_was_asked_for(stranger):
    page = stranger.submit(stranger.transaction("order-1"), "Sign in", token=f" {TOKEN}\n")
    assert page.one("h1").text == "order-1"


@pytest.mark.parametrize("wrong", ["", "guess", TOKEN[:-1], "tökén"])
def test_a_wrong_token_is_told_so(stranger, wrong):
    page = stranger.submit(stranger.open("/"), "Sign in", token=wrong)
    assert page.code == 401
    assert "not this dashboard's token" in page.one(role="alert").text


@pytest.mark.parametrize(("token", "code"), [(TOKEN, 200), ("guess", 401)])
def test_a_token_in_the_address_is_dropped_before_any_page_is_shown(stranger, token, code):
    response = stranger.client.get("/", params={"status": "all", "token": token})
    [redirect] = response.history
    assert (redirect.headers["location"], response.status_code) == ("/?status=all", code)
    assert token not in f"{redirect.headers.multi_items()} {response.text}"


def test_signing_in_never_leads_to_another_site(stranger):
    url = f"http://127.0.0.1:8000//elsewhere.invalid/?token={TOKEN}"
    assert stranger.client.get(url, follow_redirects=False).headers["location"] == "/"


def test_a_bearer_token_needs_no_cookie(stranger):
    assert stranger.client.get("/", headers={"Authorization": "Bearer guess"}).status_code == 401
    assert stranger.client.get("/", headers={"Authorization": f"bearer {TOKEN}"}).status_code == 200


def test_a_session_holds_across_processes_and_ends_with_its_token(visitor):
    for token, code in [(TOKEN, 200), ("a-new-token", 401)]:
        other = Visitor(create_app(token=token))
        other.client.cookies = visitor.client.cookies
        assert other.open("/").code == code


def test_a_session_expires(visitor, monkeypatch):
    cookie = {"Cookie": visitor.open("/").response.request.headers["cookie"]}
    for shift, code in [(-60, 200), (access.SESSION_SECONDS + 1, 401)]:  # Another host's clock may be behind.
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", partial(float, time.time() + shift))
            assert visitor.client.get("/", headers=cookie).status_code == code


def test_a_cookie_that_was_changed_or_is_for_something_else_is_not_believed(visitor):
    [(name, signed)] = visitor.client.cookies.items()
    form_key = visitor.open("/").form("Sign out")[1]["form_key"][0]
    for value in ["", "x", f"x{signed}", signed.partition(".")[0], form_key, "\xe9.\xe9"]:
        headers = {"Cookie": f"{name}={value}".encode("latin-1")}
        assert visitor.client.get("/", headers=headers).status_code == 401


def test_signing_out_ends_that_session_everywhere_and_no_other(store, visitor):
    colleague, copy = Visitor(create_app(token=TOKEN)).sign_in(), Visitor(create_app(token=TOKEN))
    shop.park("order-2")
    form = visitor.transaction("order-2")
    copy.client.cookies = visitor.client.cookies
    assert copy.open("/").code == 200
    assert visitor.submit(form, "Sign out").code == 401
    assert (copy.open("/").code, copy.act(form, "Retry").code, colleague.open("/").code) == (401, 401, 200)
    assert ops.get("order-2").status == "compensation_failed"
    assert colleague.submit(colleague.open("/"), "Sign out").code == copy.open("/").code == 401
    assert copy.sign_in().open("/").code == 200


def test_a_sign_out_is_kept_until_its_session_has_expired(store):
    opened = open_store(None)
    for session, until in [("old", time.time() - 60), ("new", time.time() + 600), ("new", time.time() + 600)]:
        opened.sign_out(session, until)
    assert [opened.has_signed_out(session) for session in ("old", "new", "other")] == [False, True, False]


def test_a_sign_out_that_the_store_cannot_record_says_so(tmp_path):
    visitor = Visitor(create_app(tmp_path / "gone.db", token=TOKEN)).sign_in()
    page = visitor.submit(visitor.open("/"), "Sign out")
    assert (page.code, page.one("h1").text) == (503, "The sign-out was not recorded")
    assert visitor.open("/").code == 401


def test_the_cookie_is_hidden_from_scripts_and_kept_to_https_and_its_path():
    app = Starlette(routes=[Mount("/ops", create_app(token=TOKEN))])
    response = Visitor(app, "https://localhost").client.get(f"/ops/?token={TOKEN}", follow_redirects=False)
    flags = set(response.headers["set-cookie"].lower().split("; "))
    assert flags >= {"httponly", "secure", "samesite=lax", "path=/ops"}


def test_with_no_options_it_is_locked():
    app = create_app()
    assert Visitor(app).open("/").code == 401
    assert app.state.token != create_app().state.token
    assert Visitor(app).sign_in(app.state.token).open("/").ids == ["order-1"]


def test_the_token_can_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("SAGADSL_DASHBOARD_TOKEN", TOKEN)
    assert Visitor(create_app()).sign_in().open("/").code == 200


async def _async_actor(request):
    return "someone"


@pytest.mark.parametrize(
    "options",
    [
        {"token": " "},
        {"token": TOKEN, "require_token": False},
        {"require_token": None},
        {"hosts": ["*"]},
        {"trace_url": "javascript:{trace_id}"},
        {"trace_url": "http://localhost/trace/"},
        {"actor": _async_actor},
    ],
    ids=lambda options: "-".join(options),
)
def test_options_that_cannot_work_are_refused(options):
    with pytest.raises(UsageError):
        create_app(**options)


@pytest.mark.parametrize(
    ("host", "code"),
    [
        ("localhost:9", 200),
        ("[::1]:9", 200),
        ("OPS.shop.invalid.", 200),
        ("rebound.invalid", 400),
        ("127.0.0.1.rebound.invalid", 400),
        ("rebound.invalid@localhost", 400),
        ("", 400),
    ],
)
def test_it_answers_only_to_addresses_and_known_names(host, code):
    client = Visitor(create_app(require_token=False, hosts="https://Ops.Shop.invalid:8443/")).client
    response = client.get("/", headers={"Host": host})
    assert (response.status_code, "order-1" in response.text) == (code, code == 200)


@pytest.mark.parametrize("require_token", [True, False])
def test_a_form_from_elsewhere_changes_nothing(require_token):
    app = create_app(token=TOKEN) if require_token else create_app(require_token=False)
    visitor, other = (Visitor(app).sign_in() if require_token else Visitor(app) for _ in range(2))
    page = visitor.transaction("order-1")
    for forgery in [
        {"form_key": None},
        {"form_key": other.transaction("order-1").form("Retry")[1]["form_key"]},
        {"headers": {"Origin": "http://127.0.0.1:9"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
    ]:
        assert visitor.act(page, "Retry", **forgery).code == 403, forgery
    _, fields = page.form("Retry")
    visitor.open("/transaction", id="order-1", **fields | {"reason": "by GET", "actor": "a"})
    assert is_parked()
    assert visitor.act(page, "Retry", headers={"Origin": "http://127.0.0.1:8000"}).code == 200
    assert not is_parked()


def test_a_strangers_long_form_is_not_read(stranger):
    assert stranger.client.post("/", data={"token": "x" * 100_000}).status_code == 413


def test_pages_load_nothing_foreign_and_nothing_inline(visitor):
    for url in PAGES:
        page = visitor.open(url)
        policy = page.response.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert page.response.headers["cache-control"] == "no-store"
        assert not page.all("style") and not any(script.text for script in page.all("script"))
        for element in page.all():
            assert not any(name == "style" or name.startswith("on") for name in element.attributes)
            assert element.attributes.get("src", element.attributes.get("href", "/"))[0] in "/#"


def test_it_works_under_a_path_prefix():
    app = Starlette(routes=[Mount("/admin", routes=[Mount("/sägas", create_app(token=TOKEN))])])
    root = "/admin/s%C3%A4gas"
    visitor = Visitor(app, root=root)
    assert visitor.open(root).code == 401
    page = visitor.sign_in().open(visitor.open(root).link("order-1"))
    for element in page.all():
        for name in element.attributes.keys() & {"href", "src", "action"}:
            assert element[name].startswith((f"{root}/", "#"))
    for asset in [link["href"] for link in page.all("link")] + [page.one("script")["src"]]:
        assert visitor.client.get(asset).status_code == 200
    assert "Retry recorded" in visitor.act(page, "Retry").text
    assert recover().recovered == ["order-1"]


def test_the_applications_own_user_is_the_actor():
    visitor = Visitor(create_app(require_token=False, actor=lambda request: request.headers.get("x-user")))
    page = visitor.transaction("order-1")
    assert not page.all("input", name="actor")
    assert "Sign in to the application" in visitor.act(page, "Retry", actor="impostor").text
    assert is_parked()
    visitor.act(page, "Retry", actor="impostor", headers={"X-User": "support-7"})
    assert [entry.actor for entry in ops.get("order-1").history if entry.actor] == ["support-7"]


def test_a_missing_store_is_explained_and_not_created(tmp_path):
    page = Visitor(create_app(tmp_path / "typo.db", require_token=False)).open("/")
    assert page.code == 503 and "typo.db" in page.text
    assert not list(tmp_path.glob("typo*"))
