"""What a running bridge tells: its states, its metrics, its page and its log."""

import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright
from prometheus_client.parser import text_string_to_metric_families

from harness import FlowFile, Process, Record, free_port
from harness.programs import REPOSITORY
from harness.rest import Rest, RestError

MARKUP = "<img src=x onerror=alert(1)>"
DEPLOY = REPOSITORY / "deploy"


def config_of(nifi, kafka, routes, **more):
    return {"nifi": {"url": nifi.url}, "kafka": {"brokers": kafka.brokers}, "routes": routes, **more}


def metrics_of(bridge, route):
    families = text_string_to_metric_families(bridge.admin.request("GET", "/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {each.name: each.value for each in samples if each.labels == {"route": route}}


@contextmanager
def browser_on(url, **options):
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(**options)
        faults = []
        page.on("request", lambda request: request.url.startswith((url, "data:")) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.goto(url)
        yield page
        assert faults == []


def screenshot(page, name):
    """S2S_SCREENSHOTS names a folder for those who want to look."""
    if folder := os.environ.get("S2S_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def test_counts_reconcile_at_every_moment(nifi, kafka, start_bridge):
    echo, topic, dead = nifi.echo(), kafka.topic(), kafka.topic()
    route = {
        "from": {"port": echo.output.name},
        "steps": [{"filter": {"${kind}": {"not": "noise"}}}],
        "to": {"topic": topic, "key": "${key}"},
        "dead_letter": {"topic": dead},
    }
    kinds = [{"key": "k"}] * 7 + [{"key": "k", "kind": "noise"}] * 2 + [{}]
    echo.put(FlowFile(b"x", kinds[number % 10]) for number in range(3000))
    bridge = start_bridge(config_of(nifi, kafka, {"r": route}))
    parts = ["delivered_total", "dead_lettered_total", "filtered_total", "in_flight"]

    def all_done():
        metrics = metrics_of(bridge, "r")
        counts = [metrics.get(f"s2s_records_{part}", 0) for part in parts]
        assert sum(counts) == metrics.get("s2s_records_read_total", 0)
        return counts == [2100, 300, 600, 0]

    bridge.wait_until(all_done, "every record to be counted")
    assert (len(kafka.consume(topic)), len(kafka.consume(dead))) == (2100, 300)
    metrics = metrics_of(bridge, "r")
    assert (metrics["s2s_latency_seconds_count"], metrics["s2s_route_peers"]) == (2400, 1)
    assert metrics["s2s_bytes_total"] > 0


def test_each_route_has_its_state_and_cause(nifi, kafka, start_bridge, programs):
    stopped, full, held, quiet, unused = nifi.echo(), nifi.echo(back_pressure=1), nifi.echo(), nifi.echo(), nifi.echo()
    topic, backlog = kafka.topic(), kafka.topic()
    stopped.input.stop()
    full.put([FlowFile(b"fills it")])
    held.put([FlowFile(b"a payload")])
    kafka.produce(backlog, [Record(b"x")] * 25)

    def out_of(echo, **to):
        return {"from": {"port": echo.output.name}, "to": {"topic": topic, **to}}

    routes = {
        "port_stopped": {"from": {"topic": backlog}, "to": {"port": stopped.input.name}},
        "queue_full": {"from": {"topic": backlog}, "to": {"port": full.input.name}, "batch": {"count": 1}},
        "refused": {"from": {"topic": topic}, "to": {"port": MARKUP}},
        "nifi_down": {"from": {"port": "p", "nifi": "gone"}, "to": {"topic": topic}},
        "kafka_down": {
            "from": {"topic": topic, "kafka": "gone"},
            "steps": [{"filter": {"${kind}": "sale"}, "else": {"topic": backlog}}],
            "to": {"port": unused.input.name},
        },
        "held": out_of(held, key="${absent}"),
        "idle": out_of(quiet) | {"silent_after": "2s"},
        "paused": out_of(unused) | {"paused": True},
    }
    config = config_of(nifi, kafka, routes, log={"format": "json"})
    config["nifi"] = [config["nifi"], {"name": "gone", "url": f"http://localhost:{free_port()}"}]
    config["kafka"] = [config["kafka"], {"name": "gone", "brokers": f"localhost:{free_port()}"}]
    bridge = start_bridge(config)

    for state in routes:
        assert (bridge.wait_for_state(state, state)["cause"] is None) == (state in ("idle", "paused"))
    assert '"absent" is missing' in bridge.route("held")["cause"]["message"]
    bridge.wait_until(lambda: bridge.route("port_stopped")["lag"] == 25, "the lag of a route that has read nothing")
    bridge.wait_until(lambda: bridge.route("idle")["flag"] == "silent", "the silence to be flagged")

    shown = programs.run("s2s-bridge", "status", bridge.config_file)
    assert shown.returncode == 1
    assert re.search(
        r"^port_stopped +port_stopped +\S+Z +0 +25 +1 +0 +NiFi's input port .* not running", shown.stdout, re.M
    )
    assert re.search(r"^idle +idle,silent ", shown.stdout, re.M)
    lines = [json.loads(line) for line in bridge.log.splitlines()]
    assert [line["message"][:8] for line in lines if line.get("route") == "idle"] == ["running", "silent: "]
    assert [line["level"] for line in lines if MARKUP in line["message"]] == ["warning"]
    assert "a payload" not in bridge.log + json.dumps(bridge.status())


def test_the_admin_server_only_reads_and_tells_systemd_when_it_is_ready(nifi, kafka, start_bridge, tmp_path):
    routes = {"r": {"from": {"port": nifi.echo().output.name}, "to": {"topic": kafka.topic()}}}
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(30)
        bridge = start_bridge(config_of(nifi, kafka, routes), env={"NOTIFY_SOCKET": str(tmp_path / "notify")})
        assert systemd.recv(100) == b"READY=1"

        assert [bridge.admin.request("GET", path).text for path in ("/healthz", "/readyz")] == ["ok\n", "ok\n"]
        for method, path, headers, status in [
            ("POST", "/api/status", {}, 405),
            ("GET", "/bridge.yaml", {}, 404),
            ("GET", "/api/status", {"Host": "other.example"}, 403),
        ]:
            with pytest.raises(RestError) as refusal:
                bridge.admin.request(method, path, headers=headers)
            assert refusal.value.status == status
        assert bridge.terminate() == 0
        assert systemd.recv(100) == b"STOPPING=1"


def test_prometheus_scrapes_the_bridge_and_an_alert_fires(nifi, kafka, start_bridge, tmp_path):
    echo = nifi.echo()
    routes = {"orders": {"from": {"port": echo.output.name}, "to": {"topic": kafka.topic(), "key": "${absent}"}}}
    bridge = start_bridge(config_of(nifi, kafka, routes))
    scrape = {"job_name": "s2s-bridge", "static_configs": [{"targets": [bridge.admin.base.removeprefix("http://")]}]}
    timing = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config = {"global": timing, "rule_files": [str(DEPLOY / "alerts.yaml")], "scrape_configs": [scrape]}
    (tmp_path / "prometheus.yml").write_text(yaml.dump(config))
    subprocess.run(["promtool", "check", "config", tmp_path / "prometheus.yml"], check=True)
    address = f"127.0.0.1:{free_port()}"
    command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    api = Rest(f"http://{address}/api/v1")

    def firing():
        alerts = api.json("GET", "/alerts")["data"]["alerts"]
        return [(each["labels"]["alertname"], each["labels"]["route"]) for each in alerts if each["state"] == "firing"]

    def query(text):
        return api.request("GET", "/query", params={"query": text}).json()["data"]["result"]

    with closing(Process([*command, f"--web.listen-address={address}"], tmp_path / "prometheus.log")) as prometheus:
        prometheus.wait_until(lambda: query('s2s_route_state{state="idle"} == 1'), "a scrape", ignoring=(OSError,))
        assert firing() == []
        echo.put([FlowFile(b"x")])
        assert prometheus.wait_until(firing, "the alert") == [("S2SRouteHeld", "orders")]
        dashboard = json.loads((DEPLOY / "dashboard.json").read_text())
        for panel in dashboard["panels"]:
            query(panel["targets"][0]["expr"].replace("$route", ".*").replace("$__rate_interval", "1m"))

    text = bridge.admin.request("GET", "/metrics").text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    for name in re.findall(r"s2s_\w+", json.dumps(dashboard) + (DEPLOY / "alerts.yaml").read_text()):
        assert f"# TYPE {name.removesuffix('_bucket')} " in text


@pytest.mark.launched_servers
def test_the_page_follows_a_route_through_its_states(nifi, kafka, start_bridge):
    orders, sales, replies = nifi.echo(output="To Kafka"), nifi.echo(output="Sales"), nifi.echo(name="Replies")
    topic, other = kafka.topic(name="page.orders"), kafka.topic(name="page.sales")
    routes = {
        "orders": {"from": {"port": "To Kafka"}, "to": {"topic": topic}},
        "replies": {"from": {"topic": topic}, "to": {"port": replies.input.name}},
        "sales": {
            "from": {"port": "Sales", "format": "csv"},
            "steps": [{"filter": {"$.price": {"min": 1}}}],
            "to": {"topic": other, "format": "json"},
            "lineage": True,
        },
    }
    idle = {
        f"store-{n:03}": {"from": {"port": f"Store {n}"}, "to": {"topic": other}, "paused": True} for n in range(146)
    }
    idle["with-markup"] = {"from": {"port": MARKUP}, "to": {"topic": other}, "paused": True}
    bridge = start_bridge(config_of(nifi, kafka, routes | idle, name="ingest"))

    with browser_on(bridge.admin.base, viewport={"width": 1200, "height": 470}) as page:

        def state_of(route):
            return page.locator(f'[data-route="{route}"] .badge')

        def keep_flowing(rounds):
            for number in range(rounds):
                orders.put([FlowFile(b"x")] * (100 + 40 * (number % 5)))
                sales.put([FlowFile(b"price\n" + b"5\n" * (900 + 300 * (number % 7)))])
                page.wait_for_timeout(500)

        keep_flowing(80 if os.environ.get("S2S_SCREENSHOTS") else 4)
        expect(state_of("orders")).to_have_text("Flowing")
        expect(page.locator("details")).to_have_count(150)
        expect(page.locator('[data-route="with-markup"] .path')).to_contain_text(MARKUP)
        expect(page.locator('[data-route="sales"] .path')).to_contain_text("split csvfilterlineagewrite json")

        replies.input.stop()
        keep_flowing(30 if os.environ.get("S2S_SCREENSHOTS") else 2)
        expect(state_of("replies")).to_have_text("Port stopped", timeout=30_000)
        expect(page.locator("details").first).to_contain_text("start it in NiFi")
        screenshot(page, "port-stopped")

        page.keyboard.press("/")
        page.keyboard.type("repl")
        expect(page.locator("details")).to_have_count(1)
        for _ in range(page.locator("button").count() + 1):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator('[data-show="last_error"]')).to_be_visible()
        page.locator("#search").fill("")

        kafka.kill()
        expect(state_of("orders")).to_have_text("Kafka down", timeout=60_000)
        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
        screenshot(page, "kafka-down")
        page.set_viewport_size({"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        screenshot(page, "phone")

        bridge.kill()
        expect(page.locator("#notices")).to_contain_text("does not answer", timeout=15_000)
