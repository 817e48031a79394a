"""Find faces that lie back to back: on the same points, and wound the other way.

A face is known by a 64-bit sum over its directed edges, so no vertices need be welded or sorted.
"""

import numpy as np

from .._base.algebra import Array

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio


def point_keys(rows: Array) -> Array:
    """Return a number for each row, the same for equal rows."""
    keys = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        keys = _mixed(_mixed(keys ^ (column.astype(np.float64) + 0.0).view(np.uint64)) + _GOLDEN)
    return keys


def edge_keys(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return a number for each edge between points with these keys, and one for its reverse."""
    return _mixed(starts * _GOLDEN + ends), _mixed(ends * _GOLDEN + starts)


def face_keys(rows: Array, faces: Array) -> tuple[Array, Array]:
    """Return a number for each triangle, and the one that its twin would have."""
    a, b, c = point_keys(rows).take(faces.T)
    (ab, ba), (bc, cb), (ca, ac) = edge_keys(a, b), edge_keys(b, c), edge_keys(c, a)
    return ab + bc + ca, ba + cb + ac


def matched(fronts: Array, backs: Array) -> Array:
    """Return which faces have a twin, given their keys. A face that is its own has no area."""
    has_area = fronts != backs
    # Most meshes have none, which one sort shows.
    either_way = np.sort((fronts + backs)[has_area])
    if (either_way[1:] != either_way[:-1]).all():
        return np.zeros(len(fronts), bool)
    return np.asarray(np.isin(backs, fronts) & has_area)


def have_twins(rows: Array, faces: Array) -> Array:
    return matched(*face_keys(rows, faces))


def _mixed(keys: Array) -> Array:
    keys = (keys ^ (keys >> np.uint64(32))) * _GOLDEN
    return np.asarray(keys ^ (keys >> np.uint64(29)))
