"""The objects x lights chart of tiers."""

import numpy as np
from numpy.typing import NDArray

from .._inspect.classification import REASONS, TIERS, Classification
from .._inspect.labels import light_label, object_label, plural
from .markup import Html, tag

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLORS = ("#f0e442", "#e69f00", "#56b4e9", "#cc79a7")
_CELL_WIDTH = 26
_LEAST_WIDTH = 10  # leaves room for the letter of a tier with a small share
_TIGHT = "padding:1px;text-align:center"


def tier_chart(tiers: Classification, most_objects: int = 20, most_lights: int = 24) -> Html:
    """Chart the objects in view first and, of the lights, those that reach the most of them."""
    objects = _highest(tiers.in_view, most_objects)
    lights = _highest(tiers.weights[objects].any(axis=2).sum(axis=0), most_lights)
    scene = tiers.scene
    names = (tag("th", str(i), title=light_label(scene, i), style=_TIGHT) for i in lights)
    header = tag("tr", tag("th", "object \\ light"), *names, tag("th", "passes"))
    rows = (
        tag(
            "tr",
            tag("th", object_label(scene, index), style="padding:1px 6px;white-space:nowrap"),
            *(_cell(tiers, index, light) for light in lights),
            tag("td", _passes(tiers, index), style=_TIGHT),
        )
        for index in objects
    )
    summary = (
        f"{_count(len(objects), len(scene.objects), 'object')}, "
        f"{_count(len(lights), len(scene.lights), 'light')}, "
        f"{plural(tiers.draw_calls, 'draw call')}. "
    )
    legend = (_swatch(tier, name, 52) for tier, name in enumerate(TIERS))
    chart = tag("table", tag("thead", header), tag("tbody", *rows), style="margin:4px 0")
    return tag("div", tag("div", summary, *legend), chart)


def _highest(scores: NDArray[np.generic], count: int) -> list[int]:
    """Return the indices of the `count` highest scores, in index order."""
    return sorted(np.argsort(-scores.astype(int), kind="stable")[:count].tolist())


def _count(shown: int, total: int, noun: str) -> str:
    return plural(total, noun) if shown == total else f"{shown} of {plural(total, noun)}"


def _passes(tiers: Classification, index: int) -> str:
    return str(1 + (tiers.pass_index[index] > 0).sum()) if tiers.in_view[index] else "out of view"


def _cell(tiers: Classification, index: int, light: int) -> Html:
    shares = tiers.weights[index, light]
    used = np.flatnonzero(shares).tolist()
    spare = _CELL_WIDTH - _LEAST_WIDTH * len(used)
    parts = [_swatch(t, TIERS[t][0].upper(), _LEAST_WIDTH + round(spare * shares[t])) for t in used]
    reason = f"{tiers.tier(index, light)}: {REASONS[tiers._reason_codes[index, light]]}"
    return tag(
        "td", *parts or "·", title=reason, style="padding:1px;text-align:center;white-space:nowrap"
    )


def _swatch(tier: int, text: str, width: int) -> Html:
    style = f"display:inline-block;width:{width}px;text-align:center;color:#000;background-color:"
    return tag("span", text, style=style + _COLORS[tier])
