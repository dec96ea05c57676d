"""The library's rate beside that of NiFi's Java client."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from statistics import median

from bench import markdown, usage
from bench.clients import Client, Run, start_java, start_library
from bench.markdown import figure
from bench.setting import TRANSPORTS, Load, Setting, announce, expect_count
from harness import Echo, wait_until

_HEADER = ("FlowFiles", "Transport", "Way", "Library, a second", "Java, a second", "Ratio", "Range", "CPU ratio")


def measure(setting: Setting) -> str:
    with closing(start_library(setting)) as library, closing(start_java(setting)) as java:
        rows = list(_rows(setting, library, java))
        peaks = [markdown.size(usage.peak_memory(client.pid)) for client in (library, java)]
    table = markdown.table("The library and NiFi's Java client", _HEADER, rows)
    return f"{table}\n\nPeak memory over all rows: the library {peaks[0]}, Java {peaks[1]}."


def _rows(setting: Setting, library: Client, java: Client) -> Iterator[Sequence[str]]:
    scale, echo = setting.scale, setting.nifi.echo(fifo=False)
    for load in scale.loads:
        for transport in TRANSPORTS:
            work = f"{markdown.size(load.size)}, {load.per_transaction:,} a transaction"
            announce(f"{work}, {transport.upper()}")
            # A round that does not count opens the connections. The first on each transport also warms the JVMs.
            warm_up = scale.warm_up_seconds if load == scale.loads[0] else scale.round_seconds / 2
            runs: dict[Client, list[dict[str, Run]]] = {library: [], java: []}
            for client in runs:
                client.run("open", setting.nifi.url, transport, load.per_transaction)
                _push_and_pull(client, echo, load, warm_up)
            for number in range(scale.rounds):
                for client in (java, library) if number % 2 else (library, java):
                    runs[client].append(_push_and_pull(client, echo, load, scale.round_seconds))
            for way in ("push", "pull"):
                ours, theirs = ([each[way] for each in runs[client]] for client in (library, java))
                yield [work, transport.upper(), way, *_compare(ours, theirs)]


def _push_and_pull(client: Client, echo: Echo, load: Load, seconds: float) -> dict[str, Run]:
    milliseconds = round(seconds * 1000)
    push = client.run("push", echo.input.name, load.size, milliseconds)
    expect_count(f"FlowFiles in NiFi after {client.name} pushed", echo.queued(), push.flow_files)
    pull = client.run("pull", echo.output.name, push.flow_files, milliseconds)
    # On RAW, Java does not wait for NiFi to commit.
    wait_until(lambda: echo.queued() == push.flow_files - pull.flow_files, f"NiFi to forget what {client.name} pulled")
    expect_count(f"bytes that {client.name} pulled", pull.size, pull.flow_files * load.size)
    echo.drop_queued()
    return {"push": push, "pull": pull}


def _compare(ours: Sequence[Run], theirs: Sequence[Run]) -> list[str]:
    pairs = list(zip(ours, theirs, strict=True))
    ratios = [our.rate / their.rate for our, their in pairs]
    return [
        figure(median(run.rate for run in ours)),
        figure(median(run.rate for run in theirs)),
        figure(median(ratios)),
        f"{figure(min(ratios))} to {figure(max(ratios))}",
        figure(median(our.cpu_each / their.cpu_each for our, their in pairs)),
    ]
