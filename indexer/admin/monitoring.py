"""`/health`, and `/metrics` for Prometheus."""

import time
from collections.abc import Iterator

from flask import Blueprint, Flask, Response, g, request
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector

from indexer.admin.overview import Summary, summaries
from indexer.admin.service import Service
from indexer.cluster.documents import equal
from indexer.errors import KeytermsError
from indexer.sync.history import list_runs

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_INDEX_GAUGES = {
    "documents": "Documents in the index",
    "covered": "Documents that have at least one key-term",
    "empty": "Documents with no usable text",
    "unsupported": "Documents in an unsupported language",
    "waiting": "Documents that no run has read yet",
    "backlog": "Documents that the next run would read",
    "failed": "Documents that have failed",
    "running": "1 while its last run is under way",
    "last_run_failed": "1 if its last run failed or was lost",
    "last_success_timestamp_seconds": "When a run last finished",
}


def monitor(app: Flask, service: Service) -> None:
    """Call it before anything else can answer a request, so that refusals are counted too."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Indices(service))
    durations = Histogram(
        "keyterms_request_seconds",
        "Time taken to answer",
        ("route", "status"),
        buckets=_SECONDS,
        registry=registry,
    )
    routes = Blueprint("monitoring", __name__)

    @routes.before_app_request
    def start_clock() -> None:
        g.started = time.perf_counter()

    @routes.after_app_request
    def stop_clock(response: Response) -> Response:
        route = request.url_rule.rule if request.url_rule else ""
        durations.labels(route, response.status_code).observe(time.perf_counter() - g.started)
        return response

    @routes.get("/health")
    def health() -> dict[str, str]:
        # Still 200 with the cluster down: extraction works, and a restart would mend nothing.
        return {"status": "ok", "cluster": "up" if service.link.is_up else "down"}

    @routes.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    app.register_blueprint(routes)


class _Indices(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            measured = {each.job.index: self._measure(each) for each in summaries(self._service)}
        except KeytermsError as error:
            self._service.link.note(error)
            measured = {}
        is_up = self._service.link.is_up
        yield GaugeMetricFamily("keyterms_cluster_up", "1 if the cluster answers", is_up)
        for name, description in _INDEX_GAUGES.items():
            gauge = GaugeMetricFamily(f"keyterms_index_{name}", description, labels=("index",))
            for index, values in measured.items():
                if (value := values.get(name)) is not None:
                    gauge.add_metric((index,), value)
            yield gauge

    def _measure(self, summary: Summary) -> dict[str, float | None]:
        last = summary.last_run.status if summary.last_run else ""
        good = list_runs(self._service.cluster, summary.job.index, 1, equal("status", "finished"))
        return {
            **(vars(summary.status) if summary.status else {}),
            "running": last == "running",
            "last_run_failed": last in ("failed", "lost"),
            "last_success_timestamp_seconds": good[0].updated.timestamp() if good else None,
        }
