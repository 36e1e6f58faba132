"""Finding the work that is due: one pass of recovery, and the worker that repeats it."""
