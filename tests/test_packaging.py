"""What using the library loads. `check_packaging.sh` builds and installs it."""

import subprocess
import sys

PROGRAM = """
import sys, sagadsl

@sagadsl.step
def book(seats):
    return seats

with sagadsl.saga.transaction():
    book((1, 2))
sagadsl.recover()
print(*sys.modules)
"""
WAYS_IN = [
    f"sagadsl.{name}"
    for name in ("cli", "dashboard", "testing", "temporal", "barrier", "django", "sqlalchemy")
]
OPTIONAL = ["opentelemetry.sdk", "psycopg", "click", "starlette", "jinja2", "temporalio", "pytest"]
THE_APPLICATION_S_OWN = ["pydantic", "attr", "django", "sqlalchemy", "anyio"]


def test_the_library_loads_no_way_in_and_no_optional_package():
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True)
    loaded = set(printed.split())
    assert "sagadsl.engine.workers.passes" in loaded
    assert loaded.intersection([*WAYS_IN, *OPTIONAL, *THE_APPLICATION_S_OWN]) == set()
