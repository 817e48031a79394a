"""Joins steps into the core's longer instructions."""

from collections.abc import Sequence

from .nodes import ZERO
from .steps import Step, count_uses, variation


def fuse(steps: Sequence[Step], results: Sequence[int]) -> list[Step]:
    """Return the steps in their places. Those that were folded into another are left unread."""
    uses, varies = count_uses(steps, results), variation(steps)

    def foldable(operation: str, source: int, reader: int) -> tuple[int, ...]:
        """Return a step's sources, if it is needed only by the reader and just as often."""
        fits = steps[source][0] == operation and varies[source] == varies[reader]
        return steps[source][1] if fits and uses[source] == 1 else ()

    def fused(place: int) -> Step:
        operation, sources, _ = steps[place]
        if operation in ("add", "subtract"):
            left, right = (foldable("multiply", source, place) for source in sources)
            return _fused_sum(steps[place], left, right)
        if operation == "maximum":
            for dot, floor in (sources, sources[::-1]):
                if steps[floor][2] == ZERO.detail and (terms := foldable("dot", dot, place)):
                    return "positive_dot", terms, None
        return steps[place]

    return [fused(place) for place in range(len(steps))]


def _fused_sum(step: Step, left: tuple[int, ...], right: tuple[int, ...]) -> Step:
    """`left` and `right` are the factors of each side, or empty."""
    operation, (a, b), _ = step
    if left and right and operation == "add":
        return "dot2", (*left, *right), None
    if left:
        return f"multiply_{operation}", (*left, b), None
    if right:
        return "multiply_add" if operation == "add" else "subtract_product", (*right, a), None
    return step
