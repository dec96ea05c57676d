"""What a benchmark runs on, and how much it does."""

import sys
from dataclasses import dataclass
from pathlib import Path

from harness import Kafka, NiFi, Programs

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
TRANSPORTS = ("raw", "http")


@dataclass(frozen=True)
class Load:
    size: int
    per_transaction: int


@dataclass(frozen=True)
class Scale:
    loads: tuple[Load, ...]
    rounds: int
    round_seconds: float
    warm_up_seconds: float
    large_size: int
    bridge_records: int
    idle_seconds: float
    crowd: int
    flink_records: int
    feeds: int
    step_records: int
    split_size: int


FULL = Scale(
    loads=(Load(KIB, 5000), Load(KIB, 100), Load(KIB, 1), Load(64 * KIB, 100)),
    rounds=3,
    round_seconds=1,
    warm_up_seconds=4,
    large_size=5 * GIB,
    bridge_records=150_000,
    idle_seconds=10,
    crowd=5000,
    flink_records=30_000,
    feeds=150,
    step_records=300_000,
    split_size=GIB,
)
TINY = Scale(
    loads=(Load(KIB, 10),),
    rounds=1,
    round_seconds=0.05,
    warm_up_seconds=0.05,
    large_size=3 * MIB,
    bridge_records=200,
    idle_seconds=0.2,
    crowd=20,
    flink_records=200,
    feeds=3,
    step_records=100,
    split_size=3 * MIB,
)


@dataclass(frozen=True)
class Setting:
    nifi: NiFi
    kafka: Kafka
    programs: Programs
    folder: Path
    scale: Scale


def announce(step: str) -> None:
    print(f"... {step}", file=sys.stderr, flush=True)


def expect_count(what: str, found: int, expected: int) -> None:
    """A figure counts only if all the data arrived."""
    if found != expected:
        raise RuntimeError(f"{what}: {found:,} in place of {expected:,}")
