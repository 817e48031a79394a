"""Where the OpenGL renderer puts a shadow map: around the casters, as the core does."""

from dataclasses import dataclass

import numpy as np

from .inputs import bounds_of, corners_of, projection

_MARGIN = 12  # empty texels on each side, so that lookups clamped to the edge are lit
_NORMAL_OFFSETS = {"hard": 1.5, "soft": 3}  # texels


@dataclass
class ShadowMap:
    index: int
    size: tuple[int, int]
    clip_from_world: np.ndarray
    normal_offset: float  # in scene units; for a spot, at depth 1

    @property
    def map_from_world(self):
        return np.vstack([np.hstack([np.eye(3), np.ones((3, 1))]) / 2, [0, 0, 0, 1]]) @ (
            self.clip_from_world
        )


def fit(index, scene, light, caster_bounds):
    """Return the map for a sun or a spot, given the world boxes of the casters it reaches."""
    if light.kind == "point":
        raise NotImplementedError("the OpenGL renderer has no shadows for point lights")
    is_sun = light.kind == "directional"
    light_from_world = np.eye(4)
    light_from_world[:3] = light.frame() @ np.hstack([np.eye(3), -light.position[:, None]])
    points = (np.vstack([corners_of(box) for box in caster_bounds]) - light.position) @ (
        light.frame().T
    )
    near, far = points[:, 2].min(), points[:, 2].max()
    if is_sun:
        low, high = bounds_of(points[:, :2])
        near, far = near - 0.01 * (far - near), far + 0.01 * (far - near)
    else:
        near, far, edge = max(near, far / 100), light.range, np.tan(light.half_angle)
        low, high = bounds_of(points[:, :2] / np.maximum(points[:, 2:], near)).clip(-edge, edge)

    longest = light.shadow_resolution or _default_resolution(max(scene.width, scene.height), is_sun)
    texel = (high - low).max() / (longest - 2 * _MARGIN)
    size = np.round((high - low) / texel).astype(int) + 2 * _MARGIN
    scale = 2 / (size * texel)
    ndc_from_plane = np.column_stack([np.diag(scale), -scale * (low + high) / 2])
    clip_from_world = projection(ndc_from_plane, is_sun, near, far) @ light_from_world
    return ShadowMap(
        index, tuple(size.tolist()), clip_from_world, _NORMAL_OFFSETS[light.shadows] * texel
    )


def _default_resolution(pixels, is_sun):
    return 512 if pixels <= 256 else 2048 if is_sun and pixels > 1024 else 1024
