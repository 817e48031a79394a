"""Neutral lighting for models that bring none."""

from functools import cache

import numpy as np

from .._base.algebra import Array, map_vectors
from .._scene.angles import sin_cos_of_steps
from .._scene.camera import Camera
from .._scene.environment import Environment
from .._scene.lights import Lights, directional_light

# Key, fill and rim lights: the way each travels as the camera sees it, and its colour.
_DIRECTIONS = np.array([(0.55, -0.62, -0.56), (-0.85, 0.05, -0.5), (-0.45, -0.5, 0.75)])
_COLORS = np.array([(0.78, 0.75, 0.7), (0.1, 0.11, 0.14), (0.2, 0.2, 0.2)])

_SKY_ROWS = 48
_FLOOR, _WALL, _CEILING, _SOFT_BOX = 0.05, 0.2, 0.3, 0.75


def studio_lights(camera: Camera) -> Lights:
    return directional_light(map_vectors(camera.world_to_camera[:3, :3].T, _DIRECTIONS), _COLORS)


@cache
def studio_sky(up: str) -> Environment:
    """Return a grey room with a horizon and four soft boxes, which give metals their shape."""
    sin_down, cos_down = sin_cos_of_steps(180, _SKY_ROWS)[:, :, None]
    sin_around, cos_around = sin_cos_of_steps(360, 2 * _SKY_ROWS)
    x, y, z = np.broadcast_arrays(sin_down * sin_around, cos_down, -sin_down * cos_around)
    height, depth = (z, y) if up == "z" else (y, z)
    above = _WALL + (_CEILING - _WALL) * height
    room = _FLOOR + (above - _FLOOR) * _ramp(height, -0.45, 0.05)
    boxes = _ramp(height, 0.3, 0.38) * _ramp(np.abs(x), 0.3, 0.38) * _ramp(np.abs(depth), 0.3, 0.38)
    return Environment((room + _SOFT_BOX * boxes)[..., None].repeat(3, axis=-1))


def _ramp(values: Array, low: float, high: float) -> Array:
    return np.asarray((values - low) / (high - low)).clip(0, 1)
