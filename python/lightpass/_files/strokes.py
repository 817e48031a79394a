"""Points and lines from a file's tables."""

import numpy as np

from .._base.algebra import Array
from .._scene.strokes import Lines, Points
from .meshes import compact, finite
from .polygons import sound_corners

type Strokes = Points | Lines


def build_strokes(
    vertices: Array,
    ends: Array | None,
    omitted: set[str],
    colors: Array | None = None,
    normals: Array | None = None,
) -> Strokes | None:
    """Return what can be drawn of (N, 1) points or (N, 2) segments. None makes all vertices points.

    `colors` and `normals` have a row for each vertex.
    """
    takes_all = ends is None
    ends = np.arange(len(vertices))[:, None] if ends is None else ends
    are_points = ends.shape[1] == 1
    is_sound = sound_corners(vertices, ends, omitted, "points" if are_points else "lines")
    if not len(ends := ends if is_sound.all() else ends[is_sound.all(axis=1)]):
        return None
    keeps_own_order = are_points and not takes_all
    used, segments = (ends[:, 0], ends) if keeps_own_order else compact(ends, len(vertices))
    colors = None if colors is None else finite(colors[used], 1)
    normals = None if normals is None else finite(normals[used])
    if normals is not None and not normals.any():  # many writers fill the columns with zeros
        normals = None
    if are_points:
        return Points(vertices[used], colors, normals)
    return Lines(vertices[used], segments, colors, normals=normals)


def lines_of_own_colors(
    vertices: Array, ends: Array, omitted: set[str], colors: Array
) -> Strokes | None:
    """Return lines from a colour for each segment, which then shares no vertex."""
    kept = sound_corners(vertices, ends, omitted, "lines").all(axis=1)
    if not kept.any():
        return None
    return Lines(vertices[ends[kept].ravel()], colors=colors[kept].repeat(2, axis=0))


def polyline_starts(sizes: Array) -> Array:
    """Return which corners start a segment, of polylines whose corners are listed end to end."""
    starts = np.ones(sizes.sum(), bool)
    starts[np.cumsum(sizes)[sizes > 0] - 1] = False
    return np.flatnonzero(starts)
