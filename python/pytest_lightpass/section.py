"""One failed comparison, as a section of the report."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightpass._display.markup import Html, tag
from lightpass._display.pictures import Picture, buffer_pictures, heat_map, png_bytes

from .compare import comparable, pixel_errors, with_channels, worst_place

_FAINTEST = 0.3  # of the heat map, so that the least difference stands out from none


def section(
    test: str, message: str, buffer: str, expected: NDArray[Any] | None, actual: NDArray[Any]
) -> str:
    """Return HTML that shows the images or, of a stack, the one with the worst pixel."""
    if expected is not None and comparable(expected, actual):
        error = pixel_errors(expected, actual)
        image = worst_place(error)[:-2]
        pair = np.stack([with_channels(expected)[image], with_channels(actual)[image]])
        panels = dict(zip(("expected", "actual"), _pictures(buffer, pair), strict=True))
        panels[f"difference, up to {error.max():g}"] = _difference(error[image])
    else:
        panels = {
            title: _pictures(buffer, images.reshape(-1, *images.shape[-3:])[:1])[0]
            for title, array in (("expected", expected), ("actual", actual))
            if array is not None and (images := with_channels(array)).size
        }
    figures = (_figure(title, picture) for title, picture in panels.items())
    return str(tag("section", tag("h2", test), tag("pre", message), *figures))


def _pictures(buffer: str, images: NDArray[Any]) -> Picture:
    with np.errstate(all="ignore"):
        return buffer_pictures(buffer, images[..., 0] if images.shape[-1] == 1 else images)


def _difference(error: NDArray[Any]) -> Picture:
    largest = error.max(initial=0, where=np.isfinite(error)) or 1
    return heat_map(np.where(error > 0, _FAINTEST + (1 - _FAINTEST) * error / largest, 0), 1)


def _figure(title: str, picture: Picture) -> Html:
    source = "data:image/png;base64," + base64.b64encode(png_bytes(picture)).decode()
    return tag("figure", tag("img", src=source, alt=title), tag("figcaption", title))
