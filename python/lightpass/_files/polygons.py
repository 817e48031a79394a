"""Polygons and strips as triangles."""

import numpy as np

from .._base import checks
from .._base.algebra import Array, area_vectors, dot
from .._scene import twins


def triangulate(
    vertices: Array, corners: Array, sizes: Array, omitted: set[str]
) -> tuple[Array, Array, Array | None]:
    """Split polygons, whose vertex indices are listed end to end in `corners`.

    Return (F, 3) indices into `corners`, the polygon that each triangle came from, and `recut` for
    `build_mesh`. Those that cannot be drawn are left out, and named in `omitted`.
    """
    is_sound = sizes >= 3
    if not is_sound.all():
        omitted.add("faces with fewer than three corners")
    if len(faulty := np.flatnonzero(~sound_corners(vertices, corners, omitted))):
        is_sound[np.searchsorted(np.cumsum(sizes), faulty, side="right")] = False
    if is_sound.all():
        return _split(vertices, corners, sizes)
    kept = np.flatnonzero(is_sound.repeat(sizes))
    triangles, polygon, recut = _split(vertices, corners[kept], sizes[is_sound])
    return kept[triangles], np.flatnonzero(is_sound)[polygon], recut


def sound_corners(vertices: Array, corners: Array, omitted: set[str], what: str = "faces") -> Array:
    """Return which indices lead to a vertex that has a place, and name the others' faults."""
    is_sound = (corners >= 0) & (corners < len(vertices))
    if not is_sound.all():
        omitted.add(f"{what} that use a vertex that does not exist (there are {len(vertices)})")
    if not (is_placed := np.abs(vertices) <= checks.MAX_MAGNITUDE).all():
        is_lost = is_sound & ~is_placed.all(axis=1).take(corners, mode="clip")
        if is_lost.any():
            omitted.add(
                f"{what} at positions that must be finite and within {checks.MAX_MAGNITUDE:g}"
            )
        is_sound &= ~is_lost
    return is_sound


def strip_triangles(indices: Array) -> Array:
    """Return the (F, 3) faces of triangle strips, each of which ends at a negative index."""
    k = np.arange(max(len(indices) - 2, 0))
    is_odd = (k - np.maximum.accumulate(np.where(indices[k] < 0, k + 1, 0))) % 2
    faces = indices[np.stack([k, k + 1 + is_odd, k + 2 - is_odd], axis=1)]
    return np.asarray(faces[(faces >= 0).all(axis=1)])


def _split(vertices: Array, corners: Array, sizes: Array) -> tuple[Array, Array, Array | None]:
    if (sizes == 3).all():
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes)), None
    polygon = np.repeat(np.arange(len(sizes)), sizes - 2)
    first = np.cumsum(sizes) - sizes
    listed = _cut(vertices, corners, first, sizes, polygon)
    order, is_reversed = _twins_alike(vertices, corners, first, sizes)
    if (order == np.arange(len(order))).all():
        return listed, polygon, None
    triangles = order[_cut(vertices, corners[order], first, sizes, polygon)]
    triangles = np.where(is_reversed[polygon, None], triangles[:, ::-1], triangles)
    slots, user = np.arange(listed.size).reshape(-1, 3), np.empty(len(corners), np.intp)
    user[listed] = slots  # a corner in a straight line may be in no triangle
    user[triangles] = slots
    return triangles, polygon, user[listed] - slots


def _cut(vertices: Array, corners: Array, first: Array, sizes: Array, polygon: Array) -> Array:
    second = np.arange(len(polygon)) + 2 * polygon + 1
    triangles = np.stack([first[polygon], second, second + 1], axis=1)

    # A fan is right unless one of its triangles faces backward, as in a concave polygon.
    areas = area_vectors(vertices, corners[triangles])
    normals = np.stack([np.bincount(polygon, areas[:, k]) for k in range(3)], axis=1)
    for index in np.unique(polygon[dot(areas, normals[polygon]) < 0]):
        start, size = first[index], sizes[index]
        ears = _cut_ears(vertices[corners[start : start + size]], normals[index])
        slots = triangles[start - 2 * index :][: size - 2]
        slots[:] = start  # corners in a straight line leave some slots without area
        slots[: len(ears)] += ears
    return triangles


def _twins_alike(
    vertices: Array, corners: Array, first: Array, sizes: Array
) -> tuple[Array, Array]:
    """Return an order of the corners in which back-to-back polygons read the same, and so are cut
    along the same diagonals; and which polygons it reverses."""
    points = twins.point_keys(vertices)[corners]
    order = np.arange(len(corners))
    following = order + 1
    following[first + sizes - 1] = first
    fronts, backs = (np.add.reduceat(k, first) for k in twins.edge_keys(points, points[following]))
    has_twin = twins.matched(fronts, backs) & (sizes > 3)
    is_reversed = has_twin & (fronts > backs)
    if has_twin.any():
        is_least = points == np.minimum.reduceat(points, first).repeat(sizes)
        least = np.maximum.reduceat(np.where(is_least, order, 0), first)
        start, shift = first.repeat(sizes), np.where(has_twin, least - first, 0).repeat(sizes)
        steps = (order - start) * np.where(is_reversed, -1, 1).repeat(sizes)
        order = start + (shift + steps) % sizes.repeat(sizes)
    return order, is_reversed


def _cut_ears(points: Array, normal: Array) -> Array:
    from mapbox_earcut import triangulate_float64

    axis = int(np.abs(normal).argmax())
    outline = np.ascontiguousarray(points[:, [(axis + 1) % 3, (axis + 2) % 3]], np.float64)
    ears = triangulate_float64(outline, np.array([len(points)], np.uint32)).reshape(-1, 3)
    # They come counter-clockwise in the plane, whichever way the outline runs.
    return np.asarray(ears if normal[axis] > 0 else ears[:, ::-1], np.intp)
