"""Splits an add pass's colour into what its light makes and what it adds whatever the light.

If the first part is exactly zero wherever the light does not reach, the core may cull lights for
each batch of fragments, and add the second part once for all of them.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .. import _engine
from . import identities, ir
from .nodes import ZERO, Node, value_of, walk
from .steps import Steps, Varies, as_nodes, variation

_KEEP_ZERO = ("negative", "absolute", "saturate", "sqrt", "divide")  # of their first source
_NEED_BOTH = ("add", "subtract", "fmin", "fmax")


class Split(NamedTuple):
    lit: Sequence[Node]
    steady: Sequence[Node] = (ZERO, ZERO, ZERO)
    traits: int = 0


def split(color: Sequence[Node], is_point: bool) -> Split:
    table = Steps()
    places = table.include(color)
    merged = as_nodes(table.items)
    by_light = {
        n for n, v in zip(merged, variation(table.items), strict=True) if v & Varies.BY_LIGHT
    }
    color = [merged[place] for place in places]

    trial = identities.beyond_range()

    def is_falloff(node: Node) -> bool:
        if node.operation in ("saturate", "fmax") and is_point:  # written by hand
            return (found := trial(node)) is not None and not np.any(found)
        return bool(node.detail == ("light_falloff", 0))

    parts = walk(color, _Parts(by_light, _vanishing(color, is_falloff)).of)
    if None in parts:
        return Split(color)
    lit, steady = zip(*filter(None, parts), strict=True)
    traits = _engine.TRAIT_ENDS_AT_RANGE
    if _vanishing(lit, lambda node: node.detail == ("light_cone", 0)).issuperset(lit):
        traits |= _engine.TRAIT_ENDS_AT_CONE
    if any(value_of(node) != 0 for node in steady):
        traits |= _engine.TRAIT_HAS_STEADY_PART
    return Split(lit, steady, traits)


def _vanishing(roots: Sequence[Node], is_zero: Callable[[Node], bool]) -> set[Node]:
    """Return the nodes that are 0 if some others are, or else NaN, which adds nothing either."""

    def vanishes(node: Node, sources: list[bool]) -> bool:
        operation = node.operation
        if value_of(node) == 0 or is_zero(node):
            return True
        if operation in ("multiply", "dot"):
            return all(a or b for a, b in zip(sources[::2], sources[1::2], strict=True))
        if operation == "select":
            return all(sources[1:])
        if operation == "power":
            return sources[0] and (value_of(node.sources[1]) or 0) > 0
        return sources[0] if operation in _KEEP_ZERO else operation in _NEED_BOTH and all(sources)

    found: dict[Node, bool] = {}
    walk(roots, vanishes, found)
    return {node for node, is_so in found.items() if is_so}


class _Parts(NamedTuple):
    by_light: set[Node]
    vanishing: set[Node]

    def of(self, node: Node, sources: list[tuple[Node, Node] | None]) -> tuple[Node, Node] | None:
        """Return a node as a vanishing part plus a steady one, if it is such a sum."""
        if node in self.vanishing:
            return node, ZERO
        if node not in self.by_light:
            return ZERO, node
        if node.operation not in ("add", "subtract", "multiply") or None in sources:
            return None
        a, b = filter(None, sources)
        if node.operation == "multiply":
            a, b = (b, a) if node.sources[0] not in self.by_light else (a, b)
            if b[0] is not ZERO:
                return None
            b = b[1], b[1]
        return ir.apply(node.operation, a[0], b[0]), ir.apply(node.operation, a[1], b[1])
