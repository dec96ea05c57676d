"""A NiFi behind proxies, and one that advertises a name which does not resolve."""

import random

import pytest

from harness import FlowFile

CONTENTS = [b"small", random.Random(1).randbytes(5_000_000), b""]


def assert_moves_data(s2s, echo):
    transport = s2s.send(echo.input.name, map(FlowFile, CONTENTS))["transport"]
    assert [each.content for each in s2s.receive(echo.output.name)] == CONTENTS
    assert echo.queued() == 0
    assert "failed" not in {each["level"] for each in s2s.doctor(echo.input.name, echo.output.name)}
    return transport


def methods_of_transfers(requests):
    return {request.split()[0] for request in requests if "/transactions" in request}


@pytest.mark.parametrize("url", ["url", "ipv6_url"])
def test_a_reverse_proxy_with_a_path_prefix(command, nifi, nginx, url):
    assert assert_moves_data(command(nifi, url=getattr(nginx, url)), nifi.echo()) == "http"
    assert methods_of_transfers(nginx.requests()) == {"POST", "GET", "DELETE"}


@pytest.mark.parametrize("server", ["nifi", "secure_nifi"])
def test_a_forward_proxy_with_a_login(request, command, forward_proxy, server):
    nifi = request.getfixturevalue(server)
    s2s = command(nifi, proxy_url=forward_proxy.url, proxy_user=forward_proxy.user)
    assert assert_moves_data(s2s.changed(proxy_password=forward_proxy.password), nifi.echo()) == "http"
    if nifi.certificates:
        assert set(forward_proxy.requests()) == {f"CONNECT localhost:{nifi.web_port}"}
    else:
        assert methods_of_transfers(forward_proxy.requests()) == {"POST", "GET", "DELETE"}
    assert "proxy.password" in s2s.changed(proxy_password="a-wrong-one").run("ports", status=4).stderr


@pytest.mark.parametrize("transport", ["raw", "http"])
def test_an_advertised_name_that_does_not_resolve(command, unresolvable_nifi, transport):
    echo, s2s = unresolvable_nifi.echo(), command(unresolvable_nifi, transport=transport)
    assert "nifi.invalid" in s2s.run("peers").stdout
    for settings in ({}, {"discover_peers": False}, {"address_map": "*.invalid=127.0.0.1"}):
        assert assert_moves_data(s2s.changed(**settings), echo) == transport
