"""NiFi releases, put together from their Maven artifacts: `NIFI_2.download()`."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import jdk, maven
from harness.cache import cached

_LOGIN_SOURCE = Path(__file__).parent.parent / "java/login/FixedLoginProvider.java"
LOGIN_CLASS = "s2s.interop.FixedLoginProvider"


@dataclass(frozen=True)
class Release:
    version: str
    java_versions: tuple[int, int]
    artifacts: tuple[str, ...]
    # Folders under lib/, each with artifacts that are taken with all their dependencies.
    subfolders: tuple[tuple[str, tuple[str, ...]], ...] = ()

    def java(self) -> Path:
        return jdk.home(*self.java_versions) / "bin/java"

    def lib(self) -> Path:
        """What NiFi's own archive has under lib/, as far as Site-to-Site needs it."""

        def fill(folder: Path) -> None:
            maven.copy(self.artifacts, folder, transitive=False)
            for name, coordinates in self.subfolders:
                maven.copy(coordinates, folder / name, transitive=True)

        return cached(f"nifi-{self.version}", self, fill)

    def login_nar_folder(self) -> Path:
        """Holds a NAR with the provider that logs users in by password."""
        lib = self.lib()

        def build(folder: Path) -> None:
            tools = self.java().parent
            with tempfile.TemporaryDirectory() as scratch:
                classes = Path(scratch, "classes")
                compile_command = [tools / "javac", "-proc:none", "-cp", f"{lib}/*", "-d", classes, _LOGIN_SOURCE]
                subprocess.run([str(word) for word in compile_command], check=True, timeout=300)
                services = classes / "META-INF/services"
                services.mkdir(parents=True)
                (services / "org.apache.nifi.authentication.LoginIdentityProvider").write_text(LOGIN_CLASS)
                (classes / "META-INF/MANIFEST.MF").write_text(
                    "Manifest-Version: 1.0\nNar-Group: s2s\nNar-Id: login-nar\nNar-Version: 1\n"
                )
                Path(shutil.make_archive(str(folder / "login"), "zip", classes)).rename(folder / "login.nar")

        return cached(f"nifi-{self.version}-login", _LOGIN_SOURCE.read_text(), build)

    def download(self) -> None:
        self.java()
        self.login_nar_folder()


def _core(version: str, *, nars: list[str], jars: list[str], slf4j: str, logback: str) -> list[str]:
    nars = ["server-nar", "framework-nar", "provenance-repository-nar", "standard-services-api-nar", *nars]
    jars = ["runtime", "nar-utils", "properties", "property-utils", *jars]
    jars += ["framework-api", "server-api", "stateless-api"]
    coordinates = [f"org.apache.nifi:nifi-{name}:{version}:nar" for name in nars]
    coordinates += [f"org.apache.nifi:nifi-{name}:{version}" for name in jars]
    for name in ("slf4j-api", "jcl-over-slf4j", "jul-to-slf4j", "log4j-over-slf4j"):
        coordinates.append(f"org.slf4j:{name}:{slf4j}")
    return [*coordinates, f"ch.qos.logback:logback-core:{logback}", f"ch.qos.logback:logback-classic:{logback}"]


NIFI_2 = Release(
    version="2.3.0",
    java_versions=(21, 25),
    artifacts=(
        *_core(
            "2.3.0",
            nars=["jetty-nar", "standard-shared-nar", "site-to-site-reporting-nar"],
            jars=["python-framework-api"],
            slf4j="2.0.17",
            logback="1.5.17",
        ),
        "org.apache.nifi:nifi-api:2.0.0",
    ),
)

NIFI_1 = Release(
    version="1.18.0",
    java_versions=(17, 17),
    artifacts=(
        *_core("1.18.0", nars=["jetty-bundle"], jars=["api", "stateless-bootstrap"], slf4j="1.7.36", logback="1.2.11"),
        "javax.servlet:javax.servlet-api:3.1.0",
        "org.eclipse.jetty.toolchain:jetty-schemas:5.2",
    ),
    subfolders=(
        ("bootstrap", ("org.apache.nifi:nifi-properties-loader:1.18.0",)),
        ("properties", ("org.apache.nifi:nifi-property-protection-factory:1.18.0",)),
        ("java11", ("org.glassfish.jaxb:jaxb-runtime:2.3.5", "javax.annotation:javax.annotation-api:1.3.2")),
    ),
)
