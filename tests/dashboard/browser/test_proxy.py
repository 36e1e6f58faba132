"""The mounted dashboard behind nginx, which speaks HTTPS, takes a prefix off and alternates two processes."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from sagadsl import ops, recover
from tests.dashboard import shop
from tests.dashboard.browser.person import HOST, elsewhere, go_to, ids, open_form, submit
from tests.dashboard.visitor import TOKEN
from tests.support.servers import ROOT, eventually, free_port, listens, program

pytestmark = pytest.mark.slow

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    upstream shop {{ server 127.0.0.1:{first}; server 127.0.0.1:{second}; }}
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem; ssl_certificate_key key.pem;
        add_header X-Served-By $upstream_addr always;
        location /admin/ {{
            proxy_pass http://shop/;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""


@pytest.fixture
def address(tmp_path):
    nginx, ports = program("nginx"), {name: free_port() for name in ("first", "second", "port")}
    (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(**ports))
    certify = f"req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN={HOST}"
    subprocess.run([program("openssl"), *certify.split()], cwd=tmp_path, check=True, capture_output=True)
    serve = "-m uvicorn tests.dashboard.browser.mounted:app --root-path /admin --log-level warning --port"
    commands = [[sys.executable, *serve.split(), str(ports[name])] for name in ("first", "second")]
    commands.append([nginx, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"])
    with ExitStack() as stack:
        for command in commands:
            process = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"SAGADSL_DASHBOARD_TOKEN": TOKEN})
            stack.enter_context(process)
            stack.callback(process.kill)
        eventually(lambda: all(map(listens, ports.values())), timeout=90)
        yield f"https://{HOST}:{ports['port']}/admin/sagas"


def reload_from_both(page):
    """The status with which each of the two processes answers for this page."""
    fetch = "fetch(location.href).then((answer) => [answer.headers.get('x-served-by'), answer.status])"
    answers = {}
    eventually(lambda: answers.update([page.evaluate(fetch)]) or len(answers) == 2)
    return list(answers.values())


def test_an_operator_signs_in_acts_and_signs_out(page, address):
    awkward = ["..", "a/b//c/", "100%25 +%", "🙂" * 255]
    for id in awkward:
        elsewhere(shop.park, id)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)  # as it is typed, with no slash at the end
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Sign in").click()
    expect(ids(page)).to_have_text(awkward[::-1])
    assert reload_from_both(page) == [200, 200]
    [cookie] = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/admin/sagas")

    for id in awkward:
        go_to(page, id)
        form = open_form(page, "Retry")
        form.get_by_label("Your name").fill("night shift")
        submit(form)
        expect(page.get_by_role("status")).to_contain_text("Retry recorded")
    assert sorted(elsewhere(recover).recovered) == sorted(awkward)
    assert [entry.actor for entry in ops.get("..").history if entry.actor] == ["night shift"]

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.context.add_cookies([cookie])
    assert reload_from_both(page) == [401, 401]
    assert all(url.startswith(address) and TOKEN not in url for url in asked)
