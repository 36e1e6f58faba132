"""From Django's settings to the library's."""

import inspect
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from django.conf import settings as django_settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DEFAULT_DB_ALIAS, connections
from django.utils.module_loading import import_string

from sagadsl.core.errors import UsageError
from sagadsl.core.text import type_name
from sagadsl.dsl.declarations import refuse_unknown
from sagadsl.engine.configuration import settings

# A settings module cannot import the project's code, so these may be given as dotted paths.
_OBJECTS = ("on_alert", "tracer_provider", "meter_provider")
_LIBPQ_NAMES = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}


def apply_settings() -> None:
    try:
        options = _options(getattr(django_settings, "SAGADSL", {}))
        # It may come from a variable that is not set.
        if store := options.pop("store", None):
            options["store"] = store
        elif settings.active().named_store() is None:
            database = connections[DEFAULT_DB_ALIAS]
            if database.vendor == "postgresql":
                options["store"] = _url_of(database.settings_dict)
        settings.configure(**options)
    except (UsageError, ImportError) as error:
        raise ImproperlyConfigured(f"settings.SAGADSL: {error}") from None


def has_usual_store() -> bool:
    """Whether the project has left the choice of its store to this app."""
    named = _options(getattr(django_settings, "SAGADSL", {})).get("store")
    return not (named or os.environ.get("SAGADSL_STORE", "").strip())


def _options(given: object) -> dict[str, Any]:
    """The arguments of `configure`. Django's settings are often in capitals, so either case will do."""
    if not isinstance(given, Mapping):
        raise UsageError(f"It must be a dict of configure()'s options, not a {type_name(given)}.")
    options = {str(name).lower(): value for name, value in given.items()}
    refuse_unknown(options, inspect.signature(settings.configure).parameters)
    for name in _OBJECTS:
        if isinstance(options.get(name), str):
            options[name] = import_string(options[name])
    return options


def _url_of(database: Mapping[str, Any]) -> str:
    """The store connects by itself, to the same database and in the same role."""
    try:
        from psycopg.pq import Conninfo
    except ImportError:
        raise UsageError(
            "The store is kept in the default database, which needs psycopg 3 beside Django's driver. "
            "Install sagadsl with the extra `postgres`, or name another store."
        ) from None
    # The other OPTIONS are for Django or for psycopg, such as a pool or an isolation level.
    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    parameters = {name: value for name, value in database["OPTIONS"].items() if name in known}
    parameters |= {name: database[setting] for setting, name in _LIBPQ_NAMES.items() if database[setting]}
    if role := database["OPTIONS"].get("assume_role"):
        escaped = role.replace("\\", "\\\\").replace(" ", "\\ ")
        parameters["options"] = f"{parameters.get('options', '')} -c role={escaped}".strip()
    given = {name: str(value) for name, value in parameters.items() if value is not None}
    return f"postgresql:///?{urlencode(given, quote_via=quote)}"
