"""Spherical harmonics as Unity stores them: (9, 3) arrays, a row for each of

    1, y, z, x, xy, yz, 3z² - 1, xz, x² - y²

Their plain sum, for a unit normal (x, y, z), is what a white diffuse surface reflects.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._base import checks
from ._images.color import ColorLike, as_color
from ._scene.environment import SH_SHAPE, AmbientLike, ambient_sh, as_ambient

__all__ = ["add_directional_light", "evaluate", "project"]

# The clamped cosine, scaled to a peak of 1.
_LOBE = np.array([16, 32, 32, 32, 60, 60, 5, 60, 15]) / 68


def project(ambient: AmbientLike) -> NDArray[np.float64]:
    """Return the coefficients of anything that a scene's `ambient` can be."""
    return np.array(ambient_sh(as_ambient("ambient", ambient), gamma=False))


def add_directional_light(
    sh: AmbientLike, toward: ArrayLike, color: ColorLike = 1.0, intensity: float = 1.0
) -> NDArray[np.float64]:
    """Return `sh` plus a light that lies in the direction `toward`.

    As in Unity's AddDirectionalLight, a surface that faces it gains 2 * color * intensity.
    """
    lobe = _LOBE * _polynomials("toward", checks.vector("toward", toward))
    peak = 2 * checks.number("intensity", intensity) * np.array(as_color("color", color))
    return np.asarray(project(sh) + lobe[:, None] * peak)


def evaluate(sh: ArrayLike, normals: ArrayLike) -> NDArray[np.float64]:
    """Return the light, (..., 3), for `normals`, (..., 3) of any length."""
    coefficients = checks.finite("sh", sh, SH_SHAPE)
    polynomials = _polynomials("normals", normals)
    return np.asarray(sum(p[..., None] * c for p, c in zip(polynomials, coefficients, strict=True)))


def _polynomials(name: str, directions: ArrayLike) -> NDArray[Any]:
    array = checks.numeric(name, directions)
    x, y, z = np.moveaxis(checks.finite(name, array, (*array.shape[:-1], 3)), -1, 0)
    length = np.sqrt(x * x + y * y + z * z)
    if not np.all(length):
        raise ValueError(f"{name} must not be zero")
    x, y, z = x / length, y / length, z / length
    return np.array([np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y])
