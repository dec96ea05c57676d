"""Formats and steps: on one core beside NiFi's record readers and writers, and on a large FlowFile in the bridge."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from bench import markdown, usage
from bench.markdown import figure
from bench.setting import KIB, MIB, Setting, announce, expect_count
from bench.targets import Target
from bench.turns import ratios
from harness import Bridge, Command, java_client, nifi_records

_MEMORY_TARGET = 128 * MIB
_HEADER = "id,name,title,agency,city,salary,hired,note\n"


def measure_steps(setting: Setting) -> str:
    title = f"Steps on one core, on {setting.scale.step_records:,} records"
    header = ("Work", "NiFi's fastest reader", "s2s, a second", "NiFi, a second")
    return markdown.table(title, header, _step_rows(setting))


def measure_split(setting: Setting) -> str:
    memory = f"Peak memory (target: {_MEMORY_TARGET // MIB} MiB)"
    header = ("Size", "Rows", "Seconds", "The bridge's CPU for each row, µs", memory)
    rows = (_split(setting, setting.scale.split_size // part) for part in (10, 1))
    return markdown.table("One CSV FlowFile to JSON records in Kafka", header, rows)


def _row(number: int, note: str = "") -> str:
    return f'{number},"Name, {number}",Engineer II,Water Works,Lyon,{40_000 + number % 9973}.50,2019-04-01,{note}ok\n'


def _event(number: int) -> str:
    account = {"BILL_ID": str(8_000_000_000 + number), "KIND": "residential"}
    event = {"ETS": str(1_700_000_000_000 + number), "NAME": "tune", "CHANNEL": str(number % 500)}
    return json.dumps({"ACNT": account, "EVT": event, "LOC": {"UTC_OFF": "-5", "CITY": "Lyon"}}) + "\n"


def _write(file: Path, head: str, line: Callable[[int], str], count: int) -> Path:
    with file.open("w") as out:
        out.write(head)
        out.writelines(map(line, range(count)))
    return file


def _step_rows(setting: Setting) -> Iterator[Sequence[str]]:
    count = setting.scale.step_records
    source = Path(__file__).with_name("NiFiRecords.java")
    java = java_client.build_on(nifi_records.libraries(), source, setting.folder / "records")
    works = (
        ("CSV to JSON", Target.CSV_TO_JSON, "csv", _HEADER, _row, ["commons", "jackson", "fastcsv"]),
        ("JSON map", Target.JSON_MAP, "map", "", _event, ["map"]),
    )
    for name, target, work, head, line, readers in works:
        announce(name)
        file = _write(setting.folder / "sample", head, line, count)
        ours, theirs = [], []
        for _ in range(setting.scale.rounds):
            rate, size = _run([setting.programs.path("s2s-bench-records"), work, file], count)
            runs = {reader: _run([*java, reader, file], count) for reader in readers}
            readers[:] = [max(runs, key=runs.__getitem__)]
            # NiFi's lines end with a line break, but for the last.
            expect_count("bytes that NiFi wrote", runs[readers[0]][1], size + count - 1)
            ours.append(rate)
            theirs.append(runs[readers[0]][0])
        setting.scores[target] = ratios(ours, theirs)
        yield [name, "JSON tree" if work == "map" else readers[0], markdown.spread(ours), markdown.spread(theirs)]


def _run(command: Sequence[str | Path], count: int) -> tuple[float, int]:
    """Records a second, and the bytes that were made."""
    on_one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), *command]
    made, size, seconds = subprocess.check_output(on_one_core, text=True, timeout=600).split()
    expect_count("records", int(made), count)
    return count / float(seconds), int(size)


def _split(setting: Setting, size: int) -> list[str]:
    announce(f"splitting {markdown.size(size)}")
    echo, topic, count = setting.nifi.echo(), setting.kafka.topic(4), size // KIB
    file = _write(setting.folder / "sample", _HEADER, lambda n: _row(n, "x" * (KIB - len(_row(n)))), count)
    Command(setting.programs, url=setting.nifi.url, transport="raw").run("send", echo.input.name, file)
    file.unlink()
    route = {"from": {"port": echo.output.name, "format": "csv"}, "to": {"topic": topic, "format": "json"}}
    config = {"nifi": {"url": setting.nifi.url}, "kafka": {"brokers": setting.kafka.brokers}, "routes": {"r": route}}
    start = time.perf_counter()
    with closing(Bridge(setting.programs, Path(tempfile.mkdtemp(dir=setting.folder)), config)) as bridge:
        bridge.wait_until(lambda: echo.queued() == 0, "the FlowFile to leave", 600, interval=0.2)
        seconds, cpu, peak = time.perf_counter() - start, usage.cpu_seconds(bridge.pid), usage.peak_memory(bridge.pid)
    expect_count("records in Kafka", sum(setting.kafka.end_offsets(topic).values()), count)
    memory = markdown.against(markdown.size(peak), peak, _MEMORY_TARGET)
    return [markdown.size(size), f"{count:,}", figure(seconds), figure(cpu / count * 1e6), memory]
