"""Flows: replay in front of the one step path. `replay` explains how it works."""
