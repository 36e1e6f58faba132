"""Reading the PostgreSQL URLs that people paste, without ever repeating one.

libpq's own errors quote the whole URL, and it moves part of a password that holds an unescaped `@`
or `/` into the host. So the credentials are cut out here, before libpq sees the rest.
"""

import re
from itertools import cycle
from urllib.parse import quote, unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from sagadsl.core.errors import UsageError

# Meant for other drivers (Prisma, asyncpg, JDBC, Supabase's), and refused by libpq.
_FOREIGN = {
    *("pgbouncer", "schema", "connection_limit", "pool_timeout", "supa"),
    *("prepared_statement_cache_size", "statement_cache_size", "currentschema", "preparethreshold"),
}
_DEFAULTS = {
    "fallback_application_name": "sagadsl",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "5000",  # or the kernel would deliver an abandoned write once the network is back
}


def _split(url: str) -> tuple[str, dict[str, str]]:
    rest, query = re.fullmatch(r"(?s)(.*?)(?:\?([A-Za-z_]+=.*))?", url.partition("://")[2]).groups("")  # type: ignore[union-attr]
    credentials, _, place = rest.rpartition("@")
    user, _, password = credentials.partition(":")
    given = {"user": unquote(user), "password": unquote(password)}
    for pair in filter(None, query.split("&")):
        key, _, value = pair.partition("=")
        key, value = key.lower(), unquote(value)
        if key == "ssl":
            key, value = "sslmode", {"true": "require", "false": "disable"}.get(value.lower(), value)
        if key not in _FOREIGN:
            given[key] = value
    return f"postgresql://{place}", {key: value for key, value in given.items() if value}


def connection_parameters(text: str) -> dict[str, str]:
    """Return libpq's parameters for a URL, or for a string such as "host=db dbname=shop"."""
    conninfo, given = _split(text) if re.match(r"[\w+:]+://", text) else (text, {})
    try:
        parameters = {key: str(value) for key, value in conninfo_to_dict(conninfo, **given).items()}
        psycopg.conninfo.make_conninfo(**parameters)
        if re.fullmatch(r"[\d,]*", parameters.get("port", "")) and display_name(parameters).count("://") == 1:
            primary = {"target_session_attrs": "read-write"} if "," in parameters.get("host", "") else {}
            return _DEFAULTS | primary | parameters | {"client_encoding": "UTF8"}
    except (psycopg.Error, ValueError, TypeError):
        pass  # raised below, outside this clause, so that it is not chained
    raise UsageError(
        "The PostgreSQL URL cannot be read (it is not shown, as it may hold a password). Write it as "
        "postgresql://user:password@host:5432/database, with libpq's options only, and percent-encode "
        "special characters."
    )


def display_name(parameters: dict[str, str]) -> str:
    """A URL of the store without its password, good for pasting into a command."""
    user = f"{parameters['user']}@" if "user" in parameters else ""
    hosts, ports = parameters.get("host", "").split(","), parameters.get("port", "").split(",")
    places = [
        (f"[{host}]" if ":" in host else quote(host, safe="")) + (f":{port}" if port else "")
        for host, port in zip(hosts, cycle(ports))
    ]
    return f"postgresql://{user}{','.join(places)}/{parameters.get('dbname', '')}"
