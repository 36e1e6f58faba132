"""One transaction in the process that owns it: its attempts, its commits and its alerts."""
