"""A real Jaeger, a real Prometheus and a small OTLP receiver, all on loopback."""

import json
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.servers import ROOT, eventually, free_port, listens, program

RULES = ROOT / "docs/operations/alerts.yml"
# Left alone, each of these listens on every interface.
JAEGER_LISTENERS = (
    "admin.http.host-port",
    "collector.grpc-server.host-port",
    "collector.http-server.host-port",
    "collector.zipkin.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
    "query.http-server.host-port",
)


def fetch(url, **parameters):
    """The `data` of an answer, or None while there is none to be had."""
    with suppress(httpx.TransportError):
        response = httpx.get(url, params=parameters, trust_env=False)
        return response.json()["data"] if response.is_success else None


@contextmanager
def _running(command, folder, *ports):
    with open(folder / "server.log", "w") as log, subprocess.Popen(command, cwd=folder, stderr=log) as server:
        try:
            eventually(lambda: server.poll() is not None or all(map(listens, ports)), timeout=60)
            assert server.poll() is None, (folder / "server.log").read_text()
            yield server
        finally:
            server.kill()


@contextmanager
def jaeger(folder):
    ports = {name: free_port() for name in JAEGER_LISTENERS}
    zipkin, query = ports["collector.zipkin.host-port"], ports["query.http-server.host-port"]
    command = [program("jaeger-all-in-one"), *(f"--{name}=127.0.0.1:{port}" for name, port in ports.items())]
    # Its agent would look for the collector, and its own tracer for the agent, at the default addresses.
    command.append(f"--reporter.grpc.host-port=127.0.0.1:{ports['collector.grpc-server.host-port']}")
    with _running(["env", "JAEGER_DISABLED=true", *command], folder, zipkin, query) as server:
        yield SimpleNamespace(
            zipkin=f"http://127.0.0.1:{zipkin}/api/v2/spans", url=f"http://127.0.0.1:{query}", pid=server.pid
        )


@contextmanager
def prometheus(folder, scraping):
    """Yields the address of its API. It has the shipped rules loaded."""
    configuration = {
        "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "shop", "static_configs": [{"targets": [f"127.0.0.1:{scraping}"]}]}],
    }
    (folder / "prometheus.yml").write_text(json.dumps(configuration))
    port = free_port()
    options = [
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    with _running([program("prometheus"), *options], folder, port):
        yield f"http://127.0.0.1:{port}/api/v1"


@contextmanager
def otlp_receiver():
    """Yields its `url`, and the `spans` and `metrics` it has got, each with its resource's attributes."""
    got = SimpleNamespace(spans=[], metrics=[], headers=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            got.headers.append(self.headers)
            if self.path == "/v1/traces":
                for part in ExportTraceServiceRequest.FromString(body).resource_spans:
                    got.spans += [
                        (s, attributes(part.resource)) for scope in part.scope_spans for s in scope.spans
                    ]
            elif self.path == "/v1/metrics":
                for part in ExportMetricsServiceRequest.FromString(body).resource_metrics:
                    found = [metric for scope in part.scope_metrics for metric in scope.metrics]
                    got.metrics += [(metric, attributes(part.resource)) for metric in found]
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        got.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield got
        finally:
            server.shutdown()


def attributes(message):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in message.attributes}
