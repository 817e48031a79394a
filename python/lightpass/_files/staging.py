"""Make a model into a scene, with a camera and lights where it has none."""

import math
from typing import Any

import numpy as np

from .. import _engine
from .._base import checks
from .._base.algebra import Array, area_vectors, cofactors, dot, map_vectors, mirrors
from .._images.color import Color
from .._scene.camera import DEFAULT_VIEW_DIRECTION, Camera
from .._scene.lights import Lights
from .._scene.materials import Material
from .._scene.mesh import Mesh
from .._scene.object import Object
from .._scene.scene import Scene
from .model import UNLIMITED_RANGE, Model
from .studio import studio_lights, studio_sky

_FRONT = (0.0, 0.0, -1.0)
_PROBE_SIZE = 32
_FINE_PROBE_SIZE = 512  # for a model too thin to show in the other
_LEAST_METERED_PIXELS = 32
# glTF's falloff is within a millionth of the inverse square at 1/32 of the range.
_RANGE_PER_DISTANCE = 32
# Lit surfaces may be from this dim to this bright, where white is 1, and keep an exposure of 1.
_UNDEREXPOSURE, _OVEREXPOSURE = 0.002, 2.0
_LEAST_EXPOSURE = 1e-9
# The fields through which a caller adds light, which an exposure would scale too.
_OWN_LIGHT = frozenset(("ambient", "fog", "light_probes", "reflection_probes"))


def stage(model: Model, view: list[float] | None, up: str, fields: dict[str, Any]) -> Scene:
    """Return the model's scene. `fields` win over whatever the model or the defaults say."""
    scene = Scene(model.objects).replace(**fields)
    if "camera" not in fields and model.camera is not None and view is None:
        scene = scene.replace(camera=model.camera, **_fitting_size(scene, model.aspect, fields))
    elif scene.camera is None:
        scene = scene.replace(camera=_framing(scene, view, up))
    if model.finish is not None:
        return model.finish(scene)
    if "lights" in fields:
        return scene
    if model.lights:
        return _with_own_lights(scene, np.concatenate(model.lights), up, fields)
    studio = {"lights": studio_lights(scene.active_camera), "ambient": studio_sky(up)}
    return scene.replace(**_not_given(studio, fields))


def _with_own_lights(scene: Scene, lights: Lights, up: str, fields: dict[str, Any]) -> Scene:
    # A file's lights know no tiers.
    own = {"lights": _with_finite_ranges(lights, scene.bounds), "pixel_light_count": None}
    scene = scene.replace(**_not_given(own, fields))
    if "exposure" not in fields and (exposure := _metered_exposure(scene)) != 1:
        is_mixed = not _OWN_LIGHT.isdisjoint(fields)
        scene = _dimmed(scene, exposure) if is_mixed else _exposed(scene, exposure)
    # With nothing to reflect, a metal is black.
    has_metal = any(getattr(item.material, "metallic", 0) > 0.5 for item in scene.objects)
    if has_metal and "ambient" not in fields:
        gain = 1 if "exposure" in fields else 1 / scene.exposure
        return scene.replace(ambient=studio_sky(up).replace(intensity=gain / 2))
    return scene


def _dimmed(scene: Scene, exposure: float) -> Scene:
    """Scale the lights in place of the exposure."""
    lights = scene.lights.copy()
    lights["intensity"] = np.minimum(lights["intensity"] * exposure, checks.MAX_MAGNITUDE)
    return scene.replace(lights=lights)


def _exposed(scene: Scene, exposure: float) -> Scene:
    """Set the exposure, and keep the look of all that needs no light."""

    def compensated(color: Color) -> Array:
        levels = np.divide(color.in_space(scene.color_space == "gamma"), exposure)
        return np.asarray(np.minimum(levels, checks.MAX_MAGNITUDE))

    def glowing(item: Object) -> Material:
        names = ("color", "emission") if item._is_unlit else ("emission",)
        colors: dict[str, Any] = {name: getattr(item.material, name, ()) for name in names}
        changes = {name: compensated(color) for name, color in colors.items() if any(color)}
        return item.material.replace(**changes) if changes else item.material

    objects = [item.replace(material=glowing(item)) for item in scene.objects]
    sky = scene.background
    background = (
        compensated(sky)
        if isinstance(sky, Color)
        else sky.replace(intensity=sky.intensity / exposure)
    )
    return scene.replace(objects=objects, background=background, exposure=exposure)


def _not_given(defaults: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in defaults.items() if name not in fields}


def _fitting_size(scene: Scene, aspect: float | None, fields: dict[str, Any]) -> dict[str, int]:
    """Return the side that gives the camera's aspect ratio, unless the caller chose both."""
    if aspect is None or fields.keys() >= {"width", "height"}:
        return {}
    if "width" in fields:
        name, side = "height", scene.width / aspect
    else:
        name, side = "width", scene.height * aspect
    return {name: round(min(max(side, 1), _engine.MAX_IMAGE_SIZE))}


def _framing(scene: Scene, view: list[float] | None, up: str) -> Camera | None:
    """Return a camera, or None where the scene's own framing serves: that follows a new size."""

    def camera(forward: Any, above: Any = (0, 1, 0)) -> Camera:
        if up == "z":
            forward, above = ((x, -z, y) for x, y, z in (forward, above))
        return Camera.framing(scene.bounds, forward, above, aspect=scene.width / scene.height)

    if view is not None:
        (sin_a, cos_a), (sin_e, cos_e) = map(_engine.sin_cos, view)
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
        if not isinstance((item := scene.objects[index]).mesh, Mesh):
            continue
        areas = area_vectors(item.mesh.vertices, item.mesh.faces[faces[owners == index]])
        normals = map_vectors(cofactors(item.transform), areas)
        toward_eye = dot(normals, camera.world_to_camera[2, :3])
        backs += int((toward_eye > 0 if mirrors(item.transform) else toward_eye < 0).sum())
    return backs / int((owners >= 0).sum()) if (owners >= 0).any() else 1.0


def _with_finite_ranges(lights: Lights, bounds: Array) -> Lights:
    farthest = np.abs(lights["position"][:, None] - bounds).max(axis=1)
    reach = _RANGE_PER_DISTANCE * np.sqrt(dot(farthest, farthest))
    is_unlimited = (lights["range"] == UNLIMITED_RANGE) & (reach > 0) & (reach < UNLIMITED_RANGE)
    lights["range"][is_unlimited] = reach[is_unlimited]
    return lights


def _metered_exposure(scene: Scene) -> float:
    """Return 1, unless lights in physical units would turn the picture white or leave it black."""
    for side in (_PROBE_SIZE, _FINE_PROBE_SIZE):
        frame = _thumbnail(scene, side).capture("main", "add", fog=None)
        light = (frame["main"] + frame["add"]).max(axis=-1)
        if len(levels := np.sort(light[light > 0])) >= _LEAST_METERED_PIXELS:
            break
    bright = float(levels[len(levels) * 9 // 10]) if len(levels) else 0.0
    if bright == 0 or _UNDEREXPOSURE <= bright <= _OVEREXPOSURE:
        return 1.0
    return min(max(1 / bright, _LEAST_EXPOSURE), 1 / _LEAST_EXPOSURE)


def _thumbnail(scene: Scene, side: int = _PROBE_SIZE) -> Scene:
    # A calibrated camera's intrinsics hold for one image size only.
    if scene.camera is not None and scene.camera.K is not None:
        return scene
    scale = side / max(scene.width, scene.height)
    return scene.replace(
        width=math.ceil(scene.width * scale), height=math.ceil(scene.height * scale)
    )
