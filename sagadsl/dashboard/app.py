"""The ASGI application. Every request passes `_screen` and `_admit` before a page sees it."""

import inspect
import mimetypes
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sagadsl.core.errors import StoreUnavailable, UsageError
from sagadsl.dashboard import bulk, listing, transaction
from sagadsl.dashboard.access import Access, Session, host_name, is_foreign, new_session, unexpired
from sagadsl.dashboard.context import RequestContext, Site
from sagadsl.ops.queries import open_store
from sagadsl.store.location import Location, pinned

Page = Callable[[RequestContext], Response]

MAX_FORM = 8 * 1024 * 1024  # room for a full batch of the longest ids
MAX_SIGN_IN_FORM = 16 * 1024
# Windows takes these from its registry, where other programs often leave a type that a browser refuses.
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("text/javascript", ".js")
CLOCK_MARGIN = 86400  # A sign-out is kept for this much longer than its session, as clocks differ.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, browsers blank the Origin of our own forms
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def create_app(
    store: Location | None = None,
    *,
    token: str | None = None,
    require_token: bool = True,
    hosts: str | Iterable[str] = (),
    actor: str | Callable[[Request], str | None] | None = None,
    trace_url: str | None = None,
) -> Starlette:
    """Return the dashboard as an ASGI application, to serve or to mount under any path.

    `token` defaults to SAGADSL_DASHBOARD_TOKEN, or else to a random one, kept in `app.state.token`.
    `hosts` are the names it answers to besides localhost and IP addresses. `actor` is a name to suggest
    in forms, or a function that tells from a request who is signed in to the application. `trace_url`
    links a transaction to its trace, and holds `{trace_id}`.
    """
    return build(Access(token, require_token, hosts), store, actor, trace_url)


def build(
    access: Access,
    store: Location | None,
    actor: str | Callable[[Request], str | None] | None,
    trace_url: str | None,
) -> Starlette:
    if trace_url is not None and not (
        trace_url.lower().startswith(("http://", "https://", "/")) and "{trace_id}" in trace_url
    ):
        raise UsageError("trace_url must be an address such as 'http://localhost:16686/trace/{trace_id}'.")
    if inspect.iscoroutinefunction(actor):
        raise UsageError(
            "actor must be a plain function, not an async one. It runs in a thread, and may block."
        )
    site = Site(None if store is None else pinned(store), access, actor, trace_url)

    def route(pattern: str, page: Page, path: str | None = None) -> Route:
        return Route(pattern, partial(_respond, site, page, path or pattern), methods=["GET", "POST"])

    app = Starlette(
        routes=[
            route("/", listing.show),
            route("/retry-all", bulk.retry_all),
            route("/release-all", bulk.release_all),
            route("/search", listing.search),
            route("/transaction", transaction.show),
            route("/sign-out", _sign_out),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            route("/{rest:path}", _not_found, "/"),
        ]
    )
    app.state.token = access.token or None
    return app


async def _respond(site: Site, page: Page, path: str, request: Request) -> Response:
    context = RequestContext(site, request)
    response = await _screen(context) or await run_in_threadpool(_show, page, context, path)
    response.headers.update(HEADERS)
    context.send_cookies(response)
    return response


async def _screen(context: RequestContext) -> Response | None:
    """Read the form, or return a refusal that does not depend on who asks."""
    access, headers = context.site.access, context.request.headers
    if not access.knows_host(host := headers.get("host", "")):
        return context.problem(
            400,
            "Unknown host name",
            f"This dashboard does not answer to the name “{host_name(host)}”, as a guard against DNS "
            "rebinding. Open it by its IP address, or allow the name with --allow-host or hosts=.",
        )
    if context.posted and is_foreign(headers):
        return context.problem(
            403,
            "Request refused",
            "Another site sent this form, so nothing was changed.",
            "If you sent it, have your proxy pass the Host header on unchanged.",
        )
    is_known = unexpired(context.recall("session")) or access.is_bearer(headers) or not access.required
    if context.posted and not await _read_form(context, MAX_FORM if is_known else MAX_SIGN_IN_FORM):
        return context.problem(413, "Form too large", "Nothing was changed. Reload the page and try again.")
    return None


