"""What a person does with the dashboard, and what happens behind it meanwhile."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urljoin

from playwright.sync_api import expect

HOST = "shop.test"


def elsewhere(function, *arguments, **options):
    """Run the application's code away from Playwright's event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments, **options).result()


def visit(page, path="", **query):
    return page.goto(urljoin(page.url, f"./{path}?{urlencode(query)}"))


def search(page, text):
    page.wait_for_load_state()  # A page shows its text before the script that hears this key has run.
    page.keyboard.press("/")
    page.keyboard.insert_text(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def go_to(page, id):
    search(page, id)
    expect(page.get_by_role("heading", level=1)).to_have_text(id)


def open_form(page, action, reason="it is safe now"):
    page.locator("summary", has=page.get_by_text(action, exact=True)).click()
    form = page.get_by_role("form", name=action, exact=True)
    form.get_by_label("Reason").fill(reason)
    return form


def submit(form):
    with form.page.expect_navigation():
        form.get_by_role("button").click()


def ids(page):
    return page.locator(".list a.id")


def group(page, title):
    return page.get_by_role("region", name=title, exact=True).locator("li code")


def await_refresh(page):
    """Move the page's clock on to its next refresh, and wait until that is over."""
    with page.expect_request(page.url.partition("#")[0]):
        page.clock.fast_forward(10_000)
    expect(page.locator("#live")).not_to_have_attribute("aria-busy", "true")
