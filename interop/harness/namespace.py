"""A network with only loopback: `namespace.execute(["pytest"])`.

NiFi opens its RAW and cluster ports on every interface, whatever its properties say.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from typing import NoReturn

import psutil

# Java looks up the machine's own name, and there is no DNS in here.
_SET_UP = 'ip link set lo up && hostname localhost && exec "$@"'


def is_isolated() -> bool:
    return [name for name, interface in psutil.net_if_stats().items() if interface.isup] == ["lo"]


def execute(command: Sequence[str]) -> NoReturn:
    """Replaces this process with `command`, in a new namespace."""
    unshare = ["unshare", "--net", "--uts", *([] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"])]
    if subprocess.run([*unshare, "true"], check=False, timeout=60).returncode != 0:
        sys.exit("Cannot make a network namespace. See 'The network namespace' in docs/testing.md.")
    os.execvp("unshare", [*unshare, "sh", "-c", _SET_UP, "sh", *command])
