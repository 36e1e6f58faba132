"""The durable record of transactions, in SQLite or PostgreSQL.

`base.Store` is the interface. The SQL that both databases share is in a chain of its subclasses, each with
one subject: `sql` (logs and recovery), `surveying` (queries), `messaging` and `rewriting` (rekey and
erasure). `sqlite/` and `postgres/` end that chain. A transaction writes through its `journal`.
"""
