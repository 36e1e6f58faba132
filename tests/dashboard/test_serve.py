import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from sagadsl import SagaError, UsageError, configure, ops
from sagadsl.dashboard import create_app, serve
from sagadsl.store.location import new_store
from tests.dashboard import shop
from tests.dashboard.visitor import TOKEN, Visitor


@pytest.mark.slow
def test_the_printed_address_opens_it_and_the_token_is_logged_nowhere(start_dashboard):
    shop.park("order-1")
    process = start_dashboard()
    address, token = process.link.split("?token=")
    assert address.startswith("http://127.0.0.1:") and len(token) >= 32
    with httpx.Client(follow_redirects=True, trust_env=False) as client:
        assert client.get(address).status_code == 401
        assert "order-1" in client.get(process.link).text
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (0, "")
    assert token not in output


def test_a_token_that_was_given_is_not_printed(start_dashboard, monkeypatch):
    shop.park("order-1")
    monkeypatch.setenv("SAGADSL_DASHBOARD_TOKEN", TOKEN)
    process = start_dashboard()
    assert TOKEN not in process.greeting
    response = httpx.get(process.link, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False)
    assert "order-1" in response.text


def test_a_busy_port_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SagaError, match=r"in use.*port 0"):
        serve(port=taken.getsockname()[1])


def test_a_missing_store_is_a_clear_error(tmp_path):
    with pytest.raises(SagaError, match=r"typo\.db"):
        serve(tmp_path / "typo.db", port=0)
    assert not (tmp_path / "typo.db").exists()


def test_it_does_not_face_the_network_without_a_token(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    with pytest.raises(UsageError, match="Without a token"):
        serve(host="0.0.0.0", port=0, require_token=False)


def test_a_slow_store_holds_up_no_other_request(sqlite_store, monkeypatch):
    shop.park("order-1")
    store, entered, let_go = new_store(sqlite_store), threading.Event(), threading.Event()
    find = store.find

    def slow_find(*arguments):
        entered.set()
        assert let_go.wait(30)
        return find(*arguments)

    monkeypatch.setattr(store, "find", slow_find)
    visitor = Visitor(create_app(store, require_token=False))
    with visitor.client, ThreadPoolExecutor() as pool:  # one event loop serves both requests
        slow = pool.submit(visitor.open, "/")
        assert entered.wait(30)
        assert visitor.transaction("order-1").code == 200
        let_go.set()
        assert slow.result().ids == ["order-1"]
    store.close()


def test_a_store_that_is_down_is_explained_until_it_is_back(postgres, visitor):
    database = postgres.new_database()
    configure(store=postgres.url(database))
    shop.park("order-1")
    form = visitor.transaction("order-1")
    configure(lease=0.2)
    postgres.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
    postgres.execute(
        f"SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = '{database}'"
    )
    for page in [visitor.open("/"), visitor.act(form, "Retry")]:
        assert (page.code, page.one("h1").text) == (503, "The store is not answering")
        assert database in page.text and "s3cret" not in page.response.text
    postgres.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true")
    configure(lease=15)
    visitor.act(form, "Retry")
    assert ops.get("order-1").status == "compensating"
