"""A ray-casting renderer for opaque, untextured scenes, in float64. Shadows are left to `raycast`."""

from dataclasses import dataclass

import numpy as np

import lightpass as lp

from . import brdf, raycast
from .inputs import Geometry, View, color_of, dot, lights_of, unit
from .lighting import cone, falloff, sh_basis, sh_coefficients
from .tiers import ADD, BASE, VERTEX, classify

# The standard sample positions, in sixteenths of a pixel from its top left corner.
_SAMPLE_POSITIONS = {
    1: [(8, 8)],
    2: [(12, 12), (4, 4)],
    4: [(6, 2), (14, 6), (2, 10), (10, 14)],
    8: [(9, 5), (7, 11), (13, 9), (5, 3), (3, 13), (1, 7), (11, 15), (15, 1)],
}


@dataclass
class Hits:
    """What one ray in each pixel meets. Arrays have a row for each pixel."""

    object_id: np.ndarray
    face_id: np.ndarray
    depth: np.ndarray
    position: np.ndarray


def cast(scene, offset=(0, 0)):
    view = View(scene)
    origins, directions = raycast.camera_rays(view, offset)
    count = len(origins)
    object_id, face_id, depth = np.full(count, -1), np.full(count, -1), np.full(count, np.inf)
    for index, item in enumerate(scene.objects):
        depths, faces = raycast.first_hits(
            Geometry(scene, item),
            origins,
            directions,
            view.near,
            view.far,
            item.material.double_sided,
        )
        nearer = depths < depth
        object_id[nearer], face_id[nearer], depth[nearer] = index, faces[nearer], depths[nearer]
    position = origins + directions * np.where(object_id < 0, 0, depth)[:, None]
    return Hits(object_id, face_id, depth, position)


def render(scene):
    """Return the image, (H, W, 3)."""
    offsets = np.array(_SAMPLE_POSITIONS[scene.samples]) / 16 - 0.5
    return np.mean([shade(scene, cast(scene, offset)) for offset in offsets], axis=0)


def shade(scene, hits):
    """Return the colour of each hit triangle at its pixel's centre, (H, W, 3)."""
    view, lights = View(scene), lights_of(scene)
    origins, directions = raycast.camera_rays(view)
    image = np.tile(color_of(scene, scene.background), (len(origins), 1))
    for index, item in enumerate(scene.objects):
        mine = hits.object_id == index
        points = _Points(Geometry(scene, item), hits.face_id[mine], origins[mine], directions[mine])
        image[mine] = _shade_object(scene, lights, item, points)
    return image.reshape(scene.height, scene.width, 3)


class _Points:
    """Points on one object, as seen along rays."""

    def __init__(self, geometry, faces, origins, directions):
        self.geometry, self._corners = geometry, geometry.faces[faces]
        corners = geometry.positions[self._corners]
        self._weights, self.is_back = raycast.barycentrics(corners, origins, directions)
        self.position = self.interpolate(geometry.positions)
        self.normal = unit(self.interpolate(geometry.normals)) * np.where(self.is_back, -1, 1)
        self.toward_eye = -unit(directions)

    def interpolate(self, attribute):
        return np.einsum("pk,pkc->pc", self._weights, attribute[self._corners])


def _shade_object(scene, lights, item, points):
    material, geometry = item.material, points.geometry
    albedo = color_of(scene, material.color) * np.ones_like(points.position)
    if geometry.colors is not None:
        albedo *= points.interpolate(geometry.colors)[:, :3]
    if isinstance(material, lp.UnlitMaterial):
        return albedo

    is_standard = isinstance(material, lp.StandardMaterial)
    model = brdf.Standard if is_standard else brdf.Phong
    surface = model(scene, material, albedo, points.normal, points.toward_eye)
    tiers = classify(scene, lights, item, geometry.bounds)
    ambient = color_of(scene, scene.ambient)
    indirect = ambient + _demoted_light(lights, tiers, points, is_standard)
    if is_standard:
        indirect = np.maximum(indirect, 0)
    elif material.ambient_per_pass:
        indirect += ambient * len(tiers.add_passes)

    color = color_of(scene, material.emission) + surface.diffuse * indirect
    color += surface.reflectance() * ambient
    for index, share in tiers.shares(BASE) + tiers.shares(ADD):
        toward, strength = _arriving(lights[index], points.position, per_pixel=True)
        color += share * strength * lights[index].color * surface.direct(toward)
    return color


def _demoted_light(lights, tiers, points, is_standard):
    """Return the light of the vertex and SH tiers, which each model evaluates in its own places."""
    geometry = points.geometry
    sh = sh_coefficients(lights, tiers, geometry.center)

    def linear_sh(normals):
        return sh_basis(normals)[:, :4] @ sh[:4] - sh[6]  # -1 is the constant part of 3z² - 1

    def at_vertices(normals):
        total = sh_basis(normals) @ sh
        total = total - linear_sh(normals) if is_standard else np.maximum(total, 0)
        for index, share in tiers.shares(VERTEX):
            toward, strength = _arriving(lights[index], geometry.positions, per_pixel=False)
            total += share * strength * lights[index].color * np.maximum(dot(normals, toward), 0)
        return total

    front, back = (points.interpolate(at_vertices(side * geometry.normals)) for side in (1, -1))
    return np.where(points.is_back, back, front) + (linear_sh(points.normal) if is_standard else 0)


def _arriving(light, positions, per_pixel):
    """Return the direction toward the light, and how much of it is left."""
    if light.kind == "directional":
        return -light.direction, 1
    offsets = light.position - positions
    toward, strength = unit(offsets), falloff(light, np.sqrt(dot(offsets, offsets)), per_pixel)
    return toward, strength * (cone(light, toward) if per_pixel and light.kind == "spot" else 1)
