"""Normals for files that have none: smooth over gentle edges, split at creases.

A corner is one use of a vertex by a triangle, numbered 3 * face + k. It also names the edge that
leads from it to the triangle's next corner.
"""

from __future__ import annotations

import numpy as np

from .algebra import Array, area_vectors, dot, unit

# The cosine of 40 degrees: a 45 degree chamfer stays sharp, and a ten-sided tube looks round.
_CREASE_COSINE = 0.766

# Smoothing groups, beside the positive ones that OBJ files number.
BY_ANGLE, FLAT = -1, 0


def crease_normals(vertices: Array, faces: Array, groups: Array | None) -> tuple[Array, Array]:
    """Return normals, and each corner's index into them. `groups` has one entry per face."""
    # Neighbours are found by position, since files repeat vertices along UV seams.
    bits = (vertices.astype(np.float32) + np.float32(0)).view(np.uint32)  # adding 0 clears -0
    points = distinct_rows(*bits.T)[1].take(faces)
    areas = area_vectors(vertices, faces)
    ours, theirs = _shared_edges(points)
    facing = unit(areas)
    smooth = dot(facing.take(ours // 3, axis=0), facing.take(theirs // 3, axis=0)) > _CREASE_COSINE
    if groups is not None:
        group = groups[ours // 3]
        smooth = (group == groups[theirs // 3]) & np.where(group == BY_ANGLE, smooth, group != FLAT)
    fans = _fans(points.ravel(), ours[smooth], theirs[smooth])

    # Weighting by area keeps a large face flat beside a fillet; by angle, hides the triangulation.
    angles = _corner_angles(vertices, faces)
    sums = [np.bincount(fans, (angles * areas[:, k, None]).ravel()) for k in range(3)]
    return unit(np.stack(sums, axis=1)), fans.reshape(-1, 3)


def distinct_rows(*columns: Array) -> tuple[Array, Array]:
    """Return one index of each distinct row in sorted order, and each row's place in that order.

    The columns hold integers from 0 to 2^32.
    """
    places = columns[0]
    for column in columns[1:] or columns:
        keys = places.astype(np.uint64) << np.uint64(32) | column.astype(np.uint64)
        distinct, places = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[places] = np.arange(len(places))
    return examples, places


def _shared_edges(points: Array) -> tuple[Array, Array]:
    """Return both sides of each edge that just two triangles share, in opposite directions."""
    start, end = points.ravel(), np.roll(points, -1, axis=1).ravel()
    keys = np.minimum(start, end) << 32 | np.maximum(start, end)
    order = np.argsort(keys)
    same = np.pad(np.diff(keys[order]) == 0, 1)
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    ours, theirs = order[pairs], order[pairs + 1]
    opposed = start[ours] == end[theirs]
    return ours[opposed], theirs[opposed]


def _fans(points: Array, ours: Array, theirs: Array) -> Array:
    """Label corners alike if they meet at a point with only these smooth edges between them."""
    corners = np.arange(len(points))
    following = np.roll(corners.reshape(-1, 3), -1, axis=1).ravel()
    # Crossing its edge takes a corner to the next one around its point.
    step = corners.copy()
    step[ours], step[theirs] = following[theirs], following[ours]
    # Most points have no crease, and are one fan. At the others, walk to the end of each fan,
    # doubling the stride. Corners still walking after that are in a closed fan of their own.
    has_crease = np.zeros(points.max() + 1, bool)
    has_crease[points[step == corners]] = True
    walkers = np.flatnonzero(has_crease[points])
    is_end = step == corners
    for _ in range(int(np.bincount(points[walkers]).max(initial=0)).bit_length()):
        step[walkers] = step[step[walkers]]
    walkers = walkers[is_end[step[walkers]]]
    fans = points.copy()
    fans[walkers] = len(has_crease) + np.cumsum(is_end)[step[walkers]]
    return fans


def _corner_angles(vertices: Array, faces: Array) -> Array:
    triangles = vertices.astype(np.float32).take(faces, axis=0)
    edges = unit(np.roll(triangles, -1, axis=1) - triangles)
    cosine = -dot(edges, np.roll(edges, 1, axis=1))
    # Abramowitz and Stegun 4.4.45, within 7e-5: np.arccos rounds differently between machines.
    x = np.minimum(np.abs(cosine), 1)
    acute = np.sqrt(1 - x) * (1.5707288 + x * (-0.2121144 + x * (0.0742610 - 0.0187293 * x)))
    return np.asarray(np.where(cosine < 0, np.pi - acute, acute))
