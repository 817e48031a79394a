"""The normals and tangents that are computed for a mesh's vertices."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _engine
from .._base.algebra import Array, dot, unit

# In float32, a mesh loses visible detail this many times its own size from the origin. So does one
# this many units away and wholly to one side, such as a terrain on a map that is seen close up.
_FAR_IN_SIZES, _FAR_IN_UNITS = 1000, 1000
# RestingVertex, of csrc/scene/smoothing.h
_RESTING_VERTEX = np.dtype([("facing", "f8", 3), ("normal", "f4", 3), ("fan", "i4")])


def is_far(low: Iterable[float], high: Iterable[float]) -> bool:
    """Say whether vertices within these bounds must be measured from `low`."""
    return bool(is_too_far(max(map(abs, low)), max(map(operator.sub, high, low, strict=True))))


def is_too_far(distance: Any, size: Any) -> Any:
    return (distance > _FAR_IN_SIZES * size) | (distance > _FAR_IN_UNITS) & (distance > 2 * size)


def crease_normals(vertices: Array, faces: Array, groups: Array | None) -> tuple[Array, Array]:
    """Return normals that are smooth except at creases, and each corner's index into them.

    Smoothing `groups`, one per face, are those of csrc/scene/creases.h.
    """
    grouping = b"" if groups is None else _integers(groups)
    sums, fans = _engine.crease_normals(_rows(vertices), _integers(faces), grouping)
    return unit(sums), fans


def resting_vertices(vertices: Array, normals: Array, faces: Array) -> bytes:
    """Return what the core needs to move a mesh's normals along with its vertices."""
    sums, fans = _engine.shared_normals(_rows(vertices, normals), _integers(faces))
    resting = np.empty(len(vertices), _RESTING_VERTEX)
    resting["fan"] = np.arange(len(vertices))
    resting["fan"][faces] = fans
    resting["facing"] = facing = unit(sums).take(resting["fan"], axis=0)
    resting["normal"] = np.where(dot(facing, normals)[:, None] < 0, -normals, normals)
    return resting.tobytes()


def smooth_tangents(
    vertices: Array, normals: Array, uvs: Array, faces: Array
) -> tuple[Array, Array, Array]:
    """Return (N, 4) tangents, the vertex that has each, and the faces as indices into them.

    A vertex has two if a texture is mirrored there.
    """
    sums, fans = _engine.shared_tangents(_rows(vertices, normals, uvs), _integers(faces))
    # Vertices that were welded for the sum may still differ, as in colour.
    own = 2 * faces + (fans & 1)
    fan = np.full(len(sums), -1, np.int32)
    fan[own] = fans
    used = np.flatnonzero(fan >= 0)
    tangents = np.column_stack([unit(sums[fan[used]]), 1 - 2 * (used & 1)])
    return tangents, used // 2, (np.cumsum(fan >= 0, dtype=np.int32) - 1)[own]


def _rows(vertices: Array, *others: Array) -> bytes:
    """Return rows of float32. Far vertices would lose their detail, so they are brought near."""
    if vertices.dtype != np.float32 and len(vertices):
        low, high = np.array([(column.min(), column.max()) for column in vertices.T], float).T
        vertices = vertices - low if is_far(low, high) else vertices
    return np.hstack([vertices, *others], dtype=np.float32).tobytes()


def _integers(values: Array) -> bytes:
    return values.astype(np.int32, copy=False).tobytes()
