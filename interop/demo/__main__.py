"""Starts NiFi, Kafka and the bridge, and follows three orders through them."""

import json
import select
import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from harness import Bridge, FlowFile, KafkaServer, NiFiServer, Programs
from harness.entry import run_until_interrupted

CONFIG = Path(__file__).with_name("bridge.yaml")
ORDERS = [("1001", "eu", "green tea", 2), ("1002", "us", "coffee", 12), ("1003", "eu", "cocoa", 1)]
LINGER_MINUTES = 15


def show(content: bytes | None, labels: Iterable[tuple[str, str]]) -> None:
    print(f"  {(content or b'').decode()}")
    for name, value in sorted(labels):
        print(f"      {name}: {value}")


def follow_orders(nifi: NiFiServer, kafka: KafkaServer, folder: Path, cleanup: ExitStack) -> None:
    orders, returned = nifi.echo(name="orders"), nifi.echo(name="returned")
    topic = kafka.topic(name="orders")
    print(f"\nRunning s2s-bridge with this file:\n\n{CONFIG.read_text()}")
    env = {"NIFI_URL": nifi.url, "KAFKA_BROKERS": kafka.brokers}
    bridge = cleanup.enter_context(closing(Bridge(Programs(), folder, CONFIG.read_text(), env=env)))

    print(f"1. {len(ORDERS)} FlowFiles enter NiFi, and queue at its output port {orders.output.name}.")
    orders.put(
        FlowFile(json.dumps({"item": item, "count": count}).encode(), {"order.id": order_id, "region": region})
        for order_id, region, item, count in ORDERS
    )
    bridge.wait_until(lambda: returned.queued() >= len(ORDERS), "the orders to come back to NiFi")

    print(f"\n2. The bridge has written them to the topic {topic}, with their attributes as headers:")
    for record in kafka.consume(topic, len(ORDERS)):
        print(f"  offset {record.offset}, key {(record.key or b'').decode()}")
        show(record.value, ((name, (value or b"").decode()) for name, value in record.headers))

    print(f"\n3. And it has read them back into NiFi's input port {returned.input.name}, with these attributes:")
    for flow_file in returned.take(len(ORDERS)):
        show(flow_file.content, flow_file.attributes.items())


def main() -> None:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="s2s-demo-")))
        print("Starting NiFi and Kafka. The first run downloads them.", flush=True)
        # RAW would listen on every interface, and a browser cannot reach into a network namespace.
        nifi = cleanup.enter_context(NiFiServer(folder / "nifi", raw=False))
        kafka = cleanup.enter_context(KafkaServer(folder / "kafka"))
        print(f"NiFi:  {nifi.url}\nKafka: {kafka.brokers}")
        follow_orders(nifi, kafka, folder / "bridge", cleanup)
        if sys.stdin.isatty():
            print(f"\nThe flow is at {nifi.url} for {LINGER_MINUTES} minutes. Press Enter to end it now.", flush=True)
            if select.select([sys.stdin], [], [], LINGER_MINUTES * 60)[0]:
                sys.stdin.readline()
    print("\nThe servers have ended, and their data is deleted.")


if __name__ == "__main__":
    run_until_interrupted(main)
