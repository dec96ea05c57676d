"""Puts a run's figures into docs/performance.md, and draws its chart. Figures of what did not run stay as they are."""

import math
import re
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from statistics import median

from bench import markdown
from bench.targets import Target

_ROW_HEIGHT, _LABELS_WIDTH, _BARS_WIDTH = 20, 440, 400
_DOUBLINGS = range(-2, 6)


def write(page: Path, sections: Mapping[str, str], scores: Mapping[Target, Sequence[float]]) -> None:
    text = page.read_text()
    shown = {target: _cell_in(text, target) for target in Target}
    shown |= {target: _cell(target, ratios) for target, ratios in scores.items()}
    reached = {target: cell for target, cell in shown.items() if cell}
    rows = ([target.label, _bound(target), cell] for target, cell in reached.items())
    table = markdown.table("Against the targets", ("Work", "Target", "Reached"), rows)
    for name, section in {**sections, "targets": table}.items():
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        _, closing, after = rest.partition(f"<!-- end of {name} -->\n")
        if not closing:
            raise ValueError(f"{page} lacks the lines <!-- {name} --> and <!-- end of {name} -->")
        text = f"{before}{opening}{section}\n{closing}{after}"
    page.write_text(text)
    medians = {target: float(cell.lstrip("*").split()[0].replace(",", "")) for target, cell in reached.items()}
    page.with_suffix(".svg").write_text(_chart(medians))


def with_machine(page: Path, section: str, machine: str) -> str:
    """The section, and the machine that it ran on unless that is the page's own."""
    is_own = f"<!-- machine -->\n{machine}\n" in page.read_text()
    return section if is_own else f"{section}\n\nMeasured on {machine}"


def _bound(target: Target) -> str:
    return f"{'at most' if target.less_is_better else 'at least'} {markdown.figure(target.ratio)}"


def _cell(target: Target, ratios: Sequence[float]) -> str:
    shown = markdown.spread(ratios)
    return shown if target.margin(median(ratios)) >= 1 else f"**{shown}, missed**"


def _cell_in(text: str, target: Target) -> str:
    found = re.search(rf"^\| {re.escape(target.label)} \|.*\| (.*) \|$", text, re.MULTILINE)
    return found[1] if found else ""


def _x(margin: float) -> float:
    doublings = min(max(math.log2(margin), _DOUBLINGS[0]), _DOUBLINGS[-1])
    return round(_LABELS_WIDTH + 50 + (doublings - _DOUBLINGS[0]) / len(_DOUBLINGS) * _BARS_WIDTH, 1)


def _chart(medians: Mapping[Target, float]) -> str:
    width, bottom = _LABELS_WIDTH + _BARS_WIDTH + 60, (len(medians) + 2) * _ROW_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 30}" role="img" '
        'font-family="sans-serif" font-size="11" fill="#222">',
        "<title>How far each ratio is beyond its target, or short of it</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="10" y="20" font-size="13" font-weight="bold">'
        "The ratio reached. Its bar shows how many times better or worse than its target that is</text>",
    ]
    for doublings in _DOUBLINGS:
        x, name = _x(2**doublings), f"{2**doublings:g}" if doublings else "target"
        parts.append(f'<path d="M{x} 34V{bottom}" stroke="{"#ddd" if doublings else "#222"}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 15}" text-anchor="middle">{name}</text>')
    for row, (target, ratio) in enumerate(medians.items(), start=2):
        y, margin = row * _ROW_HEIGHT + 8, target.margin(ratio)
        colour, offset, anchor = ("#2166ac", 4, "start") if margin >= 1 else ("#d6604d", -4, "end")
        parts += [
            f'<text x="{_LABELS_WIDTH}" y="{y + 4}" text-anchor="end">{escape(target.label)}</text>',
            f'<path d="M{_x(1)} {y}H{_x(margin)}" stroke="{colour}" stroke-width="12"/>',
            f'<text x="{_x(margin) + offset:g}" y="{y + 4}" text-anchor="{anchor}">{markdown.figure(ratio)}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
