"""Runnable examples. Start one from the root of the repository: `python -m examples.trip_booking`."""
