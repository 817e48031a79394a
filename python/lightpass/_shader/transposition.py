"""Moves linear maps off the light's direction, so that they are applied once for all lights.

dot(reflect(l, n), v) equals dot(l, reflect(v, n)), for one. The transposed map is found as
gradients are in reverse-mode differentiation.
"""

from collections import Counter
from collections.abc import Sequence

from . import nodes
from .nodes import ONE, Node
from .steps import Step, Steps, Varies, count_uses, variation

_MOST_VISITED = 32  # keeps the search linear in the length of the function
_LEAST_SAVED = 3


def transpose(
    steps: Sequence[Step], color: Sequence[int], finds_direction: bool
) -> tuple[list[Step], list[int]]:
    """Return equivalent steps, and the new places of `color`.

    The light's direction is an input, unless the program `finds_direction` itself.
    """
    search = _Search(steps, count_uses(steps, color), finds_direction)
    rewritten = Steps()
    for place, (operation, sources, detail) in enumerate(steps):
        if operation == "dot" and (shorter := search.as_one_dot(place)):
            search.moved += rewritten.include([shorter])
        else:
            moved = (search.moved[source] for source in sources)
            search.moved.append(rewritten.add(operation, *moved, detail=detail))
    return rewritten.items, [search.moved[place] for place in color]


class _Search:
    def __init__(self, steps: Sequence[Step], uses: Counter[int], finds_direction: bool) -> None:
        self._finds_direction = finds_direction
        self.moved: list[int] = []  # each step's place among the rewritten ones
        self._steps = steps
        self._uses = uses
        self._by_light = [bool(varies & Varies.BY_LIGHT) for varies in variation(steps)]

    def as_one_dot(self, root: int) -> Node | None:
        """Return a step as a weighted sum of the light's inputs, if it is one and that pays."""
        weights, saved = {root: [ONE]}, -1
        for _ in range(_MOST_VISITED):
            inner = [place for place in weights if place == root or not self._is_leaf(place)]
            if not inner:
                products = [
                    nodes.multiply(self._node(p), nodes.total(w)) for p, w in weights.items()
                ]
                pays = saved >= _LEAST_SAVED and (len(products) <= 3 or not self._finds_direction)
                return nodes.total(products) if pays else None
            place = max(inner)
            terms, weight = self._terms(place), nodes.total(weights.pop(place))
            if terms is None:
                break
            for source, factor in terms:
                weights.setdefault(source, []).append(nodes.multiply(weight, factor))
            saved += self._uses[place] == 1
        return None

    def _is_leaf(self, place: int) -> bool:
        if self._finds_direction:
            return self._terms(place) is None
        return self._steps[place][0] == "input"

    def _terms(self, place: int) -> list[tuple[int, Node]] | None:
        """Return a step as a sum of others, each with a factor that is the same for all lights."""
        operation, sources, _ = self._steps[place]
        signs = {"add": [1, 1], "subtract": [1, -1], "negative": [-1]}.get(operation)
        if signs and all(self._by_light[source] for source in sources):
            factors = (ONE if sign > 0 else nodes.negative(ONE) for sign in signs)
            return list(zip(sources, factors, strict=True))
        if operation not in ("multiply", "dot"):
            return None
        pairs = [
            sorted(sources[k : k + 2], key=self._by_light.__getitem__)
            for k in range(0, len(sources), 2)
        ]
        if any(self._by_light[fixed] or not self._by_light[lit] for fixed, lit in pairs):
            return None
        return [(lit, self._node(fixed)) for fixed, lit in pairs]

    def _node(self, place: int) -> Node:
        return Node("step", detail=self.moved[place])
