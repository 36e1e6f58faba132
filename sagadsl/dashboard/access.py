"""Who is let in.

The token is traded for a signed session cookie, so a browser never keeps it. All keys derive from the
token: every process of an application accepts the same sessions, and a new token ends them all. A session
that has signed out is listed in the store, where every process looks, until it would have expired.
"""

import hashlib
import hmac
import ipaddress
import os
import re
import secrets
import time
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from itsdangerous import BadData, URLSafeSerializer
from starlette.datastructures import Headers

from sagadsl.core.errors import UsageError
from sagadsl.core.options import require_bool

TOKEN_VARIABLE = "SAGADSL_DASHBOARD_TOKEN"
SESSION_SECONDS = 7 * 86400


class Session(NamedTuple):
    id: str
    expires: int  # by the clock of the process that began it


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

    def _serializer(self, purpose: str) -> URLSafeSerializer:
        key = self.token.encode(errors="replace")
        return URLSafeSerializer(key, salt=purpose, signer_kwargs={"digest_method": hashlib.sha256})

    def sign(self, purpose: str, value: object) -> str:
        return self._serializer(purpose).dumps(value)

    def unsign(self, purpose: str, signed: str) -> Any:
        """The value that was signed for this purpose, or None."""
        try:
            return self._serializer(purpose).loads(signed.encode(errors="replace"))
        except BadData:
            return None


def new_session() -> Session:
    return Session(secrets.token_hex(16), int(time.time()) + SESSION_SECONDS)


def unexpired(remembered: object) -> Session | None:
    """A cookie holds its own end, since `max_age` would refuse one from a host whose clock is ahead."""
    match remembered:
        case [str(id), int(expires)] if expires > time.time():
            return Session(id, expires)
    return None


def is_foreign(headers: Headers) -> bool:
    """Whether a browser says that another origin made the request. SameSite would let other ports in."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower()
