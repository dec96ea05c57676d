"""The two Site-to-Site clients, each a process that stays warm between commands.

A command is a line of words. The answer is a line with the FlowFiles and the bytes of content that NiFi has committed.

    open URL TRANSPORT PER_TRANSACTION
    push PORT SIZE MILLISECONDS       sends until the time is up
    pull PORT QUEUED MILLISECONDS     receives until the time is up, or QUEUED have come
    fill PORT SIZE COUNT              sends that many; the library only
    push-large PORT SIZE              streams one FlowFile; the library only
    pull-large PORT                   streams it back, and compares every byte; the library only
"""

import select
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import usage
from bench.setting import Setting
from harness import java_client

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


class Client:
    def __init__(self, name: str, command: Sequence[str | Path]) -> None:
        self.name = name
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.pid = self._child.pid

    def run(self, *words: object) -> Run:
        commands, answers = self._child.stdin, self._child.stdout
        assert commands
        assert answers
        cpu_before, start = usage.cpu_seconds(self.pid), time.perf_counter()
        print(*words, file=commands, flush=True)
        if not select.select([answers], [], [], _PATIENCE)[0]:
            raise TimeoutError(f"{self.name} has not finished {words} after {_PATIENCE} s")
        answer, seconds = answers.readline(), time.perf_counter() - start
        if not answer:
            raise RuntimeError(f"{self.name} failed at {words}. Its reason is on standard error")
        flow_files, size = map(int, answer.split())
        return Run(flow_files, size, seconds, usage.cpu_seconds(self.pid) - cpu_before)

    def close(self) -> None:
        self._child.kill()
        self._child.communicate(timeout=_PATIENCE)


def start_library(setting: Setting) -> Client:
    return Client("the library", [setting.programs.path("s2s-bench-client")])


def start_java(setting: Setting) -> Client:
    return Client("the Java client", java_client.build(Path(__file__).with_name("JavaClient.java"), setting.folder))
