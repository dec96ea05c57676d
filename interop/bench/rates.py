"""The library beside NiFi's Java client, on a real NiFi."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean, median

from bench import link, markdown, usage
from bench.clients import Client, Run, java_client_command, start_java, start_library
from bench.setting import KIB, TRANSPORTS, Setting, announce, expect_count
from bench.targets import Target
from bench.turns import ratios, take_turns
from harness import Echo, NiFi, wait_until

_WAYS = ("push", "pull")
_HEADER = ("FlowFiles", "Transport", "Way", "Library, a second", "Java, a second", "Ratio", "CPU each, µs", "CPU ratio")

_Pairs = Mapping[str, Sequence[Client]]  # the library and Java, by transport


@dataclass(frozen=True)
class _Load:
    size: int
    per_transaction: int
    twist: str = ""
    targets: tuple[Target, Target] | None = None  # for each way; none where NiFi is the limit

    def __str__(self) -> str:
        return f"{markdown.size(self.size)}, {self.per_transaction:,} a transaction{self.twist and ', '}{self.twist}"


@dataclass(frozen=True)
class _Row:
    load: _Load
    transport: str
    way: str
    ours: Sequence[Run]
    theirs: Sequence[Run]

    @property
    def rate_ratios(self) -> Sequence[float]:
        return ratios((run.rate for run in self.ours), (run.rate for run in self.theirs))

    @property
    def cpu_ratios(self) -> Sequence[float]:
        return ratios((run.cpu_each for run in self.ours), (run.cpu_each for run in self.theirs))

    def cells(self) -> Sequence[str]:
        rates = (markdown.figure(median(run.rate for run in runs)) for runs in (self.ours, self.theirs))
        cpu = markdown.figure(median(run.cpu_each for run in self.ours) * 1e6)
        ratio, cpu_ratio = markdown.spread(self.rate_ratios), markdown.spread(self.cpu_ratios)
        return [str(self.load), self.transport.upper(), self.way, *rates, ratio, cpu, cpu_ratio]


def measure(setting: Setting) -> str:
    with _pairs(setting) as pairs:
        rows = list(_rows(setting, pairs))
        ours, theirs = (usage.peak_memory(client.pid) for client in pairs["raw"])
    _score_rates(setting, rows)
    cpu = [row.cpu_ratios for row in rows]
    setting.scores[Target.CPU_MEAN] = [geometric_mean(in_round) for in_round in zip(*cpu, strict=True)]
    setting.scores[Target.CPU_WORST] = max(cpu, key=median)
    setting.scores[Target.MEMORY] = [ours / theirs]
    table = markdown.table("The library and NiFi's Java client", _HEADER, (row.cells() for row in rows))
    return f"{table}\n\nPeak memory over all RAW rows: the library {markdown.size(ours)}, Java {markdown.size(theirs)}."


def measure_link(setting: Setting) -> str:
    load = _Load(KIB, 100, "20 ms", (Target.LINK_PUSH, Target.LINK_PULL))
    with link.far_away(setting.nifi) as far, _pairs(setting) as pairs:
        rows = list(_compare(setting, pairs, far.url, setting.nifi.echo(fifo=False, tasks=4), load, threads=4))
    if far.bytes_to_nifi < sum(run.size for row in rows if row.way == "push" for run in (*row.ours, *row.theirs)):
        raise RuntimeError("a client has found a way to NiFi that does not lead over the slow link")
    _score_rates(setting, rows)
    return markdown.table("Both clients over a link with 20 ms of delay", _HEADER, (row.cells() for row in rows))


@contextmanager
def _pairs(setting: Setting) -> Iterator[_Pairs]:
    starters = (partial(start_library, setting), partial(start_java, setting, java_client_command(setting)))
    with ExitStack() as running:
        yield {transport: [running.enter_context(closing(start())) for start in starters] for transport in TRANSPORTS}


def measure_start(setting: Setting) -> str:
    announce("cold starts")
    echo = setting.nifi.echo()
    starters = {
        "The library": partial(start_library, setting),
        "The Java client": partial(start_java, setting, java_client_command(setting)),
    }
    turns = {name: partial(_milliseconds_to_first, setting, echo, start) for name, start in starters.items()}
    times = take_turns(setting.scale, turns)
    setting.scores[Target.START] = ratios(*times.values())
    rows = ([name, markdown.spread(each)] for name, each in times.items())
    return markdown.table("From the start of a process to its first committed FlowFile", ("Client", "ms"), rows)


def _milliseconds_to_first(setting: Setting, echo: Echo, start: Callable[[], Client]) -> float:
    began = time.perf_counter()
    with closing(start()) as client:
        client.open(setting.nifi, "raw", 1)
        client.move("push", echo.input.name, KIB, count=1)
        took = time.perf_counter() - began
    expect_count("FlowFiles in NiFi", len(echo.drain()), 1)
    return took * 1000


def _rows(setting: Setting, clients: _Pairs) -> Iterator[_Row]:
    nifi = setting.nifi
    loads = (
        _Load(KIB, 5000),
        _Load(200, 5000),
        _Load(KIB, 100, targets=(Target.PUSH_100, Target.PULL_100)),
        _Load(KIB, 1, targets=(Target.PUSH_1, Target.PULL_1)),
        _Load(64 * KIB, 100),
        _Load(setting.scale.streamed_size, 1),
        _Load(64 * KIB, 100, "compressed"),
    )
    echo = nifi.echo(fifo=False)
    for load in loads:
        yield from _compare(setting, clients, nifi, echo, load)
    nifi.remove_flows()
    announce("starting a NiFi with TLS")
    with setting.secure_nifi() as secure:
        echo = secure.echo(fifo=False)
        for load in (_Load(KIB, 5000, "TLS"), _Load(64 * KIB, 100, "TLS")):
            yield from _compare(setting, clients, secure, echo, load)


def _compare(
    setting: Setting, clients: _Pairs, server: NiFi | str, echo: Echo, load: _Load, threads: int = 1
) -> Iterator[_Row]:
    announce(str(load))
    turns, compression = {}, load.twist == "compressed"
    for transport, pair in clients.items():
        for client in pair:
            client.open(server, transport, load.per_transaction, threads=threads, compression=compression)
            turns[client] = partial(_push_and_pull, client, echo, load, setting.scale.round_seconds)
    # NiFi's own code is cold on the first load of each server.
    if setting.scale.warms_up and (load.size, load.per_transaction) == (KIB, 5000):
        for turn in [*turns.values()] * 2:
            turn()
    rounds = take_turns(setting.scale, turns)
    for transport, pair in clients.items():
        for way in _WAYS:
            ours, theirs = ([each[way] for each in rounds[client]] for client in pair)
            yield _Row(load, transport, way, ours, theirs)


def _push_and_pull(client: Client, echo: Echo, load: _Load, seconds: float) -> Mapping[str, Run]:
    push = client.move("push", echo.input.name, load.size, seconds=seconds)
    expect_count(f"FlowFiles in NiFi after {client.name} pushed", echo.queued(), push.flow_files)
    pull = client.move("pull", echo.output.name, load.size, count=push.flow_files, seconds=seconds)
    # On RAW, Java does not wait for NiFi to commit.
    wait_until(lambda: echo.queued() == push.flow_files - pull.flow_files, f"NiFi to forget what {client.name} pulled")
    expect_count(f"bytes that {client.name} pulled", pull.size, pull.flow_files * load.size)
    echo.drop_queued()
    return {"push": push, "pull": pull}


def _score_rates(setting: Setting, rows: Sequence[_Row]) -> None:
    """The library on RAW, which it picks by default, meets Java on whichever transport is the better for Java."""
    bound = []
    for row in (row for row in rows if row.transport == "raw"):
        rivals = (
            [run.rate for run in other.theirs] for other in rows if (other.load, other.way) == (row.load, row.way)
        )
        score = ratios((run.rate for run in row.ours), max(rivals, key=median))
        if row.load.targets:
            setting.scores[row.load.targets[_WAYS.index(row.way)]] = score
        else:
            bound.append(score)
    if bound:
        setting.scores[Target.NIFI_BOUND] = min(bound, key=median)
