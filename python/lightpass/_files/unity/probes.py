"""Reflection probes, which are captured on loading, and the places of light probes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._base.algebra import Array, map_points
from ..._scene.camera import Camera
from ..._scene.cube_maps import capture_cube
from ..._scene.environment import Environment
from ..._scene.probes import LightProbes, ReflectionProbe
from ..._scene.scene import Scene
from .colors import stored_color
from .documents import Fields, integer, layer_mask, number, numbers
from .hierarchy import NEGATE_Z, Placed
from .renderers import Drawn
from .surroundings import CLEAR_COLOR, CLEARS_TO_SKYBOX, DARKNESS, scaled
from .textures import Textures

_BAKED, _REALTIME, _CUSTOM = range(3)
_REFLECTION_PROBE_STATIC = 64
_LARGEST_CAPTURE = 512


class Stage(NamedTuple):
    """What probes look at. `with_shadows` fits a view's shadows to a shadow distance."""

    scene: Scene
    drawn: list[Drawn]
    sky: Environment | None
    with_shadows: Callable[[Scene, float], Scene]


def light_probes(groups: list[Placed]) -> LightProbes | None:
    """Return probes that hold no light until the scene is baked."""
    positions = [
        map_points(node.matrix, np.array([_point(it) for it in points]))
        for node, fields in groups
        if (points := fields.get("m_SourcePositions"))
    ]
    return LightProbes(np.unique(np.vstack(positions), axis=0)) if positions else None


def reflection_probe(probe: Placed, stage: Stage, textures: Textures) -> ReflectionProbe | None:
    node, fields = probe
    half = np.abs(numbers(fields, "m_BoxSize", "xyz", (10, 10, 10))) / 2
    center = node.position + _point(fields.get("m_BoxOffset"))
    is_custom = integer(fields, "m_Mode") == _CUSTOM
    seen = (
        textures.cube(fields.get("m_CustomBakedTexture")) if is_custom else _captured(probe, stage)
    )
    if seen is None or not (center - half < center + half).all():
        return None
    return ReflectionProbe(
        node.position,
        (center - half, center + half),
        scaled(
            seen, number(fields, "m_IntensityMultiplier", 1), stage.scene.color_space == "gamma"
        ),
        box_projection=bool(integer(fields, "m_BoxProjection")),
        importance=max(integer(fields, "m_Importance", 1), 0),
    )


def _point(fields: Fields | None) -> Array:
    return np.asarray(numbers({"a point": fields}, "a point", "xyz", (0, 0, 0)) * NEGATE_Z)


def _captured(probe: Placed, stage: Stage) -> Environment:
    """As in Unity, what a probe sees reflects nothing, and a baked one sees only what is static."""
    node, fields = probe
    mask, sees_all = layer_mask(fields), integer(fields, "m_Mode") == _REALTIME
    objects = [
        item
        for item, holder in stage.drawn
        if mask >> item.layer & 1 and (sees_all or holder.has_static_flag(_REFLECTION_PROBE_STATIC))
    ]
    color = stored_color(
        fields, "m_BackGroundColor", CLEAR_COLOR, stage.scene.color_space == "gamma"
    )
    shows_sky = stage.sky is not None and integer(fields, "m_ClearFlags", 1) == CLEARS_TO_SKYBOX
    size = min(max(integer(fields, "m_Resolution", 128), 16), _LARGEST_CAPTURE)
    near, far = number(fields, "m_NearClip", 0.3), number(fields, "m_FarClip", 1000)
    view = stage.scene.replace(
        objects=objects,
        camera=Camera(np.column_stack([np.eye(3), -node.position]), fov=90, near=near, far=far),
        width=size,
        height=size,
        samples=1,
        background=stage.sky if shows_sky else color,
        reflections=DARKNESS,
    )
    if sees_all:
        view = stage.with_shadows(view, number(fields, "m_ShadowDistance", 100))
    return Environment(capture_cube(view, node.position, size, near, far))
