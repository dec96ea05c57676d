"""Jars and NARs from Maven: `maven.libraries("kafka", ["org.apache.kafka:kafka_2.13:4.3.1"])`.

A coordinate is `group:artifact:version[:type]`. The user's Maven settings, such as mirrors, apply.
"""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from harness.cache import cached

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def libraries(name: str, coordinates: Sequence[str]) -> Path:
    """A cached folder with these artifacts and all that they need at run time."""
    return cached(name, coordinates, lambda folder: copy(coordinates, folder, transitive=True))


def copy(coordinates: Sequence[str], folder: Path, *, transitive: bool) -> None:
    project = ElementTree.Element("project")
    _add_fields(project, modelVersion="4.0.0", groupId="s2s", artifactId="download", version="0")
    dependencies = ElementTree.SubElement(project, "dependencies")
    for coordinate in coordinates:
        dependency = ElementTree.SubElement(dependencies, "dependency")
        fields = zip(("groupId", "artifactId", "version", "type"), coordinate.split(":"), strict=False)
        _add_fields(dependency, **dict(fields))
        if not transitive:
            exclusions = ElementTree.SubElement(dependency, "exclusions")
            _add_fields(ElementTree.SubElement(exclusions, "exclusion"), groupId="*", artifactId="*")
    with tempfile.TemporaryDirectory() as scratch:
        ElementTree.ElementTree(project).write(Path(scratch, "pom.xml"))
        command = ["mvn", "--batch-mode", "--quiet", _COPY, "-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
        subprocess.run(command, cwd=scratch, check=True, timeout=1200)


def _add_fields(parent: ElementTree.Element, **fields: str) -> None:
    for tag, text in fields.items():
        ElementTree.SubElement(parent, tag).text = text