def _admit(context: RequestContext, path: str) -> Response | None:
    """Return what the visitor gets in place of the page, or None to let them in."""
    access, session = context.site.access, unexpired(context.recall("session"))
    if "token" in context.query or "token" in context.form:
        return _sign_in(context, path, session)
    # While the store cannot say whether it has signed out, a session sees only the page that says so.
    context.session = session
    if session and path != "/sign-out" and _has_signed_out(context, session):
        context.session = None
    is_bearer = access.is_bearer(context.request.headers)
    if context.session is None:
        if access.required and not is_bearer:
            error = "You were signed out, so nothing was changed." if context.posted else ""
            return _ask_for_token(context, error)
        context.session = new_session()
        context.remember("session", context.session)
    has_form_key = access.unsign("form", context.form.get("form_key", "")) == context.session.id
    if context.posted and not (is_bearer or has_form_key):
        return context.problem(
            403, "This form has expired", "Nothing was changed. Reload its page and try again."
        )
    return None


def _has_signed_out(context: RequestContext, session: Session) -> bool:
    return context.site.access.required and open_store(context.store).has_signed_out(session.id)


async def _read_form(context: RequestContext, limit: int) -> bool:
    body = bytearray()
    try:
        async for chunk in context.request.stream():
            body += chunk
            if len(body) > limit:
                return False
    except ClientDisconnect:
        return False
    context.form = QueryParams(body.decode(errors="replace"))
    return True


def _sign_in(context: RequestContext, path: str, session: Session | None) -> Response:
    """A token in the address always ends in a redirect, so no page has it for a Referer."""
    access = context.site.access
    try:
        is_signed_in = session is not None and not _has_signed_out(context, session)
    except StoreUnavailable:
        is_signed_in = False
    if access.required and not is_signed_in:  # Otherwise the session stays, for the forms in other tabs.
        if access.is_token(context.form.get("token") or context.query.get("token", "")):
            context.remember("session", new_session())
        else:
            context.remember("refused", True)
    rest = QueryParams([pair for pair in context.query.multi_items() if pair[0] != "token"])
    return context.redirect(context.url(path) + (f"?{rest}" if rest else ""))


def _ask_for_token(context: RequestContext, error: str) -> Response:
    if context.recall("refused"):
        context.remember("refused", None)
        error = "That is not this dashboard's token."
    response = context.page("sign_in.html", 401, error=error)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _show(page: Page, context: RequestContext, path: str) -> Response:
    try:
        return _admit(context, path) or page(context)
    except StoreUnavailable as error:
        advice = (
            "Your action may or may not have been recorded. Once the store is back, look at the audit "
            "trail, or send the form again: it cannot apply twice."
            if context.posted
            else "While the store is down, no step or compensation starts. This page keeps trying."
        )
        return context.problem(503, "The store is not answering", str(error), advice)
    except UsageError as error:
        return context.problem(400, "That request cannot work", str(error))


def _sign_out(context: RequestContext) -> Response:
    if context.posted and context.site.access.required and (session := context.session):
        context.remember("session", None)
        context.session = None
        try:
            open_store(context.store).sign_out(session.id, session.expires + CLOCK_MARGIN)
        except StoreUnavailable as error:
            advice = (
                "This browser is signed out, but a copy of its cookie would still be let in. To end every "
                "session, change the token."
            )
            return context.problem(503, "The sign-out was not recorded", str(error), advice)
    return context.redirect(context.url())


def _not_found(context: RequestContext) -> Response:
    return context.problem(404, "No such page", "To find a transaction, search for its id.")
