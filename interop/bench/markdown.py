"""Figures and tables as the manual shows them."""

from collections.abc import Iterable, Sequence
from statistics import median

from bench.setting import GIB, KIB, MIB


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join([f"### {title}", "", *lines])


def figure(value: float) -> str:
    """Three significant digits, which is more than the runs agree on."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def spread(values: Sequence[float]) -> str:
    middle = figure(median(values))
    return f"{middle} ({figure(min(values))} to {figure(max(values))})" if len(values) > 1 else middle


def size(count: int) -> str:
    unit, name = (GIB, "GiB") if count >= GIB else (MIB, "MiB") if count >= MIB else (KIB, "KiB")
    if count < KIB:
        return f"{count} B"
    return f"{figure(count / unit)} {name}"


def against(shown: str, value: float, limit: float) -> str:
    return shown if value < limit else f"**{shown}, over the target**"
