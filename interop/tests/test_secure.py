"""TLS and logins against a real NiFi, and what the doctor says of each fault in them."""

import subprocess

import pytest

from harness import FlowFile, Relay

both_transports = pytest.mark.parametrize("transport", ["raw", "http"])
both_releases = pytest.mark.parametrize("server", ["secure_nifi", "secure_nifi1"])
NO_CERTIFICATE = {"tls_cert": None, "tls_key": None}


def assert_moves_data(s2s, echo):
    report = s2s.send(echo.input.name, [FlowFile(b"there and back")])
    assert [each.content for each in s2s.receive(echo.output.name)] == [b"there and back"]
    assert echo.queued() == 0
    return report["transport"]


def assert_diagnosed(s2s, code, *words, port=None):
    """The doctor and a transfer must tell the same story."""
    findings = s2s.doctor(*[port] if port else [], status=1)
    failures = [each for each in findings if each["level"] == "failed"]
    assert any(each["code"] == code and all(word in each["message"] for word in words) for each in failures), findings
    refusal = s2s.run("send", port or "any port", status=2 if code == "bad_config" else 4).stderr
    assert all(word in refusal for word in (f"[{code}]", *words)), refusal


@both_transports
def test_credentials_in_every_format(command, secure_nifi, certificates, transport):
    echo, password = secure_nifi.echo(), certificates.password
    stores = NO_CERTIFICATE | {"tls_ca": None, "tls_keystore_password": password, "tls_truststore_password": password}
    for settings in [
        {"tls_cert": certificates.chained.cert, "tls_key": certificates.chained.key},
        {"tls_key": certificates.encrypted_key, "tls_key_password": password},
        stores | {"tls_keystore": certificates.keystore, "tls_truststore": certificates.truststore},
        stores | {"tls_keystore": certificates.chained.pkcs12, "tls_truststore": certificates.truststore},
    ]:
        assert_moves_data(command(secure_nifi, transport=transport, **settings), echo)


@both_transports
def test_the_name_to_verify_is_apart_from_the_address(command, secure_nifi, transport):
    s2s = command(secure_nifi, transport=transport, url=f"https://127.0.0.1:{secure_nifi.web_port}")
    assert_moves_data(s2s.changed(tls_server_name="localhost"), secure_nifi.echo())
    assert_diagnosed(s2s.changed(tls_server_name="other.test"), "tls_error", "not for other.test", "tls.server_name")


@both_releases
def test_a_login_or_a_token_takes_http(request, command, server):
    nifi = request.getfixturevalue(server)
    echo, anonymous = nifi.echo(), command(nifi, **NO_CERTIFICATE)
    assert assert_moves_data(anonymous.changed(user=nifi.user, password=nifi.password), echo) == "http"
    token = nifi.token()
    assert assert_moves_data(anonymous.changed(token=token), echo) == "http"

    nifi.revoke(token)
    assert_diagnosed(anonymous.changed(token=token), "login_failed", "refuses the token")
    assert_diagnosed(anonymous.changed(user=nifi.user, password="a-wrong-one"), "login_failed", "refuses the password")
    assert_diagnosed(anonymous, "login_failed", "wants a login")


def send_around(programs, s2s, echo, change):
    """One process sends a FlowFile before the change, and one after it."""
    arguments = [programs.path("s2s"), "send", echo.input.name, "--framing=lines"]
    with subprocess.Popen(arguments, env=s2s.env, stdin=subprocess.PIPE, bufsize=0) as sender:
        sender.stdin.write(b"before\n")
        assert echo.take(1)[0].content == b"before"
        change()
        sender.stdin.write(b"after\n")
    assert sender.returncode == 0
    assert [each.content for each in echo.drain()] == [b"after"]


def test_a_token_file_may_rotate(programs, command, secure_nifi, tmp_path):
    file, first = tmp_path / "token", secure_nifi.token()
    file.write_text(first + "\n")

    def rotate():
        secure_nifi.revoke(first)
        file.write_text(secure_nifi.token() + "\r\n")

    send_around(programs, command(secure_nifi, token_file=file, **NO_CERTIFICATE), secure_nifi.echo(), rotate)


