"""What Prometheus reads. No label holds anything that a client wrote."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

REQUESTS = Counter("meant_requests", "Requests answered.", ["route", "status"])
REQUEST_SECONDS = Histogram("meant_request_seconds", "Time to answer a request.", ["route"], buckets=_SECONDS)
PREDICTIONS = Counter("meant_predictions", "Texts answered, by the answer.", ["model", "intent"])
BATCH_TEXTS = Histogram("meant_batch_texts", "Texts in a batch.", buckets=(1, 2, 4, 8, 16, 32, 64, 256, 1000))
WAITING_TEXTS = Gauge("meant_waiting_texts", "Texts that wait for a batch.")
RELOADS = Counter("meant_reloads", "Changes to a model's folder, by outcome.", ["model", "outcome"])
