"""A NiFi as it looks from the far end of a slow link. Java has no address map, so NiFi's own ports are rewritten."""

import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from harness import NiFi, Relay

ROUND_TRIP_SECONDS = 0.020


@dataclass
class Link:
    url: str = ""
    bytes_to_nifi: int = 0


@contextmanager
def far_away(nifi: NiFi) -> Iterator[Link]:
    link = Link()
    site = nifi.rest.json("GET", "/site-to-site")["controller"]
    relays: dict[int, Relay] = {}

    def ask_for_plain_text(data: bytes) -> bytes:
        link.bytes_to_nifi += len(data)
        return data.replace(b"Accept-Encoding:", b"Unused-Encoding:")

    def advertise_relays(data: bytes) -> bytes:
        for port, relay in relays.items():
            data = data.replace(b'ort":%d' % port, b'ort":%d' % relay.port)
            data = data.replace(b"localhost" + struct.pack(">i", port), b"localhost" + struct.pack(">i", relay.port))
        return data

    web_port = urlsplit(nifi.url).port or 80
    with ExitStack() as running:
        for port in (web_port, site["remoteSiteListeningPort"]):
            relay = Relay(port, upstream=ask_for_plain_text, downstream=advertise_relays, delay=ROUND_TRIP_SECONDS / 2)
            relays[port] = running.enter_context(relay)
        link.url = f"http://localhost:{relays[web_port].port}/nifi"
        yield link
