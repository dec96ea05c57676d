"""NiFi's own record readers and writers, to compare against: `nifi_records.libraries()`."""

from pathlib import Path

from harness import maven
from harness.nifi_release import NIFI_2

_MODULES = (
    "record-serialization-services",
    "record-serialization-service-api",
    "record",
    "schema-registry-service-api",
    "mock",
)


def libraries() -> Path:
    modules = [f"org.apache.nifi:nifi-{module}:{NIFI_2.version}" for module in _MODULES]
    return maven.libraries("nifi-records", [*modules, "org.slf4j:slf4j-nop:2.0.17"])
