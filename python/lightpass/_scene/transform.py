"""Placing objects."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.algebra import affine_from_rows, components, from_trs
from .angles import sin_cos


def transform(
    position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (0, 0, 0), scale: ArrayLike = 1.0
) -> NDArray[np.float64]:
    """Return the (..., 4, 4) matrices that scale, rotate and then move. Leading axes broadcast.

    Unlike a product of NumPy matrices, the result has the same bits on every machine.

    Parameters
    ----------
    position : (..., 3).
    rotation : (..., 3) degrees about x, y and z, applied in Unity's order: z, then x, then y;
        or (..., 4) quaternions as (x, y, z, w); or (..., 3, 3) rotation matrices.
    scale : a number, (..., 3) for each axis, or (..., 1) for all three.
    """
    offsets = _vectors("position", position)
    turn, turn_shape = _rotation_rows(rotation)
    factors = checks.numeric("scale", scale)
    if factors.shape[-1:] in ((), (1,)):
        factors = factors.repeat(3, axis=-1 if factors.ndim else None)
    factors = _vectors("scale", factors)
    leading = checks.stack_shape(
        position=offsets.shape[:-1], rotation=turn_shape, scale=factors.shape[:-1]
    )
    sx, sy, sz = components(factors)
    rows = zip(turn, components(offsets), strict=True)
    return affine_from_rows([[x * sx, y * sy, z * sz, w] for (x, y, z), w in rows], leading)


def _vectors(name: str, value: Any, size: int = 3) -> NDArray[np.float64]:
    array = checks.numeric(name, value)
    if array.shape == (3,):
        return np.array(checks.vector(name, array))
    if array.shape[-1:] != (size,):
        raise ValueError(f"{name} must have shape (3,) or (..., 3), got {array.shape}")
    return checks.finite(name, array, array.shape)


def _rotation_rows(rotation: Any) -> tuple[list[list[Any]], tuple[int, ...]]:
    """Return the entries of the rotation matrices as components, and their leading axes."""
    array = checks.numeric("rotation", rotation)
    if array.shape[-1:] == (4,):
        quaternions = _vectors("rotation", array, 4)
        if not quaternions.any(axis=-1).all():
            raise ValueError("rotation must not be a quaternion of zeros")
        matrices = from_trs(np.zeros(3), quaternions, np.ones(3))[..., :3, :3]
    elif _are_matrices(array := _vectors("rotation", array)):
        matrices = array
    else:
        (sx, cx), (sy, cy), (sz, cz) = map(sin_cos, components(array))
        return [
            [cy * cz + sy * sx * sz, sy * sx * cz - cy * sz, sy * cx],
            [cx * sz, cx * cz, -sx],
            [cy * sx * sz - sy * cz, sy * sz + cy * sx * cz, cy * cx],
        ], array.shape[:-1]
    return [components(matrices[..., row, :]) for row in range(3)], matrices.shape[:-2]


def _are_matrices(array: NDArray[np.float64]) -> bool:
    """Tell a (3, 3) matrix from three sets of angles: its rows are orthonormal."""
    if array.shape[-2:] != (3, 3):
        return False
    errors = abs(array @ array.swapaxes(-1, -2) - np.eye(3)).max(axis=(-1, -2))
    is_matrix = errors < 0.05  # leaves room for half precision, and for numbers typed by hand
    if is_matrix.any() and not is_matrix.all():
        raise ValueError(
            "rotation must be all rotation matrices or all angles, but only "
            f"{is_matrix.sum()} of its {is_matrix.size} matrices are orthonormal"
        )
    return bool(is_matrix.all())
