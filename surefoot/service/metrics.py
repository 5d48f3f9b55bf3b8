"""What `/metrics` reports. No label holds anything that a request said."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from surefoot.results import Result


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.responses = Counter(
            "surefoot_responses", "Responses by HTTP status.", ["code"], registry=registry
        )
        self.hang_ups = Counter(
            "surefoot_hang_ups", "Questions whose client left first.", registry=registry
        )
        self.waiting = Gauge(
            "surefoot_queue_waiting", "Questions waiting for a worker.", registry=registry
        )
        self.working = Gauge("surefoot_queue_working", "Questions in hand.", registry=registry)
        self._results = Counter(
            "surefoot_results", "Results by outcome.", ["status", "cause"], registry=registry
        )
        self._seconds = Histogram(
            "surefoot_latency_seconds",
            "Time to a result, the wait for a worker included.",
            buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600),
            registry=registry,
        )
        self._cost = Histogram(
            "surefoot_cost",
            "Budget spent on a question.",
            buckets=(5, 10, 15, 20, 30, 50, 100, 200, 400),
            registry=registry,
        )
        self._calls = Counter("surefoot_model_calls", "Requests to a model.", registry=registry)
        self._tokens = Counter("surefoot_tokens", "Tokens by kind.", ["kind"], registry=registry)

    def count(self, result: Result, seconds: float) -> None:
        self._results.labels(result.status, result.cause or "").inc()
        self._seconds.observe(seconds)
        self._cost.observe(result.cost)
        self._calls.inc(result.usage.calls)
        self._tokens.labels("prompt").inc(result.usage.prompt_tokens)
        self._tokens.labels("completion").inc(result.usage.completion_tokens)
