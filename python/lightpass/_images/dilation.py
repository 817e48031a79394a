"""Growing a mask, or an image's bright parts, by one texel."""

from functools import reduce

import numpy as np

from .._base.algebra import Array


def dilated(image: Array) -> Array:
    """Return the maximum of each 3x3 block."""
    padded = np.pad(image, 1, mode="edge")
    rows = _greatest(padded[:-2], padded[1:-1], padded[2:])
    return _greatest(rows[:, :-2], rows[:, 1:-1], rows[:, 2:])


def _greatest(*arrays: Array) -> Array:
    """Nested calls of a ufunc would take mypy minutes."""
    return reduce(np.maximum, arrays)
