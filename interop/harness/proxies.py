"""Proxies between a client and NiFi. `requests()` shows what really went through one.

with Nginx(folder, nifi) as nginx:            # nginx.url is http://localhost:PORT/behind/proxy/nifi
with ForwardProxy(folder) as proxy:           # proxy.url, proxy.user and proxy.password
"""

import re
from collections.abc import Sequence
from pathlib import Path

from harness.nifi import NiFi
from harness.nifi_server import PROXY_PREFIX
from harness.ports import free_port, is_listening
from harness.server import Server


class Nginx(Server):
    """A reverse proxy that serves a plain NiFi under a path prefix, on IPv4 and IPv6."""

    prefix = PROXY_PREFIX

    def __init__(self, home: Path, nifi: NiFi) -> None:
        super().__init__(home)
        self.nifi = nifi
        self.port = free_port()
        self.url = f"http://localhost:{self.port}{self.prefix}/nifi"
        self.ipv6_url = f"http://[::1]:{self.port}{self.prefix}/nifi"
        temp_paths = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (home / "nginx.conf").write_text(f"""
            daemon off;
            master_process off;
            user root root;  # or, run by root, it hands its folder to nobody; ignored for other users
            pid nginx.pid;
            events {{}}
            http {{
                {temp_paths}
                log_format requests '$request_method $request_uri';
                access_log access.log requests;
                server {{
                    listen 127.0.0.1:{self.port};
                    listen [::1]:{self.port};
                    location {self.prefix}/ {{
                        proxy_pass {nifi.origin.replace("localhost", "127.0.0.1")}/;
                        proxy_http_version 1.1;
                        proxy_buffering off;
                        proxy_request_buffering off;
                        client_max_body_size 0;
                        proxy_set_header X-ProxyScheme http;
                        proxy_set_header X-ProxyHost $host;
                        proxy_set_header X-ProxyPort {self.port};
                        proxy_set_header X-ProxyContextPath {self.prefix};
                    }}
                }}
            }}
        """)

    def requests(self) -> list[str]:
        """`METHOD PATH` of each finished request."""
        return (self.home / "access.log").read_text().splitlines()

    def _command(self) -> Sequence[str | Path]:
        return ["/usr/sbin/nginx", "-p", self.home, "-c", "nginx.conf", "-e", "stderr"]

    def _is_ready(self) -> bool:
        return is_listening(self.port)


class ForwardProxy(Server):
    """tinyproxy, which demands a login, and tunnels to any port."""

    user, password = "proxy-user", "proxy-secret-1"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = ["Listen 127.0.0.1", f"Port {self.port}", f"BasicAuth {self.user} {self.password}"]
        (home / "tinyproxy.conf").write_text("\n".join([*settings, "Timeout 600", "LogLevel Connect", ""]))

    def requests(self) -> list[str]:
        """`METHOD TARGET` of each request, refused or not."""
        return re.findall(r"Request \(file descriptor \d+\): (\S+ \S+)", self.process.log)

    def _command(self) -> Sequence[str | Path]:
        return ["tinyproxy", "-d", "-c", "tinyproxy.conf"]

    def _is_ready(self) -> bool:
        return is_listening(self.port)
