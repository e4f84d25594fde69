"""OpenTelemetry traces: a span for each exchange, made once it is over. No text goes into one."""

import time
from collections.abc import Mapping

from handrail.errors import HandrailError
from handrail.store.record import Record
from handrail_validators.extras import install_hint


class Traces:
    def __init__(self, endpoint: str) -> None:
        try:
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import Resource
            from opentelemetry.sdk.trace import TracerProvider
            from opentelemetry.sdk.trace.export import BatchSpanProcessor
        except ImportError:
            raise HandrailError(f"traces: {install_hint('otel')}") from None

        url = endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        self._provider = TracerProvider(resource=Resource.create({"service.name": "handrail"}))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url)))
        self._tracer = self._provider.get_tracer("handrail")

    def add(self, record: Record, headers: Mapping[str, str]) -> None:
        from opentelemetry.propagate import extract
        from opentelemetry.trace import SpanKind, StatusCode

        entry, ended = record.entry, time.time_ns()
        attributes = {
            "gen_ai.request.model": entry["model"],
            **{f"gen_ai.usage.{name}": count for name, count in entry["usage"].items()},
            "error.type": entry["error"],
            "handrail.receipt": record.id,
            "handrail.tenant": record.tenant,
            "handrail.upstream": entry["upstream"],
            "handrail.verdict": record.verdict or record.status,
            "handrail.findings": record.codes,
            **{f"handrail.seconds.{name}": spent for name, spent in entry["seconds"].items()},
        }
        span = self._tracer.start_span(
            f"handrail {entry['api']}",
            extract(headers),
            SpanKind.SERVER,
            {name: value for name, value in attributes.items() if value is not None},
            start_time=ended - int(entry["seconds"]["total"] * 1e9),
        )
        if record.status == "failed":
            span.set_status(StatusCode.ERROR)
        span.end(ended)

    def close(self) -> None:
        self._provider.shutdown()
