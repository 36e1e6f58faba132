import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from sagadsl.dashboard import create_app
from tests.dashboard.browser.person import HOST
from tests.dashboard.visitor import TOKEN
from tests.support.servers import eventually, free_port, program

expect.set_options(timeout=30_000)

# With these the browser contacts nothing but the tests' own servers.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-component-update"),
    f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="package")
def browser():
    executable = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if the browser reports a broken script, a refused resource or a dialog."""
    complaints = []

    def note(message):
        # Tests ask for refusals on purpose, and the browser logs each as a resource that failed to load.
        is_refusal = "Failed to load" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not is_refusal:
            complaints.append(message.text)

    with browser.new_context(ignore_https_errors=True) as context:  # The proxy's certificate is self-signed.
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        yield page
    assert complaints == []


class Site:
    """The dashboard on a thread of this process, which starts much sooner than the command."""

    def __init__(self):
        self.port = free_port()
        self.start()

    def start(self):
        config = uvicorn.Config(create_app(token=TOKEN, actor="on-call"), log_config=None, ws="none")
        self._server = uvicorn.Server(config)
        listener = socket.create_server(("127.0.0.1", self.port))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = True
        self._thread.join(30)


@pytest.fixture
def site(page):
    """The page is signed in to it. Its clock can be moved on, to the next refresh."""
    site = Site()
    page.clock.install()
    page.goto(f"http://127.0.0.1:{site.port}/?token={TOKEN}")
    yield site
    page.close()
    site.stop()
