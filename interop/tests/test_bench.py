"""A tiny round of each benchmark, so that they keep working. Each checks for itself that all its data arrived."""

import re

import pytest

from bench.__main__ import BENCHMARKS
from bench.setting import TINY, Setting

ROWS_FOR_EACH_TRANSPORT = {"rates": 2, "bridge": 4, "idle": 2, "crowd": 2, "flink": 2, "large": 1, "chunks": 1}
ROWS_FOR_EACH_TRANSPORT |= {"feeds": 2, "steps": 0, "split": 0}


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_benchmark_prints_its_table(name, nifi, kafka, programs, tmp_path):
    text = BENCHMARKS[name](Setting(nifi, kafka, programs, tmp_path, TINY))

    header, _, *rows = re.findall(r"^\|(.*)\|$", text, re.MULTILINE)
    assert rows
    for transport in ("RAW", "HTTP"):
        assert sum(f" {transport} |" in row for row in rows) == ROWS_FOR_EACH_TRANSPORT[name]
    for row in rows:
        assert row.count("|") == header.count("|")
        assert re.search(r"[1-9]", row.rpartition("|")[2])
