"""A new Debian system in a folder, with the packages of `make package` installed: `python -m harness.clean_root`.

It needs root and the network, so it is made before the tests move into their namespace.
"""

import platform
import shutil
import subprocess
from pathlib import Path

from harness.cache import cached
from harness.programs import Programs

PACKAGES = Programs().build_dir / "packages"
ROOT = Programs().build_dir / "clean-root"


def _bootstrap(folder: Path) -> None:
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    targets = ["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Codename: {suite}"]
    mirror = subprocess.run(targets, check=True, capture_output=True, text=True).stdout.split()[0]
    subprocess.run(["debootstrap", "--variant=minbase", suite, folder, mirror], check=True, timeout=1800)


def main() -> None:
    shutil.rmtree(ROOT, ignore_errors=True)
    subprocess.run(["cp", "--archive", cached("debian-root", "minbase", _bootstrap), ROOT], check=True)
    # So that it reaches the same mirrors in the same way.
    for setting in ("/etc/apt", "/etc/hosts", "/etc/resolv.conf", "/etc/ssl/certs/ca-certificates.crt"):
        subprocess.run(["cp", "--recursive", "--dereference", "--parents", setting, ROOT], check=True)
    debs = [f"/tmp/{Path(shutil.copy(deb, ROOT / 'tmp')).name}" for deb in PACKAGES.glob("*.deb")]
    apt = ["chroot", str(ROOT), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True, timeout=600)
    subprocess.run([*apt, "install", "--no-install-recommends", *debs], check=True, timeout=1200)


if __name__ == "__main__":
    main()
