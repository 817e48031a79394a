"""Trigonometry in degrees. It is the core's, since the C library's differs between machines."""

from typing import Any

import numpy as np

from .. import _engine
from .._base.algebra import Array


def sin_cos(degrees: Any) -> Any:
    """Return the sine and cosine of a float, or of each of an array."""
    if isinstance(degrees, float):
        return _engine.sin_cos(degrees)
    return _engine.sin_cos(np.ascontiguousarray(degrees)).reshape(2, *degrees.shape)


def sin_cos_of_steps(degrees: float, steps: int) -> Array:
    """Return (2, steps): those at the middles of equal steps, as of a panorama's texels."""
    return np.asarray(sin_cos(degrees * (np.arange(steps) + 0.5) / steps))


def half_tangent(degrees: Any) -> Any:
    sine, cosine = sin_cos(degrees / 2)
    return sine / cosine
