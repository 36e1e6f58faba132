"""The floor: four durable commits a saga, with group commit, and nothing else.

It has no owner, fence, index of statuses, codec or recovery. A lone caller commits on its own thread and
a crowd queues for a writer thread, each being the faster way for its case.
"""

import asyncio
import itertools
import json
import sqlite3
import threading
from queue import SimpleQueue

TABLE = "CREATE TABLE log (saga bigint, seq integer, entry text, PRIMARY KEY (saga, seq))"
ENTRY = {"id": 1, "state": "reserved"}


def sqlite_writer(path):
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; {TABLE} WITHOUT ROWID")

    def write(rows):
        connection.execute("BEGIN IMMEDIATE")
        connection.executemany("INSERT INTO log VALUES (?, ?, ?)", rows)
        connection.execute("COMMIT")

    return write


def postgres_writer(url):
    import psycopg

    cursor = psycopg.connect(url, autocommit=True).cursor()
    cursor.execute(TABLE)

    def write(rows):
        values = ", ".join(["(%s, %s, %s)"] * len(rows))
        cursor.execute(f"INSERT INTO log VALUES {values}", [cell for row in rows for cell in row])

    return write


def start_writer(write, wake):
    queue = SimpleQueue()

    def serve():
        while True:
            batch = [queue.get()]
            batch += [queue.get() for _ in range(queue.qsize())]
            write([row for row, _ in batch])
            wake([waiter for _, waiter in batch])

    threading.Thread(target=serve, daemon=True).start()
    return queue


def release(locks):
    for lock in locks:
        lock.release()


def resolve(futures):
    futures[0].get_loop().call_soon_threadsafe(lambda: [future.set_result(None) for future in futures])


def prepare(case, store):
    write = (sqlite_writer if case.store == "sqlite" else postgres_writer)(store)
    ids = itertools.count()
    queue = start_writer(write, resolve if case.asyncio else release)

    def rows():
        saga = next(ids)
        return ((saga, seq, json.dumps(ENTRY)) for seq in range(4))

    def alone():
        for row in rows():
            write([row])

    def crowded():
        done = threading.Lock()
        done.acquire()
        for row in rows():
            queue.put((row, done))
            done.acquire()

    async def on_a_loop():
        for row in rows():
            queue.put((row, done := asyncio.get_running_loop().create_future()))
            await done

    return on_a_loop if case.asyncio else alone if case.callers == 1 else crowded
