"""The Flink connector beside the same jobs on NiFi's Java client."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from statistics import median

from bench import markdown
from bench.clients import start_library
from bench.setting import KIB, TRANSPORTS, Setting, announce, expect_count
from bench.targets import Target
from bench.turns import ratios, take_turns
from harness import FLINK_2, Flink, Tuning, java_client, wait_until
from harness.rest import RestError

_OURS = "s2s"
_TARGETS = {"source": Target.FLINK_SOURCE, "sink": Target.FLINK_SINK}
# A transaction for each record is so slow that the Java client's sink gets this much less to do.
_SINK_HANDICAP = 500
_HEADER = ("Job", "The connector, a second", "Java client on RAW", "Java client on HTTP")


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
        rates = take_turns(setting.scale, {name: partial(_rate, setting, flink, jar, way, name) for name in contenders})
        better = max(contenders[1:], key=lambda name: median(rates[name]))
        setting.scores[target] = ratios(rates[_OURS], rates[better])
        yield [way, *(markdown.spread(rates[name]) for name in contenders)]


def _rate(setting: Setting, flink: Flink, jar: str, way: str, contender: str) -> float:
    """From the first record in the job until the job has them all, or for a sink until NiFi has."""
    echo, clock, count = setting.nifi.echo(fifo=False), setting.folder / "clock", setting.scale.flink_records
    clock.unlink(missing_ok=True)
    if way == "source":
        with closing(start_library(setting)) as library:
            library.open(setting.nifi, "raw", 1000)
            library.move("push", echo.input.name, KIB, count=count)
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
    with suppress(RestError):  # a sink's job may have ended by itself
        job.cancel()
    expect_count("FlowFiles in NiFi", echo.queued(), left)
    setting.nifi.remove_flows()
    return count / max(end - int(first) / 1000, 0.001)
