"""Reading the PostgreSQL URLs that people paste, without ever repeating one.

libpq's own errors quote the whole URL, and it moves part of a password that holds an unescaped `@`
or `/` into the host. So the credentials are cut out here, before libpq sees the rest.
"""

import re
from itertools import cycle
from urllib.parse import quote, unquote, unquote_plus

import psycopg
from psycopg.conninfo import conninfo_to_dict

from sagadsl.core.errors import UsageError
from sagadsl.store.postgres.schema import LONGEST_NAME, USUAL

# Meant for other drivers (Prisma, asyncpg, JDBC, Supabase's), and refused by libpq.
_FOREIGN = {
    *("pgbouncer", "connection_limit", "pool_timeout", "supa"),
    *("prepared_statement_cache_size", "statement_cache_size", "preparethreshold"),
}
_DEFAULTS = {
    "fallback_application_name": "sagadsl",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "5000",  # or the kernel would deliver an abandoned write once the network is back
}
_HOST = re.compile(r"/[^=]*|@?[\w.:%-]*")  # a socket's folder, or a name or address


def connection_parameters(text: str) -> dict[str, str]:
    """Return libpq's parameters for a URL, or for a string such as "host=db dbname=shop".

    Beside them is `schema`, if the URL names a store other than the usual one.
    """
    try:
        conninfo, given = _split(text) if re.match(r"[\w+:]+://", text) else (text, {})
        schema = _own_store(given.pop("schema", ""))
        parameters = {key: str(value) for key, value in conninfo_to_dict(conninfo, **given).items()}
        psycopg.conninfo.make_conninfo(**parameters)
        if _is_plausible(parameters):
            primary = {"target_session_attrs": "read-write"} if "," in parameters.get("host", "") else {}
            return _DEFAULTS | primary | parameters | {"client_encoding": "UTF8"} | schema
    except UsageError:
        raise
    except (psycopg.Error, ValueError, TypeError):
        pass  # The error is raised below, outside this clause, so that this one is not chained.
    raise UsageError(
        "The PostgreSQL URL cannot be read (it is not shown, as it may hold a password). Write it as "
        "postgresql://user:password@host:5432/database, with libpq's options only and each of them once, "
        "and percent-encode special characters."
    )


def _is_plausible(parameters: dict[str, str]) -> bool:
    """Whether each part that messages show is what it should be, and not the rest of a misread address."""
    return bool(
        re.fullmatch(r"[\d,]*", parameters.get("port", ""))
        and all(map(_HOST.fullmatch, parameters.get("host", "").split(",")))
        and not any(re.search("=|://", parameters.get(key, "")) for key in ("user", "dbname"))
    )


def _own_store(name: str) -> dict[str, str]:
    if len(name.encode()) > LONGEST_NAME or not name.isprintable():
        raise UsageError(
            f"The schema in a PostgreSQL URL must be printable, and at most {LONGEST_NAME} bytes."
        )
    return {} if name in ("", "public", USUAL) else {"schema": name}


def _split(url: str) -> tuple[str, dict[str, str]]:
    """Return a URL of the servers and the database alone, and all the other parameters."""
    scheme, _, rest = url.partition("://")
    rest, query = re.fullmatch(r"(?s)(.*?)(?:\?([A-Za-z_]+=.*))?", rest).groups("")  # type: ignore[union-attr]
    credentials, _, place = rest.rpartition("@")
    user, _, password = credentials.partition(":")
    given = {"user": unquote(user), "password": unquote(password)}
    if place.startswith("//"):  # This is how django-environ writes a socket's folder, as for Cloud SQL.
        folder, _, database = place[1:].rpartition("/")
        given["host"], place = unquote(folder), f"/{database}"
    if place.count("/") > 1:
        raise ValueError("the database's name has a slash")
    given |= _options(scheme.lower(), query)
    return f"postgresql://{place}", {key: value for key, value in given.items() if value}


def _options(scheme: str, query: str) -> dict[str, str]:
    """Read a query as the driver does for which it was written, and put it in libpq's terms."""
    is_jdbc = scheme.startswith("jdbc:")
    decode = unquote_plus if is_jdbc or "+" in scheme else unquote  # For libpq alone, a plus is a plus.
    values: dict[str, list[str]] = {}
    for pair in filter(None, query.split("&")):
        key, _, value = pair.partition("=")
        key = key.lower()
        if key == "options":  # Between one switch and the next, a plus can only be urlencode()'s space.
            value = re.sub(r"(?<=-c)\+|\+(?=-)", " ", value)
        value = decode(value)
        if key == "currentschema":  # It is a search path, in which the first schema is the application's.
            first = value.partition(",")[0].strip()
            key, value = "schema", first.strip('"') if first.startswith('"') else first.lower()
        if key not in _FOREIGN:
            values.setdefault(key, []).append(value)
    options = _servers(values.pop("host", []), values.pop("port", []))
    for key, repeats in values.items():
        if len(set(repeats)) > 1:
            raise ValueError("an option has two values")
        options[key] = repeats[0]
    if (ssl := options.pop("ssl", None)) is not None:
        on, off = ("verify-full", "prefer") if is_jdbc else ("require", "disable")
        mode = {"": on, "true": on, "1": on, "false": off, "0": off}.get(ssl.lower(), ssl)
        options["sslmode"] = options.get("sslmode") or mode
    return options


def _servers(hosts: list[str], ports: list[str]) -> dict[str, str]:
    """SQLAlchemy lists several servers as host=one:5432&host=two:5433."""
    with_ports = [re.fullmatch(r"([\w.-]+):(\d+)", host) for host in hosts]
    if any(with_ports):
        if ports:
            raise ValueError("the ports are given twice")
        hosts = [match[1] if match else host for match, host in zip(with_ports, hosts, strict=True)]
        ports = [match[2] if match else "" for match in with_ports]
    return {key: ",".join(values) for key, values in (("host", hosts), ("port", ports)) if values}


def display_name(parameters: dict[str, str]) -> str:
    """A URL of the store without its password, good for pasting into a command."""
    user = f"{parameters['user']}@" if "user" in parameters else ""
    hosts, ports = parameters.get("host", "").split(","), parameters.get("port", "").split(",")
    places = [
        (f"[{host}]" if ":" in host and host[0] != "/" else quote(host, safe=""))
        + (f":{port}" if port else "")
        for host, port in zip(hosts, cycle(ports))
    ]
    query = f"?schema={quote(parameters['schema'], safe='')}" if "schema" in parameters else ""
    return f"postgresql://{user}{','.join(places)}/{parameters.get('dbname', '')}{query}"
