"""The scene that `lightpass demo` draws: a still life at dusk, with lamps enough for every tier."""

from __future__ import annotations

import numpy as np

from . import _core, shapes
from ._camera import Camera
from ._fog import Fog
from ._lights import Lights, directional_light, point_light
from ._materials import StandardMaterial
from ._object import Object
from ._scene import Scene
from ._transform import transform

_HAZE = "#1b2033"
_LAMP_COLORS = ("#ff9a3c", "#3cc8ff", "#ff5a8c", "#ffd25a", "#9a7bff", "#4be3b0")
_LAMP_COUNT = 12


def demo_scene() -> Scene:
    lamps = _lamps()
    sun = directional_light((0.62, -0.55, -0.35), "#ffe2c0", 1.1, shadows="soft")
    return Scene(
        [*_floor(), *_still_life(), *_bulbs(lamps)],
        [sun, lamps],
        Camera.look_at((0, 3.3, 9.5), (0, 0.75, 0), fov=30),
        ambient=(0.04, 0.05, 0.08),
        background=_HAZE,
        fog=Fog(_HAZE, "linear", start=10, end=22),
        width=1280,
        height=720,
        samples=4,
    )


def _floor() -> list[Object]:
    """Tiles, since each object ranks the lights for itself."""
    tile = shapes.cube((1.97, 0.2, 1.97), segments=12)
    stones = [StandardMaterial(color, smoothness=0.6) for color in ("#6a6e7a", "#5c606c")]
    turn = transform(rotation=(0, 30, 0))
    return [
        Object(
            tile,
            stones[(i + k) % 2],
            transform(2 * i * turn[:3, 0] + 2 * k * turn[:3, 2] - (0, 0.1, 0), (0, 30, 0)),
            name=f"tile {i} {k}",
            cast_shadows=False,
        )
        for i in range(-5, 10)
        for k in range(-9, 4)
    ]


def _still_life() -> list[Object]:
    ball = shapes.sphere(segments=96)
    pieces = {
        "ring": (
            shapes.torus(0.85, 0.26, 128, 48),
            StandardMaterial("#ffc978", metallic=0.6, smoothness=0.7),
            transform((0, 1.41, -0.4), (90, -25, 0)),
        ),
        "plinth": (
            shapes.cylinder(1.3, 0.3, 96),
            StandardMaterial("#d8d4cc"),
            transform((0, 0.15, -0.4)),
        ),
        "red ball": (
            ball,
            StandardMaterial("#c8322d", smoothness=0.85),
            transform((-2.1, 0.7, 0.7), scale=0.7),
        ),
        "pearl": (
            ball,
            StandardMaterial("#f0ece4", smoothness=0.8),
            transform((0.9, 0.35, 1.9), scale=0.35),
        ),
        "block": (
            shapes.cube(1.1),
            StandardMaterial("#2f7f9e"),
            transform((2.3, 0.55, 0.3), (0, 35, 0)),
        ),
    }
    return [Object(*piece, name=name) for name, piece in pieces.items()]


def _lamps() -> Lights:
    sin, cos = np.array(
        [_core.sin_cos(360 * (k + 0.5) / _LAMP_COUNT) for k in range(_LAMP_COUNT)]
    ).T
    positions = np.stack([3.8 * sin, np.full_like(sin, 0.45), 3.2 * cos - 0.4], axis=1)
    colors = [_LAMP_COLORS[k % len(_LAMP_COLORS)] for k in range(_LAMP_COUNT)]
    return point_light(positions, colors, 1.5, range=4.5, falloff="unity")


def _bulbs(lamps: Lights) -> list[Object]:
    bulb = shapes.sphere(0.07, segments=24)
    return [
        Object(
            bulb,
            StandardMaterial(0, emission=2 * lamp["color"] + 0.3),
            transform(lamp["position"]),
            name=f"bulb {k}",
            cast_shadows=False,
        )
        for k, lamp in enumerate(lamps)
    ]
