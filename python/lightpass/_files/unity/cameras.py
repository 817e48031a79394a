"""The camera that a scene is seen through."""

import math

from ..._base.algebra import view_matrix
from ..._scene.camera import Camera
from .documents import Fields, file_id, integer, number, numbers
from .hierarchy import Placed

_PHYSICAL, _DEFERRED = 2, 3
_FITS_HORIZONTALLY, _FILLS, _OVERSCANS = 2, 3, 4
_WHOLE_SCREEN = {"x": 0, "y": 0, "width": 1, "height": 1}


def main_camera(cameras: list[Placed]) -> Placed | None:
    """Return the camera tagged MainCamera, or else the last one that draws to the screen."""
    on_screen = [it for it in cameras if not file_id(it.fields.get("m_TargetTexture"))]

    def rank(camera: Placed) -> tuple[bool, float]:
        return camera.node.fields.get("m_TagString") == "MainCamera", number(
            camera.fields, "m_Depth"
        )

    return max(on_screen or cameras, key=rank, default=None)


def as_camera(camera: Placed, aspect: float) -> Camera:
    node, fields = camera
    pose = view_matrix(node.position, node.rotation[:3, 2], node.rotation[:3, 1])
    near, far = number(fields, "near clip plane", 0.3), number(fields, "far clip plane", 1000)
    if integer(fields, "orthographic"):
        size = 2 * abs(number(fields, "orthographic size", 5))
        return Camera(pose, size=size, near=near, far=far)
    if _is_physical(fields):
        return Camera(pose, fov=_physical_fov(fields, aspect), near=near, far=far)
    return Camera(pose, fov=number(fields, "field of view", 60), near=near, far=far)


def omissions(camera: Fields) -> set[str]:
    """Name the settings that change Unity's picture and not this one."""
    viewport = camera.get("m_NormalizedViewPortRect") or {}
    is_shifted = _is_physical(camera) and any(numbers(camera, "m_LensShift", "xy", (0, 0)))
    is_inset = any(number(viewport, key, whole) != whole for key, whole in _WHOLE_SCREEN.items())
    is_deferred = integer(camera, "m_RenderingPath") == _DEFERRED
    phrases = {
        "the camera's lens shift": is_shifted,
        "the camera's viewport, for which the whole picture stands": is_inset,
        "deferred shading, for which the forward path stands": is_deferred,
    }
    return {phrase for phrase, holds in phrases.items() if holds}


def _is_physical(camera: Fields) -> bool:
    return integer(camera, "m_projectionMatrixMode") == _PHYSICAL


def _physical_fov(camera: Fields, aspect: float) -> float:
    """Gate Fit says which side of the sensor spans the picture."""
    width, height = numbers(camera, "m_SensorSize", "xy", (36, 24))
    by_width = width / aspect
    heights = {
        _FITS_HORIZONTALLY: by_width,
        _FILLS: min(by_width, height),
        _OVERSCANS: max(by_width, height),
    }
    seen = heights.get(integer(camera, "m_GateFitMode"), height)
    fov = math.degrees(2 * math.atan2(seen / 2, number(camera, "m_FocalLength", 50)))
    return round(fov, 6)  # the last bits of an arctangent differ between machines
