"""The C API against a real NiFi. `s2s-c-api-steps` is a C program that runs one scenario and prints what it saw."""

import random

import pytest

from harness import FlowFile

pytestmark = pytest.mark.parametrize("transport", ["raw", "http"])


@pytest.fixture
def echo(nifi):
    return nifi.echo()


@pytest.fixture
def steps(programs, nifi, transport):
    def run(scenario, port):
        result = programs.run("s2s-c-api-steps", nifi.url, transport, scenario, port.name)
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    return run


def parsed(line):
    """A line of the program's has hexadecimal names and values, then the content."""
    *texts, content = map(bytes.fromhex, line.split(","))
    return FlowFile(
        content, {name.decode(): value.decode() for name, value in zip(texts[::2], texts[1::2], strict=True)}
    )


def test_send_keeps_every_byte(steps, echo):
    assert steps("send", echo.input) == ["ok", "bad_record"]
    binary, empty = echo.drain()
    assert (binary.content, empty.content) == (b"\0\xff\n", b"")
    assert binary.attributes.items() >= {"nul": "a\0b", "é": ""}.items()


@pytest.mark.parametrize("scenario", ["receive", "pull"])
def test_receiving_keeps_every_byte(steps, echo, scenario):
    large = random.Random(1).randbytes(2_500_000)
    queued = [FlowFile(b"\0\xff", {"nul": "a\0b", "é": ""}), FlowFile(b""), FlowFile(large, {"k": "v"})]
    echo.put(queued)
    *lines, commit = steps(scenario, echo.output)
    assert (commit, echo.queued()) == ("ok", 0)
    for got, expected in zip(map(parsed, lines), queued, strict=True):
        assert got.content == expected.content
        assert got.attributes.items() >= expected.attributes.items()
    assert steps(scenario, echo.output) == ["ok"]


def test_a_batch_that_is_freed_or_stopped_goes_back(steps, echo):
    echo.put([FlowFile(b"kept")])
    assert steps("give-back", echo.output) == ["1", "1", "cancelled"]
    assert [each.content for each in echo.take(1)] == [b"kept"]


def test_another_thread_ends_a_wait(steps, echo):
    assert steps("stop-waiting", echo.output) == ["cancelled"]


def test_a_sender_keeps_order(steps, echo):
    assert steps("sender", echo.input) == ["ok", "3000"]
    assert [int(each.content) for each in echo.drain()] == list(range(3000))


def test_only_a_whole_committed_push_arrives(steps, echo):
    assert steps("push", echo.input) == ["misuse", "cancelled", "ok"]
    (arrived,) = echo.drain()
    assert (arrived.content, arrived.attributes["k"]) == (b"abcdef", "v")


def test_errors_of_nifi_have_their_codes(steps, echo):
    assert steps("send", echo.output)[0] == "unknown_port"
    echo.input.stop()
    assert steps("send", echo.input)[0] == "port_stopped"
