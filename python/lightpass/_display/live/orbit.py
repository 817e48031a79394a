"""Move any kind of camera around what it looks at."""

import math

import numpy as np
from numpy.typing import NDArray

from ..._scene.camera import Camera
from ..._scene.scene import Scene
from ..viewpoint import Viewpoint

type _Vector = NDArray[np.float64]

HOME = (0.0, 0.0, 1.0, 0.0, 0.0, 0.0)  # the arguments of `Orbit.camera` that change nothing
_STEEPEST = 89.0  # degrees; past the pole the picture would turn over


class Orbit:
    """A turntable about the point on the view axis that is level with the scene's centre."""

    def __init__(self, scene: Scene) -> None:
        self._given = scene.camera
        self._camera = camera = scene.active_camera
        self._to_world = np.linalg.inv(camera.extrinsics)
        axes = self._to_world[:3, :3] / np.linalg.norm(self._to_world[:3, :3], axis=0)
        self._right, _, self._back = (axes * (1, -1, -1)).T

        low, high = scene.bounds
        depth = float((camera.position - (low + high) / 2) @ self._back)
        radius = float(np.linalg.norm(high - low)) / 2 or 1.0
        # From the middle of a scene, or facing away from it, turn about something ahead.
        self._distance = max(depth, radius / 4)
        self._pivot = camera.position - self._distance * self._back

        self._up = Viewpoint(scene).up
        elevation = math.degrees(math.asin(np.clip(self._back @ self._up, -1, 1)))
        self.pitch_limits = (min(0.0, -_STEEPEST - elevation), max(0.0, _STEEPEST - elevation))

    def camera(self, yaw: float, pitch: float, zoom: float, *shift: float) -> Camera | None:
        """Return the camera moved `yaw` degrees right, `pitch` up and `zoom` times closer, about a
        pivot that has moved by `shift`. At `HOME` it is the scene's own, which may be None.
        """
        if (yaw, pitch, zoom, *shift) == HOME:
            return self._given
        camera = self._camera
        turn = _rotation(self._up, yaw) @ _rotation(self._right, -pitch)
        distance = self._distance
        if camera.size is None:
            distance /= zoom
            far = camera.far + max(0.0, distance - self._distance)
            camera = camera.replace(near=camera.near / max(zoom, 1), far=far)
        else:
            camera = camera.replace(size=camera.size / zoom)
        to_world = np.eye(4)
        to_world[:3, :3] = turn @ self._to_world[:3, :3]
        to_world[:3, 3] = self._pivot + shift + distance * (turn @ self._back)
        return camera.replace(extrinsics=np.linalg.inv(to_world)[:3])

    def pan_steps(self, view: Viewpoint, *shift: float) -> list[list[float]]:
        """Return how far in the world a pixel right and a pixel down are, beside the pivot."""
        depth = view.points(self._pivot + shift)[2]
        rays = (view.ray(*pixel) for pixel in ((0, 0), (1, 0), (0, 1)))
        corner, right, down = (start + depth * step for start, step in rays)
        return [(right - corner).tolist(), (down - corner).tolist()]


def _rotation(axis: _Vector, degrees: float) -> NDArray[np.float64]:
    """Rodrigues' formula, for a unit axis."""
    cross, angle = np.cross(np.eye(3), axis), math.radians(degrees)
    return np.asarray(np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross)
