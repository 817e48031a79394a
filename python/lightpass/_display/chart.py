"""The objects x lights chart of tiers."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .._base.counting import plural
from .._inspect.classification import REASONS, TIERS, Classification, in_tier, tier_name
from .._inspect.labels import light_label, object_label
from .markup import Html, tag

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
TIER_COLORS = ("#f0e442", "#e69f00", "#56b4e9", "#cc79a7")
_MOST_OBJECTS, _MOST_LIGHTS = 20, 24
_CELL_WIDTH = 26
_LEAST_WIDTH = 10  # leaves room for the letter of a tier with a small share
_TIGHT = "padding:1px;text-align:center"


def tier_chart(tiers: Classification) -> Html:
    """Chart the objects in view first and, of the lights, those that reach the most of them."""
    objects = _highest(tiers.in_view, _MOST_OBJECTS)
    lights = _highest(tiers.weights[objects].any(axis=2).sum(axis=0), _MOST_LIGHTS)
    scene = tiers.scene
    names = (tag("th", str(i), title=light_label(scene, i), style=_TIGHT) for i in lights)
    header = tag("tr", tag("th", "object \\ light"), *names, tag("th", "passes"))
    rows = (
        tag(
            "tr",
            tag("th", object_label(scene, index), style="padding:1px 6px;white-space:nowrap"),
            *cells,
            tag("td", passes, style=_TIGHT),
        )
        for index, cells, passes in zip(
            objects, tier_cells(tiers, objects, lights), pass_counts(tiers, objects), strict=True
        )
    )
    summary = (
        f"{_count(len(objects), len(scene.objects), 'object')}, "
        f"{_count(len(lights), len(scene.lights), 'light')}, "
        f"{plural(tiers.draw_calls, 'draw call')}. "
    )
    chart = tag("table", tag("thead", header), tag("tbody", *rows), style="margin:4px 0")
    return tag("div", tag("div", summary, *legend()), chart)


def _highest(scores: NDArray[np.generic], count: int) -> list[int]:
    """Return the indices of the `count` highest scores, in index order."""
    return sorted(np.argsort(-scores.astype(int), kind="stable")[:count].tolist())


def _count(shown: int, total: int, noun: str) -> str:
    return plural(total, noun) if shown == total else f"{shown} of {plural(total, noun)}"


def legend() -> Iterator[Html]:
    """The spaces part the names where a viewer strips the styles."""
    return (_swatch(tier, f"{name} ", 52) for tier, name in enumerate(TIERS))


def pass_counts(tiers: Classification, objects: Sequence[int]) -> list[str]:
    counts = 1 + (tiers.pass_index[objects] > 0).sum(axis=1)
    return [
        str(n) if tiers.in_view[k] else "out of view" for k, n in zip(objects, counts, strict=True)
    ]


def tier_cells(
    tiers: Classification, objects: Sequence[int], lights: Sequence[int]
) -> list[list[Html]]:
    """Return a row of cells for each object: a swatch for each tier, as wide as its share."""
    chosen = np.ix_(np.array(objects, int), np.array(lights, int))
    shares = tiers.weights[chosen]
    is_used = in_tier(shares, tiers.pass_index[chosen])
    spare = _CELL_WIDTH - _LEAST_WIDTH * is_used.sum(axis=2, keepdims=True)
    widths = is_used * (_LEAST_WIDTH + np.rint(spare * shares).astype(int))
    rows = np.dstack([tiers._reason_codes[chosen], widths]).tolist()
    return [[_cell(*cell) for cell in row] for row in rows]


@cache
def _cell(reason: int, *widths: int) -> Html:
    parts = [_swatch(t, TIERS[t][0].upper(), width) for t, width in enumerate(widths) if width]
    title = f"{tier_name(widths)}: {REASONS[reason]}"
    return tag("td", *parts or "·", title=title, style=f"{_TIGHT};white-space:nowrap")


def _swatch(tier: int, text: str, width: int) -> Html:
    style = f"display:inline-block;width:{width}px;text-align:center;color:#000;background-color:"
    return tag("span", text, style=style + TIER_COLORS[tier])
