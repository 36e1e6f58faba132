"""A batch of transfers in a double-entry ledger, undone by reversing entries. See `batch.py`."""
