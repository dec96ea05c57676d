"""What the bridge moves between a sound NiFi and a sound Kafka, and where it holds."""

import random
import time
from collections import defaultdict
from datetime import UTC, datetime

import pytest

from harness import FlowFile, Record

both_transports = pytest.mark.parametrize("transport", ["raw", "http"])
ADDED_BY_NIFI = {"uuid", "filename", "path", "s2s.host", "s2s.address"}
AWKWARD_HEADERS = [
    [("binary", b"\xff\x00\xfe"), ("null", None), ("empty", b""), ("text", "é \n\0 😀".encode())],
    [("again", b"1"), ("other", b"x"), ("again", None), ("again", b"1"), ("again", b"\x80")],
    [("", b"no name"), (" ", b"blank name"), ("\u2003", b"wide blank name")],
    [("uuid", b"mine"), ("filename", b"mine"), ("path", b"mine"), ("s2s.host", b"mine"), ("s2s.address", b"mine")],
    [("kafka.topic", b"forged"), ("kafka.key", b"forged"), ("kafka.tombstone", b"true")],
    [("s2s1:2:again", b"s2s1:null"), ("lookalike", b"s2s1:hex:00")],
    [],
]


@pytest.fixture
def run(nifi, kafka, start_bridge):
    """Starts a bridge with these routes."""

    def start(transport="auto", properties=None, **routes):
        return start_bridge(
            {
                "name": f"b{random.getrandbits(48)}",
                "nifi": {"url": nifi.url, "transport": transport},
                "kafka": {"brokers": kafka.brokers, "properties": properties or {"client.id": "test"}},
                "routes": routes,
            }
        )

    return start


def from_port(echo, topic, **more):
    return {"from": {"port": echo.output.name}, "to": {"topic": topic, **more}}


def to_port(topic, echo, **more):
    return {"from": {"topic": topic, **more}, "to": {"port": echo.input.name}}


def length(kafka, topic):
    return sum(kafka.end_offsets(topic).values())


def awkward_record(number):
    key = [b"key %d" % number, b"\xff%d" % number, b"", None][number % 4]
    value = [b"%d \xff\x00" % number * 20, b"text %d" % number, b"%d" % number, b"", None][number % 5]
    return Record(value, key, [("number", b"%d" % number), *AWKWARD_HEADERS[number % 7]], partition=number % 3)


def essence(record, ignored=frozenset()):
    """NiFi keeps no order among attributes, so only the order of one name's headers counts."""
    headers = defaultdict(list)
    for name, value in record.headers:
        if name not in ignored:
            headers[name].append(value)
    return record.key, record.value, headers


@both_transports
def test_100000_records_come_back_from_nifi_equal_and_in_order(nifi, kafka, run, transport):
    source, echo, target = kafka.topic(partitions=3), nifi.echo(), kafka.topic(partitions=3)
    sent = [awkward_record(number) for number in range(100_000)]
    kafka.produce(source, sent)

    bridge = run(transport, there=to_port(source, echo), back=from_port(echo, target, partition="${kafka.partition}"))
    bridge.wait_until(lambda: length(kafka, target) >= len(sent), "all records", 240, interval=0.5)
    assert bridge.terminate() == 0

    received = kafka.consume(target)
    assert len(received) == len(sent)
    for partition in range(3):
        copies = (record for record in received if record.partition == partition)
        for original, copy in zip(sent[partition::3], copies, strict=True):
            assert essence(copy, ADDED_BY_NIFI - {name for name, _ in original.headers}) == essence(original)
    assert echo.queued() == 0
    # On a busy machine a server may be slow, which is no fault.
    assert [line for line in bridge.log.splitlines() if "waiting" in line and "has taken nothing" not in line] == []


