"""Puts a function's colour in the form that the core adds to a pixel in one step:

    tint * scale * (color * weight + second color * second weight)

Scale and weights take the factors that the channels share, and tint those that are alike at every
pixel. The second lobe is optional.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

from .nodes import ONE
from .steps import Step, Steps, Varies, count_uses, variation

_Factors = Counter[int]


def factor(
    original: Sequence[Step], color: Sequence[int], others: Sequence[int]
) -> tuple[list[Step], list[int]]:
    """Return steps, and the places of the lobes. `others` are further results, which stay put."""
    work = _Factoring(original, [*color, *others])
    channels = [work.factors_of(place) for place in color]
    varies = variation(work.steps.items)
    tints = [
        Counter(place for place in factors.elements() if not varies[place] & Varies.BY_PIXEL)
        for factors in channels
    ]
    *values, scale = _lobe([factors - tint for factors, tint in zip(channels, tints, strict=True)])
    addends = [work.addends_of(value) for value in values]
    if all(addends):
        lobes = (_lobe([work.factors_of(p) for p in side]) for side in zip(*addends, strict=True))
        groups = [*tints, scale, *(group for lobe in lobes for group in lobe)]
    else:
        groups = [*tints, Counter(), *values, scale]
    varies = variation(work.steps.items)
    return work.steps.items, [work.product(factors, varies) for factors in groups]


def _lobe(channels: list[_Factors]) -> list[_Factors]:
    """Return what is left of each channel, and then what they share."""
    shared = channels[0] & channels[1] & channels[2]
    return [*(factors - shared for factors in channels), shared]


class _Factoring:
    def __init__(self, original: Sequence[Step], results: Sequence[int]) -> None:
        self.steps = Steps(original)
        self._one = self.steps.add("constant", detail=ONE.detail)
        self._uses = count_uses(original, results)
        self._varies = variation(original)

    def _can_open(self, place: int, operation: str) -> bool:
        """Say whether a step is such an operation, done for each light and for only one reader."""
        is_private = self._uses[place] == 1 and bool(self._varies[place] & Varies.BY_LIGHT)
        return is_private and self.steps.items[place][0] == operation

    def factors_of(self, root: int) -> _Factors:
        factors: _Factors = Counter()
        pending = [root]
        while pending:
            place = pending.pop()
            sources = self.steps.items[place][1]
            if self._can_open(place, "multiply"):
                pending += sources
            elif self._can_open(place, "divide") and not self._varies[sources[1]]:
                pending.append(sources[0])
                factors[self.steps.add("divide", self._one, sources[1])] += 1
            else:
                factors[place] += 1
        return factors

    def addends_of(self, factors: _Factors) -> tuple[int, ...]:
        """Return the two sides of a sum if that is the only factor, or else nothing."""
        if factors.total() != 1 or not self._can_open(place := min(factors), "add"):
            return ()
        return self.steps.items[place][1]

    def product(self, factors: _Factors, varies: list[int]) -> int:
        """Multiply the factors that vary least first, so that most can be hoisted."""
        ordered = sorted(factors.elements(), key=lambda place: (varies[place], place))
        return reduce(lambda a, b: self.steps.add("multiply", a, b), ordered or [self._one])
