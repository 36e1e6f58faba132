"""Real processes and a real PostgreSQL server under faults. Run `python -m tests.chaos --help`."""
