"""Which pixels a light reaches, found by casting rays toward it."""

from dataclasses import dataclass

import numpy as np

from . import float64, raycast
from .inputs import Geometry, dot, is_blended, lights_of, unit

_RING = 12  # rays around each point, which tell whether a shadow's edge is near
_LEAST_COSINE = 0.2  # at a more grazing angle, a surface is itself the edge of a shadow


@dataclass
class Visibility:
    """(H, W) images. `lit` and `shadowed` both leave out what is near an edge or faces away."""

    lit: np.ndarray
    shadowed: np.ndarray
    object_id: np.ndarray


def of_light(scene, index, margin):
    """`margin` is how near an edge may come, in scene units across the light's rays."""
    light, hits = lights_of(scene)[index], float64.cast(scene)
    geometries = [Geometry(scene, item) for item in scene.objects]
    casters = [
        geometry
        for geometry, item in zip(geometries, scene.objects, strict=True)
        if item.cast_shadows and not is_blended(item)
    ]
    normals = _face_normals(geometries, hits)
    toward = np.broadcast_to(-light.direction, normals.shape)
    if light.kind != "directional":
        toward = unit(light.position - hits.position)
    facing = dot(normals, toward)[:, 0] > _LEAST_COSINE

    points = hits.position[facing] + 1e-6 * margin * normals[facing]
    steps = _steps_on_surface(normals[facing], toward[facing])
    around = np.hstack([points + margin * step for step in steps]).reshape(-1, 3)
    reached = raycast.is_lit(light, casters, around).reshape(-1, 1 + _RING).T
    lit, shadowed = facing.copy(), facing.copy()
    lit[facing], shadowed[facing] = reached.all(axis=0), ~reached.any(axis=0)
    size = (scene.height, scene.width)
    return Visibility(*(image.reshape(size) for image in (lit, shadowed, hits.object_id)))


def _face_normals(geometries, hits):
    normals = np.zeros_like(hits.position)
    for index, geometry in enumerate(geometries):
        mine = hits.object_id == index
        normals[mine] = geometry.face_normals(hits.face_id[mine])
    return normals


def _steps_on_surface(normals, toward):
    """Yield no step, then steps in each point's plane that the light sees as a unit circle."""
    right = unit(np.cross(toward, (0.31, 0.17, 0.93)))
    up = np.cross(toward, right)
    right, up = (way - toward * dot(way, normals) / dot(toward, normals) for way in (right, up))
    yield 0
    for angle in np.linspace(0, 2 * np.pi, _RING, endpoint=False):
        yield np.cos(angle) * right + np.sin(angle) * up
