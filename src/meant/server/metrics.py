"""What Prometheus reads. No label holds anything that a client wrote."""

import os
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from meant.core.dataset import OUT_OF_SCOPE
from meant.core.prediction import Prediction

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The environment variable that names where workers keep their figures. The library reads it at import."""

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_CONFIDENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)

REQUESTS = Counter("meant_requests", "Requests answered.", ["route", "status"])
REQUEST_SECONDS = Histogram("meant_request_seconds", "Time to answer a request.", ["route"], buckets=_SECONDS)
PREDICTIONS = Counter("meant_predictions", "Texts answered, by the answer.", ["model", "intent"])
CONFIDENCE = Histogram(
    "meant_confidence", "The confidence of answers that have an intent.", ["model"], buckets=_CONFIDENCES
)
FALLBACKS = Counter("meant_fallbacks", "Rejected texts for the fallback model, by outcome.", ["outcome"])
BATCH_TEXTS = Histogram("meant_batch_texts", "Texts in a batch.", buckets=(1, 2, 4, 8, 16, 32, 64, 256, 1000))
WAITING_TEXTS = Gauge("meant_waiting_texts", "Texts that wait for a batch.", multiprocess_mode="livesum")
MODEL_WORKERS = Gauge(
    "meant_model_workers", "Workers that serve a model.", ["model", "id"], multiprocess_mode="livesum"
)
RELOADS = Counter("meant_reloads", "Changes to a model's folder, by outcome.", ["model", "outcome"])
LOG_DROPPED = Counter("meant_log_dropped", "Predictions that could not be written to the log.")

_PROCESS_METRICS = ("process_resident_memory_bytes", "process_cpu_seconds_total", "process_open_fds")


def exposition() -> bytes:
    """All metrics in Prometheus' text format, added up over the workers."""
    if SHARED_FOLDER not in os.environ:
        return generate_latest()
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return generate_latest(registry)


def share_process_metrics() -> None:
    """Copies this worker's memory, processor time and open files to where they are added up."""
    for name in _PROCESS_METRICS:
        samples = (
            each for family in REGISTRY.restricted_registry([name]).collect() for each in family.samples
        )
        for sample in samples:
            _process_gauge(name).set(sample.value)


def count_request(route: str, status: int, seconds: float) -> None:
    count, observe = _request_meters(route, status)
    count()
    observe(seconds)


def count_predictions(model: str, predictions: Iterable[Prediction]) -> None:
    for prediction in predictions:
        count, observe = _prediction_meters(model, prediction.intent)
        count()
        if prediction.intent is not None:
            observe(prediction.confidence)


_Meters = tuple[Callable[[], None], Callable[[float], None]]


# Looking a metric up by its labels takes longer than counting.
@cache
def _request_meters(route: str, status: int) -> _Meters:
    return REQUESTS.labels(route, status).inc, REQUEST_SECONDS.labels(route).observe


@lru_cache(maxsize=10_000)
def _prediction_meters(model: str, intent: str | None) -> _Meters:
    return PREDICTIONS.labels(model, intent or OUT_OF_SCOPE).inc, CONFIDENCE.labels(model).observe


@cache
def _process_gauge(name: str) -> Gauge:
    return Gauge(name, "The sum over the workers.", registry=None, multiprocess_mode="livesum")
