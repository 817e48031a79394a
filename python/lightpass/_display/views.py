"""Pictures that depend on a scene's settings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._engine.outputs import LOBES, TERMS
from .._scene.frame import Frame
from .._scene.scene import Scene
from .pictures import Picture, fitted_size, to_picture

_RADIANCE_BUFFERS = ("color", *TERMS, *LOBES, "unlit", "lights", "passes")


def preview(scene: Scene, longest: int) -> Scene:
    """Return the same view with no side of the image above `longest`."""
    width, height = fitted_size(scene.width, scene.height, longest)
    if (width, height) == (scene.width, scene.height):
        return scene
    camera = scene.active_camera
    if camera.K is not None:
        # Pixel centres are whole numbers, so the image's corner is at -1/2.
        x, y = width / scene.width, height / scene.height
        resize = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        camera = camera.replace(K=resize @ camera.K)
    return scene.replace(width=width, height=height, camera=camera)


def buffer_picture(name: str, buffer: NDArray[Any], scene: Scene) -> Picture:
    """Return a buffer as a picture, with light shown as `scene.render()` would show it."""
    if name not in _RADIANCE_BUFFERS or buffer.dtype == np.uint8:
        return to_picture(name, buffer, gamma=scene.color_space == "gamma")
    return scene._encode(buffer)


def frame_picture(frame: Frame, name: str) -> Picture:
    return buffer_picture(name, frame[name], frame.scene)
