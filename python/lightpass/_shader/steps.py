"""Expressions as a list, in which a step names the earlier ones that it reads by their places."""

import enum
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from . import core
from .nodes import Node, walk

# The operation, its sources, and which input, constant, parameter or texture it is.
type Step = tuple[str, tuple[int, ...], Any]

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

    def include(self, results: Sequence[Node]) -> list[int]:
        """Add the nodes that these need, and return their places. A "step" node is here already."""

        def place(node: Node, sources: list[int]) -> int:
            if node.operation == "step":
                return int(node.detail)
            return self.add(node.operation, *sources, detail=node.detail)

        return walk(results, place)


def as_nodes(steps: Sequence[Step]) -> list[Node]:
    made: list[Node] = []
    for operation, sources, detail in steps:
        made.append(Node(operation, *(made[source] for source in sources), detail=detail))
    return made


def count_uses(steps: Sequence[Step], results: Iterable[int]) -> Counter[int]:
    """Count the readers of each step. Steps that no result needs are left out, and do not count."""
    uses = Counter(results)
    for place in reversed(range(len(steps))):
        if place in uses:
            uses.update(steps[place][1])
    return uses


class Varies(enum.IntEnum):
    """Bits for what a value depends on. The base function's light is the indirect light."""

    BY_PIXEL = 1
    BY_LIGHT = 2
    BY_VERTEX = 4  # it belongs to the vertex stage


def _own_variation(operation: str, detail: Any) -> int:
    if operation == "input":
        by_light = Varies.BY_LIGHT if detail[0].startswith(("light_", "indirect")) else 0
        return by_light | (0 if detail[0] == "light_color" else Varies.BY_PIXEL)
    if operation == "uniform":
        return Varies.BY_LIGHT if core.UNIFORMS[detail] >= core.FIRST_LIGHT_UNIFORM else 0
    if operation == "load_attribute":
        return Varies.BY_VERTEX | Varies.BY_PIXEL
    return Varies.BY_PIXEL if operation in ("sample_map", "sample_reflection") else 0


def variation(steps: Iterable[Step]) -> list[int]:
    """Return the set of `Varies` for each step."""
    found: list[int] = []
    for operation, sources, detail in steps:
        varies = _own_variation(operation, detail)
        for source in sources:
            varies |= found[source]
        found.append(varies & ~Varies.BY_VERTEX if operation in ("interpolate", "flat") else varies)
    return found
