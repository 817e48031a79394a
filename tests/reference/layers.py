"""Transparency by brute force: every face that a ray meets, sorted, for materials that fade."""

from dataclasses import dataclass

import numpy as np

from . import float64, raycast
from .inputs import Geometry, View, color_of, is_blended


@dataclass
class Fragments:
    """Arrays with a row for each meeting of a ray and a face, from back to front."""

    pixel: np.ndarray
    object_id: np.ndarray
    face_id: np.ndarray
    barycentrics: np.ndarray  # at the pixel's centre
    opacity: np.ndarray


def cast(scene, offset=(0, 0)):
    view = View(scene)
    rays = raycast.Rays(*raycast.camera_rays(view, offset), view.near, view.far)
    origins, directions = raycast.camera_rays(view)
    rows = []
    for index, item in enumerate(scene.objects):
        geometry, material = Geometry(scene, item), item.material
        pixel, face, depth = rays.all_hits(geometry, material.double_sided)
        corners = item.mesh.faces[face]
        points = geometry.positions[corners]
        weights = raycast.barycentrics(points, origins[pixel], directions[pixel])
        opacity = np.full(len(face), material.alpha if is_blended(item) else 1.0)
        if geometry.colors is not None and is_blended(item):
            opacity *= (weights * geometry.colors[corners, 3]).sum(axis=1)
        rows.append((depth, pixel, np.full(len(face), index), face, weights, opacity))
    depth, *columns = map(np.concatenate, zip(*rows, strict=True))
    _, object_id, face_id, *_ = columns
    order = np.lexsort((face_id, object_id, -depth))
    return Fragments(*(column[order] for column in columns))


def render(scene):
    """Return the image, (H, W, 3)."""
    offsets = np.array(float64.SAMPLE_POSITIONS[scene.samples]) / 16 - 0.5
    return np.mean([_composite(scene, cast(scene, offset)) for offset in offsets], axis=0)


def _composite(scene, fragments):
    colors = float64.shade_points(
        scene, fragments.object_id, fragments.face_id, fragments.barycentrics
    )
    image = np.tile(color_of(scene, scene.background), (scene.height * scene.width, 1))
    for pixel, color, opacity in zip(fragments.pixel, colors, fragments.opacity, strict=True):
        image[pixel] += opacity * (color - image[pixel])
    return image.reshape(scene.height, scene.width, 3)


def labels(scene):
    """Return (H, W, 2): the object and face of the nearest fragment that is half opaque, or -1."""
    fragments, found = cast(scene), np.full((scene.height * scene.width, 2), -1)
    for k in np.flatnonzero(fragments.opacity >= 0.5):
        found[fragments.pixel[k]] = fragments.object_id[k], fragments.face_id[k]
    return found.reshape(scene.height, scene.width, 2)
