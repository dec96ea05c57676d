"""Three NiFi nodes without TLS.

echo = cluster.echo()
echo.put(flow_files, node=cluster.nodes[2].rest)
cluster.nodes[1].kill()     # never nodes[0]: it runs ZooKeeper, and the harness calls REST through it
cluster.nodes[1].start()    # returns once the node has joined again
"""

from collections.abc import Sequence
from pathlib import Path

from harness.nifi import NiFi
from harness.nifi_server import NiFiServer
from harness.ports import free_port
from harness.rest import Rest
from harness.server import START_TIMEOUT, format_properties
from harness.waiting import wait_until

_SIZE = 3


class Node(NiFiServer):
    def _is_ready(self) -> bool:
        return bool(self.rest.json("GET", "/flow/cluster/summary")["clusterSummary"]["connectedToCluster"])


class Cluster(NiFi):
    def __init__(self, home: Path) -> None:
        zookeeper_port = free_port()
        self.nodes = [
            Node(home / f"node{index}", properties=_node_properties(zookeeper_port, runs_zookeeper=index == 0))
            for index in range(_SIZE)
        ]
        zookeeper = {"clientPortAddress": "127.0.0.1", "clientPort": zookeeper_port, "dataDir": "data/zookeeper"}
        (self.nodes[0].home / "conf/zookeeper.properties").write_text(format_properties(zookeeper | {"tickTime": 2000}))
        self.urls = [node.url for node in self.nodes]
        super().__init__(self.nodes[0].origin)

    @property
    def running(self) -> bool:
        return all(node.running for node in self.nodes)

    def start(self) -> None:
        """Brings up every node that is down or frozen, and waits until all have joined."""
        for node in self.nodes:
            node.launch()
        self.thaw()
        for node in self.nodes:
            node.start()
        self.wait_for_connected(_SIZE)

    def wait_for_connected(self, count: int) -> None:
        """Waits for the coordinator to count this many nodes. REST calls may fail until it has noticed a death."""

        def settled() -> bool:
            nodes = self.rest.json("GET", "/controller/cluster")["cluster"]["nodes"]
            self.rest.request("GET", "/flow/process-groups/root")
            return sum(node["status"] == "CONNECTED" for node in nodes) == count

        wait_until(settled, f"{count} connected nodes", START_TIMEOUT, interval=0.5, ignoring=(OSError,))

    def thaw(self) -> None:
        for node in self.nodes:
            node.thaw()

    def kill(self) -> None:
        for node in self.nodes:
            node.kill()

    def _live_nodes(self) -> Sequence[Rest]:
        return [node.rest for node in self.nodes if node.running]


def _node_properties(zookeeper_port: int, *, runs_zookeeper: bool) -> dict[str, object]:
    return {
        "nifi.cluster.is.node": True,
        "nifi.cluster.node.address": "localhost",
        "nifi.cluster.node.protocol.port": free_port(),
        "nifi.cluster.node.connection.timeout": "30 secs",
        "nifi.cluster.node.read.timeout": "30 secs",
        "nifi.cluster.load.balance.host": "localhost",
        "nifi.cluster.load.balance.port": free_port(),
        # Heartbeats carry the queue lengths of the peer list, and eight missed ones mark a node as gone.
        "nifi.cluster.protocol.heartbeat.interval": "2 secs",
        "nifi.cluster.flow.election.max.candidates": _SIZE,
        "nifi.cluster.flow.election.max.wait.time": "60 secs",
        "nifi.zookeeper.connect.string": f"127.0.0.1:{zookeeper_port}",
        "nifi.state.management.embedded.zookeeper.start": runs_zookeeper,
        "nifi.state.management.embedded.zookeeper.properties": "conf/zookeeper.properties",
    }
