"""A child process that logs to a file and cannot outlive its parent.

process = Process(["nginx", "-c", "nginx.conf"], folder / "nginx.log")
process.wait_until(lambda: is_listening(port), "nginx to listen")
process.kill()
"""

import os
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from harness.waiting import wait_until

T = TypeVar("T")

# The kernel sends the parent-death signal when the *thread* that forked ends, so one lasting thread forks all.
_forker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="forker")


class Process:
    """Runs in the log's folder. Standard output and error are appended to the log."""

    def __init__(self, command: Sequence[str | Path], log_file: Path, env: Mapping[str, str] | None = None) -> None:
        self.log_file = log_file
        with log_file.open("ab") as log:
            self._log_start = log.tell()
            self._child = _forker.submit(
                lambda: subprocess.Popen(
                    ["setpriv", "--pdeathsig", "KILL", *command],
                    cwd=log_file.parent,
                    env={**os.environ, **(env or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            ).result()
        self.pid = self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    @property
    def log(self) -> str:
        """All that this process has written so far."""
        return self.log_file.read_bytes()[self._log_start :].decode(errors="replace")

    def log_tail(self, lines: int = 40) -> str:
        return "\n".join(self.log.splitlines()[-lines:])

    def wait_until(
        self,
        probe: Callable[[], T | None],
        what: str,
        timeout: float = 60,
        *,
        interval: float = 0.05,
        ignoring: tuple[type[Exception], ...] = (),
    ) -> T:
        """Like `harness.wait_until`, but gives up as soon as the process ends, and shows its log."""

        def probe_while_running() -> T | None:
            was_running = self.running
            try:
                if value := probe():
                    return value
            except ignoring:
                if was_running:
                    raise
            if not was_running:
                raise RuntimeError(f"exit status {self._child.returncode} while waiting for {what}")
            return None

        try:
            return wait_until(probe_while_running, what, timeout, interval=interval, ignoring=ignoring)
        except (RuntimeError, TimeoutError) as error:
            error.add_note(f"End of {self.log_file}:\n{self.log_tail()}")
            raise

    def wait_for_log(self, pattern: str, timeout: float = 60) -> re.Match[str]:
        """Waits for a regular expression to match in the log."""
        return self.wait_until(lambda: re.search(pattern, self.log, re.MULTILINE), f"/{pattern}/ in the log", timeout)

    def wait(self, timeout: float = 60) -> int:
        """Waits for the process to end, and returns its exit status."""
        return self._child.wait(timeout)

    def send_signal(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def terminate(self, timeout: float = 60) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.send_signal(signal.SIGTERM)
        return self.wait(timeout)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)
        self.wait()

    def close(self) -> None:
        self.kill()

    def freeze(self) -> None:
        self.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.send_signal(signal.SIGCONT)
