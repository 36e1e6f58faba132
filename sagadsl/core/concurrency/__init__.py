"""Waiting, locking and calling, in ways that suit blocking and async code and survive a signal handler."""
