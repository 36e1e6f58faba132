"""Test helpers for sagas."""
