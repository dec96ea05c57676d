"""Rounds in which contenders take turns, so that a drift of the machine's speed falls on all alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from bench.setting import Scale

Name = TypeVar("Name")
Result = TypeVar("Result")


def take_turns(scale: Scale, turns: Mapping[Name, Callable[[], Result]]) -> dict[Name, list[Result]]:
    """The results of each, by round. A first round does not count: it opens connections and warms the JVMs."""
    names = list(turns)
    results: dict[Name, list[Result]] = {name: [] for name in names}
    for number in range(-1 if scale.warms_up else 0, scale.rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            result = turns[name]()
            if number >= 0:
                results[name].append(result)
    return results


def ratios(ours: Iterable[float], theirs: Iterable[float]) -> Sequence[float]:
    """Within each round."""
    return [our / their for our, their in zip(ours, theirs, strict=True)]
