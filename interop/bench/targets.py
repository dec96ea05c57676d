"""The ratios that we hold ourselves to. Each is ours over the peer's, in the same round."""

import enum


class Target(enum.Enum):
    """A label, the ratio to reach, and whether less is better."""

    PUSH_1 = ("Library push, 1 KiB, 1 a transaction: rate / Java client's", 30)
    PULL_1 = ("Library pull, 1 KiB, 1 a transaction: rate / Java client's", 30)
    PUSH_100 = ("Library push, 1 KiB, 100 a transaction: rate / Java client's", 3)
    PULL_100 = ("Library pull, 1 KiB, 100 a transaction: rate / Java client's", 8)
    NIFI_BOUND = ("Library, the worst row where NiFi is the limit: rate / Java client's", 1)
    LINK_PUSH = ("Library push over the 20 ms link: rate / Java client's", 2)
    LINK_PULL = ("Library pull over the 20 ms link: rate / Java client's", 2)
    CPU_MEAN = ("Library, geometric mean of the rows: CPU / Java client's", 1 / 5, True)
    CPU_WORST = ("Library, the worst row: CPU / Java client's", 1, True)
    MEMORY = ("Library: peak memory / Java client's", 1 / 10, True)
    START = ("Library: time from start to first FlowFile / Java client's", 1 / 20, True)
    OWN_SMALL_PUSH = ("Library push to our server, 200 B: rate / Java client's", 5)
    OWN_SMALL_PULL = ("Library pull from our server, 200 B: rate / Java client's", 5)
    OWN_LARGE_PUSH = ("Library push to our server, 64 MiB: rate / plain TCP's", 0.8)
    OWN_LARGE_PULL = ("Library pull from our server, 64 MiB: rate / plain TCP's", 0.8)
    TO_NIFI = ("Bridge to NiFi: rate / Java bridge's", 1)
    TO_KAFKA = ("Bridge to Kafka: rate / Java bridge's", 1)
    TO_NIFI_CPU = ("Bridge to NiFi: CPU / Java bridge's", 1 / 3, True)
    TO_KAFKA_CPU = ("Bridge to Kafka: CPU / Java bridge's", 1 / 3, True)
    BRIDGE_MEMORY = ("Bridge: peak memory / Java bridge's", 1 / 5, True)
    PACKED_TO_NIFI = ("Bridge to NiFi, 1,000 records a FlowFile: rate / Java bridge's", 2)
    PACKED_TO_KAFKA = ("Bridge to Kafka, 1,000 records a FlowFile: rate / Java bridge's", 2)
    LISTEN = ("Bridge from its own port to Kafka: rate / bare producer's", 0.9)
    EXACTLY_ONCE = ("Bridge, exactly once: rate / at least once", 0.8)
    DELAY = ("Bridge, 100 records a second: 99th-percentile delay / Java bridge's", 1 / 2, True)
    CSV_TO_JSON = ("CSV to JSON on one core: rate / NiFi's records", 3)
    JSON_MAP = ("JSON map on one core: rate / NiFi's records", 3)
    FLINK_SOURCE = ("Flink source: rate / Java client's", 1)
    FLINK_SINK = ("Flink sink: rate / Java client's", 20)

    def __init__(self, label: str, ratio: float, less_is_better: bool = False) -> None:
        self.label, self.ratio, self.less_is_better = label, ratio, less_is_better

    def margin(self, reached: float) -> float:
        """At least 1 if the target is met."""
        return self.ratio / reached if self.less_is_better else reached / self.ratio
