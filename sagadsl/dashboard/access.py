"""Who is let in.

The token is traded for a signed session cookie, so a browser never keeps it. All keys derive from the
token: every process of an application accepts the same sessions, and a new token ends them all.
"""

import hmac
import ipaddress
import os
import re
import secrets
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from sagadsl.core.errors import UsageError
from sagadsl.core.options import require_bool

TOKEN_VARIABLE = "SAGADSL_DASHBOARD_TOKEN"
SESSION_SECONDS = 7 * 86400


def host_name(text: str) -> str:
    """The name in a Host header, or in a host or URL that a user typed. Empty if there is none."""
    text = text.strip()
    try:
        return (urlsplit(text if "://" in text else f"//{text}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))


class Access:
    def __init__(self, token: str | None, require_token: bool, hosts: str | Iterable[str]) -> None:
        if token is not None and not (isinstance(token, str) and token.strip()):
            raise UsageError("The dashboard's token must be text that is not empty. Leave it out to get one.")
        self.required = require_bool(require_token, "require_token")
        if token is not None and not self.required:
            raise UsageError("The dashboard was given a token and told to require none. Drop one of the two.")
        given = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
        self.generated = self.required and not given
        self.token = (given or secrets.token_urlsafe(24)) if self.required else ""
        self._hosts = {"localhost"}
        for host in hosts.split(",") if isinstance(hosts, str) else hosts:
            if not (name := host_name(host)) or "*" in name:
                raise UsageError(f"hosts takes whole names, such as 'ops.example.com', not {host!r}.")
            self._hosts.add(name)

    def knows_host(self, header: str) -> bool:
        """DNS rebinding needs a name of the attacker's, so a bare address is always safe."""
        if not re.fullmatch(r"([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?", header):
            return False
        name = host_name(header)
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name in self._hosts
        return True

    def is_token(self, given: str) -> bool:
        return self.required and _same(given.strip(), self.token)

    def is_bearer(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.is_token(given)

    def _sign(self, purpose: str, text: str) -> str:
        message = f"{purpose}:{text}".encode(errors="replace")
        return hmac.new(self.token.encode(errors="replace"), message, "sha256").hexdigest()

    def new_session(self) -> str:
        claim = f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(16)}"
        return f"{claim}.{self._sign('session', claim)}"

    def is_session(self, cookie: str) -> bool:
        parts = re.fullmatch(r"(([0-9]{1,12})\.\w+)\.(\w+)", cookie)
        return bool(
            parts and _same(parts[3], self._sign("session", parts[1])) and int(parts[2]) > time.time()
        )

    def form_key(self, session: str) -> str:
        return self._sign("form", session)

    def is_form_key(self, given: str, session: str) -> bool:
        return _same(given, self.form_key(session))


def is_foreign(headers: Headers) -> bool:
    """Whether a browser says that another origin made the request. SameSite would let other ports in."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()
