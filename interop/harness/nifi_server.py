"""One NiFi node of our own, on free ports.

with NiFiServer(folder, NIFI_1, certificates=certificates) as nifi:
    print(nifi.url, nifi.raw_port)
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from harness.certificates import Certificates
from harness.jdk import Tuning
from harness.nifi import NiFi
from harness.nifi_release import LOGIN_CLASS, NIFI_1, NIFI_2, Release
from harness.ports import free_port
from harness.server import Server, format_properties

_TEMPLATES = Path(__file__).with_name("nifi_conf")
PROXY_PREFIX = "/behind/proxy"


class NiFiServer(NiFi, Server):
    """With `certificates` it speaks TLS, enforces policies, and lets `user` log in with `password`."""

    def __init__(
        self,
        home: Path,
        release: Release = NIFI_2,
        *,
        certificates: Certificates | None = None,
        raw: bool = True,
        advertised_host: str = "localhost",
        transaction_ttl: int = 30,
        tuning: Tuning = Tuning.QUICK_START,
        properties: Mapping[str, object] | None = None,
    ) -> None:
        self.release = release
        self.web_port = free_port()
        self.raw_port = free_port() if raw else None
        self.advertised_host = advertised_host
        self.transaction_ttl = transaction_ttl
        self._tuning = tuning
        NiFi.__init__(self, f"{'https' if certificates else 'http'}://localhost:{self.web_port}", certificates)
        Server.__init__(self, home)
        self._write_configuration({**self._properties(), **(properties or {})})

    def _properties(self) -> dict[str, object]:
        scheme = "https" if self.certificates else "http"
        properties: dict[str, object] = {
            f"nifi.web.{scheme}.host": "localhost",
            f"nifi.web.{scheme}.port": self.web_port,
            "nifi.web.proxy.context.path": PROXY_PREFIX,
            "nifi.remote.input.host": self.advertised_host,
            "nifi.remote.input.socket.port": self.raw_port or "",
            "nifi.remote.input.secure": self.certificates is not None,
            "nifi.remote.input.http.transaction.ttl": f"{self.transaction_ttl} secs",
        }
        if self.release == NIFI_1:
            properties |= {
                "nifi.flow.configuration.file": "conf/flow.xml.gz",
                "nifi.flow.configuration.json.file": "conf/flow.json.gz",
                "nifi.h2.url.append": ";LOCK_TIMEOUT=25000;WRITE_DELAY=0;AUTO_SERVER=FALSE",
                "nifi.ui.autorefresh.interval": "30 sec",
            }
        if self.certificates:
            properties |= {
                "nifi.security.keystore": self.certificates.node.pkcs12,
                "nifi.security.keystoreType": "PKCS12",
                "nifi.security.keystorePasswd": self.certificates.password,
                "nifi.security.keyPasswd": self.certificates.password,
                "nifi.security.truststore": self.certificates.truststore,
                "nifi.security.truststoreType": "PKCS12",
                "nifi.security.truststorePasswd": self.certificates.password,
                "nifi.authorizer.configuration.file": "conf/authorizers.xml",
                "nifi.security.user.authorizer": "by-policy",
                "nifi.nar.library.directory.login": self.release.login_nar_folder(),
                "nifi.login.identity.provider.configuration.file": "conf/login-identity-providers.xml",
                "nifi.security.user.login.identity.provider": "fixed-login",
            }
        return properties

    def _write_configuration(self, properties: dict[str, object]) -> None:
        conf = self.home / "conf"
        for folder in (conf, self.home / "extensions", self.home / "docs/html"):
            folder.mkdir(parents=True)
        (self.home / "lib").symlink_to(self.release.lib())
        values = {
            "user": self.user,
            "password": self.password,
            "login_class": LOGIN_CLASS,
            "zookeeper": properties.get("nifi.zookeeper.connect.string", ""),
        }
        for template in _TEMPLATES.iterdir():
            (conf / template.name).write_text(Template(template.read_text()).substitute(values))
        (conf / "bootstrap.conf").touch()
        # Merged, not appended: NiFi refuses a key that occurs twice.
        shared = dict(re.findall(r"^(nifi\.\S+)=(.*)", (conf / "nifi.properties").read_text(), re.MULTILINE))
        (conf / "nifi.properties").write_text(format_properties(shared | properties))

    def _command(self) -> Sequence[str | Path]:
        return [
            self.release.java(),
            *self._tuning.value,
            "-classpath",
            "conf:lib/*:lib/java11/*",
            "-Dnifi.properties.file.path=conf/nifi.properties",
            f"-Dorg.apache.nifi.management.server.address=127.0.0.1:{free_port()}",
            f"-Djava.io.tmpdir={self.home}",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.apache.jasper.compiler.disablejsr199=true",
            "-Dsun.net.http.allowRestrictedHeaders=true",
            "-Dzookeeper.admin.enableServer=false",
            "org.apache.nifi.NiFi",
        ]

    def _is_ready(self) -> bool:
        self.rest.request("GET", "/flow/process-groups/root")
        if self.certificates:
            self.token()  # refused until NiFi has made its signing key, which it does in the background
        return bool(self.root_group)
