import django
from django.conf import settings

settings.configure(
    DATABASES={
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db", "ATOMIC_REQUESTS": True}
    },
    INSTALLED_APPS=["sagadsl.django"],
    ROOT_URLCONF="__main__",
    ALLOWED_HOSTS=["testserver"],
)
django.setup()
from django.db import connection, models


class Product(models.Model):
    free = models.IntegerField()

    class Meta:
        app_label = "shop"


with connection.schema_editor() as editor:
    editor.create_model(Product)
Product.objects.create(pk=1, free=5)

import pytest
from agency import SoldOut
from django.db import transaction
from django.db.models import F
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from sagadsl import saga, step
from trips import Trip

# page: def take_one

urlpatterns = [path("buy/<int:product_id>", buy)]
assert Client().post("/buy/1", {"city": "Rome"}).status_code == 201
with pytest.raises(SoldOut):
    Client().post("/buy/1", {"city": "Venice"})
assert Product.objects.get().free == 4

from sqlalchemy import column, create_engine, table, text, update
from sqlalchemy.orm import sessionmaker

accounts = table("accounts", column("id"), column("points"))
engine = create_engine("sqlite:///points.db")
with engine.begin() as db:
    db.execute(text("CREATE TABLE accounts AS SELECT 1 AS id, 100 AS points"))

Session = sessionmaker(engine)

# page: def spend

with saga.transaction() as tx:
    spend(1, 30)
    assert Session().scalar(accounts.select().filter_by(points=70))
    tx.abort()
assert Session().scalar(accounts.select().filter_by(points=100))

import os

import sagadsl
from sqlalchemy import NullPool
from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine

sagadsl.configure(store=os.environ["DATABASE_URL"])
url = os.environ["DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
with (site := create_engine(url, poolclass=NullPool)).begin() as db:
    db.execute(text("CREATE TABLE trips (id text PRIMARY KEY, city text)"))
trips = table("trips", column("id"), column("city"))
sessions = async_sessionmaker(create_async_engine(url, poolclass=NullPool))

from contextlib import asynccontextmanager
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import FastAPI, Header, Response
from fastapi.testclient import TestClient
from sagadsl import DuplicateTransaction, Worker
from sqlalchemy.dialects.postgresql import insert

# page: def lifespan

with TestClient(app) as client:
    for route, city, code in [
        ("trips", "Rome", 201),
        ("trips", "Venice", 409),
        ("trip-requests", "Oslo", 202),
    ]:
        headers = {"Idempotency-Key": str(key := uuid4())}
        first, repeat = (client.post(f"/{route}?city={city}", headers=headers) for _ in "12")
        assert (first.status_code, repeat.status_code, first.text) == (code, code, repeat.text)
        assert client.post(f"/{route}?city=Bern", headers=headers).status_code == 422
    assert set(saga.handle(key).result(timeout=30)) == {"flight", "hotel"}
with site.connect() as db:
    assert db.execute(trips.select()).all() == [(str(key), "Oslo")]

from celery import Celery

app = Celery("tasks", broker="memory://", backend="cache+memory://")

# page: def book_trip


@app.task(bind=True)
def hand_over_trip(self, city):
    return Trip(city).submit(id=self.request.id, on_duplicate="join").id


def deliver_twice(task, city):
    return [task.apply([city], task_id=f"task-{city}").result for _ in "12"]


first, repeat = deliver_twice(book_trip, "Rome")
assert first == repeat and set(first) == {"flight", "hotel"}
assert all(isinstance(result, SoldOut) for result in deliver_twice(book_trip, "Venice"))
assert deliver_twice(hand_over_trip, "Oslo") == ["task-Oslo"] * 2
assert sagadsl.recover().recovered == ["task-Oslo"]
