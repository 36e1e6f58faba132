"""Real processes and a real PostgreSQL server under faults. Run `python -m chaos --help`."""
