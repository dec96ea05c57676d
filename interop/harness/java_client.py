"""NiFi's own Site-to-Site client, to compare against: `[*java_client.command(), "Rates.java", ...]`."""

from pathlib import Path

from harness import maven
from harness.nifi_release import NIFI_2

VERSION = "2.6.0"


def libraries() -> Path:
    coordinates = [f"org.apache.nifi:nifi-site-to-site-client:{VERSION}", "org.slf4j:slf4j-simple:2.0.17"]
    return maven.libraries(f"nifi-client-{VERSION}", coordinates)


def command() -> list[str | Path]:
    """`java`, with the client on its class path. Add a source file and its arguments."""
    return [NIFI_2.java(), "-classpath", f"{libraries()}/*"]
