"""Prometheus metrics, for whoever holds the metrics token."""

import asyncio
import hmac
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
    multiprocess,
)
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from chartside.server.auth.callers import bearer_token

from .observing import Work

_QUICK = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_SLOW = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160)


class Metrics:
    def __init__(self, token: str) -> None:
        self._token = token.encode()
        self._registry = registry = CollectorRegistry()
        self._seconds = {
            kind: Histogram(f"chartside_{kind}_seconds", about, labels, registry=registry, buckets=buckets)
            for kind, about, labels, buckets in (
                ("request", "HTTP requests", ("route", "status"), _QUICK),
                ("operation", "Queries and mutations, on any transport", ("operation", "outcome"), _QUICK),
                ("reply", "The assistant's replies", ("model", "outcome"), _SLOW),
            )
        }
        self._in_progress = Gauge(
            "chartside_in_progress",
            "Work under way",
            ["kind"],
            registry=registry,
            multiprocess_mode="livesum",
        )
        self._faults = Counter("chartside_faults", "Internal faults, each one logged", registry=registry)
        for kind in (*self._seconds, "subscription"):
            self._in_progress.labels(kind)

    @contextmanager
    def watch(self, work: Work) -> Iterator[None]:
        started = time.perf_counter()
        try:
            with self._in_progress.labels(work.kind).track_inprogress():
                yield
        finally:
            if seconds := self._seconds.get(work.kind):
                seconds.labels(work.name, work.outcome).observe(time.perf_counter() - started)

    @contextmanager
    def counting_faults(self) -> Iterator[None]:
        def count(record: logging.LogRecord) -> bool:
            self._faults.inc(record.levelno >= logging.ERROR)
            return True

        logger = logging.getLogger("chartside")
        logger.addFilter(count)
        try:
            yield
        finally:
            logger.removeFilter(count)

    async def respond(self, request: Request) -> Response:
        offered = bearer_token(request.headers.get("authorization", ""))
        if not hmac.compare_digest(offered.encode("latin-1"), self._token):
            return PlainTextResponse(
                "Send CHARTSIDE_METRICS_TOKEN as a bearer token.", 401, {"www-authenticate": "Bearer"}
            )
        return Response(await asyncio.to_thread(self._text), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def _text(self) -> bytes:
        """With several workers, each writes its figures to files in one folder, and any of them adds them up."""
        folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
        if not folder:
            return generate_latest(self._registry)
        for path in Path(folder).glob("gauge_livesum_*.db"):
            try:
                os.kill(int(path.stem.rpartition("_")[2]), 0)
            except (ProcessLookupError, PermissionError):
                path.unlink(missing_ok=True)  # a dead worker has no work in progress
        everyone = CollectorRegistry()
        multiprocess.MultiProcessCollector(everyone, folder)  # type: ignore[no-untyped-call]
        return generate_latest(everyone)
