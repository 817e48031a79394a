"""Where a light goes when its marker is dragged."""

import math

import numpy as np

from ..._scene.scene import Scene
from ..gizmos.layout import SKY_RADIUS
from ..viewpoint import Viewpoint
from .settings import LightField

_LEAST_SLOPE = math.sin(math.radians(10))  # seen flatter, a pixel would be a long way on the level
_FARTHEST = 3  # times its starting depth: near the horizon a lamp rises instead


class Grip:
    """One drag of one light. Its marker stays under the pointer.

    A lamp keeps its height or, if `is_upright` or it is seen edge-on, its distance from the eye.
    A directional light turns on its dome.
    """

    def __init__(self, scene: Scene, index: int, is_upright: bool) -> None:
        self._view = view = Viewpoint(scene)
        self._light = light = scene.lights[index]
        self._is_sun = light["type"] == "directional"
        self.setting = LightField(index, "direction" if self._is_sun else "position")
        column, row, self._depth = view.pixels(view.points(light["position"]))
        if not self._is_sun:
            _, step = view.ray(column, row)
            self._slope = 0.0 if is_upright else step @ view.up / np.linalg.norm(step)

    def value_at(self, column: float, row: float) -> list[float]:
        move = self._direction_at if self._is_sun else self._position_at
        return [float(number) for number in move(column, row)]

    def _position_at(self, column: float, row: float) -> list[float]:
        view, depth = self._view, self._depth
        start, step = view.ray(column, row)
        if abs(self._slope) > _LEAST_SLOPE:
            rise, rate = (self._light["position"] - start) @ view.up, step @ view.up
            is_near = view.is_orthographic or 0 < rise * rate > rise * rise / (_FARTHEST * depth)
            depth = rise / rate if is_near else _FARTHEST * depth
        return list(start + depth * step)

    def _direction_at(self, column: float, row: float) -> list[float]:
        size = np.array(self._view.size)
        across = ((size - 1) / 2 - (column, row)) / (SKY_RADIUS * size)
        across /= max(np.linalg.norm(across), 1)
        away = math.sqrt(max(1 - across @ across, 0))
        was_away = self._view.directions(self._light["direction"])[2] >= 0
        return list((*across, away if was_away else -away) @ self._view.axes)
