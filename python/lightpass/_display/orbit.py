"""Move any kind of camera around what it looks at."""

import math

import numpy as np
from numpy.typing import NDArray

from .._scene.camera import Camera
from .._scene.scene import Scene

_Vector = NDArray[np.float64]

_STEEPEST = 89.0  # degrees; past the pole the picture would turn over


class Orbit:
    """A turntable about the point on the view axis that is level with the scene's centre."""

    def __init__(self, scene: Scene) -> None:
        self._camera = camera = scene.active_camera
        self._to_world = np.linalg.inv(camera.extrinsics)
        axes = self._to_world[:3, :3] / np.linalg.norm(self._to_world[:3, :3], axis=0)
        self._right, above, self._back = (axes * (1, -1, -1)).T

        low, high = scene.bounds
        depth = float((camera.position - (low + high) / 2) @ self._back)
        radius = float(np.linalg.norm(high - low)) / 2 or 1.0
        # From the middle of a scene, or facing away from it, turn about something ahead.
        self._distance = max(depth, radius / 4)
        self._pivot = camera.position - self._distance * self._back

        self._up = _world_up(self._right, above, self._back)
        elevation = math.degrees(math.asin(np.clip(self._back @ self._up, -1, 1)))
        self.pitch_limits = (min(0.0, -_STEEPEST - elevation), max(0.0, _STEEPEST - elevation))

    def camera(self, yaw: float, pitch: float, zoom: float) -> Camera:
        """Return the camera moved `yaw` degrees right, `pitch` up, and `zoom` times closer."""
        camera = self._camera
        if (yaw, pitch, zoom) == (0, 0, 1):
            return camera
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
        to_world[:3, 3] = self._pivot + distance * (turn @ self._back)
        return camera.replace(extrinsics=np.linalg.inv(to_world)[:3])


def _world_up(right: _Vector, above: _Vector, back: _Vector) -> _Vector:
    """Guess the scene's up from a camera's axes: the world axis that is upright in the picture."""
    axes = np.vstack([np.eye(3), -np.eye(3)])
    upright = (axes @ above > -1e-6) - 4 * abs(axes @ right)
    fits = upright > upright.max() - 1e-6
    # Two can fit. It is then +y, unless that would put the camera steeply below the scene.
    if fits[1] and back[1] > -math.sqrt(0.5):
        return np.asarray(axes[1])
    return np.asarray(axes[fits][np.argmax(axes[fits] @ above)])


def _rotation(axis: _Vector, degrees: float) -> NDArray[np.float64]:
    """Rodrigues' formula, for a unit axis."""
    cross, angle = np.cross(np.eye(3), axis), math.radians(degrees)
    return np.asarray(np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross)
