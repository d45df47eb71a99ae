"""Prometheus metrics. Every label is one of our own names, so none can hold what a caller sent."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_METHODS = ("GET", "POST", "PUT", "DELETE")


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Histogram(
            "unsnarl_request_seconds", "Time to answer", ["method", "route", "status"], registry=own
        )
        self.jobs = Counter("unsnarl_jobs", "Jobs that ended", ["kind", "state"], registry=own)
        self.posts = Counter("unsnarl_live_posts", "Posts of the feed", ["outcome"], registry=own)
        self.corrections = Counter("unsnarl_corrections", "Corrections", ["task"], registry=own)
        self.messages = Gauge("unsnarl_messages", "Messages in the store", registry=own)


class Timing:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._requests = app, metrics.requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                method = scope["method"] if scope["method"] in _METHODS else "other"
                route = getattr(scope.get("route"), "path", "other")
                seconds = time.perf_counter() - began
                self._requests.labels(method, route, message["status"]).observe(seconds)
            await send(message)

        await self._app(scope, receive, send_timed)
