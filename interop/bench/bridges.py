"""s2s-bridge and the Java bridge, behind one interface."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from bench import usage
from bench.clients import Contender, build_java
from bench.setting import Setting
from harness import Bridge, Echo, java_client, wait_until

_BATCH_COUNT = 2000  # the default of ours


@dataclass(frozen=True)
class Plan:
    """Routes from `source` into the flow, and from the flow to `target`. Either may be missing."""

    echo: Echo
    source: str = ""
    target: str = ""
    packing: int = 1
    parallel: int = 1


@dataclass(frozen=True)
class Running:
    pid: int
    wait_until: Callable[..., object]
    cpu_before: float = 0

    def cpu_seconds(self) -> float:
        return usage.cpu_seconds(self.pid) - self.cpu_before


class AnyBridge(Protocol):
    def run(self, plan: Plan) -> AbstractContextManager[Running]: ...


def start_bridge(setting: Setting, env: Mapping[str, str], **config: Any) -> Bridge:
    """Under a new name, so that its groups start at the beginning."""
    folder = Path(tempfile.mkdtemp(prefix="bridge-", dir=setting.folder))
    defaults = {"name": folder.name, "nifi": {"url": setting.nifi.url}, "kafka": {"brokers": setting.kafka.brokers}}
    return Bridge(setting.programs, folder, defaults | config, env=env)


def routes_of(plan: Plan, delivery: str = "at-least-once") -> dict[str, object]:
    lines = {"format": "lines"} if plan.packing > 1 else {}
    # The last FlowFile waits no longer to be filled than the Java bridge polls.
    merge = {**lines, "merge": {"count": plan.packing, "time": "100ms"}} if lines else {}
    into = {"from": {"topic": plan.source}, "to": {"port": plan.echo.input.name, **merge}}
    out = {"from": {"port": plan.echo.output.name, **lines}, "to": {"topic": plan.target}, "delivery": delivery}
    return {name: route for name, route, topic in (("in", into, plan.source), ("out", out, plan.target)) if topic}


@dataclass(frozen=True)
class OurBridge:
    """A new process for each run, with default settings."""

    setting: Setting
    env: Mapping[str, str]
    delivery: str = "at-least-once"

    @contextmanager
    def run(self, plan: Plan) -> Iterator[Running]:
        named = {"name": plan.target} if plan.target else {}
        with closing(start_bridge(self.setting, self.env, routes=routes_of(plan, self.delivery), **named)) as bridge:
            yield Running(bridge.pid, bridge.wait_until)
            bridge.terminate()


@dataclass(frozen=True)
class JavaBridge:
    """One JVM for all runs."""

    setting: Setting
    process: Contender
    transport: str

    @contextmanager
    def run(self, plan: Plan) -> Iterator[Running]:
        command = self.process.run
        settings = {"url": self.setting.nifi.url, "transport": self.transport, "batch.count": _BATCH_COUNT}
        command("open", self.setting.kafka.brokers, settings=settings)
        usage.forget_peak_memory(self.process.pid)
        cpu_before = usage.cpu_seconds(self.process.pid)
        if plan.source:
            command("to-nifi", plan.source, plan.echo.input.name, plan.parallel, plan.packing)
        if plan.target:
            command("to-kafka", plan.echo.output.name, plan.target, plan.parallel, plan.packing)
        yield Running(self.process.pid, self._wait_until, cpu_before)
        command("stop")

    def _wait_until(self, probe: Callable[[], bool], what: str, timeout: float, *, interval: float) -> None:
        wait_until(lambda: self.process.has_ended() or probe(), what, timeout, interval=interval)
        if self.process.has_ended():
            raise RuntimeError("the Java bridge failed. Its reason is on standard error")


@contextmanager
def java_bridges(setting: Setting) -> Iterator[Callable[[str], JavaBridge]]:
    """Gives the Java bridge for a transport."""
    command = build_java(setting, "JavaBridge", java_client.libraries_with_kafka())
    with closing(Contender("the Java bridge", command)) as process:
        yield partial(JavaBridge, setting, process)
