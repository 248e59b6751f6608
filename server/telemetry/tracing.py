"""OpenTelemetry spans for requests, operations and replies. They hold no text, variables or paths."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace import SpanKind, StatusCode, TracerProvider
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from chartside.db.programs import SetupError

from .logs import request_id
from .observing import Work

_OUR_FAULTS = ("500", "503", "INTERNAL_SERVER_ERROR", "UNAVAILABLE", "MODEL_FAILED")


def require_extra() -> None:
    try:
        import opentelemetry.exporter.otlp.proto.http.trace_exporter  # noqa: F401
    except ImportError:
        raise SetupError(
            'CHARTSIDE_TRACING needs the tracing extra: in a clone, run `pip install ".[tracing]"`.'
        ) from None


@contextmanager
def _provider() -> Iterator[TracerProvider]:
    """The host's tracer provider, or else our own. Ours is not global, or libraries would trace prompts into it."""
    if not isinstance(hosts := trace.get_tracer_provider(), trace.ProxyTracerProvider):
        yield hosts
        return

    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk import resources
    from opentelemetry.sdk import trace as sdk
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    defaults = {"service.name": "chartside", "service.version": version("chartside")}
    own = sdk.TracerProvider(
        resource=resources.Resource.create(defaults).merge(resources.OTELResourceDetector().detect())
    )
    own.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    try:
        yield own
    finally:
        own.shutdown()


def _parent(work: Work) -> Context | None:
    """The caller's trace, unless a host application has already joined it."""
    if not work.headers or trace.get_current_span().get_span_context().is_valid:
        return None
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in work.headers}
    return TraceContextTextMapPropagator().extract(headers)


class Tracing:
    def __init__(self) -> None:
        require_extra()
        self._tracer: trace.Tracer = trace.NoOpTracer()

    @contextmanager
    def exporting(self) -> Iterator[None]:
        with _provider() as provider:
            self._tracer = provider.get_tracer("chartside")
            yield

    @contextmanager
    def watch(self, work: Work) -> Iterator[None]:
        if work.kind == "subscription":  # a span is exported only when it ends
            yield
            return
        is_request = work.kind == "request"
        with self._tracer.start_as_current_span(
            work.name,
            _parent(work),
            SpanKind.SERVER if is_request else SpanKind.INTERNAL,
            work.attributes | {"chartside.request.id": request_id.get() or ""},
            # Both options are off, since they would record the exception's text.
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield
            finally:
                span.set_attribute("chartside.outcome", work.outcome)
                if is_request:
                    span.update_name(f"{work.attributes['http.request.method']} {work.name}")
                    if work.outcome.isdigit():
                        span.set_attribute("http.response.status_code", int(work.outcome))
                elif work.kind == "reply":
                    span.update_name(f"reply {work.name}")
                if work.outcome in _OUR_FAULTS:
                    span.set_status(StatusCode.ERROR)
