"""How wide Unity's soft shadows are, which follows from the size of its shadow maps' texels."""

import math

import numpy as np

from ..._base.algebra import map_points
from ..._scene.angles import half_tangent
from ..._scene.scene import Scene
from .documents import Fields, integer, number, numbers

# By type of light: texels for each pixel that it covers, the most texels, and the filter's width.
_MAP_SCALES = {"directional": 3.8, "spot": 2.0, "point": 1.0}
_LARGEST_MAPS = {"directional": 4096, "spot": 2048, "point": 1024}
_SUN_FILTER, _SPOT_FILTER = 7, 3
_POINT_WIDTH = 3 / 128  # Unity takes four taps, 1/128 to each side
_VERY_HIGH = 3


def with_shadow_widths(scene: Scene, settings: list[Fields], quality: Fields) -> Scene:
    """Return the scene with Unity's widths. `settings` holds the m_Shadows of each light.

    A sun has one width here, so it takes that of the cascade with the middle one of the objects.
    """
    if not len(soft := np.flatnonzero(scene.lights["soft_shadows"])):
        return scene
    places = np.reshape([item.transform[:3, 3] for item in scene.objects], (-1, 3))
    depths = -map_points(scene.active_camera.world_to_camera, places)[:, 2]
    distance = float(np.median(depths[depths > 0])) if (depths > 0).any() else 0.0
    lights = scene.lights.copy()
    for k in soft:
        lights["shadow_width"][k] = _width(scene, lights[k], settings[k], quality, distance)
    return scene.replace(lights=lights)


def _width(
    scene: Scene, light: np.void, settings: Fields, quality: Fields, distance: float
) -> float:
    if light["type"] == "point":
        return _POINT_WIDTH
    texels = _map_size(scene, light["type"], settings, quality)
    if light["type"] == "spot":
        return _SPOT_FILTER * 2 * float(half_tangent(float(light["angle"]))) / texels
    cascades = integer(quality, "shadowCascades", 4)
    near, far = _cascade(scene, quality, cascades, distance)
    return (
        _SUN_FILTER * 2 * _bounding_radius(scene, near, far) / (texels / min(max(cascades, 1), 2))
    )


def _map_size(scene: Scene, kind: str, settings: Fields, quality: Fields) -> int:
    wanted = float(integer(settings, "m_CustomResolution", -1))
    if wanted <= 0:
        level = integer(settings, "m_Resolution", -1)
        level = integer(quality, "shadowResolution", 2) if level < 0 else level
        share = 1 / 2 ** (_VERY_HIGH - min(max(level, 0), _VERY_HIGH))
        wanted = (
            min(max(scene.width, scene.height) * _MAP_SCALES[kind], _LARGEST_MAPS[kind]) * share
        )
    return 1 << (math.ceil(max(wanted, 16)) - 1).bit_length()


def _cascade(scene: Scene, quality: Fields, cascades: int, distance: float) -> tuple[float, float]:
    """Return the depths between which the cascade that holds `distance` lies."""
    camera = scene.active_camera
    splits = []
    if cascades == 2:
        splits = [number(quality, "shadowCascade2Split", 1 / 3)]
    elif cascades == 4:
        splits = numbers(quality, "shadowCascade4Split", "xyz", (1 / 15, 3 / 15, 7 / 15))
    shadow_distance = min(max(number(quality, "shadowDistance", 150), 0), camera.far, 1e6)
    reach = max(_depth_of_fade(scene, shadow_distance) - camera.near, 0)
    depths = [camera.near + reach * share for share in (0, *splits, 1)]
    k = sum(depth < distance for depth in depths[1:-1])
    return depths[k], depths[k + 1]


def _depth_of_fade(scene: Scene, shadow_distance: float) -> float:
    """Return the depth at which the view's corners leave the sphere in which shadows fade out."""
    if (fov := scene.active_camera.fov) is None:
        return shadow_distance
    center, slant = 0.4 * (1 - fov / 180), 1 + _corner_square(scene)
    root = math.sqrt(center * center + slant * (1 - 2 * center))
    return float(shadow_distance * (center + root) / slant)


def _corner_square(scene: Scene) -> float:
    """Return the squared distance from the view's axis to a corner, at depth 1."""
    (fx, _, _), (_, fy, _), _ = scene.active_camera.intrinsics(scene.width, scene.height).tolist()
    x, y = scene.width / 2 / fx, scene.height / 2 / fy
    return float(x * x + y * y)


def _bounding_radius(scene: Scene, near: float, far: float) -> float:
    """Return the radius of the smallest sphere around a slice of the view."""
    spread = _corner_square(scene)
    if scene.active_camera.size is not None:
        return math.sqrt(spread + (far - near) * (far - near) / 4)
    center = min((far + near) / 2 * (1 + spread), far)
    return math.sqrt((far - center) * (far - center) + far * far * spread)
