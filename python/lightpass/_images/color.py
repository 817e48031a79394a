"""Colours as users write them: linear floats, or sRGB as uint8 and CSS text such as "#rrggbb"."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _engine
from .._base import checks
from .._base.algebra import power

type ColorLike = ArrayLike | str

SRGB_TO_LINEAR: NDArray[np.float32] = checks.frozen(_engine.srgb_table())
_LARGEST_PLAIN_INTEGER = 16  # up to here, as in (4, 2, 0), integers are bright linear colours


class Color(tuple[float, float, float]):
    """Linear (r, g, b), remembering the sRGB bytes that it was written as, if any."""

    srgb: tuple[int, ...] | None = None

    def in_space(self, gamma: bool) -> tuple[float, ...]:
        """Return the values to shade with: a gamma scene takes sRGB bytes undecoded."""
        if gamma and self.srgb is not None:
            return tuple(level / 255 for level in self.srgb)
        return self


def decode_levels(levels: NDArray[Any], gamma: bool) -> NDArray[np.float32]:
    """Return the values to shade with for uint8 or uint16 sRGB levels."""
    most = np.iinfo(levels.dtype).max
    if gamma:
        return np.asarray(levels / most, np.float32)
    # Between 8-bit levels the curve is all but straight, and a power would differ by machine.
    below, rest = np.divmod(np.arange(most + 1), most // 255)
    steps = np.diff(SRGB_TO_LINEAR, append=np.float32(1))
    table = SRGB_TO_LINEAR[below] + steps[below] * (rest / (most // 255))
    return np.asarray(table.astype(np.float32)[levels])


def color_array(name: str, value: Any) -> NDArray[Any]:
    """Read any colours as numbers: those that were written in sRGB as uint8."""
    if isinstance(value, Color) and value.srgb is not None:
        return np.array(value.srgb, np.uint8)
    if isinstance(value, str):
        return _css_levels(name, value)
    if isinstance(value, list | tuple) and value and isinstance(value[0], str):
        value = [_css_levels(name, str(item)) for item in value]
    return checks.numeric(name, value)


def _css_levels(name: str, text: str) -> NDArray[np.uint8]:
    if re.fullmatch("#[0-9a-fA-F]{6}", text):  # the usual form needs no Pillow
        return np.frombuffer(bytes.fromhex(text[1:]), np.uint8)
    from PIL import ImageColor

    try:
        return np.array([min(level, 255) for level in ImageColor.getrgb(text)], np.uint8)
    except ValueError:
        raise ValueError(
            f'{name} must be numbers, "#rrggbb" or a CSS name, got {checks.describe(text)}'
        ) from None


def hex_text(levels: NDArray[np.uint8]) -> str:
    return f"#{levels.tobytes().hex()}"


def refuse_ambiguous_integers(name: str, array: NDArray[Any]) -> None:
    """Raise for colours such as (255, 128, 0), which as linear values would draw a white-out."""
    is_ambiguous = array.dtype.kind == "i" and array.size > 1
    if is_ambiguous and _LARGEST_PLAIN_INTEGER < (largest := array.max()) <= 255:
        raise ValueError(
            f"{name} holds integers up to {largest}, which could be 8-bit levels or linear values; "
            "give levels as np.uint8(...), and linear values as floats, where 1.0 is white"
        )


def as_color(name: str, value: Any) -> Color:
    """Read a grey level, three numbers or "#rrggbb"."""
    if isinstance(value, Color):
        return value
    array = color_array(name, value)
    if array.shape == (3,):
        refuse_ambiguous_integers(name, array)
    if array.ndim == 0:
        array = array.repeat(3)
    if array.dtype != np.uint8 or array.shape != (3,):
        return Color(checks.vector(name, array))
    color = Color(SRGB_TO_LINEAR[array].tolist())
    color.srgb = tuple(array.tolist())
    return color


def split_alpha(name: str, value: Any) -> tuple[Color, float]:
    """Read a colour that may carry alpha as a fourth number."""
    if isinstance(value, Color) or (array := color_array(name, value)).shape != (4,):
        return as_color(name, value), 1.0
    refuse_ambiguous_integers(name, array)
    alpha = array[3] / 255 if array.dtype == np.uint8 else array[3]
    return as_color(name, array[:3]), checks.number(f"{name}'s alpha", alpha, 0, 1)


def decode_srgb(encoded: ArrayLike) -> NDArray[np.float64]:
    """Return linear values. Past 1 the curve is the power 2.2, as Unity's is."""
    x = np.maximum(encoded, 0.0)
    curved = np.where(x < 1, power((x + 0.055) / 1.055, 2.4), power(x, 2.2))
    return np.where(x <= 0.04045, x / 12.92, np.where(x == 1, 1.0, curved))
