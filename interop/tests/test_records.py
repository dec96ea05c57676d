"""Formats and steps between the real servers, and Avro beside Apache's and Confluent's own libraries."""

import base64
import datetime
import io
import json
import re
import signal
from decimal import Decimal

import avro.datafile
import avro.io
import avro.schema
import pytest
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from harness import FlowFile, Record, wait_until
from harness.accounting import tally
from harness.programs import REPOSITORY, write_config

EXAMPLES = REPOSITORY / "docs/examples/steps"
KEY = bytes(range(32))
EVERY_TYPE = {
    "type": "record",
    "name": "All",
    "namespace": "test",
    "fields": [
        {"name": "count", "type": "long"},
        {"name": "ratio", "type": "double"},
        {"name": "small", "type": "float"},
        {"name": "flag", "type": "boolean"},
        {"name": "raw", "type": "bytes"},
        {"name": "code", "type": {"type": "fixed", "name": "Code", "size": 2}},
        {"name": "suit", "type": {"type": "enum", "name": "Suit", "symbols": ["A", "B"]}},
        {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
        {"name": "tags", "type": {"type": "array", "items": ["int", "string"]}},
        {"name": "names", "type": {"type": "map", "values": "string"}},
        {"name": "next", "type": ["null", "All"]},
    ],
}


def datum(number, following=None):
    plain = {"count": -(2**63) + number, "ratio": 0.1, "small": 1.5, "flag": True, "raw": b"\0\xff", "code": b"ab"}
    price = Decimal("-1234567890123456789012.80") + number
    return plain | {"suit": "B", "price": price, "tags": [1, "2"], "names": {"é": "🌍"}, "next": following}


def config_of(nifi, kafka, routes, **more):
    return {"nifi": {"url": nifi.url}, "kafka": {"brokers": kafka.brokers, **more}, "routes": routes}


def decrypted(sealed):
    label, _, box = sealed.rpartition(":")
    box = base64.b64decode(box)
    return json.loads(AESGCM(KEY).decrypt(box[:12], box[12:], f"{label}:".encode()))


def test_the_examples(nifi, kafka, registry, start_bridge, programs):
    env = {"NIFI_URL": nifi.url, "KAFKA_BROKERS": kafka.brokers, "REGISTRY_URL": registry.url}
    env["BILLING_KEY"] = base64.b64encode(KEY).decode()
    position = b"MSG,3,1,1,4CA2D6,1,2026/03/01,02:10:07,,,37000,,,53.2,-6.1"
    set_top = {"ACNT": {"BILL_ID": " 0123456789 ", "PLAN": "gold"}, "EVT": {"ETS": 17}, "LOC": {"UTC_OFF": "-5"}}
    samples = {
        "Salaries": (EXAMPLES / "salaries.csv").read_bytes() + b"Clerk,2,much,2020-01-01\n",
        "Sales": (EXAMPLES / "sales.json").read_bytes(),
        "Aircraft": position + b"\r\n",
        "Set-top Events": json.dumps(set_top).encode(),
        "Web Events": b'{"accountId":9876543210,"time":"18"}\n{"accountId":1,"time":19}\n',
    }
    for port, content in samples.items():
        nifi.echo(output=port).put([FlowFile(content)])
    assert programs.run("s2s-bridge", "provision", EXAMPLES / "bridge.yaml", "--apply", env=env).returncode == 0

    start_bridge(EXAMPLES / "bridge.yaml", env=env)

    read = AvroDeserializer(SchemaRegistryClient({"url": registry.url}))
    context = SerializationContext("salaries", MessageField.VALUE)
    assert [read(record.value, context) for record in kafka.consume("salaries", 2)] == [
        {"role": "Librarian", "grade": 3, "salary": Decimal("41250.10"), "since": datetime.date(2019, 4, 1)},
        {"role": "Engineer, bridges", "grade": None, "salary": Decimal(68000), "since": datetime.date(2021, 9, 15)},
    ]
    (letter,) = kafka.consume("ingest.dead", 1)
    assert dict(letter.headers)["s2s.error.reason"].startswith(b"line 4: $.salary is not a decimal")
    assert letter.value.endswith(b"Role,Grade,Salary,Since\nClerk,2,much,2020-01-01")

    (sale,) = kafka.consume("sales", 1)
    assert (sale.key, sale.value) == (
        b"4",
        b'{"id_store":4,"event_type":"sale","value_product":19.90,"city":"Toulouse"}',
    )
    assert json.loads(kafka.consume("sales.unmatched", 1)[0].value)["id_store"] == 9

    (line,) = kafka.consume("adsb-raw", 1)
    headers = dict(line.headers)
    assert (line.key, line.value, headers["ClientID"]) == (b"4CA2D6", position, b"roof")
    hop = rb"v=1;route=adsb;host=[^;]+;time=\S+Z;from=" + headers["uuid"] + b":1"
    assert re.fullmatch(hop, headers["s2s.lineage"])
    assert not [name for name in headers if name.startswith("s2s.step")]

    events = sorted((json.loads(record.value) for record in kafka.consume("billing", 2)), key=lambda e: e["timestamp"])
    assert [decrypted(event["billingId"]) for event in events] == ["0123456789", "9876543210"]
    assert [decrypted(event["data"]["customerAccount"]["billingId"]) for event in events] == [
        "0123456789",
        "9876543210",
    ]
    assert [(event["data"]["utcOffset"], event.get("unknownData")) for event in events] == [
        (-5, {"ACNT": {"PLAN": "gold"}}),
        (0, None),
    ]
    reason = dict(kafka.consume("billing.dead", 1)[0].headers)["s2s.error.reason"]
    assert reason == b"line 2: step 2 (validate): $.billingId does not match its pattern."


def test_try_needs_no_server_and_no_secret(programs):
    result = programs.run(
        "s2s-bridge", "try", EXAMPLES / "bridge.yaml", "sales", EXAMPLES / "sales.json", "--no-secrets"
    )

    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    assert [(line["to"]["topic"], line["attributes"].get("kafka.key")) for line in lines] == [
        ("sales", "4"),
        ("sales.unmatched", None),
    ]
    assert json.loads(lines[0]["content"])["city"] == "Toulouse"
    wrong = programs.run("s2s-bridge", "try", EXAMPLES / "bridge.yaml", "web", EXAMPLES / "stores.csv", "--no-secrets")
    assert (wrong.returncode, json.loads(wrong.stdout.splitlines()[0])["error"]["code"]) == (6, "bad_record")


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard"])
def test_an_avro_file_comes_back_the_same_through_json(codec, nifi, kafka, start_bridge, tmp_path):
    source, target, topic = nifi.echo(), nifi.echo(), kafka.topic()
    (tmp_path / "all.avsc").write_text(json.dumps(EVERY_TYPE))
    data = [datum(number, datum(0) if number % 2 else None) for number in range(700)]
    file = io.BytesIO()
    writer = avro.datafile.DataFileWriter(file, avro.io.DatumWriter(), avro.schema.parse(json.dumps(EVERY_TYPE)), codec)
    for each in data:
        writer.append(each)
    writer.flush()
    source.put([FlowFile(file.getvalue())])
    back = {"port": target.input.name, "format": {"type": "avro", "schema": tmp_path / "all.avsc"}}
    routes = {
        "out": {"from": {"port": source.output.name, "format": "avro"}, "to": {"topic": topic, "format": "json"}},
        "back": {"from": {"topic": topic, "format": "json"}, "to": back | {"merge": {"count": 400, "time": "2s"}}},
    }

    start_bridge(config_of(nifi, kafka, routes) | {"name": topic})

    merged = target.take(2)
    read = [
        each for one in merged for each in avro.datafile.DataFileReader(io.BytesIO(one.content), avro.io.DatumReader())
    ]
    assert read == data
    facts = [[one.attributes[name] for name in ("record.count", "kafka.offset", "kafka.max.offset")] for one in merged]
    assert facts == [["400", "0", "399"], ["300", "400", "699"]]
    assert b'"price":-1234567890123456789012.80,' in kafka.consume(topic)[0].value


def test_confluents_records_are_read_and_a_registry_that_is_down_is_waited_for(nifi, kafka, registry, start_bridge):
    echo, topic, dead = nifi.echo(), kafka.topic(), kafka.topic()
    write = AvroSerializer(SchemaRegistryClient({"url": registry.url}), (EXAMPLES / "salary.avsc").read_text())
    salary = {"role": "Cook; head", "grade": 1, "salary": Decimal("1.50"), "since": datetime.date(1970, 1, 2)}
    value = write(salary, SerializationContext(topic, MessageField.VALUE))
    kafka.produce(topic, [Record(value), Record(b"\0\0\0\0\x09"), Record(None, b"gone"), Record(value)])
    registry.down = True
    to = {"port": echo.input.name, "format": "csv", "merge": {"time": "500ms"}}
    routes = {"r": {"from": {"topic": topic, "format": "avro-confluent"}, "to": to, "dead_letter": {"topic": dead}}}

    bridge = start_bridge(config_of(nifi, kafka, routes, registry={"url": registry.url}))

    assert "schema registry answers 503" in bridge.wait_for_state("r", "refused")["cause"]["message"]
    registry.down = False
    row = b'role,grade,salary,since\n"Cook; head",1,1.50,1\n'
    assert [each.content for each in echo.take(3)] == [row, b"", row]
    assert b"Schema not found" in dict(kafka.consume(dead, 1)[0].headers)["s2s.error.reason"]


def test_tables_follow_their_file_and_their_topic(nifi, kafka, start_bridge, tmp_path):
    echo, topic, table = nifi.echo(), kafka.topic(), kafka.topic(3, {"cleanup.policy": "compact"})
    kafka.produce(table, [Record(b"old", b"1"), Record(b"new", b"1"), Record(b"x", b"2"), Record(None, b"2")])
    file = tmp_path / "cities.properties"
    file.write_text("# By store\n1 = K\\u00f6ln\n")
    steps = [
        {"lookup": {"key": "$.id", "table": {"topic": table}, "into": "$.tier"}},
        {"lookup": {"key": "$.id", "table": {"file": file}, "into": "$.city"}},
    ]
    routes = {"r": {"from": {"port": echo.output.name, "format": "json"}, "steps": steps, "to": {"topic": topic}}}
    echo.put([FlowFile(b'[{"id":1},{"id":2}]')])

    start_bridge(config_of(nifi, kafka, routes))

    assert [json.loads(each.value) for each in kafka.consume(topic, 2)] == [
        {"id": 1, "tier": "new", "city": "Köln"},
        {"id": 2},
    ]
    kafka.produce(table, [Record(b"late", b"2")])
    file.write_text("2:Lyon\r\n")

    def has_caught_up():
        echo.put([FlowFile(b'{"id":2}')])
        return json.loads(kafka.consume(topic)[-1].value) == {"id": 2, "tier": "late", "city": "Lyon"}

    wait_until(has_caught_up, "both tables to change", interval=0.3)


def test_a_held_row_repeats_no_neighbour_and_replays_through_the_mended_steps(
    nifi, kafka, start_bridge, programs, tmp_path
):
    echo, topic = nifi.echo(), kafka.topic()
    route = {"from": {"port": echo.output.name, "format": "csv"}, "to": {"topic": topic, "format": "json"}}
    config = config_of(nifi, kafka, {"r": route | {"steps": [{"map": {"$.n": {"from": "$.n", "type": "int"}}}]}})
    config["name"] = topic
    echo.put([FlowFile(b"n\n1\n2\nthree\n4\n")])
    bridge = start_bridge(config)
    record = bridge.wait_for_log(r"held at record (\S+:3): line 4: step 1 \(map\)")[1]
    bridge.wait_until(lambda: bridge.route("r")["retries"] >= 3, "several tries")

    assert programs.run("s2s-bridge", "skip", bridge.config_file, "r", record, "--folder", tmp_path).returncode == 0

    wait_until(lambda: echo.queued() == 0, "the FlowFile to leave")
    write_config(tmp_path / "mended.yaml", config | {"routes": {"r": route}})
    replay = programs.run("s2s-bridge", "dead-letters", tmp_path / "mended.yaml", "replay", "--folder", tmp_path)
    assert replay.stdout == "Replayed 1 of 1.\n"
    assert [(json.loads(each.value)["n"], dict(each.headers)["s2s.row"]) for each in kafka.consume(topic, 4)] == [
        (1, b"1"),
        (2, b"2"),
        (4, b"4"),
        ("three", b"3"),
    ]


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
def test_kills_in_the_middle_of_a_split_repeat_rows_only_without_a_ledger(delivery, nifi, kafka, start_bridge):
    echo, topic, dead, rows = nifi.echo(), kafka.topic(), kafka.topic(), 150_000
    kafka.topic(config={"retention.ms": "-1"}, name=f"s2s.{topic}.r.ledger")
    kinds = ["bad" if n % 10_000 == 1 else "noise" if n % 7 == 0 else "good" for n in range(rows)]
    echo.put([FlowFile(("n,kind,pad\n" + "".join(f"{n},{kinds[n]},{'x' * 20}\n" for n in range(rows))).encode())])
    steps = [
        {"filter": {"$.kind": {"not": "noise"}}},
        {"validate": {"$.kind": "good"}},
        # This and the lineage make each copy of a row differ from the one before.
        {"encrypt": {"fields": "$.pad", "key_id": "k"}},
    ]
    route = {"from": {"port": echo.output.name, "format": "csv"}, "steps": steps, "to": {"topic": topic, "key": "$.n"}}
    route |= {"lineage": True, "delivery": delivery, "dead_letter": {"topic": dead}}
    config = config_of(nifi, kafka, {"r": route}, properties={"session.timeout.ms": 2000, "heartbeat.interval.ms": 300})
    config |= {"name": topic, "memory": "4 MB", "keys": {"k": base64.b64encode(KEY).decode()}}

    for done in (20_000, 60_000):
        bridge = start_bridge(config)
        bridge.wait_until(lambda: bridge.route("r").get("delivered", 0) >= done, "some rows", interval=0.01)  # noqa: B023
        bridge.send_signal(signal.SIGKILL)
        assert echo.queued() == 1
    start_bridge(config).wait_until(lambda: echo.queued() == 0, "the FlowFile to leave", 120)

    numbers = [int(record.key) for record in kafka.consume(topic)]
    assert set(numbers) == {n for n in range(rows) if kinds[n] == "good"}
    repeated = tally(rows, ((0, number) for number in numbers)).repeated
    assert (repeated == 0) == (delivery == "exactly-once")
    assert (len(kafka.consume(dead)) == kinds.count("bad")) == (delivery == "exactly-once")
