"""A pydantic-ai agent whose tools are steps. They are in `planner.py`."""