def test_a_login_is_renewed_when_nifi_refuses_its_token(programs, command, secure_nifi, certificates):
    tokens = []

    def overhear(data):
        lines = data.split(b"\r\n")
        tokens.extend(line.split()[-1].decode() for line in lines if line.startswith(b"Authorization: Bearer"))
        return data.replace(b"localhost:%d" % relay.port, b"localhost:%d" % secure_nifi.web_port)

    with Relay(secure_nifi.web_port, credential=certificates.node, upstream=overhear) as relay:
        login = {"user": secure_nifi.user, "password": secure_nifi.password, **NO_CERTIFICATE}
        s2s = command(secure_nifi, url=f"https://localhost:{relay.port}", **login)
        send_around(programs, s2s, secure_nifi.echo(), lambda: secure_nifi.revoke(tokens[0]))
    assert len(set(tokens)) == 2


def test_files_that_cannot_work(command, secure_nifi, certificates):
    s2s = command(secure_nifi)
    store = s2s.changed(tls_keystore=certificates.keystore, tls_keystore_password="a-wrong-one", **NO_CERTIFICATE)
    assert_diagnosed(store, "bad_config", "does not open with tls.keystore_password")
    assert_diagnosed(store.changed(tls_keystore=certificates.jks), "bad_config", "keytool -importkeystore")
    assert_diagnosed(s2s.changed(tls_key=certificates.encrypted_key), "bad_config", "Set tls.key_password")
    assert_diagnosed(s2s.changed(tls_key=certificates.stranger.key), "bad_config", "does not match the certificate")


@both_releases
def test_certificates_that_either_side_refuses(request, command, certificates, server):
    nifi = request.getfixturevalue(server)

    def presenting(credential):
        return command(nifi, tls_cert=credential.cert, tls_key=credential.key)

    assert_diagnosed(command(nifi, tls_ca=certificates.other_ca), "tls_error", "is not trusted", "tls.ca")
    assert_diagnosed(presenting(certificates.expired), "tls_error", "expired on")
    assert_diagnosed(presenting(certificates.untrusted), "tls_error", "nifi.security.truststore")
    with Relay(nifi.web_port, credential=certificates.expired) as relay:
        assert_diagnosed(command(nifi, url=f"https://localhost:{relay.port}"), "tls_error", "NiFi's keystore")


@both_releases
def test_http_to_an_https_port(request, command, server):
    nifi = request.getfixturevalue(server)
    plain = command(nifi, url=f"http://localhost:{nifi.web_port}", tls_ca=None, **NO_CERTIFICATE)
    assert_diagnosed(plain, "tls_error", "Write https in the URL")


@pytest.mark.launched_servers
def test_https_to_an_http_port(command, nifi):
    assert_diagnosed(command(nifi, url=f"https://localhost:{nifi.web_port}"), "tls_error", "does not speak TLS")


@both_releases
def test_missing_policies(request, command, certificates, server):
    nifi = request.getfixturevalue(server)
    stranger = command(nifi, tls_cert=certificates.stranger.cert, tls_key=certificates.stranger.key)
    assert_diagnosed(stranger, "forbidden", "CN=stranger", "retrieve site-to-site details")
    hidden = nifi.echo(allowed=["CN=admin"]).input.name
    assert_diagnosed(command(nifi), "unknown_port", "CN=client", "receive data via site-to-site", port=hidden)


@pytest.mark.parametrize(("server", "words"), [("secure_nifi", "421"), ("secure_nifi1", "invalid host header")])
def test_a_remapped_port(request, command, server, words):
    nifi = request.getfixturevalue(server)
    with Relay(nifi.web_port) as relay:
        remapped = command(nifi, url=f"https://localhost:{relay.port}")
        assert_diagnosed(remapped, "forbidden", words, "nifi.web.proxy.host")


def test_a_host_that_nifis_own_certificate_does_not_cover(command, secure_nifi, certificates):
    def rename(data):
        return data.replace(b"Host: localhost", b"Host: ingress.test")

    with Relay(secure_nifi.web_port, credential=certificates.node, upstream=rename) as relay:
        assert_diagnosed(command(secure_nifi, url=f"https://localhost:{relay.port}"), "tls_error", "Invalid SNI")


@both_transports
def test_the_doctor_names_the_identity_and_moves_nothing(command, secure_nifi, transport):
    echo = secure_nifi.echo()
    echo.put([FlowFile(b"stays")])
    findings = command(secure_nifi, transport=transport).doctor(echo.input.name, echo.output.name)
    assert {each["level"] for each in findings} == {"ok"}
    assert {each["check"] for each in findings} >= {"name", "tcp", "tls", "identity", "peer", "port"}
    assert any("CN=client" in each["message"] for each in findings if each["check"] == "identity")
    assert [each.content for each in echo.drain()] == [b"stays"]
