"""Expressions as a list, in which a step names the earlier ones that it reads by their places."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAlias

# The operation, its sources, and which input, constant, parameter or texture it is.
Step: TypeAlias = tuple[str, tuple[int, ...], Any]

_COMMUTATIVE = ("add", "multiply", "equal", "dot")  # in each pair of sources


class Steps:
    """A list of steps in which adding one that is already there costs nothing."""

    def __init__(self, items: Iterable[Step] = ()) -> None:
        self.items = list(items)
        self._places = {step: place for place, step in enumerate(self.items)}

    def add(self, operation: str, *sources: int, detail: Any = None) -> int:
        if operation in _COMMUTATIVE:
            pairs = (sorted(sources[k : k + 2]) for k in range(0, len(sources), 2))
            sources = tuple(source for pair in pairs for source in pair)
        step = operation, sources, detail
        place = self._places.setdefault(step, len(self.items))
        if place == len(self.items):
            self.items.append(step)
        return place


def count_uses(steps: list[Step], results: Iterable[int]) -> Counter[int]:
    """Count the readers of each step. Steps that no result needs are left out, and do not count."""
    uses = Counter(results)
    for place in reversed(range(len(steps))):
        if place in uses:
            uses.update(steps[place][1])
    return uses
