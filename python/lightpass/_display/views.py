"""Pictures that depend on a scene's settings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._engine.outputs import COSTS, COUNTS, LOBES, TERMS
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


def scale_label(name: str, buffer: NDArray[Any]) -> str:
    """Give the scale of a picture that is stretched to fit."""
    if name in COUNTS:
        return f", 0 to {buffer.max(initial=0):,}"
    if name == "depth" and (finite := np.isfinite(buffer)).any():
        return f", {buffer.min():.3g} to {buffer.max(initial=-np.inf, where=finite):.3g}"
    return ""


def total_label(name: str, image: NDArray[Any]) -> str:
    """Give the sum of a cost, on a line of its own."""
    return f"\n{image.sum(dtype=np.int64):,} in all" if name in COSTS else ""
