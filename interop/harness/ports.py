"""Free TCP ports: `port = free_port()`."""

import random
import socket

# Below the kernel's ephemeral range, so that no outgoing connection takes the port of a server that is down.
_unused = random.sample(range(20000, 32000), 12000)


def free_port() -> int:
    """A port that nothing listens on, and that this process has not been given before."""
    while is_listening(port := _unused.pop()):
        pass
    return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(5)
        return probe.connect_ex(("127.0.0.1", port)) == 0
