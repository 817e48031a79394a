"""Unity's built-in meshes, in Unity's axes.

Their sizes and triangle counts are Unity's, since vertex lights depend on them. The meshes
themselves are unpublished, so the spacing of a sphere's vertices is an estimate.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ... import _engine
from ..._base.algebra import Array, area_vectors, dot, unit
from ..._scene.mesh import Mesh
from .meshes import mesh_from_unity

CUBE, CYLINDER, SPHERE, CAPSULE, PLANE, QUAD = 10202, 10206, 10207, 10208, 10209, 10210

_X, _Y, _Z = np.eye(3)
# The ways that u and v grow on each side of the cube, and its normal.
_SIDES = (
    (-_X, _Y, _Z),
    (-_X, -_Z, _Y),
    (-_X, -_Y, -_Z),
    (-_X, _Z, -_Y),
    (-_Z, _Y, -_X),
    (_Z, _Y, _X),
)
_SPHERE_CELLS, _CYLINDER_SIDES, _PLANE_CELLS = 8, 20, 10


@cache
def primitive(id: int) -> Mesh:
    if id not in _SHAPES:
        raise ValueError(f"Unity's built-in mesh {id} is not known")
    return _SHAPES[id]()


def _quad() -> Mesh:
    return _welded(*_flat(_X, _Y, -_Z, 0))


def _plane() -> Mesh:
    return _welded(*_flat(-10 * _X, -10 * _Z, _Y, 0, _PLANE_CELLS))


def _cube() -> Mesh:
    return _welded(*map(np.vstack, zip(*(_flat(*side, 0.5) for side in _SIDES), strict=True)))


def _sphere() -> Mesh:
    normals = _round_cube()
    uvs = np.stack([_longitudes(normals), 1 - _turns(_radius(normals), normals[..., 1]) * 2], -1)
    return _welded(normals / 2, normals, uvs)


def _capsule() -> Mesh:
    """A sphere cut at its equator, with a band between the halves."""
    halves = _round_cube()
    lift = np.sign(halves[..., 1].sum(axis=1))[:, None, None] * _Y / 2
    equator = np.unique(halves[halves[..., 1] == 0], axis=0)
    band, band_normals = _tube(equator[np.argsort(_turns(equator[:, 2], equator[:, 0]))], 0.5)
    positions, normals = np.vstack([halves / 2 + lift, band]), np.vstack([halves, band_normals])
    return _welded(
        positions, normals, np.stack([_longitudes(normals), positions[..., 1] / 2 + 0.5], -1)
    )


def _cylinder() -> Mesh:
    angles = [_engine.sin_cos(360 * k / _CYLINDER_SIDES) for k in range(_CYLINDER_SIDES)]
    ring = np.array([(cos, 0, sin) for sin, cos in angles])
    wall, normals = _tube(ring, 1)
    pieces = [(wall, normals, np.stack([_longitudes(normals), wall[..., 1] / 2 + 0.5], -1))]
    fan = np.stack([0 * ring, ring, np.roll(ring, -1, axis=0)], axis=1) / 2
    pieces += [(fan + up, np.broadcast_to(up, fan.shape), fan[..., ::2] + 0.5) for up in (_Y, -_Y)]
    return _welded(*map(np.vstack, zip(*pieces, strict=True)))


_SHAPES: dict[int, Callable[[], Mesh]] = {
    CUBE: _cube,
    CYLINDER: _cylinder,
    SPHERE: _sphere,
    CAPSULE: _capsule,
    PLANE: _plane,
    QUAD: _quad,
}


def _triangles(grid: Array) -> Array:
    """Return the corners, (F, 3, C), of two triangles for each cell of a grid."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, grid.shape[-1])


def _square(steps: Array) -> Array:
    return _triangles(np.stack(np.meshgrid(steps, steps), axis=-1))


def _flat(u: Array, v: Array, normal: Array, offset: float, cells: int = 1) -> tuple[Array, ...]:
    uvs = _square(np.arange(cells + 1) / cells)
    positions = (uvs[..., :1] - 0.5) * u + (uvs[..., 1:] - 0.5) * v + offset * normal
    return positions, np.broadcast_to(normal, positions.shape), uvs


def _round_cube() -> Array:
    """Return the corners of a cube's grids, at equal angles, pushed out onto the unit sphere."""
    half = [np.divide(*_engine.sin_cos(90 * k / _SPHERE_CELLS)) for k in range(_SPHERE_CELLS // 2)]
    grid = _square(np.array([-1, *np.negative(half[:0:-1]), *half, 1]))
    return unit(np.vstack([grid[..., :1] * u + grid[..., 1:] * v + n for u, v, n in _SIDES])) + 0.0


def _tube(ring: Array, half_height: float) -> tuple[Array, Array]:
    closed = np.vstack([ring, ring[:1]])
    positions = np.stack([closed / 2 - half_height * _Y, closed / 2 + half_height * _Y])
    return _triangles(positions), _triangles(np.stack([closed, closed]))


def _radius(directions: Array) -> Array:
    return np.asarray(np.sqrt(dot(directions[..., ::2], directions[..., ::2])))


def _turns(y: Array, x: Array) -> Array:
    # Rounding hides the last bits of the arctangent, which differ between machines.
    return np.asarray(np.rint(np.arctan2(y, x) / (2 * np.pi) * 2**20) / 2**20)


def _longitudes(normals: Array) -> Array:
    """Return u for each corner: on the seam and at the poles it follows the corner's triangle."""
    middle = normals.sum(axis=1, keepdims=True)
    around, own = (_turns(it[..., 2], it[..., 0]) + 0.5 for it in (middle, normals))
    return np.where(_radius(normals) == 0, around, own + np.rint(around - own))


def _welded(positions: Array, normals: Array, uvs: Array) -> Mesh:
    corners = np.concatenate([positions, normals, uvs], axis=-1).reshape(-1, 8) + 0.0
    vertices, places = np.unique(corners, axis=0, return_inverse=True)
    faces = places.reshape(-1, 3)
    is_inward = dot(area_vectors(vertices[:, :3], faces), normals.sum(axis=1)) < 0
    faces[is_inward] = faces[is_inward, ::-1]
    return mesh_from_unity(vertices[:, :3], faces, vertices[:, 3:6], uvs=vertices[:, 6:])
