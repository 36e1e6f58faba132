"""One request, and the ways to answer it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from sagadsl.dashboard.access import SESSION_SECONDS, Access
from sagadsl.dashboard.rendering import templates
from sagadsl.store.location import Location


@dataclass(frozen=True)
class Site:
    store: Location | None
    access: Access
    actor: str | Callable[[Request], str | None] | None
    trace_url: str | None


class RequestContext:
    def __init__(self, site: Site, request: Request) -> None:
        self.site = site
        self.store = site.store
        self.request = request
        self.query = request.query_params
        self.posted = request.method == "POST"
        self.form = QueryParams()
        self.session = ""  # set once the visitor is let in
        self._root = quote(request.scope.get("root_path", "").rstrip("/"))
        self._cookies: dict[str, str] = {}

    def url(self, path: str = "/", **query: object) -> str:
        """Ids travel in the query, since browsers and proxies rewrite the dots and slashes of a path."""
        given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
        return f"{self._root}{path}?{given}" if given else f"{self._root}{path}"

    def _cookie_name(self, name: str) -> str:
        # Browsers share cookies between ports, and two dashboards must not sign each other out.
        place = f"{self.request.headers.get('host')}{self._root}"
        return f"sagadsl-{name}-{hashlib.sha256(place.encode()).hexdigest()[:8]}"

    def recall(self, name: str) -> str:
        return unquote(self.request.cookies.get(self._cookie_name(name), ""))

    def remember(self, name: str, value: str) -> None:
        """Keep a value in the browser. An empty one is forgotten."""
        self._cookies[name] = value

    def send_cookies(self, response: Response) -> None:
        for name, value in self._cookies.items():
            response.set_cookie(
                self._cookie_name(name),
                quote(value, safe=""),
                max_age=SESSION_SECONDS if value else 0,
                path=self._root or "/",
                secure=self.request.scope["scheme"] == "https",
                httponly=True,
                samesite="lax",  # so that a link in an alert opens signed in
            )

    @property
    def actor(self) -> str:
        """Who is acting. Where the application can tell, the form has no say."""
        actor = self.site.actor
        return str((actor(self.request) if callable(actor) else self.form.get("actor")) or "").strip()

    @property
    def form_key(self) -> str:
        return self.site.access.form_key(self.session)

    def page(self, template: str, code: int = 200, **variables: Any) -> Response:
        notice = self.recall("notice") if self.session else ""
        if notice:
            self.remember("notice", "")
        text = templates.get_template(template).render(variables, context=self, url=self.url, notice=notice)
        return HTMLResponse(text, code)

    def problem(self, code: int, title: str, *paragraphs: str) -> Response:
        return self.page("problem.html", code, title=title, paragraphs=paragraphs, passing=code == 503)

    def redirect(self, url: str, notice: str = "") -> Response:
        if notice:
            self.remember("notice", notice)
        return RedirectResponse(url, 303)
