"""NiFi's own Site-to-Site client, to compare against: `subprocess.run(java_client.build(source, folder))`."""

import subprocess
from pathlib import Path

from harness import kafka_server, maven
from harness.nifi_release import NIFI_2

VERSION = "2.6.0"
VERSIONS = (VERSION, "1.28.1")
_CLIENT = "org.apache.nifi:nifi-site-to-site-client"
_LOGGING = ("org.slf4j:slf4j-simple:2.0.17", "org.slf4j:jcl-over-slf4j:2.0.17")


def libraries(version: str = VERSION) -> Path:
    client = f"{_CLIENT}:{version}"
    packager = f"org.apache.nifi:nifi-flowfile-packager:{NIFI_2.version}"
    return maven.libraries(f"nifi-client-{version}", [client, *([packager] if version == VERSION else []), *_LOGGING])


def libraries_with_kafka() -> Path:
    kafka = f"org.apache.kafka:kafka-clients:{kafka_server.VERSION}"
    return maven.libraries("java-bridge", [*_LOGGING, f"{_CLIENT}:{VERSION}", kafka])


def build(source: Path, folder: Path, version: str = VERSION) -> list[str | Path]:
    """Compiles a program on the client into `folder`, and returns the command that runs it."""
    return build_on(libraries(version), source, folder)


def build_on(jars: Path, source: Path, folder: Path) -> list[str | Path]:
    java, classpath = NIFI_2.java(), f"{folder}:{jars}/*"
    paths: list[str | Path] = ["-classpath", classpath, "-sourcepath", source.parent, "-d", folder]
    subprocess.run([java.with_name("javac"), "-proc:none", *paths, source], check=True, timeout=300)
    return [java, "-classpath", classpath, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", source.stem]
