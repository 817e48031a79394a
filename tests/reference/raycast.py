"""Rays against triangles, in float64."""

import numpy as np

from .inputs import dot, transformed

_FACES_PER_LEAF = 16
_RAYS_AT_ONCE = 1 << 16


def camera_rays(view, offset=(0, 0)):
    """Return origins and directions, (pixels, 3), scaled so that a ray's parameter is its depth."""
    rows, columns = np.indices(view.size[::-1]).reshape(2, -1)
    pixels = np.column_stack([columns + offset[0], rows + offset[1], np.ones(len(rows))])
    plane = pixels @ np.linalg.inv(view.pixel_from_plane).T
    starts = plane * (1, 1, 0) if view.is_orthographic else np.zeros_like(plane)
    directions = plane - starts
    return transformed(view.world_from_view, starts), directions @ view.world_from_view[:3, :3].T


class Rays:
    """The parts of rays whose parameters lie between `near` and `far`."""

    def __init__(self, origins, directions, near, far):
        self.origins, self.directions, self.near, self.far = origins, directions, near, far
        with np.errstate(divide="ignore"):
            self._columns = np.array([*origins.T, *(1 / directions.T)])

    def all_hits(self, geometry, double_sided):
        """Return the ray, the face and the parameter of every meeting of a ray and a face."""
        corners = geometry.positions[geometry.faces]
        everything = np.arange(len(self.origins)), self._columns, np.arange(len(corners))
        found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        for rays, faces in self._leaves(corners, *everything):
            origins = self.origins.take(rays, axis=0) - geometry.center
            directions = self.directions.take(rays, axis=0)
            triangles = corners[faces] - geometry.center
            ray, face, t = _meetings(triangles, origins, directions, double_sided)
            kept = (t >= self.near) & (t <= self.far)
            found.append((rays[ray[kept]], faces[face[kept]], t[kept]))
        return map(np.concatenate, zip(*found, strict=True))

    def first_hits(self, geometry, double_sided):
        """Return each ray's parameter (inf for a miss) and face. A tie goes to the earlier face."""
        rays, faces, t = self.all_hits(geometry, double_sided)
        order = np.lexsort((faces, t, rays))
        first = order[np.diff(rays[order], prepend=-1) > 0]
        parameters, nearest = np.full(len(self.origins), np.inf), np.full(len(self.origins), -1)
        parameters[rays[first]], nearest[rays[first]] = t[first], faces[first]
        return parameters, nearest

    def _leaves(self, corners, rays, columns, faces):
        """Halve the faces until they are few, and yield those with the rays that pass their box."""
        points = corners[faces]
        low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
        slack = 1e-12 * np.abs(points).max()  # so that rounding never loses a hit
        passing = self._passing(columns, low - slack, high + slack)
        if len(passing) and len(faces) <= _FACES_PER_LEAF:
            yield rays[passing], faces
        elif len(passing):
            rays, columns = rays[passing], columns.take(passing, axis=1)
            order = np.argsort(points[..., np.argmax(high - low)].sum(axis=1), kind="stable")
            for half in np.array_split(faces[order], 2):
                yield from self._leaves(corners, rays, columns, half)

    def _passing(self, columns, low, high):
        """Return the indices of the rays that meet a box."""
        enter, leave = self.near, self.far
        for axis in range(3):
            a, b = ((side[axis] - columns[axis]) * columns[3 + axis] for side in (low, high))
            enter, leave = np.maximum(enter, np.minimum(a, b)), np.minimum(leave, np.maximum(a, b))
        return np.flatnonzero(enter <= leave)


def _meetings(triangles, origins, directions, double_sided):
    """Return the line, the triangle and the parameter wherever one passes through the other."""
    # In Plücker coordinates, the side on which a line passes an edge is one dot product.
    lines = np.vstack([directions.T, _cross(origins.T, directions.T)])
    starts, ends = triangles.T, triangles[:, [1, 2, 0]].T
    sides = np.vstack([_cross(starts, ends), ends - starts]).transpose(1, 2, 0) @ lines
    inside = (sides <= 0).all(axis=0)
    if double_sided:
        inside |= (sides >= 0).all(axis=0)
    face, line = np.nonzero(inside)
    a, b, c = triangles.transpose(1, 2, 0)
    normals = _cross(b - a, c - a).take(face, axis=1)
    heights = (a.take(face, axis=1) - origins.take(line, axis=0).T) * normals
    slopes = directions.take(line, axis=0).T * normals
    with np.errstate(divide="ignore", invalid="ignore"):
        return line, face, heights.sum(axis=0) / slopes.sum(axis=0)


def _cross(a, b):
    """Along the first axis, which is much quicker than np.cross."""
    return np.array([a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))])


def barycentrics(corners, origins, directions):
    """Return where rays meet the planes of triangles (rays, 3, 3)."""
    a, b, c = (corners - origins[:, None]).transpose(1, 0, 2)
    volumes = np.hstack([dot(directions, np.cross(p, q)) for p, q in ((b, c), (c, a), (a, b))])
    return volumes / volumes.sum(axis=1, keepdims=True)


def is_lit(light, casters, points):
    """Return whether nothing stands between each point and the light."""
    lit = np.full(len(points), True)
    for first in range(0, len(points), _RAYS_AT_ONCE):
        some = points[first : first + _RAYS_AT_ONCE]
        if light.kind == "directional":
            rays = Rays(some, np.tile(-light.direction, (len(some), 1)), 0, np.inf)
        else:
            rays = Rays(some, light.position - some, 0, 1)
        for caster in casters:
            blocked, _, _ = rays.all_hits(caster, double_sided=True)
            lit[first + blocked] = False
    return lit
