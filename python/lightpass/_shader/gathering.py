"""Rewrites a pass's colour with fewer operations, by the laws of real numbers.

Shaders multiply each term by the light, and normalise each direction. Here what two terms share is
applied once, and a direction's length is divided out after its dot products instead of before.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

from . import ir
from .nodes import ONE, Node, value_of, walk, with_sources
from .steps import Step, Steps, Varies, as_nodes, count_uses, variation

_MOST_FACTORS = 8


def gather(steps: Sequence[Step], results: Sequence[int]) -> tuple[list[Step], list[int]]:
    """Return equivalent steps, and the new places of the results."""
    graph = as_nodes(steps)
    work = _Gathering(graph, count_uses(steps, results), variation(steps))
    table = Steps()
    places = table.include(walk([graph[place] for place in results], work.rewrite))
    return table.items, places


def _scale_of(node: Node) -> Node | None:
    """Return the factor by which a product is normalised, if it has one."""
    factors = node.sources if node.operation == "multiply" else ()
    return next((each for each in factors if each.operation == "inverse_sqrt"), None)


def _unscaled(node: Node) -> Node:
    return node.sources[node.sources[0] is _scale_of(node)]


class _Gathering:
    def __init__(self, graph: list[Node], uses: Counter[int], varies: list[int]) -> None:
        self._private = {node for place, node in enumerate(graph) if uses[place] == 1}
        self._varies = dict(zip(graph, varies, strict=True))
        self._inverted = {n.sources[0] for n in graph if n.operation == "inverse_sqrt"}

    def rewrite(self, node: Node, sources: list[Node]) -> Node:
        operation, rewritten = node.operation, None
        if operation == "add":
            rewritten = self._shared_factors_out(*sources)
        elif operation == "divide" and not self._varies[node.sources[1]] & Varies.BY_PIXEL:
            rewritten = ir.apply("multiply", sources[0], ir.apply("divide", ONE, sources[1]))
        elif operation == "sqrt" and node.sources[0] in self._inverted:
            rewritten = Node("multiply", *sources, Node("inverse_sqrt", *sources))
        elif operation == "dot":
            rewritten = self._scale_out(node, sources)
        elif operation == "fmax":
            rewritten = self._floor_before_scale(sources)
        rewritten = rewritten or with_sources(node, sources)
        if node in self._private:
            self._private.add(rewritten)
        return rewritten

    def _scale_out(self, dot: Node, sources: list[Node]) -> Node | None:
        """Take dot(a, s b) to s dot(a, b), where s normalises the direction of each light."""
        per_light = Varies.BY_LIGHT | Varies.BY_PIXEL
        sides = [k + (self._varies[dot.sources[k]] != per_light) for k in (0, 2, 4)]
        scales = {_scale_of(sources[k]) for k in sides}
        if (
            len(scales) > 1
            or not (scale := scales.pop())
            or any(self._varies[dot.sources[k]] != per_light for k in sides)
        ):
            return None
        plain = (_unscaled(each) if k in sides else each for k, each in enumerate(sources))
        return Node("multiply", Node("dot", *plain), scale)

    def _floor_before_scale(self, sources: list[Node]) -> Node | None:
        """Take max(0, s dot) to s max(0, dot), which is one instruction with its dot product."""
        for floor, value in (sources, sources[::-1]):
            if value_of(floor) == 0 and _scale_of(value) and _unscaled(value).operation == "dot":
                floored = Node("positive_dot", *_unscaled(value).sources)
                return Node("multiply", floored, *filter(None, [_scale_of(value)]))
        return None

    def _factors(self, root: Node) -> Counter[Node]:
        factors: Counter[Node] = Counter()
        pending = [root]
        while pending:
            node = pending.pop()
            has_room = factors.total() + len(pending) < _MOST_FACTORS
            if node.operation == "multiply" and node in self._private and has_room:
                pending += node.sources
            else:
                factors[node] += 1
        return factors

    def _shared_factors_out(self, a: Node, b: Node) -> Node | None:
        left, right = self._factors(a), self._factors(b)
        if not (shared := left & right):
            return None
        total = ir.apply("add", self._product(left - shared), self._product(right - shared))
        return self._product(Counter([total]) + shared)

    def _product(self, factors: Counter[Node]) -> Node:
        def multiply(a: Node, b: Node) -> Node:
            product = ir.apply("multiply", a, b)
            if product not in (a, b):
                self._private.add(product)
            return product

        return reduce(multiply, factors.elements(), ONE)
