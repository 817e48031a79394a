"""Rewrites that leave fewer instructions to run for each light at each pixel."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce

from .nodes import ONE
from .steps import Step, Steps, count_uses


class Varies(enum.IntFlag):
    NEVER = 0
    BY_PIXEL = 1
    BY_LIGHT = 2  # the base function's light is the indirect light


def variation(steps: Iterable[Step]) -> list[Varies]:
    """Return what each step's value depends on."""
    found: list[Varies] = []
    for operation, sources, detail in steps:
        varies = Varies.BY_PIXEL if operation == "sample_map" else Varies.NEVER
        if operation == "input" and detail[0] == "light_color":
            varies = Varies.BY_LIGHT
        elif operation == "input":
            is_light = detail[0].startswith(("light_", "indirect"))
            varies = Varies.BY_PIXEL | (Varies.BY_LIGHT if is_light else Varies.NEVER)
        found.append(reduce(Varies.__or__, (found[source] for source in sources), varies))
    return found


def factor(original: Sequence[Step], color: Sequence[int]) -> tuple[list[Step], list[int]]:
    """Return steps for a value and a tint in each channel and one scale, whose product is `color`.

    The core multiplies these as it adds a light. Scale takes the factors that the channels share,
    and tint those that are alike at every pixel. Regrouping changes the last bit, which is why it
    is done only here, where no floor or comparison can follow.
    """
    steps = Steps(original)
    uses, varies = count_uses(steps.items, color), variation(original)
    channels = [_factors(steps, place, uses, varies) for place in color]
    varies = variation(steps.items)

    def product(factors: Counter[int]) -> int:
        ordered = sorted(factors.elements(), key=lambda place: (varies[place], place))
        if not ordered:
            return steps.add("constant", detail=ONE.detail)
        return reduce(lambda a, b: steps.add("multiply", a, b), ordered)

    tints = [
        Counter(place for place in factors.elements() if not varies[place] & Varies.BY_PIXEL)
        for factors in channels
    ]
    values = [factors - tint for factors, tint in zip(channels, tints, strict=True)]
    shared = values[0] & values[1] & values[2]
    results = [product(group) for group in (*(value - shared for value in values), *tints, shared)]
    return steps.items, results


def _factors(steps: Steps, root: int, uses: Counter[int], varies: list[Varies]) -> Counter[int]:
    factors: Counter[int] = Counter()
    pending = [root]
    while pending:
        place = pending.pop()
        operation, sources, _ = steps.items[place]
        is_private = uses[place] == 1 and varies[place] & Varies.BY_LIGHT
        if is_private and operation == "multiply":
            pending += sources
        elif is_private and operation == "divide" and not varies[sources[1]]:
            pending.append(sources[0])
            factors[steps.add("divide", steps.add("constant", detail=ONE.detail), sources[1])] += 1
        else:
            factors[place] += 1
    return factors


def fuse(steps: list[Step], results: Sequence[int]) -> list[Step]:
    """Fold each product that only a sum reads into that sum, unless it is needed less often."""
    uses, varies = count_uses(steps, results), variation(steps)

    def fused(place: int) -> Step:
        operation, sources, _ = steps[place]
        if operation not in ("add", "subtract"):
            return steps[place]
        left, right = (
            steps[source][1]
            if steps[source][0] == "multiply"
            and uses[source] == 1
            and varies[source] == varies[place]
            else ()
            for source in sources
        )
        if left and right and operation == "add":
            return "dot2", (*left, *right), None
        if left:
            return f"multiply_{operation}", (*left, sources[1]), None
        if right:
            name = "multiply_add" if operation == "add" else "subtract_product"
            return name, (*right, sources[0]), None
        return steps[place]

    return [fused(place) for place in range(len(steps))]
