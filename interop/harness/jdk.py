"""JDKs and JVM options: `[jdk.home(21, 25) / "bin/java", *Tuning.QUICK_START.value, ...]`."""

import enum
import os
import re
from pathlib import Path

from harness import conda


class Tuning(enum.Enum):
    """JVM options. Tests wait mostly for start-up; benchmarks need the optimizing compiler."""

    QUICK_START = ("-Xmx768m", "-Xms256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
    THROUGHPUT = ("-Xmx2g", "-Xms2g", "-XX:-UsePerfData")


def home(oldest: int, newest: int) -> Path:
    """An installed JDK whose major version is in this range, else conda-forge's build of `oldest`."""
    candidates = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    for candidate in [*candidates, *sorted(Path("/usr/lib/jvm").glob("*"))]:
        if (candidate / "bin/javac").exists() and oldest <= _major_version(candidate) <= newest:
            return candidate
    return conda.environment("openjdk", str(oldest)) / "lib/jvm"


def tool(name: str) -> Path:
    """`java`, `javac`, `jar` or `keytool`, for work that any current JDK can do."""
    return home(17, 25) / "bin" / name


def _major_version(java_home: Path) -> int:
    release = java_home / "release"
    found = re.search(r'JAVA_VERSION="(\d+)', release.read_text()) if release.exists() else None
    return int(found[1]) if found else 0
