"""A running NiFi, whoever started it: `NiFi("http://localhost:8080").echo()`."""

import uuid
from collections.abc import Sequence
from functools import cached_property

from harness.certificates import Certificates
from harness.flow import Echo, Port
from harness.remote_group import RemoteGroup, find_remote_port
from harness.rest import Rest

LOGIN_USER, LOGIN_PASSWORD = "tester", "login-secret-1"
# These may use every port of a secure NiFi.
AUTHORIZED = ("CN=admin", "CN=node", "CN=client", LOGIN_USER)


class NiFi:
    user, password = LOGIN_USER, LOGIN_PASSWORD

    def __init__(self, origin: str, certificates: Certificates | None = None) -> None:
        self.origin = origin
        self.url = f"{origin}/nifi"
        self.certificates = certificates
        self.rest = Rest(f"{origin}/nifi-api", certificates)
        self._echoes: list[Echo | RemoteGroup] = []

    @cached_property
    def root_group(self) -> str:
        group = str(self.rest.json("GET", "/flow/process-groups/root")["processGroupFlow"]["id"])
        if self.certificates:
            self.allow("/site-to-site", "read", AUTHORIZED)
            for action in ("read", "write"):
                self.allow(f"/process-groups/{group}", action, ["CN=admin"])
                self.allow(f"/data/process-groups/{group}", action, ["CN=admin"])
        return group

    def echo(
        self,
        *,
        tasks: int = 1,
        back_pressure: int = 1_000_000,
        fifo: bool = True,
        name: str | None = None,
        output: str | None = None,
        allowed: Sequence[str] = AUTHORIZED,
    ) -> Echo:
        """Builds and starts a flow with the ports `NAME-in` and `NAME-out`. With TLS, only `allowed` may use them."""
        name = name or f"echo-{uuid.uuid4().hex[:8]}"
        source = self._add_port("input", f"{name}-in", tasks, allowed)
        destination = self._add_port("output", output or f"{name}-out", tasks, allowed)
        echo = self._connect(source, destination, back_pressure, fifo=fifo)
        self._echoes.append(echo)
        source.start()
        destination.start()
        return echo

    def remote_group(
        self, url: str, transport: str, *, sends_to: str, receives_from: str, compression: bool = False
    ) -> RemoteGroup:
        """Builds and starts a flow in which this NiFi is the client of the server at `url`."""
        group = self.rest.create(
            f"/process-groups/{self.root_group}/remote-process-groups",
            targetUris=url,
            transportProtocol=transport.upper(),
            yieldDuration="1 sec",
        )
        sending = find_remote_port(self.rest, group, "input", sends_to, compression=compression)
        receiving = find_remote_port(self.rest, group, "output", receives_from, compression=compression)
        outbox = self._connect(self._add_port("input", f"{group}-in", 1, AUTHORIZED), sending)
        inbox = self._connect(receiving, self._add_port("output", f"{group}-out", 1, AUTHORIZED))
        remote = RemoteGroup(f"/remote-process-groups/{group}", outbox, inbox)
        self._echoes.append(remote)
        remote.start()
        return remote

    def remove_flows(self) -> None:
        """Idle ports still take turns on NiFi's ten threads. A flow that is busy is stopped now and deleted later."""
        self._echoes = [echo for echo in self._echoes if not echo.remove()]

    def allow(self, resource: str, action: str, identities: Sequence[str]) -> None:
        """Makes these the only users in the policy for a resource."""
        known = self.rest.json("GET", "/tenants/users")["users"]
        ids = {user["component"]["identity"]: user["id"] for user in known}
        users = [{"id": ids[identity]} for identity in identities]
        try:
            self.rest.create("/policies", resource=resource, action=action, users=users)
        except OSError:  # there is one already
            policy = self.rest.json("GET", f"/policies/{action}{resource}")
            if policy["component"]["resource"] != resource:
                raise
            policy["component"]["users"] = users
            self.rest.json("PUT", f"/policies/{policy['id']}", policy)

    def token(self) -> str:
        """Logs `user` in, and returns the bearer token."""
        form = {"username": self.user, "password": self.password}
        return self.anonymous_rest.request("POST", "/access/token", data=form).text

    def revoke(self, token: str) -> None:
        """From now on, NiFi answers this token with 401."""
        self.anonymous_rest.request("DELETE", "/access/logout", headers={"Authorization": f"Bearer {token}"})

    @property
    def anonymous_rest(self) -> Rest:
        return Rest(self.rest.base, self.certificates, anonymous=True)

    def _live_nodes(self) -> Sequence[Rest]:
        return [self.rest]

    def _connect(self, source: Port, destination: Port, back_pressure: int = 1_000_000, *, fifo: bool = True) -> Echo:
        queue = self.rest.create(
            f"/process-groups/{self.root_group}/connections",
            source=source.end(self.root_group),
            destination=destination.end(self.root_group),
            backPressureObjectThreshold=back_pressure,
            backPressureDataSizeThreshold="1 TB",
            prioritizers=["org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer"] if fifo else [],
        )
        return Echo(source, destination, queue, self.rest, self._live_nodes)

    def _add_port(self, kind: str, name: str, tasks: int, allowed: Sequence[str]) -> Port:
        identifier = self.rest.create(
            f"/process-groups/{self.root_group}/{kind}-ports",
            name=name,
            allowRemoteAccess=True,
            position={"x": 0 if kind == "input" else 600, "y": 150 * len(self._echoes)},
        )
        port = Port(self.rest, kind, identifier, name)
        if tasks > 1:
            port.set_tasks(tasks)
        if self.certificates:
            self.allow(f"/data-transfer{port.path}", "write", allowed)
        return port
