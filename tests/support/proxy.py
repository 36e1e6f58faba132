"""A TCP proxy on loopback, between the library and a PostgreSQL server that the tests started."""

import select
import socket
import threading
from contextlib import suppress
from functools import partial

# Every statement that commits events or a message has one of these. The last begins a prepared one's name.
COMMITS = b"saga_write", b"saga_send", b"sagadsl_"
READY = b"Z\x00\x00\x00\x05I"  # the server's last word on a statement, sent once it is committed


def _is_commit(request):
    only_prepares = request[:1] == b"P" and request[5:].startswith(b"sagadsl_")
    return not only_prepares and any(name in request for name in COMMITS)


def _deliver(server, request):
    with server:
        server.sendall(request)
        reply = b""
        while not reply.endswith(READY):
            reply += server.recv(1 << 16)


class Proxy:
    def __init__(self, postgres):
        self._postgres = postgres
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.dropped = 0
        self.refusing = False  # hang up on everyone, as if the server were down
        self.silent = False  # accept bytes and pass none on, as a broken network does
        self.deliver_late = None  # see `delay_commit`
        self._delays = False
        self._doomed = []
        self._lock = threading.Lock()
        self._closed = False
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, database):
        return self._postgres.url(database).replace(f":{self._postgres.port}/", f":{self.port}/")

    def lead_to(self, postgres):
        """Send new connections to another server, as after a failover."""
        self._postgres = postgres

    def drop_reply(self, containing=b""):
        """Let the next commit that holds these bytes land, then hang up without passing on the reply."""
        with self._lock:
            self._doomed.append(containing)

    def delay_commit(self):
        """Start refusing at the next commit, which reaches the server only with `deliver_late()`."""
        self._delays = True

    @property
    def has_replies_to_drop(self):
        return bool(self._doomed)

    def close(self):
        self._closed = True
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _is_doomed(self, request):
        with self._lock:
            for containing in self._doomed if _is_commit(request) else ():
                if containing in request:
                    self._doomed.remove(containing)
                    return True
        return False

    def _serve(self, client):
        with (
            suppress(OSError),
            client,
            socket.create_connection(("127.0.0.1", self._postgres.port)) as server,
        ):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            withheld = None
            while True:
                readable = select.select([client, server], [], [], 0.2)[0]
                if self.refusing or self._closed:
                    return
                for end in readable:
                    if not (data := end.recv(1 << 16)):
                        return
                    if self.silent:
                        continue
                    if end is client and self._delays and _is_commit(data):
                        self.deliver_late = partial(_deliver, server.dup(), data)
                        self._delays, self.refusing = False, True
                        return
                    if end is client:
                        if withheld is None and self._is_doomed(data):
                            withheld = b""
                        server.sendall(data)
                    elif withheld is None:
                        client.sendall(data)
                    elif (withheld := withheld + data).endswith(READY):
                        with self._lock:
                            self.dropped += 1
                        return
