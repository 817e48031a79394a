"""One failed comparison, as a section of the report."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightpass._display.markup import Html, image, tag
from lightpass._display.pictures import Picture, buffer_pictures, heat_map

from .compare import comparable, pixel_errors, with_channels, worst_place

_FAINTEST = 0.3  # of the heat map, so that the least difference stands out from none
_FEWEST_PIXELS = 8


def section(
    test: str, message: str, buffer: str, expected: NDArray[Any] | None, actual: NDArray[Any]
) -> str:
    """Return HTML that shows the images or, of a stack, the one with the worst pixel."""
    heading = tag("h2", test), tag("pre", message)
    if expected is None or not comparable(expected, actual):
        figures = (
            _figure(title, _pictures(buffer, images.reshape(-1, *images.shape[-3:])[:1])[0])
            for title, array in (("expected", expected), ("actual", actual))
            if array is not None and (images := with_channels(array)).size
        )
        return str(tag("section", *heading, *figures))

    error = pixel_errors(expected, actual)
    *stacked, row, column = worst_place(error)
    worst, (rows, columns) = tuple(stacked), error.shape[-2:]
    pair = np.stack([with_channels(expected)[worst], with_channels(actual)[worst]])
    panels = dict(zip(("expected", "actual"), _pictures(buffer, pair), strict=True))
    panels[f"difference, up to {error.max():g}"] = _difference(error[worst])
    x, y = (column + 0.5) / columns, (row + 0.5) / rows
    marker = tag("div", class_="marker", style=f"left:{x:%};top:{y:%};--columns:{columns}")
    figures = (_figure(title, picture, marker) for title, picture in panels.items())
    controls = _controls(max(rows, columns))
    return str(tag("section", *heading, controls, *figures, **{"data-worst": f"{x} {y}"}))


def _controls(longest: int) -> Html:
    """The slider counts doublings, up to a window of `_FEWEST_PIXELS` across."""
    most = str(max(math.ceil(math.log2(longest / _FEWEST_PIXELS)), 1))
    zoom = tag("input", name="zoom", type="range", min="0", max=most, step="0.25", value="0")
    marker = tag("input", name="marker", type="checkbox", checked="")
    return tag(
        "nav",
        tag("label", "Zoom ", zoom),
        tag("label", marker, " Mark the worst pixel"),
        tag("button", "Flip expected and actual", name="flip"),
    )


def _pictures(buffer: str, images: NDArray[Any]) -> Picture:
    with np.errstate(all="ignore"):
        return buffer_pictures(buffer, images[..., 0] if images.shape[-1] == 1 else images)


def _difference(error: NDArray[Any]) -> Picture:
    largest = error.max(initial=0, where=np.isfinite(error)) or 1
    return heat_map(np.where(error > 0, _FAINTEST + (1 - _FAINTEST) * error / largest, 0), 1)


def _figure(title: str, picture: Picture, *overlays: Html) -> Html:
    shown = tag("div", image(picture, title), *overlays, class_="picture")
    return tag("figure", tag("div", shown, class_="window"), tag("figcaption", title))
