"""Nine coefficients cannot hold a sharp light: it comes out negative at the sides, and shows again
on the far side. Blurring the light cures both (Sloan 2017, "Deringing Spherical Harmonics")."""

import numpy as np
from numpy.typing import NDArray

from .._base.algebra import dot
from ..sh import _polynomials

# A Gaussian blur multiplies band l by some factor to the power l (l + 1) / 2.
_BANDS = [0, 1, 1, 1, 2, 2, 2, 2, 2]
# From the light that a surface reflects back to the light that arrives.
_DECONVOLUTION = np.array([1, 1.5, 4])[_BANDS]
_CELLS = np.indices((11, 11, 11)).reshape(3, -1).T - 5
_DIRECTIONS = _CELLS[np.abs(_CELLS).max(axis=1) == 5]
_HALVINGS = 10


def without_ringing(sh: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return (N, 9, 3) probes, each blurred just until no direction sends it negative light."""
    basis = _polynomials("directions", _DIRECTIONS).T * _DECONVOLUTION
    return np.array([probe * _widest_window(probe, basis)[:, None] for probe in sh])


def _widest_window(probe: NDArray[np.float64], basis: NDArray[np.float64]) -> NDArray[np.float64]:
    def window(factor: float) -> NDArray[np.float64]:
        return np.array([1, factor, factor * factor * factor])[_BANDS]

    def rings(factor: float) -> bool:
        return bool(dot(basis[:, None], probe.T * window(factor)).min() < 0)

    if not rings(1):
        return window(1)
    factor = 0.0
    for step in 0.5 ** np.arange(1, _HALVINGS + 1):
        if not rings(factor + step):
            factor += step
    return window(factor)
