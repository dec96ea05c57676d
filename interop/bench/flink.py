"""The Flink connector beside the same jobs on NiFi's Java client."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

from bench import markdown
from bench.clients import start_library
from bench.markdown import figure
from bench.setting import KIB, TRANSPORTS, Setting, announce, expect_count
from harness import FLINK_2, Flink, Tuning, java_client, wait_until

_OURS = "s2s"
_TARGETS = {"source": 1, "sink": 20}
# A transaction for each record is so slow that the Java client's sink gets this much less to do.
_SINK_HANDICAP = 500
_HEADER = ("Job", "Java client's transport", "Connector, a second", "Java client, a second", "Target", "Ratio")


def measure(setting: Setting) -> str:
    with Flink(setting.folder / "flink-bench", FLINK_2, tuning=Tuning.THROUGHPUT) as flink:
        # The old connector was built on NiFi 1's client, and Flink has a logger of its own.
        client = [jar for jar in java_client.libraries("1.28.1").glob("*.jar") if not jar.name.startswith("slf4j")]
        jar = flink.upload([Path(__file__).with_name("FlinkJobs.java")], client)
        title = f"The Flink connector, on {setting.scale.flink_records:,} FlowFiles of 1 KiB"
        return markdown.table(title, _HEADER, _rows(setting, flink, jar))


def _rows(setting: Setting, flink: Flink, jar: str) -> Iterator[Sequence[str]]:
    contenders = [_OURS, *map(str.upper, TRANSPORTS)]
    for way, target in _TARGETS.items():
        announce(f"the Flink {way}")
        rates: dict[str, list[float]] = {name: [] for name in contenders}
        for number in range(0 if setting.scale.warm_up_seconds < 1 else -1, setting.scale.rounds):
            for name in contenders:
                rate = _rate(setting, flink, jar, way, name)
                rates[name] += [rate] if number >= 0 else []
        for name in contenders[1:]:
            ratios = [ours / theirs for ours, theirs in zip(rates[_OURS], rates[name], strict=True)]
            cells = [figure(median(rates[_OURS])), figure(median(rates[name])), str(target), markdown.spread(ratios)]
            yield [way, name, *cells]


def _rate(setting: Setting, flink: Flink, jar: str, way: str, contender: str) -> float:
    """From the first record in the job until the job has them all, or for a sink until NiFi has."""
    echo, clock, count = setting.nifi.echo(fifo=False), setting.folder / "clock", setting.scale.flink_records
    clock.unlink(missing_ok=True)
    if way == "source":
        with closing(start_library(setting)) as library:
            library.run("open", setting.nifi.url, "raw", min(count, 1000))
            library.run("fill", echo.input.name, KIB, count)
    elif contender != _OURS:
        count = max(count // _SINK_HANDICAP, 10)
    port = echo.output if way == "source" else echo.input
    arguments = [way, contender, setting.nifi.url, port.name, count, clock]
    job = flink.run("FlinkJobs", arguments, jar=jar, settings={"execution.checkpointing.interval": "1s"})
    # Asking Flink how the job is would take the cores from it.
    first, last = wait_until(clock.read_text, "every record", 600, ignoring=(FileNotFoundError,)).split()
    left = 0 if way == "source" else count
    job.wait_until(lambda: echo.queued() == left, "NiFi to commit")
    end = int(last) / 1000 if way == "source" else time.time()
    job.cancel()
    expect_count("FlowFiles in NiFi", echo.queued(), left)
    setting.nifi.remove_flows()
    return count / max(end - int(first) / 1000, 0.001)
