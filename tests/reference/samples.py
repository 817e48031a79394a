"""Small seeded scenes for the agreement tests."""

import numpy as np

import lightpass as lp

from .inputs import Geometry, lights_of
from .tiers import touches_pyramid

FALLOFFS = ("linear", "unity", "inverse_square")
CAMERA = lp.Camera.look_at((1.3, 2.9, 5.2), (0.05, 0.5, 0))
BALL = lp.shapes.sphere(0.8, 20)
RING = lp.shapes.torus(0.6, 0.25, 16, 8)
BOX = lp.shapes.cube(1, 2)
FLOOR = lp.shapes.plane(9, 6)


def still_life(material=None, lights=None, **fields):
    """Return a ball, a tilted ring and a box on a floor, all of one material."""
    material = material or lp.PhongMaterial((0.8, 0.6, 0.4), specular_color=0.4, shininess=17.5)
    objects = [
        lp.Object(BALL, material, lp.transform((-0.2, 0.85, 0.3), (20, 30, 0))),
        lp.Object(RING, material, lp.transform((1.6, 0.9, 0.8), (50, 20, 10))),
        lp.Object(BOX, material, lp.transform((-1.9, 0.55, -0.2), (0, 35, 0))),
        lp.Object(FLOOR, material),
    ]
    defaults = {"camera": CAMERA, "ambient": (0.05, 0.06, 0.08), "background": (0.1, 0.2, 0.3)}
    scene = lp.Scene(objects, one_of_each() if lights is None else lights, **defaults)
    return scene.replace(**{"width": 203, "height": 151} | fields)


def one_of_each(falloff="linear"):
    fading = {"falloff": falloff, "intensity": {"linear": 0.6}.get(falloff, 2.5), "range": 7}
    return [
        lp.directional_light((-0.4, -0.8, -0.45), (1, 0.9, 0.8), 0.4),
        lp.directional_light((0.8, -0.3, -0.1), (0.2, 0.3, 1), 0.2),
        lp.point_light((-2, 2.2, 2), (1, 0.4, 0.3), **fading),
        lp.spot_light((2, 3, 2), (-0.5, -1, -0.6), (0.4, 1, 0.5), angle=65, **fading),
        lp.spot_light((-1, 3, -1), (0, -1, 0.4), (0.5, 0.5, 1), angle=80, inner_angle=40, **fading),
    ]


def with_random_lights(scene, rng, count, is_srgb=False, **options):
    """Return the scene under up to `count` lights of every kind, mode and falloff."""
    positions = rng.uniform((-5, 2, -5), (5, 4, 5), (count, 3))
    targets = rng.uniform((-3, -2, -3), (3, 0, 3), (count, 3))
    colors = rng.uniform(0.05, 1, (count, 3))
    lights = lp.spot_light(
        positions,
        targets - positions,
        np.uint8(255 * colors) if is_srgb else colors,
        rng.uniform(0.5, 4, count) / count,
        angle=rng.uniform(20, 120, count),
        range=rng.uniform(3, 12, count),
        falloff=rng.choice(FALLOFFS, count),
        render_mode=rng.choice(["auto", "important", "not_important"], count, p=(0.75, 0.1, 0.15)),
        **options,
    )
    lights["type"] = rng.choice(["point", "spot", "directional"], count, p=(0.55, 0.25, 0.2))
    return _without_doubtful_spots(scene.replace(lights=lights))


def _without_doubtful_spots(scene):
    """Drop the spots whose culling depends on the roll of their pyramid, which is unspecified."""
    boxes = [Geometry(scene, item).bounds for item in scene.objects]

    def is_certain(spot, box):
        return len(set(touches_pyramid(spot, box, np.arange(16) * np.pi / 32))) == 1

    lights = lights_of(scene)
    keep = [it.kind != "spot" or all(is_certain(it, box) for box in boxes) for it in lights]
    return scene.replace(lights=scene.lights[keep])


def with_objects(scene, change):
    return scene.replace(objects=[change(item) for item in scene.objects])


def with_vertex_colors(scene, rng, dtype=float):
    def paint(item):
        colors = rng.uniform(0.1, 1, (len(item.mesh.vertices), 4))
        return item.replace(
            mesh=item.mesh.replace(
                colors=(colors * 255).astype(dtype) if dtype == np.uint8 else colors
            )
        )

    return with_objects(scene, paint)
