"""Time the notebook displays, the frame debugger and the live view, beside a plain render."""

import sys
from itertools import count
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import lightpass as lp
from benchmarks.timing import medians_in_turn

# Objects, point lights, width and height.
SIZES = {"small": (20, 8, 512, 512), "10x": (200, 80, 1920, 1365)}


def balls(object_count, light_count, width, height):
    rng, radius = np.random.default_rng(0), 1.5 / object_count**0.5
    ball = lp.shapes.sphere(radius, 48)
    objects = [
        lp.Object(ball, lp.PhongMaterial(rng.random(3)), lp.transform((x, radius, z)))
        for x, z in rng.uniform(-3, 3, (object_count, 2))
    ]
    positions = rng.uniform((-3, 1, -3), (3, 2, 3), (light_count, 3))
    lamps = lp.point_light(positions, intensity=2 / light_count, range=7)
    lights = [lp.directional_light((-0.4, -0.8, 0.4), intensity=0.4, shadows=True), lamps]
    camera = lp.Camera.look_at((1, 4, 7))
    return lp.Scene([lp.shapes.plane(7, 8), *objects], lights, camera, width=width, height=height)


def calls_on(scene):
    debugger, steps = scene.debug(), count(1)
    explorer, in_tiers = lp.explore(scene), lp.explore(scene, "tiers")

    def drag_lamp(view):
        view.viewport.is_moving = True
        view.viewport.drag = {"grip": [0, 1, False], "pixel": [200 + next(steps) % 99, 300]}

    return {
        "render": scene.render,
        "show the scene": scene._repr_mimebundle_,
        "show ten terms": scene.capture("terms")._repr_mimebundle_,
        "show the classification": scene.classify()._repr_mimebundle_,
        "show the debugger": debugger._repr_mimebundle_,
        "show the comparison": scene.compare_per_pixel()._repr_mimebundle_,
        "one debugger step": lambda: debugger.image(len(debugger) // 2 + 1),
        "render with gizmos": lambda: scene.render(gizmos=True),
        "drag a lamp": lambda: drag_lamp(explorer),
        "drag a lamp, in tiers": lambda: drag_lamp(in_tiers),
    }


def main():
    for name, size in SIZES.items():
        print("{}: {} objects, {} lights, {}x{}".format(name, *size))
        calls = calls_on(balls(*size))
        for label, seconds in zip(calls, medians_in_turn(list(calls.values()), 0.5), strict=True):
            print(f"  {label:24}{1000 * seconds:7.1f} ms")


if __name__ == "__main__":
    main()
