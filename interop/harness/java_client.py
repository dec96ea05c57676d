"""NiFi's own Site-to-Site client, to compare against: `subprocess.run(java_client.build(source, folder))`."""

import subprocess
from pathlib import Path

from harness import maven
from harness.nifi_release import NIFI_2

VERSION = "2.6.0"
VERSIONS = (VERSION, "1.28.1")


def libraries(version: str = VERSION) -> Path:
    logging = ["org.slf4j:slf4j-simple:2.0.17", "org.slf4j:jcl-over-slf4j:2.0.17"]
    client = f"org.apache.nifi:nifi-site-to-site-client:{version}"
    packager = f"org.apache.nifi:nifi-flowfile-packager:{NIFI_2.version}"
    return maven.libraries(f"nifi-client-{version}", [client, *([packager] if version == VERSION else []), *logging])


def build(source: Path, folder: Path, version: str = VERSION) -> list[str | Path]:
    """Compiles a program on the client into `folder`, and returns the command that runs it."""
    return build_on(libraries(version), source, folder)


def build_on(jars: Path, source: Path, folder: Path) -> list[str | Path]:
    java, classpath = NIFI_2.java(), f"{folder}:{jars}/*"
    javac: list[str | Path] = [java.with_name("javac"), "-proc:none", "-classpath", classpath, "-d", folder, source]
    subprocess.run(javac, check=True, timeout=300)
    return [java, "-classpath", classpath, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", source.stem]
