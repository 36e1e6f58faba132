"""Whether a statement that SQLAlchemy has sent changed anything that waits for a commit."""

import re
from typing import Any

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_CHANGES_ROWS = re.compile(r"\s*(INSERT|UPDATE|DELETE|MERGE|REPLACE)\b[^;]*;?\s*", re.IGNORECASE)
_WRITES = re.compile(
    r"""
    (^|;) \s* (INSERT|UPDATE|DELETE|MERGE|REPLACE|TRUNCATE|CREATE|ALTER|DROP|GRANT|REVOKE|CALL|DO) \b
    | [()] \s* (INSERT|UPDATE|DELETE|MERGE) \s+ [^\s(]  # inside or after a WITH clause
    """,
    re.IGNORECASE | re.VERBOSE,
)
_COMMITS = re.compile(r"(^|;)\s*COMMIT\s*;?\s*$", re.IGNORECASE)


def keywords_of(statement: str) -> str:
    """The statement without its literals, quoted names and comments, in which any word may appear."""
    return _QUOTED_OR_COMMENT.sub(" ", statement)


def commits(keywords: str) -> bool:
    return _COMMITS.search(keywords) is not None


def writes(keywords: str, cursor: Any) -> bool:
    if _CHANGES_ROWS.fullmatch(keywords):
        # With RETURNING, SQLite counts the rows only as they are fetched.
        return bool(cursor.rowcount != 0 or cursor.description)
    return _WRITES.search(keywords) is not None


def waits_for_commit(connection: Any) -> bool:
    """False in autocommit mode, whether that was asked of SQLAlchemy or of the driver."""
    if connection.closed or connection.invalidated:
        return True  # What it held was never committed.
    driver = connection.connection.driver_connection
    if connection.dialect.name == "sqlite":
        return bool(getattr(driver, "in_transaction", True))
    return not (getattr(driver, "autocommit", None) is True or connection._is_autocommit_isolation())
