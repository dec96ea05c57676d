"""The start of a program that launches servers."""

import signal
import sys
from collections.abc import Callable


def run_until_interrupted(main: Callable[[], None]) -> None:
    """SIGTERM unwinds as Ctrl-C does, so that the servers end and their folders go."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
