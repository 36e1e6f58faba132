"""Which schema holds a PostgreSQL store, and the SQL that creates it.

The store of `?schema=shop` is in `sagadsl_shop`. It stays out of `shop` itself, because a migration tool
that manages the application's schema drops the tables that it does not know.
"""

import re
from importlib import resources

from sagadsl.store.sql import STILL_HOLDS

USUAL = "sagadsl"
LONGEST_NAME = 63 - len(f"{USUAL}_")  # in bytes; PostgreSQL would cut a longer one short without an error
_TEMPLATE = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
_SCRIPT = _TEMPLATE.replace("{STILL_HOLDS}", STILL_HOLDS.format(flags=f"{USUAL}.saga_flags"))

# This tells a store from every other, even from a clone on a twin of its server.
FINGERPRINT = """SELECT concat_ws(' ', {schema}.saga_identity(tableoid, CAST(xmin AS text)),
                                  CAST(date_part('epoch', pg_postmaster_start_time()) * 1000000 AS bigint))
                 FROM {schema}.saga_schema"""


def schema_name(store: str | None) -> str:
    return USUAL if store is None else f"{USUAL}_{store}"


def identifier(name: str) -> str:
    """A name as SQL that is safe anywhere: in a function's body, in a comment and beside placeholders."""
    if re.fullmatch("[a-z0-9_]+", name):
        return name
    escaped = re.sub(r"[^\w \x80-\U0010ffff-]", lambda match: f"\\{ord(match[0]):04X}", name)
    return f'"{name}"' if escaped == name else f'U&"{escaped}"'


def postgres_schema(name: str = USUAL) -> str:
    return identifier(name).join(re.split(rf"\b{USUAL}\b", _SCRIPT))
