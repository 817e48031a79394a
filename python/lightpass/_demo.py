"""The scene that `lightpass demo` draws: a still life at dusk, with lamps enough for every tier."""

import numpy as np

from . import shapes
from ._files.studio import studio_sky
from ._scene.angles import sin_cos
from ._scene.camera import Camera
from ._scene.fog import Fog
from ._scene.lights import Lights, directional_light, point_light
from ._scene.materials import StandardMaterial, UnlitMaterial
from ._scene.object import Object
from ._scene.scene import Scene
from ._scene.transform import transform

_HAZE = "#161b2e"
_DUSK = (0.42, 0.46, 0.7)
_LAMP_COLORS = ("#ff9a3c", "#3cc8ff", "#ff5a8c", "#ffd25a", "#9a7bff", "#4be3b0") * 2
_TILE_SIZE, _TILE_TURN = 2.0, (0, 30, 0)


def demo_scene() -> Scene:
    lamps = _lamps()
    sun = directional_light(
        (0.68, -0.66, -0.08), "#ffe2c0", 2.0, shadows="soft", shadow_resolution=640
    )
    return Scene(
        [*_still_life(), *_floor(), *_bulbs(lamps)],
        [sun, lamps],
        Camera.look_at((0, 3.9, 9.6), (0, 0.6, 0), fov=28),
        ambient=studio_sky("y").image * _DUSK,
        background=_HAZE,
        fog=Fog(_HAZE, "linear", start=9, end=18),
        width=1280,
        height=720,
        samples=4,
    )


def _still_life() -> list[Object]:
    ring, ball = shapes.torus(0.85, 0.26, segments=128, rings=48), shapes.sphere(segments=96)
    gold = StandardMaterial("#ffd07a", metallic=0.85, smoothness=0.72)
    lacquer = StandardMaterial("#b82024", smoothness=0.85)
    chalk = StandardMaterial("#aeb2b8", smoothness=0.3)
    steel = StandardMaterial("#e6ebf2", metallic=1, smoothness=0.82)
    teal = StandardMaterial("#277e9c", smoothness=0.6)
    return [
        Object(ring, gold, transform((0, 1.41, -0.4), (90, -25, 0)), name="ring"),
        Object(shapes.cylinder(1.3, 0.3, 96), chalk, transform((0, 0.15, -0.4)), name="plinth"),
        Object(ball, lacquer, transform((-2.2, 0.7, 0.9), scale=0.7), name="red ball"),
        Object(ball, steel, transform((0.5, 0.38, 1.8), scale=0.38), name="steel ball"),
        Object(shapes.cube(1.1), teal, transform((2.2, 0.55, 0.6), (0, 32, 0)), name="block"),
    ]


def _floor() -> list[Object]:
    """Return tiles, since each object ranks the lights for itself."""
    # Vertex lights need vertices to fall on.
    tile = shapes.plane(_TILE_SIZE - 0.03, segments=10)
    stones = [StandardMaterial(color, smoothness=0.62) for color in ("#444957", "#383c49")]
    across, _, along = transform(rotation=_TILE_TURN, scale=_TILE_SIZE)[:3, :3].T
    return [
        Object(
            tile,
            stones[(i + k) % 2],
            transform(i * across + k * along, _TILE_TURN),
            name=f"tile {i} {k}",
            cast_shadows=False,
        )
        for i in range(-4, 8)
        for k in range(-7, 4)
    ]


def _lamps() -> Lights:
    count = len(_LAMP_COLORS)
    sin, cos = sin_cos(360 * (np.arange(count) + 0.75) / count)
    positions = np.stack([3.7 * sin, np.full(count, 0.3), 3.3 * cos - 0.3], axis=1)
    return point_light(positions, _LAMP_COLORS, 2.6, range=4.5, falloff="unity")


def _bulbs(lamps: Lights) -> list[Object]:
    bulb = shapes.sphere(0.06, segments=24)
    return [
        Object(
            bulb,
            UnlitMaterial(1.2 * lamp["color"] + 0.12),
            transform(lamp["position"]),
            name=f"bulb {k}",
            cast_shadows=False,
        )
        for k, lamp in enumerate(lamps)
    ]
