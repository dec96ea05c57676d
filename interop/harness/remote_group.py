"""NiFi as a Site-to-Site client: a remote process group, with a queue on either side of it.

group = nifi.remote_group(bridge_url, "raw", sends_to="In", receives_from="Out")
group.outbox.put([FlowFile(b"a")])
assert group.inbox.take(1)[0].content == b"a"
"""

from dataclasses import dataclass

from harness.flow import Echo, Port
from harness.rest import Rest, RestError
from harness.waiting import wait_until


@dataclass(frozen=True)
class RemotePort(Port):
    """NiFi's own record of a port of the remote server. It is started, stopped and deleted with its group."""

    group: str

    @property
    def path(self) -> str:
        return f"/remote-process-groups/{self.group}/{self.kind}-ports/{self.id}"

    def end(self, _: str) -> dict[str, str]:
        return {"id": self.id, "groupId": self.group, "type": f"REMOTE_{self.kind.upper()}_PORT"}


@dataclass(frozen=True)
class RemoteGroup:
    path: str
    outbox: Echo
    inbox: Echo

    def start(self) -> None:
        self.outbox.input.start()
        self.inbox.output.start()
        self._enter("TRANSMITTING")

    def remove(self) -> bool:
        rest = self.outbox.rest
        self._enter("STOPPED")
        self.outbox.input.stop()
        self.inbox.output.stop()
        for echo in (self.outbox, self.inbox):
            wait_until(echo.remove_queue, "the group's transactions to end")
        for path in (self.outbox.input.path, self.inbox.output.path, self.path):
            rest.delete(path)
        return True

    def _enter(self, state: str) -> None:
        def entered() -> bool:
            self.outbox.rest.set_state(self.path, state)
            return True

        wait_until(entered, f"the remote group to be {state}", ignoring=(RestError,))


def find_remote_port(rest: Rest, group: str, kind: str, name: str, *, compression: bool) -> RemotePort:
    """Waits until the group has discovered the port."""
    path = f"/remote-process-groups/{group}"

    def discovered() -> list[str]:
        ports = rest.json("GET", path)["component"]["contents"].get(f"{kind}Ports", [])
        return [port["id"] for port in ports if port["name"] == name]

    port = RemotePort(rest, kind, wait_until(discovered, f"NiFi to find {name}", 90)[0], name, group)
    settings = {"id": port.id, "groupId": group, "useCompression": compression, "batchSettings": {"count": 100}}
    rest.json("PUT", port.path, {"revision": rest.json("GET", path)["revision"], "remoteProcessGroupPort": settings})
    return port
