"""Prometheus metrics. With `PROMETHEUS_MULTIPROC_DIR` set, any worker reports the sum over all of them.

No label names a person or a root, or holds text that a client chose.
"""

import os

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.responses import Response

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    """The gateway's counters and timings."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.requests = Counter("deskmate_requests", "Requests to /mcp, by HTTP status.", ["status"], registry=registry)
        self.in_flight = Gauge(
            "deskmate_requests_in_flight", "Requests being served.", registry=registry, multiprocess_mode="livesum"
        )
        self._calls = Counter("deskmate_calls", "Tool calls.", ["tool", "outcome"], registry=registry)
        self._seconds = Histogram(
            "deskmate_call_seconds", "How long tool calls take.", ["tool"], registry=registry, buckets=_BUCKETS
        )

    def count_call(self, tool: str, outcome: str, seconds: float) -> None:
        self._calls.labels(tool, outcome).inc()
        self._seconds.labels(tool).observe(seconds)

    def response(self) -> Response:
        registry = self._registry
        if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
            registry = CollectorRegistry()
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
