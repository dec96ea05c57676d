"""Programs that the distribution lacks, from conda-forge: `conda.environment("openjdk", "21")`.

The conda project's own library does the work, so no conda client has to be installed.
"""

import asyncio
from pathlib import Path

import rattler

from harness.cache import cached


def environment(package: str, version: str, *companions: str) -> Path:
    """The cached prefix that holds `package`, its `companions` of the same version, and all that they need."""
    specs = [f"{name}={version}" for name in (package, *companions)]

    async def install(prefix: Path) -> None:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=False)

    return cached(package, " ".join(specs), lambda prefix: asyncio.run(asyncio.wait_for(install(prefix), 1200)))
