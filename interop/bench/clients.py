"""The contenders that are processes of ours, each of which stays warm between commands.

A command is a line of words. The answer is a line with the FlowFiles and the bytes of content that were committed.
Both Site-to-Site clients obey these, and the other programs list their own:

    open SAMPLE THREADS NAME=VALUE...      the library's settings. Content is the file SAMPLE, repeated
    push PORT SIZE COUNT MILLISECONDS      until that many are sent, or the time is up
    pull PORT SIZE COUNT MILLISECONDS      the same. FlowFiles that are larger than SAMPLE are streamed
    compare PORT SIZE COUNT MILLISECONDS   pulls, and compares every byte; the library only
"""

import os
import select
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import usage
from bench.setting import Setting
from harness import NiFi, java_client

_PATIENCE = 600


@dataclass(frozen=True)
class Run:
    flow_files: int
    size: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.flow_files / self.seconds

    @property
    def cpu_each(self) -> float:
        return self.cpu_seconds / self.flow_files


class Contender:
    def __init__(self, name: str, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
        self.name = name
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}
        )
        self.pid = self._child.pid

    def run(self, *words: object, settings: Mapping[str, object] | None = None) -> Run:
        commands, answers = self._child.stdin, self._child.stdout
        assert commands
        assert answers
        cpu_before, start = usage.cpu_seconds(self.pid), time.perf_counter()
        print(*words, *(f"{name}={value}" for name, value in (settings or {}).items()), file=commands, flush=True)
        if not select.select([answers], [], [], _PATIENCE)[0]:
            raise TimeoutError(f"{self.name} has not finished {words} after {_PATIENCE} s")
        answer, seconds = answers.readline(), time.perf_counter() - start
        if not answer:
            raise RuntimeError(f"{self.name} failed at {words}. Its reason is on standard error")
        flow_files, size = map(int, answer.split())
        return Run(flow_files, size, seconds, usage.cpu_seconds(self.pid) - cpu_before)

    def has_ended(self) -> bool:
        return self._child.poll() is not None

    def close(self) -> None:
        self._child.kill()
        self._child.communicate(timeout=_PATIENCE)


class Client(Contender):
    def __init__(self, name: str, command: Sequence[str | Path], sample: Path) -> None:
        super().__init__(name, command)
        self._sample = sample

    def open(
        self, server: NiFi | str, transport: str, per_transaction: int, *, threads: int = 1, compression: bool = False
    ) -> None:
        settings = {"transport": transport, "batch.count": per_transaction, "compression": compression}
        self.run("open", self._sample, threads, settings=_address_of(server) | settings)

    def move(self, command: str, port: str, size: int, *, count: int = sys.maxsize, seconds: float = _PATIENCE) -> Run:
        return self.run(command, port, size, count, round(seconds * 1000))


def start_library(setting: Setting) -> Client:
    return Client("the library", [setting.programs.path("s2s-bench-client")], setting.sample)


def build_java(setting: Setting, name: str, jars: Path) -> Sequence[str | Path]:
    return java_client.build_on(jars, Path(__file__).with_name(f"{name}.java"), setting.folder / name)


def java_client_command(setting: Setting) -> Sequence[str | Path]:
    return build_java(setting, "JavaClient", java_client.libraries())


def start_java(setting: Setting, command: Sequence[str | Path] = ()) -> Client:
    return Client("the Java client", command or java_client_command(setting), setting.sample)


def _address_of(server: NiFi | str) -> dict[str, object]:
    if isinstance(server, str):
        return {"url": server}
    settings: dict[str, object] = {"url": server.url}
    if pem := server.certificates:
        for store, file in (("keystore", pem.keystore), ("truststore", pem.truststore)):
            settings |= {f"tls.{store}": file, f"tls.{store}_password": pem.password}
    return settings
