"""Turns derivatives into differences across a 2x2 quad of pixels, as a GPU takes them.

Rather than shading whole quads, each fragment works out the few values that it needs at its
neighbours. So no lane reads another, and what is never differentiated is shaded once.
"""

from collections.abc import Sequence

from . import ir
from .loops import open_loops
from .nodes import Node, walk, with_sources

_NEIGHBOURS = {"ddx": 1, "ddy": 2}  # bits, as in the interpreter's `interpolate`


def _toward(pixel: Node) -> Node:
    """Return 1 where the neighbour has the greater coordinate, and else -1."""
    parity = ir.apply("fraction", ir.apply("multiply", pixel, ir.constant(0.5)))
    return ir.apply("subtract", ir.constant(2), ir.apply("multiply", parity, ir.constant(4)))


def without_derivatives(roots: Sequence[Node]) -> list[Node]:
    return walk(roots, _Quads().lower)


class _Quads:
    def __init__(self) -> None:
        self._loops: dict[Node, frozenset[int]] = {}
        self._moved: dict[tuple[int, frozenset[int]], dict[Node, Node]] = {}
        # For each set of loops around: a value's twins in the quad's corners, and its own corner.
        self._quads: dict[frozenset[int], dict[Node, tuple[dict[int, Node], int]]] = {}
        self._unsigned: dict[Node, Node] = {}

    def lower(self, node: Node, sources: list[Node]) -> Node:
        if node.operation == "sample_gradients":  # which ignores their signs
            sources[2:] = [self._unsigned.get(source, source) for source in sources[2:]]
        if node.operation not in _NEIGHBOURS:
            return with_sources(node, sources)
        neighbour, (here,) = _NEIGHBOURS[node.operation], sources
        if (there := self._at(neighbour, here)) is here:
            return ir.ZERO
        difference, axis = ir.apply("subtract", there, here), neighbour - 1
        signed = ir.apply("multiply", difference, _toward(ir.fragment("pixel", axis)))
        self._unsigned[signed] = difference
        return signed

    def _at(self, neighbour: int, root: Node) -> Node:
        """Return a value at a neighbour. The state of a loop around it counts as alike for both."""
        (around,) = walk([root], lambda n, s: open_loops(n.operation, n.detail, s), self._loops)

        quads = self._quads.setdefault(around, {})

        def twin(node: Node, sources: list[Node]) -> Node:
            """A neighbour's neighbour is in the same quad, so nested derivatives stay linear."""
            corners, corner = quads.setdefault(node, ({0: node}, 0))
            if (other := corner ^ neighbour) not in corners:
                corners[other] = move(node, sources)
                quads.setdefault(corners[other], (corners, other))
            return corners[other]

        def move(node: Node, sources: list[Node]) -> Node:
            operation, detail = node.operation, node.detail
            if operation == "interpolate":
                return Node(operation, *node.sources, detail=detail ^ neighbour)
            if operation == "input" and detail == ("pixel", neighbour - 1):
                return ir.apply("add", node, _toward(node))
            if operation == "flat" or (operation == "carried" and detail[0] in around):
                return node
            if operation == "carried":
                return Node(operation, *sources, detail=(detail[0] ^ neighbour, *detail[1:]))
            if operation == "loop":
                return Node(operation, *sources, detail=detail ^ neighbour)
            return with_sources(node, sources)

        return walk([root], twin, self._moved.setdefault((neighbour, around), {}))[0]