@both_transports
def test_attributes_become_headers_and_come_back(nifi, kafka, run, transport):
    first, topic, second = nifi.echo(), kafka.topic(), nifi.echo()
    attributes = {"order.id": "17", "filename": "a.json", "path": "in/", "note": "grüß\n", "empty": "", "secret": "x"}
    first.put([FlowFile(b"\x00content\xff", attributes)])
    before = time.time()
    there = from_port(first, topic, key="${order.id}") | {"headers": {"exclude": "secret"}}
    run(transport, there=there, back=to_port(topic, second))

    del attributes["secret"]
    (record,) = kafka.consume(topic, 1)
    headers = {name: value.decode() for name, value in record.headers}
    assert (record.key, record.value) == (b"17", b"\x00content\xff")
    assert headers.items() >= attributes.items()
    assert headers.keys() == attributes.keys() | ADDED_BY_NIFI
    assert record.timestamp >= int(before * 1000)

    (flow_file,) = second.take(1)
    origin = {"kafka.topic": topic, "kafka.partition": "0", "kafka.offset": "0", "kafka.key": "17"}
    kept = {"kafka.timestamp": str(record.timestamp), "s2s1:1:uuid": headers["uuid"]}
    assert flow_file.content == record.value
    assert flow_file.attributes.items() >= (attributes | origin | kept).items()


def test_a_key_lands_where_java_would_put_it(nifi, kafka, run):
    echo, ours, theirs = nifi.echo(), kafka.topic(partitions=7), kafka.topic(partitions=7)
    keys = [f"key {number}" for number in range(50)]
    kafka.produce(theirs, [Record(b"", key.encode()) for key in keys])
    echo.put(FlowFile(b"", {"kafka.key": key}) for key in keys)
    run(route=from_port(echo, ours))

    def placement(topic):
        return {record.key: record.partition for record in kafka.consume(topic, len(keys))}

    assert placement(ours) == placement(theirs)


def test_attributes_choose_the_topic_and_the_timestamp(nifi, kafka, run):
    echo, topics, now = nifi.echo(), [kafka.topic(), kafka.topic()], int(time.time() * 1000)
    echo.put(FlowFile(topic.encode(), {"to": topic, "at": str(now - 5000)}) for topic in topics)
    run(route=from_port(echo, "${to}", allow="topic-*", timestamp="${at}"))
    for topic in topics:
        assert [(got.value, got.timestamp) for got in kafka.consume(topic, 1)] == [(topic.encode(), now - 5000)]


@both_transports
def test_a_record_of_several_megabytes_goes_round(nifi, kafka, run, transport):
    roomy = {"max.message.bytes": "10000000"}
    source, echo, target = kafka.topic(config=roomy), nifi.echo(), kafka.topic(config=roomy)
    values = [b"before", random.randbytes(5_000_000), b"after"]
    kafka.produce(source, map(Record, values))
    run(transport, {"message.max.bytes": 10_000_000}, there=to_port(source, echo), back=from_port(echo, target))
    assert [record.value for record in kafka.consume(target, 3)] == values


