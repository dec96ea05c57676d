"""The bridge at full rate and at rest, on the system's librdkafka and on a current one."""

import itertools
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import markdown, usage
from bench.setting import KIB, MIB, TRANSPORTS, Setting, announce, expect_count
from harness import Bridge, Echo, FlowFile, Record
from harness.programs import current_librdkafka_env

_MEMORY_TARGET = 96 * MIB
_IDLE_TARGET_PERCENT = 1
_FEEDS_MEMORY_TARGET = 256 * MIB
_FEEDS_TARGET_PERCENT = 5
_PARTITIONS = 4


@dataclass(frozen=True)
class _Variant:
    transport: str
    librdkafka: str
    env: Mapping[str, str]

    def cells(self) -> list[str]:
        return [self.transport.upper(), self.librdkafka]


def measure_busy(setting: Setting) -> str:
    title = f"The bridge at full rate, on {setting.scale.bridge_records:,} records of 1 KiB"
    memory = f"Peak memory (target: {_MEMORY_TARGET // MIB} MiB)"
    header = ("Transport", "librdkafka", "Way", "Records a second", "CPU for each, µs", memory)
    return markdown.table(title, header, _busy_rows(setting))


def measure_idle(setting: Setting) -> str:
    announce("idle bridges")
    variants, seconds = _variants(setting), setting.scale.idle_seconds
    with ExitStack() as running:
        bridges = [_start_idle(setting, variant, running) for variant in variants]
        time.sleep(seconds / 3)  # polls of an empty port slow down gradually
        before = [usage.cpu_seconds(bridge.pid) for bridge in bridges]
        time.sleep(seconds)
        rows = []
        for variant, bridge, start in zip(variants, bridges, before, strict=True):
            percent = (usage.cpu_seconds(bridge.pid) - start) / seconds * 100
            share = markdown.against(f"{percent:.2f}%", percent, _IDLE_TARGET_PERCENT)
            rows.append([*variant.cells(), share, markdown.size(usage.peak_memory(bridge.pid))])
    header = ("Transport", "librdkafka", f"Share of a core (target: {_IDLE_TARGET_PERCENT}%)", "Peak memory")
    return markdown.table("An idle bridge, with a route each way", header, rows)


def measure_feeds(setting: Setting) -> str:
    count = setting.scale.feeds
    share, memory = f"target: {_FEEDS_TARGET_PERCENT}%", f"target: {_FEEDS_MEMORY_TARGET // MIB} MiB"
    header = ("Transport", "librdkafka", f"Share of a core ({share})", f"Peak memory ({memory})")
    return markdown.table(f"{count} idle routes, of which {count // 3} read Kafka", header, _feed_rows(setting))


def _feed_rows(setting: Setting) -> Iterator[Sequence[str]]:
    kafka, readers, seconds = setting.kafka, setting.scale.feeds // 3, setting.scale.idle_seconds
    echoes = [setting.nifi.echo() for _ in range(setting.scale.feeds - readers)]
    routes: dict[str, object] = {}
    for number, echo in enumerate(echoes[:readers]):
        source = kafka.topic()
        kafka.produce(source, [Record(b"first")])
        routes[f"in{number}"] = _into_nifi(source, echo)["in"]
    for variant in _variants(setting):
        announce(f"many routes, {variant.transport.upper()}, librdkafka {variant.librdkafka}")
        target = kafka.topic()
        routes |= {f"out{number}": _out_of_nifi(echo, target)["out"] for number, echo in enumerate(echoes)}
        for echo in echoes[readers:]:
            echo.put([FlowFile(b"first")])
        with closing(_start(setting, variant, routes)) as bridge:
            expect_count("records through all routes", len(kafka.consume(target, len(echoes))), len(echoes))
            time.sleep(seconds)
            before = usage.cpu_seconds(bridge.pid)
            time.sleep(seconds)
            percent, peak = (usage.cpu_seconds(bridge.pid) - before) / seconds * 100, usage.peak_memory(bridge.pid)
            bridge.terminate()
        share = markdown.against(f"{percent:.2f}%", percent, _FEEDS_TARGET_PERCENT)
        yield [*variant.cells(), share, markdown.against(markdown.size(peak), peak, _FEEDS_MEMORY_TARGET)]


def _busy_rows(setting: Setting) -> Iterator[Sequence[str]]:
    kafka, count = setting.kafka, setting.scale.bridge_records
    source, echo = kafka.topic(_PARTITIONS), setting.nifi.echo()
    value = random.randbytes(KIB)
    kafka.produce(source, (Record(value, b"%d" % number, [("source", b"bench")]) for number in range(count)))
    for variant in _variants(setting):
        announce(f"the bridge, {variant.transport.upper()}, librdkafka {variant.librdkafka}")
        figures = _run_until(setting, variant, _into_nifi(source, echo), lambda: echo.queued() >= count)
        expect_count("FlowFiles in NiFi", echo.queued(), count)
        yield [*variant.cells(), "Kafka to NiFi", *figures]

        target = kafka.topic(_PARTITIONS)
        figures = _run_until(setting, variant, _out_of_nifi(echo, target), lambda: echo.queued() == 0)
        expect_count("records in Kafka", sum(kafka.end_offsets(target).values()), count)
        yield [*variant.cells(), "NiFi to Kafka", *figures]


def _run_until(
    setting: Setting, variant: _Variant, routes: Mapping[str, object], done: Callable[[], bool]
) -> list[str]:
    count, start = setting.scale.bridge_records, time.perf_counter()
    with closing(_start(setting, variant, routes)) as bridge:
        bridge.wait_until(done, "the bridge to move every record", 300, interval=0.1)
        seconds, cpu, peak = time.perf_counter() - start, usage.cpu_seconds(bridge.pid), usage.peak_memory(bridge.pid)
    memory = markdown.against(markdown.size(peak), peak, _MEMORY_TARGET)
    return [markdown.figure(count / seconds), markdown.figure(cpu / count * 1e6), memory]


def _start_idle(setting: Setting, variant: _Variant, running: ExitStack) -> Bridge:
    """One record passes through both routes first, as a bridge that cannot connect would be idle too."""
    source, echo, target = setting.kafka.topic(), setting.nifi.echo(), setting.kafka.topic()
    setting.kafka.produce(source, [Record(b"first")])
    routes = _into_nifi(source, echo) | _out_of_nifi(echo, target)
    bridge = running.enter_context(closing(_start(setting, variant, routes)))
    bridge.wait_until(partial(setting.kafka.consume, target), "a record to pass through both routes")
    return bridge


def _into_nifi(topic: str, echo: Echo) -> dict[str, object]:
    return {"in": {"from": {"topic": topic}, "to": {"port": echo.input.name}}}


def _out_of_nifi(echo: Echo, topic: str) -> dict[str, object]:
    return {"out": {"from": {"port": echo.output.name}, "to": {"topic": topic}}}


def _start(setting: Setting, variant: _Variant, routes: Mapping[str, object]) -> Bridge:
    folder = Path(tempfile.mkdtemp(prefix="bridge-", dir=setting.folder))
    config = {
        "name": folder.name,  # a new consumer group, which starts at the beginning
        "nifi": {"url": setting.nifi.url, "transport": variant.transport},
        "kafka": {"brokers": setting.kafka.brokers},
        "routes": routes,
    }
    return Bridge(setting.programs, folder, config, env=variant.env)


def _variants(setting: Setting) -> list[_Variant]:
    envs = [{}, current_librdkafka_env(setting.folder)]
    return [
        _Variant(transport, setting.programs.librdkafka_version(env), env)
        for transport, env in itertools.product(TRANSPORTS, envs)
    ]
