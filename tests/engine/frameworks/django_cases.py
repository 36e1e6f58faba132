"""Run by test_django.py in a process of its own, since Django's settings are global and set only once."""

import asyncio
import itertools
import signal
import sqlite3
import sys
import time
import unittest
from contextlib import closing, suppress

import django
from django.conf import settings

from sagadsl import Saga, UsageError, ops, recover, saga, step

DATABASES = {
    name: {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{name}.db"} for name in ("default", "other")
}
settings.configure(DATABASES=DATABASES)
django.setup()

from asgiref.sync import async_to_sync, sync_to_async  # noqa: E402
from django import test  # noqa: E402
from django.db import connection, transaction  # noqa: E402


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


def stock():
    return sql("SELECT count FROM stock")[0][0]


class Order(Saga):
    @step
    @transaction.atomic
    def reserve(self):
        sql("UPDATE stock SET count = count - 1")

    @reserve.compensate
    def release(self):
        with transaction.atomic():
            sql("UPDATE stock SET count = count + 1")


class TimeLimit(Exception):
    pass


def raise_time_limit(number, frame):
    raise TimeLimit


def with_a_time_limit_in_atomic(function, line):
    """Call the function, with a signal at the nth line of Django's transaction handling."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.endswith(("transaction.py", "base.py")):
            return None
        if frame.f_code.co_name == "allow_thread_sharing":  # No real signal comes before a lock's release.
            return None
        if event == "line" and next(lines) == line:
            signal.raise_signal(signal.SIGINT)
        return trace

    handler = signal.signal(signal.SIGINT, raise_time_limit)
    sys.settrace(trace)
    try:
        function()
    finally:
        sys.settrace(None)
        signal.signal(signal.SIGINT, handler)


class Cases:
    databases = frozenset(DATABASES)

    def setUp(self):
        sql("UPDATE stock SET count = 10")

    def refused(self):
        return self.assertRaisesRegex(UsageError, r"atomic.*non_atomic_requests")

    def pause(self, timeout=60):
        with Order().transaction() as tx:
            tx.saga.reserve()
            tx.pause(timeout=timeout)
        return tx.id

    def test_atomic_inside_steps_and_compensations_is_fine(self):
        with saga.transaction() as tx:
            Order().reserve()
            Order().reserve()
            self.assertEqual(stock(), 8)
            tx.abort("no")
        self.assertEqual(stock(), 10)

    def test_atomic_around_steps_is_refused_before_the_first_effect(self):
        for alias in DATABASES:
            with transaction.atomic(alias):
                with self.refused():
                    Order().run()
                with self.refused(), saga.transaction() as tx:
                    Order().reserve()
                self.assertEqual((stock(), tx.in_doubt), (10, []))

    def test_atomic_around_async_code_is_refused_too(self):
        for start in (Order().run_async, Order().submit_async):
            with self.refused(), transaction.atomic():
                async_to_sync(start)()
        self.assertEqual(stock(), 10)

    def test_atomic_inside_the_block_is_refused_and_earlier_steps_are_undone(self):
        with self.refused(), saga.transaction():
            Order().reserve()
            with transaction.atomic():
                Order().reserve()
        self.assertEqual(stock(), 10)

    def test_resume_inside_atomic_is_refused_since_an_undo_would_be_rolled_back(self):
        id = self.pause()
        with self.refused(), transaction.atomic(), saga.resume(id):
            raise KeyError
        self.assertEqual((ops.get(id).status, stock()), ("paused", 9))

    def test_recover_inside_atomic_is_refused_likewise(self):
        id = self.pause(timeout=0.001)
        time.sleep(0.01)
        with self.refused(), transaction.atomic():
            recover()
            raise KeyError
        self.assertEqual((recover().recovered, stock()), ([id], 10))


class WithRealCommits(Cases, test.SimpleTestCase):
    def test_run_async_keeps_the_orm_off_the_loop(self):
        async def view():
            async with saga.transaction() as tx:
                await sync_to_async(Order().reserve)()
                tx.abort("no")
            await Order().run_async()

        asyncio.run(view())
        self.assertEqual(stock(), 9)

    def test_undos_commit_wherever_in_atomic_a_time_limit_strikes(self):
        @transaction.atomic
        def look():
            with transaction.atomic():
                stock()

        @step(effect=False)
        def check(line):
            with_a_time_limit_in_atomic(look, line)

        for in_a_step_or_the_block in check, check.__wrapped__:
            self.setUp()
            for line in itertools.count():
                with suppress(TimeLimit), saga.transaction(durable=False) as tx:
                    Order().reserve()
                    in_a_step_or_the_block(line)
                if tx.status == "completed":
                    break
                with closing(sqlite3.connect("default.db")) as other:
                    self.assertEqual(other.execute("SELECT count FROM stock").fetchone(), (10,), line)
            self.assertGreater(line, 100)

    def test_undos_commit_after_a_step_that_failed_with_autocommit_off(self):
        @step(effect=False)
        def look():
            transaction.set_autocommit(False)
            raise KeyError

        with self.assertRaises(KeyError), saga.transaction():
            Order().reserve()
            look()
        self.assertEqual((connection.get_autocommit(), stock()), (True, 10))

    def test_async_to_sync_is_fine_outside_atomic(self):
        async_to_sync(Order().run_async)()
        self.assertEqual(stock(), 9)

    def test_a_run_nested_in_an_async_block_is_undone_off_the_loop(self):
        async def view():
            async with saga.transaction() as tx:
                await Order().run_async()
                tx.abort("no")

        asyncio.run(view())
        self.assertEqual(stock(), 10)


class InsideDjangosTestCase(Cases, test.TestCase):
    pass


if __name__ == "__main__":
    sql("CREATE TABLE stock AS SELECT 10 AS count")
    unittest.main()
