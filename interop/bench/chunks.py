"""One FlowFile that is far larger than a Kafka record, and than the memory that the bridge may take."""

import itertools
from collections.abc import Sequence
from contextlib import closing
from time import perf_counter

from bench import markdown, usage
from bench.clients import start_library
from bench.setting import MIB, TRANSPORTS, Setting, announce, expect_count
from harness import Bridge

_MEMORY_TARGET = 192 * MIB
_WAYS = dict(zip(TRANSPORTS, ("exactly-once", "at-least-once"), strict=True))


def measure(setting: Setting) -> str:
    title = f"One FlowFile of {markdown.size(setting.scale.large_size)} from NiFi to Kafka to NiFi"
    memory = f"Peak memory (target: {_MEMORY_TARGET // MIB} MiB)"
    header = ("Transport", "Delivery", "To Kafka, MiB a second", "To NiFi, MiB a second", memory)
    return markdown.table(title, header, (_row(setting, *way) for way in _WAYS.items()))


def _row(setting: Setting, transport: str, delivery: str) -> Sequence[str]:
    announce(f"one FlowFile in chunks, {transport.upper()}")
    size, kafka = setting.scale.large_size, setting.kafka
    out, into, topic = setting.nifi.echo(), setting.nifi.echo(), kafka.topic()
    kafka.topic(name=f"s2s.{topic}.out.ledger")
    routes = {
        "out": {"from": {"port": out.output.name}, "to": {"topic": topic, "chunk": True}, "delivery": delivery},
        "in": {"from": {"topic": topic}, "to": {"port": into.input.name}},
    }
    nifi = {"url": setting.nifi.url, "transport": transport}
    config = {"name": topic, "nifi": nifi, "kafka": {"brokers": kafka.brokers}, "routes": routes}
    with closing(start_library(setting)) as library:
        library.open(setting.nifi, transport, 1)
        library.move("push", out.input.name, size, count=1)
        times = [perf_counter()]
        with closing(Bridge(setting.programs, setting.folder / topic, config)) as bridge:
            for stage in (lambda: out.queued() == 0, lambda: into.queued() == 1):
                bridge.wait_until(stage, "the FlowFile to move", 1800, interval=0.2)
                times.append(perf_counter())
            peak = usage.peak_memory(bridge.pid)
        same = library.move("compare", into.output.name, size, count=1).size
        expect_count("bytes that came back the same", same, size)
    kafka.delete(topic)
    rates = [markdown.figure(size / MIB / (end - start)) for start, end in itertools.pairwise(times)]
    return [transport.upper(), delivery, *rates, markdown.against(markdown.size(peak), peak, _MEMORY_TARGET)]
