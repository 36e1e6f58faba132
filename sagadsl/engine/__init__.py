"""Transactions, recovery and workers: the rules of `core`, run against a store."""
