"""The Flink releases that the connector is tested on: `FLINK_2.libraries()`."""

from dataclasses import dataclass
from pathlib import Path

from harness import maven

# What Flink's own `lib/` folder holds. Maven has no distribution.
_MODULES = (
    "clients",
    "streaming-java",
    "connector-base",
    "connector-files",
    "table-api-java-bridge",
    "table-planner-loader",
    "table-runtime",
    "runtime-web",
    "json",
    "csv",
)


@dataclass(frozen=True)
class FlinkRelease:
    version: str
    kafka_connector: str

    def libraries(self) -> Path:
        modules = [f"org.apache.flink:flink-{module}:{self.version}" for module in _MODULES]
        kafka = f"org.apache.flink:flink-connector-kafka:{self.kafka_connector}"
        return maven.libraries(f"flink-{self.version}", [*modules, kafka, "org.slf4j:slf4j-simple:1.7.36"])


FLINK_2 = FlinkRelease("2.3.0", "5.0.0-2.2")
FLINK_1 = FlinkRelease("1.20.3", "3.4.0-1.20")
