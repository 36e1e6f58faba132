"""The conditions on `saga_keys` that say who may take a key. `core.locks` has the rule.

A row with no `due` names the transaction that took its key last. The others are in line, in order of `due`.
PostgreSQL's function saga_write_locking has the twin of `in_the_way`.
"""

from sagadsl.core.attention import DOUBTS
from sagadsl.core.status import FINISHED


def _listed(words: tuple[str, ...] | frozenset[str]) -> str:
    return ", ".join(f"'{word}'" for word in sorted(words))


def in_the_way(key: str, uid: str, due: str) -> str:
    """An expression for the id of whoever keeps `uid`, in line since `due`, from `key`, or else NULL."""
    return f"""coalesce(
        (SELECT o.id FROM saga_keys k JOIN saga_transactions o ON o.uid = k.uid
         WHERE k.key = {key} AND k.due IS NULL AND k.uid <> {uid} AND (
             o.status NOT IN ({_listed(FINISHED)})
             OR EXISTS (SELECT 1 FROM saga_flags f WHERE f.uid = k.uid AND f.cause IN ({_listed(DOUBTS)})))),
        (SELECT (SELECT o.id FROM saga_transactions o WHERE o.uid = k.uid) FROM saga_keys k
         WHERE k.key = {key} AND k.due IS NOT NULL AND (k.due, k.uid) < ({due}, {uid})
           AND (SELECT o.status FROM saga_transactions o WHERE o.uid = k.uid) = 'queued'
         ORDER BY k.due, k.uid LIMIT 1))"""


# Its parameters are a key, a uid and the time. It gives one row, with an id or NULL.
OBSTACLE = f"""SELECT {in_the_way("asked.key", "asked.uid", "coalesce(mine.due, asked.now)")}
               FROM (SELECT CAST(? AS text) AS key, CAST(? AS text) AS uid,
                            CAST(? AS double precision) AS now) asked
               LEFT JOIN saga_keys mine ON mine.uid = asked.uid AND mine.key = asked.key"""

# This is a condition on the transaction `t`, and its parameter is the time. The OFFSET keeps PostgreSQL from
# making a join of it, which would look at every row in line.
IS_NOT_KEPT_WAITING = f"""NOT EXISTS (
    SELECT 1 FROM saga_keys mine
    WHERE mine.uid = t.uid AND mine.due IS NOT NULL AND (mine.expires IS NULL OR mine.expires > ?)
      AND {in_the_way("mine.key", "mine.uid", "mine.due")} IS NOT NULL LIMIT 1 OFFSET 0)"""
