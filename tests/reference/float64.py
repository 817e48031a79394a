"""A ray-casting renderer in float64, for opaque scenes without textures or shadows."""

from dataclasses import dataclass

import numpy as np

import lightpass as lp

from . import brdf, raycast
from .inputs import Geometry, View, color_of, dot, lights_of, unit
from .lighting import cone, falloff, sh_basis, sh_coefficients
from .tiers import ADD, BASE, VERTEX, classify

# The standard sample positions, in sixteenths of a pixel from its bottom left corner.
_STANDARD_POSITIONS = {
    1: [(8, 8)],
    2: [(12, 12), (4, 4)],
    4: [(6, 2), (14, 6), (2, 10), (10, 14)],
    8: [(9, 5), (7, 11), (13, 9), (5, 3), (3, 13), (1, 7), (11, 15), (15, 1)],
}
SAMPLE_POSITIONS = {n: [(x, 16 - y) for x, y in it] for n, it in _STANDARD_POSITIONS.items()}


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
    rays, count = raycast.Rays(origins, directions, view.near, view.far), len(origins)
    object_id, face_id, depth = np.full(count, -1), np.full(count, -1), np.full(count, np.inf)
    for index, item in enumerate(scene.objects):
        depths, faces = rays.first_hits(Geometry(scene, item), item.material.double_sided)
        nearer = depths < depth
        object_id[nearer], face_id[nearer], depth[nearer] = index, faces[nearer], depths[nearer]
    position = origins + directions * np.where(object_id < 0, 0, depth)[:, None]
    return Hits(object_id, face_id, depth, position)


def render(scene):
    """Return the image, (H, W, 3)."""
    offsets = np.array(SAMPLE_POSITIONS[scene.samples]) / 16 - 0.5
    return np.mean([shade(scene, cast(scene, offset)) for offset in offsets], axis=0)


def shade(scene, hits):
    """Return the colour of each hit triangle at its pixel's centre, (H, W, 3)."""
    origins, directions = raycast.camera_rays(View(scene))
    weights = np.zeros_like(origins)
    for index, item in enumerate(scene.objects):
        mine, geometry = hits.object_id == index, Geometry(scene, item)
        corners = geometry.positions[item.mesh.faces[hits.face_id[mine]]]
        weights[mine] = raycast.barycentrics(corners, origins[mine], directions[mine])
    image = shade_points(scene, hits.object_id, hits.face_id, weights)
    return image.reshape(scene.height, scene.width, 3)


def shade_points(scene, object_id, face_id, barycentrics):
    """Return the colours of points on faces, for arrays of any one shape."""
    view, lights = View(scene), lights_of(scene)
    colors = np.tile(color_of(scene, scene.background), (*object_id.shape, 1))
    for index, item in enumerate(scene.objects):
        mine = object_id == index
        points = _Points(view, Geometry(scene, item), item, face_id[mine], barycentrics[mine])
        colors[mine] = _shade_object(scene, lights, item, points)
    return colors


class _Points:
    """Points on one object, as the camera sees them."""

    def __init__(self, view, geometry, item, faces, weights):
        self.geometry, self._corners, self._weights = geometry, item.mesh.faces[faces], weights
        self.position = self.interpolate(geometry.positions)
        self.toward_eye = -view.forward if view.is_orthographic else unit(view.eye - self.position)
        self.is_back = dot(geometry.face_normals(faces), self.toward_eye) < 0
        self.is_back &= item.material.double_sided
        self.normal = unit(self.interpolate(geometry.normals)) * np.where(self.is_back, -1, 1)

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
    if not is_standard and material.ambient_per_pass:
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
    light = np.where(points.is_back, back, front)
    return np.maximum(light + linear_sh(points.normal), 0) if is_standard else light


def _arriving(light, positions, per_pixel):
    """Return the direction toward the light, and how much of it is left."""
    if light.kind == "directional":
        return -light.direction, 1
    offsets = light.position - positions
    toward, strength = unit(offsets), falloff(light, np.sqrt(dot(offsets, offsets)), per_pixel)
    return toward, strength * (cone(light, toward) if per_pixel and light.kind == "spot" else 1)
