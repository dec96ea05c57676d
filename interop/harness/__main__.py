"""The launcher's command line: `python -m harness --help`."""

import argparse
import os
import signal
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness import java_client, kafka_server, namespace, nifi_records
from harness.flink_release import FLINK_1, FLINK_2
from harness.kafka import Kafka
from harness.nifi_release import NIFI_1, NIFI_2
from harness.pool import EXTERNAL_SETTING, RECIPES, Pool, external_servers


def download() -> None:
    """All that any command in the namespace may need, since nothing can be fetched from in there."""
    NIFI_2.download()
    NIFI_1.download()
    kafka_server.libraries()
    FLINK_2.libraries()
    FLINK_1.libraries()
    nifi_records.libraries()
    for version in java_client.VERSIONS:
        java_client.libraries(version)
    java_client.libraries_with_kafka()


def isolate(command: list[str]) -> None:
    download()
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    namespace.execute(command)


def run_pytest(arguments: list[str]) -> None:
    command = [sys.executable, "-m", "pytest", *arguments]
    if external_servers():
        os.execv(sys.executable, command)
    isolate(command)


def up(names: list[str]) -> None:
    if not namespace.is_isolated():
        isolate([sys.executable, "-m", "harness", "up", *names])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with tempfile.TemporaryDirectory(prefix="s2s-") as folder, closing(Pool(Path(folder))) as pool:
        servers = {name: pool.get(name) for name in names}
        addresses = {name: each.brokers if isinstance(each, Kafka) else each.url for name, each in servers.items()}
        for name, address in addresses.items():
            print(f"{name}: {address}")
        if {"nifi", "kafka"} <= addresses.keys():
            print(f"For tests: {EXTERNAL_SETTING}={addresses['nifi']},{addresses['kafka']}")
        as_user = "" if os.geteuid() == 0 else " --user --preserve-credentials"
        print(f"Logs and certificates: {folder}")
        print(f"Reach them with: nsenter --target {os.getpid()} --net{as_user} COMMAND")
        print("Ctrl-C ends them.", flush=True)
        signal.pause()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m harness", description="Real NiFi and Kafka servers.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("download", help="fill the cache with servers and JDKs")
    commands.add_parser("pytest", add_help=False, help="run pytest ARGS in a network with only loopback")
    commands.add_parser("isolate", add_help=False, help="run COMMAND in a network with only loopback")
    commands.add_parser("up", help="run servers until interrupted").add_argument("names", nargs="+", choices=RECIPES)
    match sys.argv[1:]:
        case ["pytest", *arguments]:
            run_pytest(arguments)
        case ["isolate", *command] if command:
            isolate(command)
        case ["download"]:
            download()
        case _:
            options = parser.parse_args()
            if options.command != "up":
                parser.error("isolate needs a command")
            up(options.names)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
