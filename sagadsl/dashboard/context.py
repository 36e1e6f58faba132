"""One request, and the ways to answer it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from sagadsl import ops
from sagadsl.dashboard.access import SESSION_SECONDS, Access, Session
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
        self.session: Session | None = None  # set once the visitor is let in
        self._root = quote(request.scope.get("root_path", "").rstrip("/"))
        self._cookies: dict[str, object] = {}

    def url(self, path: str = "/", **query: object) -> str:
        """Ids travel in the query, since browsers and proxies rewrite the dots and slashes of a path."""
        given = urlencode({name: value for name, value in query.items() if value}, doseq=True)
        return f"{self._root}{path}?{given}" if given else f"{self._root}{path}"

    def _cookie_name(self, name: str) -> str:
        # Browsers share cookies between ports, and two dashboards must not sign each other out.
        place = f"{self.request.headers.get('host')}{self._root}"
        return f"sagadsl-{name}-{hashlib.sha256(place.encode()).hexdigest()[:8]}"

    def recall(self, name: str) -> Any:
        """What was remembered, or None. A cookie that another server on this host has set is not believed."""
        return self.site.access.unsign(name, self.request.cookies.get(self._cookie_name(name), ""))

    def remember(self, name: str, value: object) -> None:
        """Keep a value in the browser. None is forgotten."""
        self._cookies[name] = value

    @property
    def _is_https(self) -> bool:
        """A server believes only the proxies that it was told of. A false claim here harms nobody else."""
        claimed = self.request.headers.get("x-forwarded-proto", ""), self.request.headers.get("origin", "")
        return any(text.lower().startswith("https") for text in (self.request.scope["scheme"], *claimed))

    def send_cookies(self, response: Response) -> None:
        for name, value in self._cookies.items():
            response.set_cookie(
                self._cookie_name(name),
                "" if value is None else self.site.access.sign(name, value),
                max_age=0 if value is None else SESSION_SECONDS,
                path=self._root or "/",
                secure=self._is_https,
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
        return self.site.access.sign("form", self.session.id) if self.session else ""

    @cached_property
    def sagas(self) -> dict[str, str]:
        return ops.sagas(store=self.store)

    def saga_name(self, full_name: str) -> str:
        """The shortest that tells it from the store's other sagas."""
        return self.sagas.get(full_name, full_name)

    def page(self, template: str, code: int = 200, **variables: Any) -> Response:
        notice = self.recall("notice") if self.session else ""
        if notice:
            self.remember("notice", None)
        text = templates.get_template(template).render(variables, context=self, url=self.url, notice=notice)
        return HTMLResponse(text, code)

    def problem(self, code: int, title: str, *paragraphs: str) -> Response:
        return self.page("problem.html", code, title=title, paragraphs=paragraphs, passing=code == 503)

    def redirect(self, url: str, notice: str = "") -> Response:
        if notice:
            self.remember("notice", notice)
        return RedirectResponse(url, 303)
