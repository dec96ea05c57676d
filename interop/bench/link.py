"""A NiFi as it looks from the far end of a slow link. Java has no address map, so NiFi's own ports are rewritten."""

import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from harness import NiFi, Relay

ROUND_TRIP_SECONDS = 0.020


@contextmanager
def far_away(nifi: NiFi) -> Iterator[str]:
    """Gives the URL."""
    site = nifi.rest.json("GET", "/site-to-site")["controller"]
    relays: dict[int, Relay] = {}

    def advertise_relays(data: bytes) -> bytes:
        for port, relay in relays.items():
            data = data.replace(b'ort":%d' % port, b'ort":%d' % relay.port)
            data = data.replace(b"localhost" + struct.pack(">i", port), b"localhost" + struct.pack(">i", relay.port))
        return data

    web_port = urlsplit(nifi.url).port or 80
    with ExitStack() as running:
        for port in (web_port, site["remoteSiteListeningPort"]):
            relay = Relay(port, downstream=advertise_relays, delay=ROUND_TRIP_SECONDS / 2)
            relays[port] = running.enter_context(relay)
        yield f"http://localhost:{relays[web_port].port}/nifi"
