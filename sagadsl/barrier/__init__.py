"""For the service that a saga calls: do each piece of work once, and never after its undo.

    with connection:  # the service's own transaction
        if barrier.enter(connection, step_key, "forward"):
            connection.execute("UPDATE stock SET free = free - 1")

The barrier keeps one row for each step key, and writes it in the caller's transaction. The row and the work
therefore commit or vanish together, and only work inside that transaction is guarded.
"""

from sagadsl.barrier.atomic import answer_given
from sagadsl.barrier.connections import connection_of
from sagadsl.barrier.table import SCHEMA, UPGRADE, Table
from sagadsl.core.concurrency.runtime import drive
from sagadsl.core.errors import UsageError
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.options import checked_name
from sagadsl.core.times import Duration, seconds

__all__ = ["SCHEMA", "UPGRADE", "enter", "enter_async", "prune", "prune_async"]


async def _enter(given: object, step_key: str, direction: str, awaited: bool) -> bool:
    connection = await connection_of(given, awaited)
    table, key = Table(connection), checked_name(step_key, "step_key")
    try:
        way = Direction(str(direction).strip().lower())
    except ValueError:
        raise UsageError(
            f"The direction must be 'forward', 'compensate' or 'confirm', not {direction!r}."
        ) from None
    if await connection.commits_each_statement():
        raise UsageError(
            "The connection is in autocommit mode with no transaction open, so the barrier would count the "
            "work as done even if it then failed. Open a transaction around barrier.enter() and the work: "
            "execute BEGIN, or with psycopg use `with connection.transaction():`."
        )
    if (answer := answer_given(connection, key, way)) is not None:
        return answer
    if await table.arrive(key, way):
        # An undo that comes first has nothing to undo, and its row shuts the forward call out. A confirm is
        # sent only for a step that returned, so it holds good even if that step's row has been pruned.
        return way is not COMPENSATE
    return way is not FORWARD and await table.settle(key, way)


async def _prune(given: object, older_than: Duration, awaited: bool) -> int:
    age = seconds(older_than, "older_than", zero=True)
    return await Table(await connection_of(given, awaited)).prune(age)


def enter(connection: object, step_key: str, direction: str) -> bool:
    """Return whether to do the work. Call it first in the transaction that does it.

    `connection` is one of sqlite3, psycopg or Django, or a connection or a session of SQLAlchemy. `step_key`
    is the saga's `current().step_key`, and `direction` is "forward", "compensate" or "confirm".

    The answer is False for a repeat, for an undo of what never happened, and for anything after an undo or a
    confirm. Commit either way. To refuse the work, roll back.
    """
    return drive(_enter(connection, step_key, direction, awaited=False))


async def enter_async(connection: object, step_key: str, direction: str) -> bool:
    """Like `enter`, on an async connection or session."""
    return await _enter(connection, step_key, direction, awaited=True)


def prune(connection: object, older_than: Duration) -> int:
    """Forget the keys that have not changed for `older_than`, and return how many. The caller commits.

    An undo of a forgotten key looks like an undo of what never happened, so keep keys for longer than any
    transaction can still be undone.
    """
    return drive(_prune(connection, older_than, awaited=False))


async def prune_async(connection: object, older_than: Duration) -> int:
    """Like `prune`, on an async connection or session."""
    return await _prune(connection, older_than, awaited=True)
