"""Both clients on our own server, where NiFi's cost for each FlowFile is out of the way, and a plain TCP copy."""

import socket
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from statistics import median

from bench import markdown
from bench.clients import Client, Contender, start_java, start_library
from bench.setting import MIB, TRANSPORTS, Setting, announce, expect_count
from bench.targets import Target
from bench.turns import ratios, take_turns
from harness import free_port, wait_until

_SMALL = 200
# Java pulls over HTTP a byte at a time, and would take minutes.
_HTTP_HANDICAP = 8
_TCP = "Plain TCP copy"


@contextmanager
def counting_server(setting: Setting) -> Iterator[tuple[Contender, str]]:
    """The server that server.cpp describes, and its URL."""
    port = free_port()
    settings = {"bind": f"127.0.0.1:{port}", "raw_bind": f"127.0.0.1:{free_port()}", "memory": "4GB"}
    with closing(Contender("our server", [setting.programs.path("s2s-bench-server")])) as server:
        server.run("open", setting.sample, settings=settings)
        yield server, f"http://127.0.0.1:{port}/nifi"


def measure(setting: Setting) -> str:
    header = ("FlowFiles", "Client", "Push, MiB a second", "Pull, MiB a second")
    return markdown.table("On our own server", header, _rows(setting))


def _rows(setting: Setting) -> Iterator[Sequence[str]]:
    scale = setting.scale
    loads = (
        (_SMALL, 5000, scale.own_server_bytes // 4, (Target.OWN_SMALL_PUSH, Target.OWN_SMALL_PULL)),
        (scale.streamed_size, 1, scale.own_server_bytes, (Target.OWN_LARGE_PUSH, Target.OWN_LARGE_PULL)),
    )
    with (
        counting_server(setting) as (server, url),
        closing(start_library(setting)) as library,
        closing(start_java(setting)) as java,
    ):
        for size, per_transaction, total, targets in loads:
            work = f"{markdown.size(size)}, {per_transaction:,} a transaction"
            announce(f"our own server, {work}")
            turns: dict[str, Callable[[], Sequence[float]]] = {}
            for client, name in ((library, "Library"), (java, "Java")):
                for transport in TRANSPORTS:
                    count = max(total // size // (_HTTP_HANDICAP if (client, transport) == (java, "http") else 1), 1)
                    connect = partial(client.open, url, transport, per_transaction)
                    turns[f"{name}, {transport.upper()}"] = partial(
                        _push_and_pull, server, client, connect, size, count
                    )
            if size != _SMALL:
                turns[_TCP] = lambda: [_copy_over_tcp(scale.own_server_bytes)] * 2
            rates = {name: list(zip(*rounds, strict=True)) for name, rounds in take_turns(scale, turns).items()}
            _score(setting, targets, rates)
            yield from ([work, name, *map(markdown.spread, ways)] for name, ways in rates.items())


def _score(setting: Setting, targets: Sequence[Target], rates: Mapping[str, Sequence[Sequence[float]]]) -> None:
    rivals = [_TCP] if _TCP in rates else ["Java, RAW", "Java, HTTP"]
    for way, target in enumerate(targets):
        setting.scores[target] = ratios(
            rates["Library, RAW"][way], max((rates[each][way] for each in rivals), key=median)
        )


def _push_and_pull(
    server: Contender, client: Client, connect: Callable[[], None], size: int, count: int
) -> Sequence[float]:
    connect()
    # A first FlowFile each way opens the connections.
    _move(server, client, size, 1)
    return _move(server, client, size, count)


def _move(server: Contender, client: Client, size: int, count: int) -> Sequence[float]:
    push = client.move("push", "In", size, count=count)
    expect_count("bytes at the server", server.run("pushed").size, size * count)
    server.run("offer", size, count)
    pull = client.move("pull", "Out", size, count=count)
    expect_count(f"bytes that {client.name} pulled", pull.size, size * count)
    taken: list[int] = []

    def is_all_committed() -> bool:
        taken.append(server.run("taken").flow_files)
        return sum(taken) == count

    wait_until(is_all_committed, "the server to hear of every commit")
    return [run.size / MIB / run.seconds for run in (push, pull)]


def _copy_over_tcp(total: int) -> float:
    """MiB a second, from one buffer into another. Both calls release Python's lock."""
    sent, received = bytes(MIB), bytearray(MIB)

    def send(to: socket.socket) -> None:
        with to:
            for _ in range(total // MIB):
                to.sendall(sent)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        start = time.perf_counter()
        sending = thread.submit(send, socket.create_connection(listener.getsockname()))
        with listener.accept()[0] as connection:
            arrived = sum(iter(partial(connection.recv_into, received), 0))
        seconds = time.perf_counter() - start
        sending.result()
    expect_count("bytes that were copied", arrived, total)
    return total / MIB / seconds
