"""Make a model into a scene, with a camera and lights where it has none."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import _core
from .._camera import DEFAULT_VIEW_DIRECTION, Camera
from .._lights import Lights, directional_light
from .._scene import Scene
from .algebra import Array, area_vectors, cofactors, dot, map_vectors
from .model import UNLIMITED_RANGE, Model

# Key, fill and rim lights: the way each travels as the camera sees it, and its colour.
_STUDIO_DIRECTIONS = np.array([(0.5, -0.55, -0.67), (-0.8, 0.1, -0.55), (-0.45, -0.5, 0.75)])
_STUDIO_COLORS = np.array([(0.8, 0.77, 0.72), (0.17, 0.19, 0.23), (0.3, 0.3, 0.3)])
_AMBIENT = 0.15

_FRONT = (0.0, 0.0, -1.0)
_PROBE_SIZE = 32
# glTF's falloff is within a millionth of the inverse square at 1/32 of the range.
_RANGE_PER_DISTANCE = 32
# Lit surfaces may be this many times brighter than white before the exposure comes down.
_OVEREXPOSURE = 2.0


def stage(model: Model, view: list[float] | None, up: str, fields: dict[str, Any]) -> Scene:
    """Return the model's scene. `fields` win over whatever the model or the defaults say."""
    scene = Scene(model.objects).replace(**fields)
    if "camera" not in fields and model.camera is not None and view is None:
        scene = scene.replace(camera=model.camera, **_fitting_size(scene, model.aspect, fields))
    elif scene.camera is None:
        scene = scene.replace(camera=_framing(scene, view, up))
    if "lights" in fields:
        return scene
    if not model.lights:
        return scene.replace(**({"lights": _studio_lights(scene), "ambient": _AMBIENT} | fields))
    # A file's lights know no tiers.
    lights = _with_finite_ranges(np.concatenate(model.lights), scene.bounds)
    scene = scene.replace(**({"lights": lights, "pixel_light_count": None} | fields))
    return scene if "exposure" in fields else scene.replace(exposure=_metered_exposure(scene))


def _fitting_size(scene: Scene, aspect: float | None, fields: dict[str, Any]) -> dict[str, int]:
    """Return the side that gives the camera's aspect ratio, unless the caller chose both."""
    if aspect is None or fields.keys() >= {"width", "height"}:
        return {}
    if "width" in fields:
        name, side = "height", scene.width / aspect
    else:
        name, side = "width", scene.height * aspect
    return {name: round(min(max(side, 1), _core.MAX_IMAGE_SIZE))}


def _framing(scene: Scene, view: list[float] | None, up: str) -> Camera | None:
    """Return a camera, or None where the scene's own framing serves: that follows a new size."""

    def camera(forward: Any, above: Any = (0, 1, 0)) -> Camera:
        if up == "z":
            forward, above = ((x, -z, y) for x, y, z in (forward, above))
        return Camera.framing(scene.bounds, forward, above, aspect=scene.width / scene.height)

    if view is not None:
        (sin_a, cos_a), (sin_e, cos_e) = map(_core.sin_cos, view)
        forward = (-sin_a * cos_e, -sin_e, -cos_a * cos_e)
        return camera(forward, (-sin_a * sin_e, cos_e, -cos_a * sin_e))
    oblique = camera(DEFAULT_VIEW_DIRECTION)
    # From the side, a room with an open front would show the backs of its walls.
    backs = _back_face_share(scene, oblique)
    if backs > 0.25 and _back_face_share(scene, camera(_FRONT)) < backs / 4:
        return camera(_FRONT)
    return oblique if up == "z" else None


def _back_face_share(scene: Scene, camera: Camera) -> float:
    """Return the share of the covered pixels that show the back of a face, or 1 if none is."""
    frame = _thumbnail(scene).capture("object_id", "face_id", camera=camera, samples=1)
    owners, faces, backs = frame["object_id"], frame["face_id"], 0
    for index in np.unique(owners[owners >= 0]):
        item = scene.objects[index]
        areas = area_vectors(item.mesh.vertices, item.mesh.faces[faces[owners == index]])
        matrix = cofactors(item.transform)
        mirroring = dot(matrix[0], item.transform[0, :3])
        toward_eye = dot(map_vectors(matrix, areas), camera.world_to_camera[2, :3]) * mirroring
        backs += int((toward_eye < 0).sum())
    return backs / int((owners >= 0).sum()) if (owners >= 0).any() else 1.0


def _studio_lights(scene: Scene) -> Lights:
    camera_to_world = scene.active_camera.world_to_camera[:3, :3].T
    return directional_light(map_vectors(camera_to_world, _STUDIO_DIRECTIONS), _STUDIO_COLORS)


def _with_finite_ranges(lights: Lights, bounds: Array) -> Lights:
    farthest = np.abs(lights["position"][:, None] - bounds).max(axis=1)
    reach = _RANGE_PER_DISTANCE * np.sqrt(dot(farthest, farthest))
    is_unlimited = (lights["range"] == UNLIMITED_RANGE) & (reach > 0) & (reach < UNLIMITED_RANGE)
    lights["range"][is_unlimited] = reach[is_unlimited]
    return lights


def _metered_exposure(scene: Scene) -> float:
    """Return 1, or less if lights in physical units would turn the picture white."""
    frame = _thumbnail(scene).capture("main", "add")
    light = (frame["main"] + frame["add"]).max(axis=-1)
    levels = np.sort(light[light > 0])
    bright = float(levels[len(levels) * 9 // 10]) if len(levels) else 0.0
    return 1 / bright if _OVEREXPOSURE < bright < math.inf else 1.0


def _thumbnail(scene: Scene) -> Scene:
    # A calibrated camera's intrinsics hold for one image size only.
    if scene.camera is not None and scene.camera.K is not None:
        return scene
    scale = _PROBE_SIZE / max(scene.width, scene.height)
    return scene.replace(
        width=math.ceil(scene.width * scale), height=math.ceil(scene.height * scale)
    )
