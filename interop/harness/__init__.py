"""Real NiFi and Kafka servers for tests, benchmarks and the demo.

In a test, ask for the fixtures of `interop/conftest.py`::

    from harness import FlowFile, Record, wait_until

    def test_port_to_topic(nifi, kafka, start_bridge):
        echo, topic = nifi.echo(), kafka.topic(partitions=3)
        bridge = start_bridge({
            "nifi": {"url": nifi.url},
            "kafka": {"brokers": kafka.brokers},
            "routes": {"r": {"from": {"port": echo.output.name}, "to": {"topic": topic}}},
        })
        echo.put([FlowFile(b"hello", {"colour": "red"})])
        assert kafka.consume(topic, 1)[0].value == b"hello"
        wait_until(lambda: echo.queued() == 0, "NiFi to forget the FlowFile")
        assert bridge.terminate() == 0

Run it with `.venv/bin/python -m harness pytest interop/tests/test_x.py`.

Elsewhere, a server is a context manager that starts it and kills it::

    with NiFiServer(folder / "nifi", tuning=Tuning.THROUGHPUT) as nifi, KafkaServer(folder / "kafka") as kafka:
        ...

NiFi opens its RAW and cluster ports on every interface, so run such a program as
`.venv/bin/python -m harness isolate python -m PACKAGE`, which gives it a network with only loopback.
"""

from harness.certificates import Certificates
from harness.cluster import Cluster
from harness.command import Command
from harness.flink import Flink
from harness.flink_release import FLINK_1, FLINK_2
from harness.flow import Echo, Port
from harness.jdk import Tuning
from harness.kafka import Kafka, Record
from harness.kafka_server import KafkaServer
from harness.nifi import NiFi
from harness.nifi_release import NIFI_1, NIFI_2
from harness.nifi_server import NiFiServer
from harness.ports import free_port
from harness.process import Process
from harness.programs import Bridge, Programs
from harness.relay import Relay
from harness.site_to_site import FlowFile
from harness.waiting import wait_until

__all__ = [
    "FLINK_1",
    "FLINK_2",
    "NIFI_1",
    "NIFI_2",
    "Bridge",
    "Certificates",
    "Cluster",
    "Command",
    "Echo",
    "Flink",
    "FlowFile",
    "Kafka",
    "KafkaServer",
    "NiFi",
    "NiFiServer",
    "Port",
    "Process",
    "Programs",
    "Record",
    "Relay",
    "Tuning",
    "free_port",
    "wait_until",
]
