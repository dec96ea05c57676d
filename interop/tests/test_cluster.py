"""The library against three NiFi nodes. The first runs ZooKeeper, so the seed that gets killed is the second."""

import json
import threading
from contextlib import ExitStack, contextmanager

import pytest

from harness import FlowFile, Process, wait_until
from harness.programs import check_for_sanitizer_report

TRANSPORTS = ["raw", "http"]
both_transports = pytest.mark.parametrize("transport", TRANSPORTS)


def numbered(numbers):
    return [FlowFile(b"%d" % number) for number in numbers]


def numbers_in(flow_files):
    return sorted(int(each.content) for each in flow_files)


@both_transports
def test_every_node_is_used_in_both_directions(command, cluster, transport):
    echo = cluster.echo()
    s2s = command(cluster, url=f"http://localhost:1,{cluster.nodes[1].url}", transport=transport, batch_count=10)
    assert len(json.loads(s2s.run("peers", "--json").stdout)) == 3

    s2s.send(echo.input.name, numbered(range(1200)), "--parallel=3")
    shares = echo.queued_per_node().values()
    assert (len(shares), sum(shares)) == (3, 1200)
    assert min(shares) > 0

    assert numbers_in(s2s.changed(batch_count=100).receive(echo.output.name)) == list(range(1200))
    assert echo.queued() == 0


@both_transports
def test_pushes_lean_away_from_a_loaded_node_and_starve_none(command, cluster, transport):
    ballast, echo, loaded = cluster.echo(), cluster.echo(), cluster.nodes[2]
    ballast.put(numbered(range(3000)), node=loaded.rest)
    s2s = command(cluster, transport=transport, batch_count=1)

    def loads():
        return sorted(peer["queued"] for peer in json.loads(s2s.run("peers", "--json").stdout))

    wait_until(lambda: loads() == [0, 0, 3000], "a heartbeat to carry the load", interval=0.5)
    s2s.send(echo.input.name, numbered(range(200)), "--parallel=3")
    shares = echo.queued_per_node()
    assert 0 < shares.pop(loaded.web_port) < min(shares.values())


def test_the_doctor_names_a_peer_that_cannot_be_reached(command, cluster):
    lost = f"localhost:{cluster.nodes[2].web_port}"
    findings = command(cluster, transport="http", address_map=f"{lost}=nifi.invalid:1").doctor(status=1)
    peers = [each for each in findings if each["check"] == "peer"]
    assert sorted(each["level"] for each in peers) == ["failed", "ok", "ok"]
    assert any("nifi.invalid does not resolve" in each["message"] for each in peers)


class Receiver(Process):
    """`s2s receive --follow`, whose log holds the numbers that it has taken."""

    def numbers(self):
        return {int(line) for line in self.log.split("\n")[:-1] if line.isdigit()}


@contextmanager
def kept_sending(programs, s2s, port, committed):
    """Sends numbers as a careful script does: after a failure, it goes on from the count that the command reports."""
    done = threading.Event()

    def send():
        while not done.is_set():
            lines = "".join(f"{number}\n" for number in range(len(committed), len(committed) + 300))
            result = programs.run("s2s", "send", port, "--framing=lines", "--json", env=s2s.env, input=lines)
            committed.extend(lines.split()[: json.loads(result.stdout)["flow_files"]])
            done.wait(0.1)

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def test_killing_the_seed_loses_nothing_and_it_is_used_again_on_its_return(programs, command, cluster, tmp_path):
    seed = cluster.nodes[1]
    flows = [(transport, cluster.echo(), []) for transport in TRANSPORTS]
    receivers = []

    def wait_for_flow():
        for receiver in receivers:
            enough = len(receiver.numbers()) + 600
            wait_until(lambda: len(receiver.numbers()) > enough, "FlowFiles to flow", 90, interval=0.3)  # noqa: B023

    with ExitStack() as running:
        with ExitStack() as sending:
            for transport, echo, committed in flows:
                s2s = command(cluster, url=seed.url, transport=transport, batch_count=20)
                receive = [programs.path("s2s"), "receive", echo.output.name, "--follow", "--framing=lines"]
                receivers.append(Receiver(receive, tmp_path / f"{transport}.log", s2s.env))
                running.callback(receivers[-1].kill)
                seeds = s2s.changed(url=f"{seed.url},{cluster.nodes[2].url}")
                sending.enter_context(kept_sending(programs, seeds, echo.input.name, committed))
            wait_for_flow()
            seed.kill()
            wait_for_flow()

        cluster.start()
        for (_, echo, committed), receiver in zip(flows, receivers, strict=True):
            echo.put(numbered([len(committed) + 1000]), node=seed.rest)
            expected = {*range(len(committed)), len(committed) + 1000}
            wait_until(lambda: receiver.numbers() >= expected, "every FlowFile", 120, interval=0.3)  # noqa: B023
            check_for_sanitizer_report(receiver.log)
