"""Polling with a deadline: `wait_until(lambda: echo.queued() == 0, "the queue to drain")`."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_until(
    probe: Callable[[], T | None],
    what: str,
    timeout: float = 60,
    *,
    interval: float = 0.05,
    ignoring: tuple[type[Exception], ...] = (),
) -> T:
    """Returns the first true value of `probe`. An exception in `ignoring` counts as "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        cause = None
        try:
            if value := probe():
                return value
        except ignoring as error:
            cause = error
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}") from cause
        time.sleep(interval)
