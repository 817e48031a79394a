"""Primitive meshes, centred on the origin, with normals and UVs."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._base import checks
from ._base.algebra import Array
from ._scene.angles import sin_cos
from ._scene.mesh import Mesh

__all__ = ["capsule", "cone", "cube", "cylinder", "plane", "quad", "sphere", "torus"]

_MAX_SEGMENTS = 8192
type _Patch = tuple[Array, Array, Array]  # positions, normals and UVs on a grid of rows and columns


def plane(size: ArrayLike = 1.0, segments: int = 1) -> Mesh:
    """Return a floor that faces +y. `size` is one length, or those along x and z."""
    x, z = _sizes(size, 2)
    return _join(_flat((x, 0, 0), (0, 0, z), (0, 1, 0), 0, _count("segments", segments, 1)))


def quad(size: ArrayLike = 1.0, segments: int = 1) -> Mesh:
    """Return a wall that faces +z. `size` is one length, or those along x and y."""
    x, y = _sizes(size, 2)
    return _join(_flat((x, 0, 0), (0, -y, 0), (0, 0, 1), 0, _count("segments", segments, 1)))


def cube(size: ArrayLike = 1.0, segments: int = 1) -> Mesh:
    """Return a box with hard edges. `size` is one length, or those along x, y and z."""
    sizes, count = _sizes(size, 3), checks.integer("segments", segments, 1, _MAX_SEGMENTS // 2)
    x, y, z = np.eye(3)
    sides = [(x, -y, z), (-x, -y, -z), (-z, -y, x), (z, -y, -x), (x, z, y), (x, -z, -y)]
    return _join(*(_flat(r * sizes, d * sizes, n, n * sizes / 2, count) for r, d, n in sides))


def sphere(radius: float = 1.0, segments: int = 64, rings: int | None = None) -> Mesh:
    """Return a ball of 2 * segments * (rings - 1) triangles. `rings` defaults to segments / 2."""
    radius, segments = checks.positive("radius", radius), _count("segments", segments, 3)
    sin, cos = _arc(0, 180, max(segments // 2, 2) if rings is None else _count("rings", rings, 2))
    return _join(_lathe(radius * sin, radius * cos, sin, cos, segments))


def capsule(radius: float = 0.5, height: float = 2.0, segments: int = 48) -> Mesh:
    """Return an upright capsule; `height` includes both caps."""
    radius, segments = checks.positive("radius", radius), _count("segments", segments, 3)
    half_shaft = checks.number("height", height, 2 * radius) / 2 - radius
    rings = max(segments // 4, 1)
    sin, cos = np.hstack([_arc(0, 90, rings), _arc(90, 180, rings)])
    y = radius * cos + np.repeat([half_shaft, -half_shaft], rings + 1)
    return _join(_lathe(radius * sin, y, sin, cos, segments))


def cylinder(radius: float = 0.5, height: float = 2.0, segments: int = 48) -> Mesh:
    """Return an upright cylinder with both ends closed."""
    r, y = checks.positive("radius", radius), checks.positive("height", height) / 2
    return _straight_profile([(0, y), (r, y), (r, -y), (0, -y)], segments)


def cone(radius: float = 0.5, height: float = 1.0, segments: int = 48) -> Mesh:
    """Return a closed cone that points along +y."""
    r, y = checks.positive("radius", radius), checks.positive("height", height) / 2
    return _straight_profile([(0, y), (r, -y), (0, -y)], segments)


def torus(
    radius: float = 1.0, tube_radius: float = 0.3, segments: int = 64, rings: int = 32
) -> Mesh:
    """Return a ring that lies flat; `radius` reaches the middle of the tube."""
    radius, tube = checks.positive("radius", radius), checks.positive("tube_radius", tube_radius)
    sin, cos = _arc(0, 360, _count("rings", rings, 3))
    return _join(_lathe(radius + tube * sin, tube * cos, sin, cos, _count("segments", segments, 3)))


def _count(name: str, value: int, least: int) -> int:
    return checks.integer(name, value, least, _MAX_SEGMENTS)


def _sizes(size: ArrayLike, count: int) -> Array:
    array = checks.numeric("size", size)
    sizes = checks.finite("size", array.repeat(count) if array.ndim == 0 else array, (count,))
    checks.positive("size", sizes.min())
    return sizes


def _arc(start: float, stop: float, steps: int) -> Array:
    """Return sines and cosines."""
    return np.asarray(sin_cos(start + (stop - start) * np.arange(steps + 1) / steps))


def _uv_grid(rows: int, columns: int) -> Array:
    u, v = np.meshgrid(np.arange(columns) / (columns - 1), np.arange(rows) / (rows - 1))
    return np.stack([u, v], axis=-1)


def _flat(right: Any, down: Any, normal: Any, center: Any, segments: int) -> _Patch:
    uvs = _uv_grid(segments + 1, segments + 1)
    positions = center + (uvs[..., :1] - 0.5) * right + (uvs[..., 1:] - 0.5) * down
    return positions, np.broadcast_to(normal, positions.shape), uvs


def _lathe(radius: Any, y: Any, normal_radius: Any, normal_y: Any, segments: int) -> _Patch:
    """Spin a profile, given from the top down, about the y axis."""
    sin, cos = _arc(-180, 180, segments)

    def spin(r: Any, height: Any) -> Array:
        return np.stack(
            [np.outer(r, sin), np.outer(height, np.ones_like(sin)), np.outer(r, cos)], -1
        )

    return spin(radius, y), spin(normal_radius, normal_y), _uv_grid(len(y), segments + 1)


def _straight_profile(points: list[tuple[float, float]], segments: int) -> Mesh:
    count = _count("segments", segments, 3)
    return _join(
        *(
            _lathe((r0, r1), (y0, y1), [y0 - y1] * 2, [r1 - r0] * 2, count)
            for (r0, y0), (r1, y1) in pairwise(points)
        )
    )


def _join(*patches: _Patch) -> Mesh:
    faces, start = [], 0
    for positions, _, _ in patches:
        rows, columns, _ = positions.shape
        index = np.arange(start, start + rows * columns, dtype=np.int32).reshape(rows, columns)
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
        # A row that shrinks to a point, as at a pole, has one triangle per cell.
        is_wide = (positions[:, 0] != positions[:, 1]).any(axis=-1)
        keep = np.broadcast_to(np.stack([is_wide[1:], is_wide[:-1]], -1)[:, None], (*a.shape, 2))
        faces.append(np.stack([a, b, c, a, c, d], axis=-1).reshape(*a.shape, 2, 3)[keep])
        start += rows * columns
    vertices, normals, uvs = (
        np.concatenate([grid.reshape(-1, grid.shape[-1]) for grid in grids])
        for grids in zip(*patches, strict=True)
    )
    return Mesh(vertices, np.concatenate(faces), normals, uvs=uvs)._following()
