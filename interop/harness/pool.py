"""The servers of one test run. Each starts when first asked for, and serves every later test.

pool = Pool(folder)
nifi = pool.get("secure_nifi")
pool.close()
"""

import os
import shutil
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

from harness.certificates import Certificates
from harness.cluster import Cluster
from harness.flink import Flink
from harness.flink_release import FLINK_1, FLINK_2
from harness.kafka import Kafka
from harness.kafka_server import KafkaServer
from harness.nifi import NiFi
from harness.nifi_release import NIFI_1
from harness.nifi_server import NiFiServer

EXTERNAL_SETTING = "S2S_SERVERS"
SHORT_TTL = 5

Launched = NiFiServer | Cluster | KafkaServer | Flink

# By fixture name. Tests run in this order too, those that need the last entries last.
RECIPES: dict[str, Callable[[Path, "Pool"], Launched]] = {
    "kafka": lambda home, pool: KafkaServer(home, certificates=pool.certificates),
    "nifi": lambda home, _: NiFiServer(home, transaction_ttl=SHORT_TTL),
    "secure_nifi": lambda home, pool: NiFiServer(home, certificates=pool.certificates),
    "flink": lambda home, _: Flink(home, FLINK_2),
    "flink1": lambda home, _: Flink(home, FLINK_1, in_lib=True),
    "nifi1": lambda home, _: NiFiServer(home, NIFI_1),
    "secure_nifi1": lambda home, pool: NiFiServer(home, NIFI_1, certificates=pool.certificates),
    "unresolvable_nifi": lambda home, _: NiFiServer(home, advertised_host="nifi.invalid"),
    "cluster": lambda home, _: Cluster(home),
}


def external_servers() -> dict[str, NiFi | Kafka]:
    """Those that `S2S_SERVERS=NIFI_URL,KAFKA_ADDRESS` names. Empty without that setting."""
    setting = os.environ.get(EXTERNAL_SETTING)
    if not setting:
        return {}
    url, _, brokers = setting.partition(",")
    if not url.startswith("http://") or not brokers:
        raise ValueError(f"{EXTERNAL_SETTING} must look like http://localhost:8080,localhost:9092")
    return {"nifi": NiFi(url.rstrip("/").removesuffix("/nifi")), "kafka": Kafka(brokers)}


class Pool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._external = external_servers()
        self.launched: dict[str, Launched] = {}

    @cached_property
    def certificates(self) -> Certificates:
        return Certificates(self._folder / "certificates")

    def get(self, name: str) -> NiFi | Kafka | Flink:
        """The server, up and answering, even if an earlier test left it killed."""
        if self._external:
            return self._external[name]
        if name not in self.launched:
            self.launched[name] = RECIPES[name](self._folder / name, self)
        self.launched[name].start()
        return self.launched[name]

    def tidy(self) -> None:
        """Thaws what a test left frozen, and removes its flows from the servers that are up."""
        for server in self.launched.values():
            server.thaw()
            if isinstance(server, Flink):
                server.cancel_jobs()
        for nifi in [*self._external.values(), *(server for server in self.launched.values() if server.running)]:
            if isinstance(nifi, NiFi):
                nifi.remove_flows()

    def keep_only(self, names: Collection[str]) -> None:
        """Ends the other servers, and deletes their data."""
        for name in self.launched.keys() - names:
            self.launched.pop(name).kill()
            shutil.rmtree(self._folder / name)

    def close(self) -> None:
        self.keep_only(())
