"""Unity's colours, which files hold in sRGB whatever the colour space."""

from collections.abc import Sequence

import numpy as np

from ..._images.color import Color, as_color, decode_srgb
from .documents import Fields, numbers

WHITE, BLACK = (1.0, 1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 1.0)


def stored_color(fields: Fields, key: str, default: tuple[float, ...], is_gamma: bool) -> Color:
    return from_srgb(numbers(fields, key, "rgba", default), is_gamma)


def from_srgb(encoded: Sequence[float], is_gamma: bool) -> Color:
    """Return the colour as bytes where it is whole bytes, since those hold in either space."""
    levels = [255 * min(max(value, -1), 2) for value in encoded[:3]]
    if all(0 <= level <= 255 and abs(level - round(level)) < 1e-3 for level in levels):
        return as_color("a colour", np.rint(levels).astype(np.uint8))
    return as_color(
        "a colour", np.array(encoded[:3], float) if is_gamma else decode_srgb(encoded[:3])
    )
