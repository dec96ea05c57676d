"""What became of numbered records: `tally(sent=3, arrivals=[(0, 0), (0, 2), (0, 2)])`."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    missing: int
    repeated: int  # copies after the first
    reordered: int  # first copies that came after a higher number of their lane


def tally(sent: int, arrivals: Iterable[tuple[object, int]]) -> Tally:
    """The records were numbered from 0 up to `sent`. An arrival is its lane, such as a partition, and its number."""
    seen = bytearray(sent)
    highest: dict[object, int] = {}
    repeated = reordered = 0
    for lane, number in arrivals:
        if seen[number]:
            repeated += 1
            continue
        seen[number] = 1
        reordered += number < highest.get(lane, -1)
        highest[lane] = max(number, highest.get(lane, -1))
    return Tally(seen.count(0), repeated, reordered)
