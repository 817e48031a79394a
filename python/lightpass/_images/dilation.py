"""Growing a mask, or an image's bright parts, by one texel."""

import numpy as np

from .._base.algebra import Array


def dilated(image: Array) -> Array:
    """Return the maximum of each 3x3 block."""
    padded = np.pad(image, 1, mode="edge")
    rows = np.maximum(np.maximum(padded[:-2], padded[1:-1]), padded[2:])
    return np.asarray(np.maximum(np.maximum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:]))
