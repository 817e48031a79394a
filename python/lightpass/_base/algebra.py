"""Vector and matrix arithmetic with the same bits on every machine.

NumPy's `@`, `dot` and `linalg` go through BLAS, whose order of summation varies. Element-wise
sums, products and square roots are exactly rounded, so everything here is made of those.
All functions broadcast over leading axes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_LN2, _SQRT_HALF = 0.6931471805599453, 0.7071067811865476


def dot(a: Array, b: Array) -> Array:
    total: Array = a[..., 0] * b[..., 0]
    for k in range(1, a.shape[-1]):
        total = total + a[..., k] * b[..., k]
    return total


def unit(vectors: Array) -> Array:
    """Return vectors of length 1, or 0 where they have no direction."""
    length = np.sqrt(dot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(length > 0, length, 1))


def compose(outer: Array, inner: Array) -> Array:
    """Return the matrix product."""
    return dot(outer[..., :, None, :], inner.swapaxes(-1, -2)[..., None, :, :])


def map_vectors(matrix: Array, vectors: Array) -> Array:
    return dot(matrix[..., :3, :3], vectors[..., None, :])


def map_points(matrix: Array, points: Array) -> Array:
    return np.asarray(map_vectors(matrix, points) + matrix[..., :3, 3])


def cofactors(matrix: Array) -> Array:
    """Return the (3, 3) matrix that maps area vectors, and so normals."""
    rows = matrix[..., :3, :3]
    return np.cross(rows[..., [1, 2, 0], :], rows[..., [2, 0, 1], :])


def mirrors(matrix: Array) -> Array:
    """Say whether a transform turns space inside out, and so reverses the winding of faces."""
    return np.asarray(dot(cofactors(matrix)[..., 0, :], matrix[..., 0, :3]) < 0)


def from_trs(translation: Array, quaternion: Array, scale: Array) -> Array:
    """Return the (4, 4) matrix that scales, rotates by (x, y, z, w) and then moves."""
    x, y, z, w = np.moveaxis(unit(quaternion), -1, 0)
    rotation = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrix = np.zeros(
        (*np.broadcast_shapes(x.shape, scale.shape[:-1], translation.shape[:-1]), 4, 4)
    )
    matrix[..., :3, :3] = np.moveaxis(np.array(rotation), (0, 1), (-2, -1)) * scale[..., None, :]
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix


def view_matrix(eye: Array, back: Array, up: Array) -> Array:
    """Return the rigid map from the world to a camera at `eye` that looks away from `back`."""
    back = unit(back)
    right = unit(np.cross(up, back))
    matrix = np.eye(4)
    matrix[:3, :3] = right, np.cross(back, right), back
    matrix[:3, 3] = -map_vectors(matrix, eye)
    return matrix


def area_vectors(vertices: Array, faces: Array) -> Array:
    """Return each triangle's normal times twice its area."""
    a, b, c = (vertices.take(faces[:, k], axis=0).astype(np.float64) for k in range(3))
    return np.cross(b - a, c - a)


def components(vectors: Array) -> Any:
    """Split the last axis: into floats for one vector, which is quicker, and else into arrays.

    So one formula serves a single value and a stack, with the same bits.
    """
    if vectors.ndim == 1:
        return vectors.tolist()
    return [vectors[..., k].copy() for k in range(vectors.shape[-1])]


def affine_from_rows(rows: list[list[Any]], leading: tuple[int, ...]) -> Array:
    """Return (..., 4, 4) matrices, given the entries of their top three rows as components."""
    if not leading:
        return np.array([*rows, (0.0, 0.0, 0.0, 1.0)])
    matrices = np.empty((*leading, 4, 4))
    for i, row in enumerate([*rows, [0.0, 0.0, 0.0, 1.0]]):
        for j, entry in enumerate(row):
            matrices[..., i, j] = entry
    return matrices


def exp(x: Array | float) -> Array:
    """Return e to the x, to 1e-12. NumPy's own differs between processors."""
    bounded = np.clip(x, -700, 700)
    twos = np.rint(bounded / _LN2)
    rest, series = bounded - twos * _LN2, np.ones_like(twos)
    for k in range(10, 0, -1):
        series = 1 + series * rest / k
    return np.asarray(np.ldexp(series, twos.astype(np.int32)))


def power(base: Array | float, exponent: float) -> Array:
    """Return the power of a base that is not negative, as `exp` does."""
    mantissa, twos = np.frexp(base)
    # The logarithm is twice the inverse hyperbolic tangent of this ratio.
    ratio = (mantissa - _SQRT_HALF) / (mantissa + _SQRT_HALF)
    square, series = ratio * ratio, np.zeros_like(ratio)
    for k in range(15, 0, -2):
        series = 1 / k + series * square
    logarithm = 2 * ratio * series + (twos - 0.5) * _LN2
    return np.where(mantissa > 0, exp(logarithm * exponent), float(exponent == 0))
