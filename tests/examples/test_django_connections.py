"""Django's settings are global, so the application runs in a process of its own."""

import subprocess
import sys

APPLICATION = """
import asyncio, sys
import django, psycopg
from django.conf import settings

url = sys.argv[1]
facts = psycopg.conninfo.conninfo_to_dict(url)
database = {name.upper(): value for name, value in facts.items()} | {"NAME": facts["dbname"]}
settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **database}})
django.setup()

from asgiref.sync import sync_to_async
from django.db import OperationalError, connection
from sagadsl import ops, saga, step

def query():
    with connection.cursor() as cursor:
        return cursor.execute("SELECT pg_backend_pid()").fetchone()

def lose_connection(backend):
    with psycopg.connect(url) as other:
        other.execute("SELECT pg_terminate_backend(%s, 60000)", backend)
    query()

@saga
class Blocking:
    @step
    def first(self):
        return query()

    @first.compensate
    def undo_first(self):
        query()

    @step(rejects=OperationalError)
    def second(self, first):
        lose_connection(first)

@saga
class OnTheAsyncOrm:
    @step
    async def first(self):
        return await sync_to_async(query)()

    @first.compensate
    async def undo_first(self):
        await sync_to_async(query)()

    @step(rejects=OperationalError)
    async def second(self, first):
        await sync_to_async(lose_connection)(first)

for run in (lambda: Blocking().run("blocking"), lambda: asyncio.run(OnTheAsyncOrm().run_async("async"))):
    try:
        run()
    except OperationalError:
        record = ops.find(limit=1)[0]
        print(record.id, record.status)
"""


def test_a_compensation_gets_a_new_django_connection_after_the_old_one_died(postgres):
    command = [sys.executable, "-c", APPLICATION, postgres.url(postgres.new_database())]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "blocking compensated\nasync compensated\n", done.stderr
