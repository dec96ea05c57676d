"""What every launched server can do: `start`, `kill`, `restart`, `freeze` and `thaw`.

with KafkaServer(folder) as kafka:
    kafka.kill()   # SIGKILL
    kafka.start()  # the same data and ports; returns once it answers
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from harness.process import Process

START_TIMEOUT = 400


class Server(ABC):
    process: Process

    def __init__(self, home: Path) -> None:
        self.home = home
        self._launched = False
        home.mkdir(parents=True, exist_ok=True)

    @abstractmethod
    def _command(self) -> Sequence[str | Path]: ...

    @abstractmethod
    def _is_ready(self) -> bool:
        """May raise `OSError` to say no."""

    @property
    def running(self) -> bool:
        return self._launched and self.process.running

    def launch(self) -> None:
        """Starts the server unless it runs, and does not wait for it."""
        if not self.running:
            self.process = Process(self._command(), self.home / "server.log")
            self._launched = True

    def start(self) -> None:
        """Brings the server up, whether it is new, killed or frozen, and waits until it answers."""
        self.launch()
        self.thaw()
        what = f"{self.home.name} to start"
        self.process.wait_until(self._is_ready, what, START_TIMEOUT, interval=0.25, ignoring=(OSError,))

    def kill(self) -> None:
        if self.running:
            self.process.kill()

    def restart(self) -> None:
        self.kill()
        self.start()

    def freeze(self) -> None:
        self.process.freeze()

    def thaw(self) -> None:
        if self.running:
            self.process.thaw()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def format_properties(properties: Mapping[str, object]) -> str:
    """The text of a Java properties file."""
    return "".join(
        f"{key}={str(value).lower() if isinstance(value, bool) else value}\n" for key, value in properties.items()
    )
