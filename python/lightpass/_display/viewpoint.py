"""A scene's camera, for drawing over its picture.

Vectors have their three components first, as (3, ...). Nothing here uses a matrix product, which
rounds differently from one machine to the next.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.componentwise import dot, norm
from .._scene.scene import Scene

type Vectors = NDArray[np.float64]

_NEAREST = 1e-9  # of a line's far end: where a line that passes behind the eye is cut


class Viewpoint:
    """Maps the world to the view (x right, y down, z forward), and the view to pixels.

    Attributes
    ----------
    axes : (3, 3), the view's unit axes in the world, one in each row.
    scale : view units for each world unit.
    up : the world axis that is upright in the picture.
    """

    def __init__(self, scene: Scene) -> None:
        camera = scene.active_camera
        self.size = scene.width, scene.height
        self.is_orthographic = camera.size is not None
        self._pose = camera.extrinsics[:3]
        self._lens = camera.intrinsics(*self.size)
        self.axes = np.array([row / norm(row) for row in self._pose])[:, :3]
        self.scale = float(norm(self._pose[0]))
        self.up = _world_up(self.axes[0], -self.axes[1], -self.axes[2])

    def points(self, world: Any) -> Vectors:
        return np.array([dot(row, world) + row[3] for row in self._pose])

    def directions(self, world: Any) -> Vectors:
        return np.array([dot(axis, world) for axis in self.axes])

    def pixels(self, view: Vectors) -> Vectors:
        """Return columns, rows and depths. Pixel centres are whole numbers."""
        x, y, w = self._homogeneous(view)
        with np.errstate(all="ignore"):
            return np.array([x / w, y / w, view[2]])

    def ray(self, column: float, row: float) -> tuple[Vectors, Vectors]:
        """Return, in the world, a pixel's point at depth 0 and its step for each unit of depth."""
        x, y, _ = np.linalg.solve(self._lens, (column, row, 1))
        start, step = ((x, y, 0), (0, 0, 1)) if self.is_orthographic else ((0, 0, 0), (x, y, 1))
        to_world = np.linalg.inv(self._pose[:, :3])
        return to_world @ (start - self._pose[:, 3]), to_world @ step

    def clip(self, starts: Vectors, ends: Vectors) -> tuple[Vectors, Vectors, NDArray[np.bool_]]:
        """Cut lines in the view to the picture, and say which are left (Liang and Barsky)."""
        first, last = self._margins(starts), self._margins(ends)
        if not self.is_orthographic:
            nearest = _NEAREST * np.maximum(starts[2], ends[2])
            first, last = (
                np.vstack([first, starts[2] - nearest]),
                np.vstack([last, ends[2] - nearest]),
            )
        with np.errstate(all="ignore"):
            crossings = first / (first - last)
            enters = np.where(first < 0, crossings, 0).max(axis=0)
            leaves = np.where(last < 0, crossings, 1).min(axis=0)
            is_left = (enters < leaves) & (np.maximum(first, last) > 0).all(axis=0)
            return starts + enters * (ends - starts), starts + leaves * (ends - starts), is_left

    def _margins(self, view: Vectors) -> Vectors:
        """Return numbers that are positive inside each of the picture's four edges."""
        x, y, w = self._homogeneous(view)
        return np.array([x + w, self.size[0] * w - x, y + w, self.size[1] * w - y])

    def _homogeneous(self, view: Vectors) -> tuple[Vectors, Vectors, Vectors]:
        w = np.ones_like(view[2]) if self.is_orthographic else view[2]
        across, down, _ = self._lens
        return dot(across, (view[0], view[1], w)), dot(down, (view[0], view[1], w)), w


def _world_up(right: Vectors, above: Vectors, back: Vectors) -> Vectors:
    """Guess the scene's up from a camera's axes."""
    axes = np.vstack([np.eye(3), -np.eye(3)])
    upright = (dot(axes.T, above) > -1e-6) - 4 * abs(dot(axes.T, right))
    fits = upright > upright.max() - 1e-6
    # Two can fit. It is then +y, unless that would put the camera steeply below the scene.
    if fits[1] and back[1] > -math.sqrt(0.5):
        return np.asarray(axes[1])
    return np.asarray(axes[fits][np.argmax(dot(axes[fits].T, above))])
