"""The library's threads give their connections back to Django's pool."""

import pytest

SITE = """
from kit import *
import django, psycopg
from django.conf import settings

facts = psycopg.conninfo.conninfo_to_dict(os.environ["SITE_DATABASE"])
database = {name.upper(): value for name, value in facts.items()} | {
    "NAME": facts["dbname"],
    "ENGINE": "django.db.backends.postgresql",
    "OPTIONS": {"pool": {"min_size": 4, "max_size": 4, "timeout": 10}},
}
settings.configure(DATABASES={"default": database}, ROOT_URLCONF="shop", ALLOWED_HOSTS=["*"])
django.setup()

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpResponse
from django.urls import path
from sagadsl import ops

def query():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")

def free_connections():
    return connection.pool.get_stats()["pool_available"]

eight_threads = threading.Barrier(8, timeout=30)

@saga
class Order(Saga):
    @step
    def reserve(self):
        eight_threads.wait()
        query()

    @reserve.compensate
    def release(self):
        query()

    @step
    def charge(self):
        raise Rejected

async def order(request):
    try:
        await Order().run_async()
    except Rejected:
        return HttpResponse(status=402)

def plain(request):
    query()
    return HttpResponse()

urlpatterns = [path("order", order), path("plain", plain)]

@step
def hold(): ...

@hold.compensate
def release():
    query()

@step
async def hold_async(): ...

@hold_async.compensate
async def release_async():
    await sync_to_async(query)()

async def leave_eight_to_expire(step):
    for n in range(8):
        async with saga.transaction(id=str(n)) as tx:
            if step is hold:
                step()
            else:
                await step()
            tx.pause(0.001)

def wait_until_undone():
    while any(ops.get(str(n)).status != "compensated" for n in range(8)):
        time.sleep(0.01)
"""


@pytest.fixture
def site(scripts, postgres, shared_database, monkeypatch):
    monkeypatch.setenv("SITE_DATABASE", postgres.url(shared_database))
    scripts.write("shop", SITE)
    return lambda code: scripts.run("from shop import *; connection.pool.open(wait=True)", code)


@pytest.mark.slow
def test_eight_async_views_share_a_pool_of_four_and_leave_it_to_plain_views(site):
    printed = site("""
        import httpx
        from django.core.asgi import get_asgi_application

        async def main():
            transport = httpx.ASGITransport(get_asgi_application())
            async with httpx.AsyncClient(transport=transport, base_url="http://testserver") as client:
                replies = await asyncio.gather(*[client.get("/order") for _ in range(8)])
                print({reply.status_code for reply in replies}, free_connections())
                print((await client.get("/plain")).status_code)

        asyncio.run(main())
    """)
    assert printed == "{402} 4\n200\n"


@pytest.mark.parametrize("step", ["hold", "hold_async"])
@pytest.mark.slow
def test_a_workers_threads_keep_no_connection(site, step):
    printed = site(f"""
        asyncio.run(leave_eight_to_expire({step}))
        with Worker(poll=0.01):
            wait_until_undone()
            print(free_connections())
    """)
    assert printed == "4\n"


@pytest.mark.slow
def test_async_recovery_keeps_no_connection(site):
    printed = site("""
        asyncio.run(leave_eight_to_expire(hold))
        time.sleep(0.01)
        print(len(asyncio.run(recover_async()).recovered), free_connections())
    """)
    assert printed == "8 4\n"
