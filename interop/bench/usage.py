"""What a running process has used, as the kernel counts it."""

import ctypes
import os
import re
import time
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads. The figures in /proc move in steps of 10 ms, which is too coarse."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def peak_memory(pid: int) -> int:
    """The most bytes that were ever resident, with shared libraries."""
    (kibibytes,) = re.findall(r"^VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return int(kibibytes) << 10


def forget_peak_memory(pid: int) -> None:
    """The peak starts again from what the process holds now."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")
