"""Each framework behind one face, so that one saga serves for them all."""

import functools
import inspect
import re

from sagadsl import barrier, current
from sagadsl.core.concurrency.runtime import drive

INSERT = (
    "INSERT INTO entries (owner, what, about, step_key) VALUES (:owner, :what, :about, :key) RETURNING id"
)


async def _done(value):
    return await value if inspect.isawaitable(value) else value


class Framework:
    is_async = False

    def function(self, body):
        """Make a sync or an async function of one that returns a coroutine."""

        async def awaiting(*args, **kwargs):
            return await body(*args, **kwargs)

        return functools.wraps(body)(awaiting if self.is_async else lambda *a, **k: drive(body(*a, **k)))

    async def post(self, session, owner, what, about=None):
        """Add an entry, however often it is asked to, and return its number."""
        return await self.value(session, INSERT, owner=owner, what=what, about=about, key=current().key)


class Sqlalchemy(Framework):
    def __init__(self, url, is_async):
        from sqlalchemy import NullPool, create_engine
        from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine
        from sqlalchemy.orm import sessionmaker

        from sagadsl.sqlalchemy import atomic

        self.is_async = is_async
        if "://" in url:
            url = url.replace("postgresql:", f"postgresql+{'asyncpg' if is_async else 'psycopg'}:")
            options = {"connect_args": {"ssl": False}} if is_async else {}
        else:
            url, options = f"sqlite{'+aiosqlite' * is_async}:///{url}", {"connect_args": {"timeout": 60}}
        engine = (create_async_engine if is_async else create_engine)(url, poolclass=NullPool, **options)
        self.sessions = (async_sessionmaker if is_async else sessionmaker)(engine)
        self.atomic = atomic(self.sessions)
        self._dialect = engine.dialect

    def plain(self, function):
        def blocking(*args, session=None, **kwargs):
            with self.sessions.begin() as session:
                return function(*args, session=session, **kwargs)

        async def awaiting(*args, session=None, **kwargs):
            async with self.sessions.begin() as session:
                return await function(*args, session=session, **kwargs)

        wrapper = functools.wraps(function)(awaiting if self.is_async else blocking)
        signature = inspect.signature(function)
        wrapper.__signature__ = signature.replace(parameters=list(signature.parameters.values())[:-1])
        return wrapper

    async def value(self, session, sql, **values):
        from sqlalchemy import text

        return (await _done(session.execute(text(sql), values))).scalar()

    async def enter(self, session):
        enter = barrier.enter_async if self.is_async else barrier.enter
        return await _done(enter(session, current().step_key, current().direction))

    def wrap_commit(self, around):
        commit, error = self._dialect.do_commit, self._dialect.loaded_dbapi.OperationalError
        self._dialect.do_commit = lambda c: around(lambda: commit(c), c.rollback, error)


class Django(Framework):
    def __init__(self, url, is_async):
        import django
        from django.conf import settings
        from psycopg.conninfo import conninfo_to_dict

        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": url, "OPTIONS": {"timeout": 60}}
        if "://" in url:
            options = conninfo_to_dict(url)
            database = {
                "ENGINE": "django.db.backends.postgresql",
                "NAME": options.pop("dbname"),
                "OPTIONS": options,
            }
        settings.configure(DATABASES={"default": database})
        django.setup()
        from django.db import connections, transaction

        from sagadsl.django import atomic

        self.is_async, self.atomic, self.plain = is_async, atomic, transaction.atomic
        self._wrapper = type(connections["default"])

    async def value(self, session, sql, **values):
        from asgiref.sync import sync_to_async
        from django.db import connection

        def ask():
            with connection.cursor() as cursor:
                cursor.execute(re.sub(r":(\w+)", r"%(\1)s", sql), values)
                return (cursor.fetchone() or [None])[0]

        return await sync_to_async(ask)() if self.is_async else ask()

    async def enter(self, session):
        from django.db import connection

        return barrier.enter(connection, current().step_key, current().direction)

    def wrap_commit(self, around):
        from django.db import OperationalError

        commit = self._wrapper._commit
        self._wrapper._commit = lambda self: around(lambda: commit(self), self._rollback, OperationalError)


def named(name, url):
    return (Django if name.startswith("django") else Sqlalchemy)(url, is_async=name.endswith("async"))