def test_start_counts_only_for_the_topics_that_a_new_group_finds(nifi, kafka, run):
    known, now = kafka.topic(), int(time.time())
    kafka.produce(known, [Record(b"old", timestamp=(now - 60) * 1000), Record(b"recent", timestamp=now * 1000)])
    latest, timed = nifi.echo(), nifi.echo()
    bridge = run(
        properties={"topic.metadata.refresh.interval.ms": 500},
        latest=to_port(f"{known}*", latest, start="latest"),
        timed=to_port(known, timed, start=datetime.fromtimestamp(now - 30, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")),
    )
    bridge.wait_for_log("route latest: running")
    kafka.produce(known, [Record(b"new")])
    bridge.freeze()
    kafka.produce(kafka.topic(name=f"{known}.later"), [Record(b"first of a later topic")])
    bridge.thaw()

    assert {flow_file.content for flow_file in latest.take(2)} == {b"new", b"first of a later topic"}
    assert [flow_file.content for flow_file in timed.take(2)] == [b"recent", b"new"]
    assert bridge.terminate() == 0
    assert latest.queued() == timed.queued() == 0


def test_routes_use_the_clusters_that_they_name(nifi, kafka, start_bridge):
    echo, topic, nowhere = nifi.echo(), kafka.topic(), "127.0.0.1:1"
    echo.put([FlowFile(b"found")])
    route = {"from": {"nifi": "real", "port": echo.output.id}, "to": {"kafka": "real", "topic": topic}}
    start_bridge(
        {
            "nifi": [{"url": f"http://{nowhere}"}, {"name": "real", "url": nifi.url}],
            "kafka": [{"brokers": nowhere}, {"name": "real", "brokers": kafka.brokers}],
            "routes": {"route": route},
        }
    )
    assert kafka.consume(topic, 1)[0].value == b"found"


def test_routes_wait_for_what_is_missing_and_name_it(nifi, kafka, run):
    echo, name = nifi.echo(), f"late-{random.getrandbits(48)}"
    echo.input.stop()
    bridge = run(
        reader=to_port(name, echo),
        writer=from_port(echo, f"{name}-copy"),
        mistyped={"from": {"topic": name}, "to": {"port": "no such port"}},
    )
    bridge.wait_for_log(rf"route mistyped: waiting: .*{echo.input.name}.*\[unknown_port\]")
    bridge.wait_for_log(rf"route writer: waiting: .*{name}-copy.*\[unknown_topic\]")
    bridge.wait_for_log(r"route reader: waiting: .*\[port_stopped\]")
    echo.input.start()
    bridge.wait_for_log(rf"route reader: waiting: .*{name}.*\[unknown_topic\]")

    copy = kafka.topic(name=f"{name}-copy")
    kafka.produce(kafka.topic(name=name), [Record(b"at last")])
    assert kafka.consume(copy, 1)[0].value == b"at last"
    assert bridge.terminate() == 0


BAD_FLOW_FILES = {
    "missing_value": FlowFile(b"bad"),
    "too_large": FlowFile(random.randbytes(3_000_000), {"id": "over librdkafka's limit"}),
    "too_large for the topic": FlowFile(random.randbytes(30_000), {"id": "over the topic's limit"}),
}


@both_transports
def test_a_bad_flow_file_holds_its_route_and_its_neighbours_are_not_repeated(nifi, kafka, run, transport):
    values = [b"%d" % number for number in range(20)]
    good = [FlowFile(value, {"id": "x"}) for value in values]
    cases = [(nifi.echo(), kafka.topic(config={"max.message.bytes": "20000"})) for _ in BAD_FLOW_FILES]
    for (echo, _), bad in zip(cases, BAD_FLOW_FILES.values(), strict=True):
        echo.put([*good[:10], bad, *good[10:]])
    routes = {f"r{index}": from_port(echo, topic, key="${id}") for index, (echo, topic) in enumerate(cases)}

    bridge = run(transport, **routes)
    held = [
        bridge.wait_for_log(rf"route {route}: held at record ([-0-9a-f]+): .*\[{fault.split()[0]}\]")[1]
        for route, fault in zip(routes, BAD_FLOW_FILES, strict=True)
    ]
    bridge.wait_until(lambda: all(echo.queued() == 11 for echo, _ in cases), "NiFi to forget those before")
    time.sleep(3)  # several retries
    assert bridge.terminate() == 0
    assert bridge.log.count("held at") == len(cases)

    for (echo, topic), uuid in zip(cases, held, strict=True):
        assert [record.value for record in kafka.consume(topic)] == values[:10]
        assert uuid in [flow_file.attributes["uuid"] for flow_file in echo.take(11) if flow_file.content not in values]


def test_a_held_route_goes_on_once_the_cause_is_mended(nifi, kafka, run):
    echo, topic = nifi.echo(), kafka.topic()
    echo.put(FlowFile(b"%d" % number, {"to": topic + "-new" * (number == 5)}) for number in range(10))
    bridge = run(route=from_port(echo, "${to}", allow=f"{topic}*"))
    bridge.wait_for_log(r"held at record .*\[unknown_topic\]")

    assert kafka.consume(kafka.topic(name=f"{topic}-new"), 1)[0].value == b"5"
    bridge.wait_for_log(r"held at(.|\n)*running")
    assert [int(record.value) for record in kafka.consume(topic, 9)] == [0, 1, 2, 3, 4, 6, 7, 8, 9]


def test_a_record_that_nifi_would_refuse_holds_its_partition(nifi, kafka, run):
    topic, echo = kafka.topic(), nifi.echo()
    crowded = Record(b"bad", headers=[(f"h{number}", b"") for number in range(25_001)])
    kafka.produce(topic, [Record(b"before"), crowded, Record(b"after")])
    bridge = run(route=to_port(topic, echo) | {"group": topic})
    bridge.wait_for_log(rf"held at record {topic}:0:1: .*\[bad_record\]")
    time.sleep(1)  # several retries
    assert bridge.terminate() == 0
    assert [flow_file.content for flow_file in echo.drain()] == [b"before"]
    assert kafka.committed(topic, topic) == {0: 1}
