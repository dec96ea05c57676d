"""The flow that tests use: an input port, a queue and an output port.

echo = nifi.echo(back_pressure=10)
echo.put([FlowFile(b"a")])          # or send to echo.input.name with the product
echo.output.stop()
assert echo.queued() == 1
echo.output.start()
assert echo.take(1)[0].content == b"a"
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from itertools import islice

from harness import site_to_site
from harness.rest import Rest, RestError
from harness.site_to_site import FlowFile
from harness.waiting import wait_until

_BATCH = 2000


@dataclass(frozen=True)
class Port:
    rest: Rest
    kind: str  # "input" or "output"
    id: str
    name: str

    @property
    def path(self) -> str:
        return f"/{self.kind}-ports/{self.id}"

    def end(self, group: str) -> dict[str, str]:
        """This port as an end of a connection."""
        return {"id": self.id, "groupId": group, "type": f"{self.kind.upper()}_PORT"}

    def set_tasks(self, count: int) -> None:
        """NiFi ignores this setting in the request that creates a port."""
        key, revision = "concurrentlySchedulableTaskCount", self.rest.json("GET", self.path)["revision"]
        changed = self.rest.json("PUT", self.path, {"revision": revision, "component": {"id": self.id, key: count}})
        assert changed["component"][key] == count

    def start(self) -> None:
        # NiFi refuses while a thread from before the last stop is still in the port.
        wait_until(partial(self._enter, "RUNNING"), f"{self.name} to start", ignoring=(RestError,))

    def stop(self) -> None:
        wait_until(partial(self._enter, "STOPPED"), f"{self.name} to stop", ignoring=(RestError,))

    def _enter(self, state: str) -> bool:
        if self.rest.json("GET", self.path)["component"]["state"] == state:
            return True
        self.rest.set_state(self.path, state)
        return False


@dataclass(frozen=True)
class Echo:
    input: Port
    output: Port
    queue_id: str
    rest: Rest
    live_nodes: Callable[[], Sequence[Rest]]

    def queued(self) -> int:
        """FlowFiles in the queue, with those that an open transaction holds."""
        return self._status("flowFilesQueued")

    def queued_bytes(self) -> int:
        return self._status("bytesQueued")

    def _status(self, name: str) -> int:
        return int(self.rest.json("GET", f"/connections/{self.queue_id}")["status"]["aggregateSnapshot"][name])

    def is_all_held(self) -> bool:
        """Whether open transactions hold all that is queued, so that NiFi lists none of it."""
        listings = f"/flowfile-queues/{self.queue_id}/listing-requests"
        listing = f"{listings}/{self.rest.json('POST', listings)['listingRequest']['id']}"
        wait_until(lambda: self.rest.json("GET", listing)["listingRequest"]["finished"], "the queue's listing")
        summaries = self.rest.json("GET", listing)["listingRequest"]["flowFileSummaries"]
        self.rest.json("DELETE", listing)
        return not summaries

    def queued_per_node(self) -> dict[int, int]:
        """In a cluster, the queue's length on each connected node, by that node's `web_port`."""
        status = self.rest.json("GET", f"/flow/connections/{self.queue_id}/status?nodewise=true")["connectionStatus"]
        return {node["apiPort"]: node["statusSnapshot"]["flowFilesQueued"] for node in status["nodeSnapshots"]}

    def put(self, flow_files: Iterable[FlowFile], *, node: Rest | None = None, timeout: float = 60) -> None:
        """Queues FlowFiles in order, and waits while the queue is full. In a cluster, `node` is a node's `rest`."""

        def accepted(batch: list[FlowFile]) -> bool:
            try:
                site_to_site.push(node or self.rest, self.input.id, batch)
            except RestError as error:
                if error.status != HTTPStatus.SERVICE_UNAVAILABLE:
                    raise
                return False
            return True

        remaining = iter(flow_files)
        while batch := list(islice(remaining, _BATCH)):
            wait_until(partial(accepted, batch), f"{self.input.name} to accept data", timeout)

    def take(self, count: int, *, node: Rest | None = None, timeout: float = 60) -> list[FlowFile]:
        """Waits for exactly `count` FlowFiles and removes them, from every live node unless one is given."""
        taken: list[FlowFile] = []

        def complete() -> bool:
            for source in [node] if node else self.live_nodes():
                while len(taken) < count and (batch := self._pull(source, count - len(taken))):
                    taken.extend(batch)
            return len(taken) == count

        try:
            wait_until(complete, f"{count} FlowFiles at {self.output.name}", timeout)
        except TimeoutError as error:
            error.add_note(f"{len(taken)} arrived")
            raise
        return taken

    def drain(self, *, node: Rest | None = None) -> list[FlowFile]:
        """Removes and returns whatever can be pulled now."""
        taken: list[FlowFile] = []
        for source in [node] if node else self.live_nodes():
            while batch := self._pull(source, _BATCH):
                taken += batch
        return taken

    def take_batch(self) -> list[FlowFile]:
        """One transaction. Unlike `drain`, it returns while a sender keeps up with it."""
        return self._pull(self.rest, _BATCH)

    def drop_queued(self) -> None:
        """Empties the queue, but for what an open transaction holds."""
        if self.queued():
            drops = f"/flowfile-queues/{self.queue_id}/drop-requests"
            drop = f"{drops}/{self.rest.json('POST', drops)['dropRequest']['id']}"
            wait_until(lambda: self.rest.json("GET", drop)["dropRequest"]["finished"], "the queue to empty")

    def remove(self) -> bool:
        """Stops the ports and deletes the flow. False while an open transaction prevents that."""
        self.input.stop()
        self.output.stop()
        if not self.remove_queue():
            return False
        self.rest.delete(self.input.path)
        self.rest.delete(self.output.path)
        return True

    def remove_queue(self) -> bool:
        try:
            self.drop_queued()
            self.rest.delete(f"/connections/{self.queue_id}")
        except RestError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True

    def _pull(self, source: Rest, at_most: int) -> list[FlowFile]:
        return site_to_site.pull(source, self.output.id, min(at_most, _BATCH))
