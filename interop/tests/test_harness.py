"""The harness's own promises, on which the other tests rest. None of these runs the product."""

import subprocess
import sys

import psutil
import pytest
import requests
from confluent_kafka import KafkaError, Producer

from harness import FlowFile, Record, wait_until
from harness.programs import check_for_sanitizer_report
from harness.rest import RestError
from harness.site_to_site import VERSION_HEADER


@pytest.mark.parametrize("server", ["nifi", "secure_nifi", "nifi1", "secure_nifi1"])
def test_the_independent_client_gets_back_what_it_put(request, server):
    echo = request.getfixturevalue(server).echo()
    echo.put([FlowFile(b"\x00\xff", {"colour": "gr\u00fcn"}), FlowFile(), FlowFile(b"last")])
    assert echo.queued() == 3

    first, second = echo.take(2)

    assert (first.content, first.attributes["colour"], second.content) == (b"\x00\xff", "gr\u00fcn", b"")
    assert [flow_file.content for flow_file in echo.drain()] == [b"last"]
    assert echo.queued() == 0


@pytest.mark.parametrize("server", ["secure_nifi", "secure_nifi1"])
def test_nifi_issues_accepts_and_revokes_a_token(request, server):
    nifi = request.getfixturevalue(server)
    echo, token = nifi.echo(), nifi.token()
    bearer = {"Authorization": f"Bearer {token}"}

    site = nifi.anonymous_rest.request("GET", "/site-to-site", headers=bearer).json()
    assert echo.input.id in [port["id"] for port in site["controller"]["inputPorts"]]

    nifi.revoke(token)
    with pytest.raises(RestError, match=": 401"):
        nifi.anonymous_rest.request("GET", "/site-to-site", headers=bearer)
    with pytest.raises(RestError, match=": 400"):
        nifi.anonymous_rest.request("POST", "/access/token", data={"username": nifi.user, "password": "wrong"})


def test_nifi_builds_its_links_with_the_prefix_of_nginx(nifi, nginx):
    path = f"-api/data-transfer/input-ports/{nifi.echo().input.id}/transactions"
    with requests.Session() as session:
        session.trust_env = False
        reply = session.post(nginx.url + path, headers=VERSION_HEADER, timeout=30)
    assert reply.headers["Location"].startswith(nginx.url + path)


def test_kafka_keeps_null_apart_from_empty(kafka):
    topic = kafka.topic()
    records = [Record(None, b"", [("a", None), ("a", b"")]), Record(b"", None)]
    kafka.produce(topic, records)
    assert kafka.consume(topic, 2) == records


@pytest.mark.launched_servers
@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_only_one_sasl_user_may_write(kafka, mechanism):
    topic = kafka.topic()

    def error_for(user):
        errors = []
        producer = Producer({"bootstrap.servers": kafka.sasl_brokers, **kafka.sasl_properties(mechanism, user)})
        producer.produce(topic, b"value", on_delivery=lambda error, _: errors.append(error and error.code()))
        producer.flush(30)
        return errors

    assert error_for(kafka.user) == [None]
    assert error_for(kafka.rightless_user) == [KafkaError.TOPIC_AUTHORIZATION_FAILED]


def test_a_child_ends_when_its_parent_is_killed(tmp_path):
    script = (
        "import os, pathlib, time; from harness import Process;"
        "child = Process(['sh', '-c', 'echo up; exec sleep 120'], pathlib.Path('log'));"
        "child.wait_for_log('up'); print(child.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    parent = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=60, check=False)
    pid = int(parent.stdout)

    def ended():
        return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE

    wait_until(ended, "the child to end", 10, ignoring=(psutil.NoSuchProcess,))


@pytest.mark.parametrize(
    "report",
    ["==7==ERROR: AddressSanitizer: heap-use-after-free", "a.cpp:3:9: runtime error: signed integer overflow"],
)
def test_a_sanitizer_report_fails_the_test(report):
    check_for_sanitizer_report("an ordinary error: of the program")
    with pytest.raises(AssertionError, match="sanitizer report"):
        check_for_sanitizer_report(f"a line\n{report}\n")
