"""Rays against triangles, by brute force."""

import numpy as np

from .inputs import dot, transformed

_PAIRS_AT_ONCE = 200_000


def camera_rays(view, offset=(0, 0)):
    """Return origins and directions, (pixels, 3), scaled so that a ray's parameter is its depth."""
    rows, columns = np.indices(view.size[::-1]).reshape(2, -1)
    pixels = np.column_stack([columns + offset[0], rows + offset[1], np.ones(len(rows))])
    plane = pixels @ np.linalg.inv(view.pixel_from_plane).T
    starts = plane * (1, 1, 0) if view.is_orthographic else np.zeros_like(plane)
    directions = plane - starts
    return transformed(view.world_from_view, starts), directions @ view.world_from_view[:3, :3].T


def first_hits(geometry, origins, directions, near, far, double_sided):
    """Return each ray's parameter (inf for a miss) and face. A tie goes to the earlier face."""
    parameters, faces = np.full(len(origins), np.inf), np.full(len(origins), -1)
    for rays, first_face, t in _hits(geometry, origins, directions, near, far, double_sided):
        least = t.min(axis=1)
        closer = least < parameters[rays]
        parameters[rays[closer]] = least[closer]
        faces[rays[closer]] = first_face + t[closer].argmin(axis=1)
    return parameters, faces


def all_hits(geometry, origins, directions, near, far, double_sided):
    """Yield the indices of some rays, and their parameter on each face: inf for a miss."""
    every = max(len(geometry.faces), 1)
    for rays, _, t in _hits(geometry, origins, directions, near, far, double_sided, every):
        yield rays, t


def _hits(geometry, origins, directions, near, far, double_sided, faces_at_once=32):
    """Yield rays, a face, and their parameters on it and on the faces that follow."""
    origins = origins - geometry.center
    corners = (geometry.positions - geometry.center)[geometry.faces.T]
    # In Plücker coordinates, the side on which a ray passes an edge is one dot product.
    lines = np.hstack([directions, np.cross(origins, directions)])
    candidates = _passing(lines, corners)
    their_lines = lines[candidates]
    for first in range(0, corners.shape[1], faces_at_once):
        a, b, c = group = corners[:, first : first + faces_at_once]
        normals = np.cross(b - a, c - a)
        edges = [np.hstack([np.cross(p, q), q - p]).T for p, q in ((b, c), (c, a), (a, b))]
        nearby = candidates[_passing(their_lines, group)]
        for rays in np.array_split(nearby, 1 + len(nearby) * len(a) // _PAIRS_AT_ONCE):
            u, v, w = (lines[rays] @ edge for edge in edges)
            inside = (u <= 0) & (v <= 0) & (w <= 0)
            if double_sided:
                inside |= (u >= 0) & (v >= 0) & (w >= 0)
            row, face = np.nonzero(inside)
            with np.errstate(divide="ignore", invalid="ignore"):
                height = dot(a[face] - origins[rays[row]], normals[face])
                t = (height / dot(directions[rays[row]], normals[face]))[:, 0]
            parameters = np.full(inside.shape, np.inf)
            parameters[row, face] = np.where((t >= near) & (t <= far), t, np.inf)
            yield rays, first, parameters


def _passing(lines, corners):
    """Return the indices of the lines that meet a sphere around the corners."""
    points = corners.reshape(-1, 3)
    center = points.mean(axis=0)
    radius = 1.001 * np.linalg.norm(points - center, axis=1).max()
    # The moment about the centre, whose length is the distance times that of the direction.
    moments = lines @ np.vstack([np.cross(np.eye(3), center), np.eye(3)])
    squares = [np.einsum("ij,ij->i", rows, rows) for rows in (moments, lines[:, :3])]
    return np.flatnonzero(squares[0] <= radius**2 * squares[1])


def barycentrics(corners, origins, directions):
    """Return where rays meet the planes of triangles (rays, 3, 3)."""
    a, b, c = (corners - origins[:, None]).transpose(1, 0, 2)
    volumes = np.hstack([dot(directions, np.cross(p, q)) for p, q in ((b, c), (c, a), (a, b))])
    return volumes / volumes.sum(axis=1, keepdims=True)


def is_lit(light, casters, points):
    """Return whether nothing stands between each point and the light."""
    if light.kind == "directional":
        toward, far = np.broadcast_to(-light.direction, points.shape), np.inf
    else:
        toward, far = light.position - points, 1
    hits = [first_hits(caster, points, toward, 0, far, double_sided=True)[0] for caster in casters]
    return np.isinf(hits).all(axis=0)
