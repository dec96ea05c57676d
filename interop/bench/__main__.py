"""Starts NiFi and Kafka, runs the benchmarks, and prints Markdown for docs/performance.md."""

import argparse
import dataclasses
import os
import platform
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil

from bench import bridge, chunks, crowd, flink, large, markdown, rates, records
from bench.setting import FULL, TINY, Setting, announce
from harness import NIFI_2, KafkaServer, NiFiServer, Programs, Tuning, java_client, kafka_server, namespace
from harness.entry import run_until_interrupted

# The rates come first, and so warm NiFi for the rest. The large FlowFiles come last, as they keep the disk busy.
BENCHMARKS: dict[str, Callable[[Setting], str]] = {
    "rates": rates.measure,
    "bridge": bridge.measure_busy,
    "idle": bridge.measure_idle,
    "feeds": bridge.measure_feeds,
    "steps": records.measure_steps,
    "split": records.measure_split,
    "crowd": crowd.measure,
    "flink": flink.measure,
    "large": large.measure,
    "chunks": chunks.measure,
}


def describe_machine() -> str:
    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"{len(os.sched_getaffinity(0))} cores ({models[0] if models else platform.machine()}), "
        f"{markdown.size(psutil.virtual_memory().total)}, {platform.freedesktop_os_release()['PRETTY_NAME']}.\n"
        f"NiFi {NIFI_2.version}, Kafka {kafka_server.VERSION}, NiFi's Java client {java_client.VERSION}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS, help="the benchmarks to run")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N", help="rounds for each rate")
    parser.add_argument("--tiny", action="store_true", help="so little data that the figures mean nothing")
    options = parser.parse_args()
    if not namespace.is_isolated():
        parser.error("NiFi would listen on every interface. Run: make bench")
    scale = TINY if options.tiny else FULL
    scale = dataclasses.replace(scale, rounds=options.rounds or scale.rounds)

    announce("starting NiFi and Kafka")
    # Swapping would slow down whichever client is the faster, as it queues more.
    no_swapping = {"nifi.queue.swap.threshold": 1_000_000}
    with (
        tempfile.TemporaryDirectory(prefix="s2s-bench-") as folder,
        NiFiServer(Path(folder, "nifi"), tuning=Tuning.THROUGHPUT, properties=no_swapping) as nifi,
        KafkaServer(Path(folder, "kafka"), tuning=Tuning.THROUGHPUT) as kafka,
    ):
        sections = [describe_machine()]
        try:
            for name in filter(options.only.__contains__, BENCHMARKS):
                sections.append(BENCHMARKS[name](Setting(nifi, kafka, Programs(), Path(folder), scale)))
                nifi.remove_flows()
        finally:
            print(*sections, sep="\n\n")


if __name__ == "__main__":
    run_until_interrupted(main)
