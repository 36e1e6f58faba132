SERVER = """
import http.client, socket, uvicorn

@step
def charge(order):
    note("charge", order)

@charge.compensate
def refund(order):
    note("refund", order)

LARGE, has_been_read = 2**20, threading.Event()

async def read_body(receive):
    size = 0
    while (part := await receive()).get("more_body"):
        size += len(part["body"])
        if size == LARGE:
            has_been_read.set()

def large_body():  # Its end is small, so uvicorn last begins to read while the block is open.
    yield bytes(LARGE)
    has_been_read.wait()

async def app(request, receive, send):
    order = request["path"].strip("/")
    async with saga.transaction() as tx:
        charge(order)
        await read_body(receive)
        if order == "declined":
            tx.abort()
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": tx.status.encode()})

def shop(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for order, body in ("declined", large_body()), ("next", b""):
        connection.request("POST", f"/{order}", body)
        print(connection.getresponse().read().decode())

async def main():
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="error", ws="none"))
    serving = asyncio.create_task(server.serve([listener]))
    await asyncio.to_thread(shop, listener.getsockname()[1])
    server.should_exit = True
    await serving
"""


def test_a_block_that_reads_a_large_body_does_not_reach_the_connections_next_request(scripts):
    printed = scripts.run(SERVER, "asyncio.run(main())")
    assert printed.split() == ["compensated", "completed"]
    assert scripts.ledger == ["charge declined", "refund declined", "charge next"]
